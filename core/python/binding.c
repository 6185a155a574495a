#include "core/python/binding.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <string.h>
#include <unistd.h>

#define PACKAGE_FOLDER "_cuenv_binding"
#define START_FILE "cuenv-binding.pth"
#define START_MARK "# Written by `cuenv bind`."
#define RECORD "binding.tsv"
#define FORMAT_KEY "cuenv-binding"
#define FORMAT "1"

enum { RECORD_BYTES = 1024 * 1024 };

/* Compiling the package takes twice as long as running it. So its own bytecode, which goes with the binding,
   is kept even under PYTHONDONTWRITEBYTECODE. */
static const char start_text[] =
    START_MARK " `cuenv bind none` removes it.\n"
               "import sys; _cuenv_was = sys.dont_write_bytecode; sys.dont_write_bytecode = False; "
               "import " PACKAGE_FOLDER "; sys.dont_write_bytecode = _cuenv_was\n";

static const struct {
    const char *name;
    const char *text;
} modules[] = {
    {
        "earlier.py",
#include "core/python/bound/earlier.py.inc"
    },
    {
        "elf.py",
#include "core/python/bound/elf.py.inc"
    },
    {
        "hooks.py",
#include "core/python/bound/hooks.py.inc"
    },
    {
        "libraries.py",
#include "core/python/bound/libraries.py.inc"
    },
    {
        "packages.py",
#include "core/python/bound/packages.py.inc"
    },
    {
        "unusual.py",
#include "core/python/bound/unusual.py.inc"
    },
    {
        "__init__.py",
#include "core/python/bound/__init__.py.inc"
    },
};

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
    g_autofree char *path = cu_path(site, PACKAGE_FOLDER, RECORD);
    g_autofree char *text =
        cu_folder_has(site, START_FILE) ? cu_file_read_text(path, RECORD_BYTES, error) : NULL;
    if (!text)
        return NULL;
    g_autoptr(CuBinding) binding = g_new0(CuBinding, 1);
    binding->library_folders = cu_strings_new();
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    for (char **line = lines; *line; line++)
        read_row(binding, *line);

    const bool is_whole = !binding->toolkit == !binding->root && !binding->toolkit == !binding->title;
    if (g_strcmp0(lines[0], FORMAT_KEY "\t" FORMAT) != 0 || !is_whole) {
        cu_error_set(error, "%s is damaged, or from a later cuenv", path);
        return NULL;
    }
    if (binding->root && !binding->is_gone) {
        cu_strings_add(binding->library_folders, "%s/lib64", binding->root);
        cu_strings_add(binding->library_folders, "%s/nvvm/lib64", binding->root);
    }
    return g_steal_pointer(&binding);
}

bool cu_binding_is_present(const char *site) {
    g_autofree char *start = cu_path(site, START_FILE);
    g_autofree char *package = cu_path(site, PACKAGE_FOLDER);
    return cu_is_present(start) || cu_is_present(package);
}

void cu_binding_add_row(GString *rows, const char *key, const char *name, const char *value) {
    const char *const cells[] = {name, value};
    g_string_append(rows, key);
    for (size_t i = 0; i < G_N_ELEMENTS(cells) && cells[i]; i++) {
        g_autofree char *escaped = g_strescape(cells[i], NULL);
        g_string_append_printf(rows, "\t%s", escaped);
    }
    g_string_append_c(rows, '\n');
}

/* A cloned folder can bring its own environment, with a link where the binding belongs. */
static bool is_ours_or_absent(const char *start, const char *package, GError **error) {
    g_autofree char *head = cu_file_read_head(start, strlen(START_MARK));
    if (cu_is_present(start) && g_strcmp0(head, START_MARK) != 0)
        return cu_fail(error, "cuenv did not write %s: move it away", start);
    if (g_file_test(package, G_FILE_TEST_IS_SYMLINK))
        return cu_fail(error, "cuenv did not write the link %s: move it away", package);
    g_autofree char *path = cu_path(package, RECORD);
    g_autofree char *record = cu_file_read_head(path, RECORD_BYTES);
    if (record && g_str_has_prefix(record, FORMAT_KEY "\t") &&
        !g_str_has_prefix(record, FORMAT_KEY "\t" FORMAT "\n"))
        return cu_fail(error, "%s was written by a later cuenv: use that one", path);
    return true;
}

static bool write_in(const char *folder, const char *name, const char *text, GError **error) {
    g_autofree char *path = cu_path(folder, name);
    return g_file_set_contents(path, text, -1, error);
}

/* Python may start at any moment, so the file that it reads first is written last and removed first. */
bool cu_binding_write(const char *site, const char *rows, GError **error) {
    g_autofree char *start = cu_path(site, START_FILE);
    g_autofree char *package = cu_path(site, PACKAGE_FOLDER);
    g_autofree char *record = g_strconcat(FORMAT_KEY "\t" FORMAT "\n", rows, NULL);
    if (!is_ours_or_absent(start, package, error) || !cu_folder_make(package, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(modules); i++) {
        g_autofree char *path = cu_path(package, modules[i].name);
        g_autofree char *present = cu_file_read_head(path, RECORD_BYTES);
        /* Writing the same text again would outdate its bytecode. */
        if (g_strcmp0(present, modules[i].text) != 0 &&
            !write_in(package, modules[i].name, modules[i].text, error))
            return false;
    }
    return write_in(package, RECORD, record, error) && write_in(site, START_FILE, start_text, error);
}

bool cu_binding_remove(const char *site, GError **error) {
    g_autofree char *start = cu_path(site, START_FILE);
    g_autofree char *package = cu_path(site, PACKAGE_FOLDER);
    return is_ours_or_absent(start, package, error) && cu_folder_remove(start, error) &&
           cu_folder_remove(package, error);
}
