/* What `cuenv bind` has recorded in a Python environment. core/python/binding.h writes it. */
#pragma once

#include "core/base/error.h"

#define CU_BINDING_PACKAGE "_cuenv_binding"
#define CU_BINDING_START_FILE "cuenv-binding.pth"
#define CU_BINDING_RECORD "binding.tsv"
#define CU_BINDING_FORMAT_KEY "cuenv-binding"
#define CU_BINDING_FORMAT "1"

typedef struct {
    char *toolkit; /* the install; NULL if the binding only supplies the environment's own wheels */
    char *title;   /* such as "CUDA 12.6.3 (conda-1a2b3c4d)" */
    char *root;    /* the standard root, which is CUDA_HOME in that Python */
    bool is_gone;  /* the toolkit has been removed since */
    GPtrArray *library_folders; /* what is searched after the wheels; empty without a toolkit that is there */
} CuBinding;

/* The binding in the site folder SITE. NULL if there is none, and NULL with ERROR set if it cannot be read.
 */
CuBinding *cu_binding_load(const char *site, GError **error);
void cu_binding_free(CuBinding *binding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuBinding, cu_binding_free)
