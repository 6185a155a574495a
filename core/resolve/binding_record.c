#include "core/resolve/binding_record.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <unistd.h>

enum { RECORD_BYTES = 1024 * 1024 };

void cu_binding_free(CuBinding *binding) {
    g_free(binding->toolkit);
    g_free(binding->title);
    g_free(binding->root);
    g_ptr_array_unref(binding->library_folders);
    g_free(binding);
}

static void read_row(CuBinding *binding, const char *line) {
    g_auto(GStrv) cells = g_strsplit(line, "\t", -1);
    if (g_strv_length(cells) != 2)
        return;
    g_autofree char *value = g_strcompress(cells[1]);
    if (g_str_equal(cells[0], "needs"))
        binding->is_gone |= access(value, F_OK) != 0;
    else if (g_str_equal(cells[0], "toolkit") && !binding->toolkit)
        binding->toolkit = g_steal_pointer(&value);
    else if (g_str_equal(cells[0], "title") && !binding->title)
        binding->title = g_steal_pointer(&value);
    else if (g_str_equal(cells[0], "root") && !binding->root)
        binding->root = g_steal_pointer(&value);
}

CuBinding *cu_binding_load(const char *site, GError **error) {
    g_autofree char *path = cu_path(site, CU_BINDING_PACKAGE, CU_BINDING_RECORD);
    g_autofree char *text =
        cu_folder_has(site, CU_BINDING_START_FILE) ? cu_file_read_text(path, RECORD_BYTES, error) : NULL;
    if (!text)
        return NULL;
    g_autoptr(CuBinding) binding = g_new0(CuBinding, 1);
    binding->library_folders = cu_strings_new();
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    for (char **line = lines; *line; line++)
        read_row(binding, *line);

    const bool is_whole = !binding->toolkit == !binding->root && !binding->toolkit == !binding->title;
    if (g_strcmp0(lines[0], CU_BINDING_FORMAT_KEY "\t" CU_BINDING_FORMAT) != 0 || !is_whole) {
        cu_error_set(error, "%s is damaged, or from a later cuenv", path);
        return NULL;
    }
    if (binding->root && !binding->is_gone) {
        cu_strings_add(binding->library_folders, "%s/lib64", binding->root);
        cu_strings_add(binding->library_folders, "%s/nvvm/lib64", binding->root);
    }
    return g_steal_pointer(&binding);
}
