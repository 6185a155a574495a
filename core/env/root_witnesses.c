#include "core/env/root_witnesses.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <unistd.h>

enum { WITNESSES = 5 };

GPtrArray *cu_root_witnesses(const CuToolkit *toolkit) {
    g_autofree char *version_file = cu_path(toolkit->root, "version.json");
    const GPtrArray *libraries = toolkit->folders[CU_FOLDER_LIB];
    const CuFolder *first_library_folder = libraries->len ? libraries->pdata[0] : NULL;
    const char *const paths[WITNESSES] = {
        toolkit->site_packages ? toolkit->site_packages : version_file,
        toolkit->nvcc,
        toolkit->parts[CU_CUDART].header_path,
        toolkit->parts[CU_CUDART].library_path,
        first_library_folder ? first_library_folder->path : NULL,
    };
    GPtrArray *witnesses = cu_strings_new();
    for (size_t i = 0; i < WITNESSES; i++) {
        const bool exists = paths[i] && access(paths[i], F_OK) == 0;
        g_ptr_array_add(witnesses, g_strdup(exists ? paths[i] : toolkit->root));
    }
    return witnesses;
}

char *cu_root_witness_test(const char *root) {
    g_autofree char *quoted_root = cu_text_quote(root);
    GString *test = g_string_new(NULL);
    /* The backslash keeps off any alias. */
    g_string_printf(test, "_cuenv_at=%s/.cuenv\n\\[ -e \"$_cuenv_at/1\"", quoted_root);
    for (int i = 1; i <= WITNESSES; i++)
        g_string_append_printf(test,
                               " \\\n    -a ! \"$_cuenv_at/%1$d\" -nt \"$_cuenv_at/%1$d.time\""
                               " -a ! \"$_cuenv_at/%1$d\" -ot \"$_cuenv_at/%1$d.time\"",
                               i);
    return g_string_free(g_string_append(test, " ]"), FALSE);
}
