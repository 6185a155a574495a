/* Layouts: the ways in which installers arrange a toolkit on disk. */
#pragma once

#include "core/toolkit/toolkit.h"

typedef struct {
    /* If the real FOLDER is one piece of an install in this layout, that install's root. May be NULL. */
    char *(*claim)(const char *folder);
    /* The toolkit with its folders if ROOT has this layout, whether or not they hold CUDA. Else NULL. */
    CuToolkit *(*open)(const CuContext *context, const char *root);
} CuLayout;

extern const CuLayout cu_layout_conda, cu_layout_debian, cu_layout_hpc_sdk, cu_layout_pip, cu_layout_standard;

/* The root of the install that the real FOLDER is a piece of: its lib, say, or its standard root. */
char *cu_layout_root(const char *folder);
/* The toolkit at the real ROOT, or NULL if no CUDA is there. */
CuToolkit *cu_layout_open(const CuContext *context, const char *root);

/* For layouts: adds the folders that NVIDIA's own tree has under BASE. SHARED is for its top-level ones. */
void cu_layout_add_tree(CuToolkit *toolkit, const char *base, bool shared);
