/* A binding: a .pth file and a small package in an environment's site folder, which give that Python a
   toolkit and the libraries that its packages lack. The package is in bound/, and works without cuenv. */
#pragma once

#include "core/base/error.h"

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

/* Whether SITE has any part of a binding, readable or not. */
bool cu_binding_is_present(const char *site);

/* Appends a row to the text of a record. VALUE is NULL in a row of two cells. */
void cu_binding_add_row(GString *rows, const char *key, const char *name, const char *value);
/* Writes the binding with these rows, in place of any other. */
bool cu_binding_write(const char *site, const char *rows, GError **error);
bool cu_binding_remove(const char *site, GError **error);
