/* A binding: a .pth file and a small package in an environment's site folder, which give that Python a
   toolkit and the libraries that its packages lack. The package is in bound/, and works without cuenv. */
#pragma once

#include "core/resolve/binding_record.h"

/* Whether SITE has any part of a binding, readable or not. */
bool cu_binding_is_present(const char *site);

/* Appends a row to the text of a record. VALUE is NULL in a row of two cells. */
void cu_binding_add_row(GString *rows, const char *key, const char *name, const char *value);
/* Writes the binding with these rows, in place of any other. */
bool cu_binding_write(const char *site, const char *rows, GError **error);
bool cu_binding_remove(const char *site, GError **error);
