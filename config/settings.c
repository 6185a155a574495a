#include "config/settings.h"

#include "core/base/files.h"
#include "core/base/mounts.h"
#include "core/base/text.h"
#include "core/base/url.h"
#include "core/facts/variables.h"

#include <libconfig.h>
#include <stddef.h>
#include <unistd.h>

enum { FORMAT_VERSION = 1, SETTINGS_BYTES = 1024 * 1024 };

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(config_t, config_destroy)

const char *const cu_theme_names[] = {"dark", "light", "mono", NULL};

typedef struct {
    const CuContext *context;
    const char *file;
    GError **error;
    bool is_typed; /* on the command line, so that it has no place in the file yet */
} Reader;

/* Reads one setting into FIELD, its member of CuSettings. */
typedef bool (*ReadSetting)(const Reader *reader, const config_setting_t *setting, void *field);

G_GNUC_PRINTF(3, 4)
static bool reject(const Reader *reader, const config_setting_t *setting, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const config_setting_t *named = config_setting_name(setting) ? setting : config_setting_parent(setting);
    if (reader->is_typed)
        return cu_fail(reader->error, "'%s' %s", config_setting_name(named), problem);
    return cu_fail(reader->error, "%s:%u: '%s' %s", reader->file, config_setting_source_line(setting),
                   config_setting_name(named), problem);
}

static const config_setting_t *item(const config_setting_t *setting, guint index) {
    return config_setting_get_elem(setting, index);
}

static bool read_text(const Reader *reader, const config_setting_t *setting, void *field) {
    const char *text = config_setting_get_string(setting);
    if (!text)
        return reject(reader, setting, "takes text in double quotes");
    g_free(*(char **)field);
    *(char **)field = *text ? g_strdup(text) : NULL;
    return true;
}

/* Relative to the file, so that a setting means the same in every folder. */
static bool read_path(const Reader *reader, const config_setting_t *setting, void *field) {
    char **path = field;
    if (!read_text(reader, setting, field))
        return false;
    g_autofree char *written = g_steal_pointer(path);
    g_autofree char *folder = g_path_get_dirname(reader->file);
    CuContext beside_file = *reader->context;
    beside_file.cwd = folder;
    *path = written ? cu_context_expand(&beside_file, written) : NULL;
    return true;
}

static bool add_path(const Reader *reader, const config_setting_t *setting, void *field) {
    char *path = NULL;
    if (!read_path(reader, setting, &path))
        return false;
    if (path)
        g_ptr_array_add(*(GPtrArray **)field, path);
    return true;
}

static bool read_paths(const Reader *reader, const config_setting_t *setting, void *field) {
    if (!config_setting_is_array(setting) && !config_setting_is_list(setting))
        return add_path(reader, setting, field);
    for (guint i = 0; item(setting, i); i++)
        if (!add_path(reader, item(setting, i), field))
            return false;
    return true;
}

static bool read_choice(const Reader *reader, const config_setting_t *setting, const char *const *names,
                        int *choice) {
    const char *text = config_setting_get_string(setting);
    for (*choice = 0; text && names[*choice]; ++*choice)
        if (g_ascii_strcasecmp(text, names[*choice]) == 0)
            return true;
    g_autofree char *choices = g_strjoinv("\", \"", (char **)names);
    return reject(reader, setting, "takes one of \"%s\"", choices);
}

static bool read_theme(const Reader *reader, const config_setting_t *setting, void *field) {
    int choice = 0;
    if (!read_choice(reader, setting, cu_theme_names, &choice))
        return false;
    *(CuTheme *)field = (CuTheme)choice;
    return true;
}

static bool read_library_path(const Reader *reader, const config_setting_t *setting, void *field) {
    int choice = 0;
    if (!read_choice(reader, setting, cu_library_path_names, &choice))
        return false;
    *(CuLibraryPath *)field = (CuLibraryPath)choice;
    return true;
}

static bool read_switch(const Reader *reader, const config_setting_t *setting, void *field) {
    *(bool *)field = config_setting_get_bool(setting);
    return config_setting_type(setting) == CONFIG_TYPE_BOOL || reject(reader, setting, "takes true or false");
}

static bool read_version(const Reader *reader, const config_setting_t *setting, void *field G_GNUC_UNUSED) {
    const int version = config_setting_get_int(setting);
    if (version > FORMAT_VERSION)
        return reject(reader, setting, "must be %d: a higher one needs a newer cuenv", FORMAT_VERSION);
    return version == FORMAT_VERSION ||
           reject(reader, setting, "takes the number %d, without quotes", FORMAT_VERSION);
}

static bool read_aliases(const Reader *reader, const config_setting_t *setting, void *field) {
    if (!config_setting_is_group(setting))
        return reject(reader, setting, "takes a group, such as { stable = \"12.6\"; }");
    for (guint i = 0; item(setting, i); i++) {
        char *spec = NULL;
        if (!read_text(reader, item(setting, i), &spec))
            return false;
        g_hash_table_insert(*(GHashTable **)field, g_strdup(config_setting_name(item(setting, i))), spec);
    }
    return true;
}

static bool read_variables_of(const Reader *reader, const config_setting_t *group, GPtrArray *variables) {
    const char *spec = NULL;
    if (!config_setting_is_group(group) || !config_setting_lookup_string(group, "toolkit", &spec))
        return reject(
            reader, group,
            "takes groups that name a toolkit, such as ( { toolkit = \"12.6\"; CUDAARCHS = \"90\"; } )");
    for (guint i = 0; item(group, i); i++) {
        const char *name = config_setting_name(item(group, i));
        const char *value = config_setting_get_string(item(group, i));
        if (g_str_equal(name, "toolkit"))
            continue;
        if (!value)
            return reject(reader, item(group, i), "takes text in double quotes");
        if (!cu_variable_is_valid(name))
            return reject(reader, item(group, i), "is not a variable's name");
        if (cu_variable_is_extended(name))
            return reject(reader, item(group, i), "is a list that cuenv adds to: set it in your shell");
        CuExtraVariable *variable = g_new(CuExtraVariable, 1);
        *variable = (CuExtraVariable){g_strdup(spec), g_strdup(name), g_strdup(value)};
        g_ptr_array_add(variables, variable);
    }
    return true;
}

static bool read_variables(const Reader *reader, const config_setting_t *setting, void *field) {
    if (!config_setting_is_list(setting))
        return read_variables_of(reader, setting, *(GPtrArray **)field);
    for (guint i = 0; item(setting, i); i++)
        if (!read_variables_of(reader, item(setting, i), *(GPtrArray **)field))
            return false;
    return true;
}

static const struct {
    const char *key;
    ReadSetting read;
    size_t field;
} keys[] = {
    {"version", read_version, 0},
    {"search_paths", read_paths, offsetof(CuSettings, search_paths)},
    {"ignored_paths", read_paths, offsetof(CuSettings, ignored_paths)},
    {"aliases", read_aliases, offsetof(CuSettings, aliases)},
    {"variables", read_variables, offsetof(CuSettings, variables)},
    {"library_path", read_library_path, offsetof(CuSettings, library_path)},
    {"run_path", read_switch, offsetof(CuSettings, run_path)},
    {"theme", read_theme, offsetof(CuSettings, theme)},
    {"store", add_path, offsetof(CuSettings, stores)},
    {"channel", read_text, offsetof(CuSettings, channel)},
    {"mirror", read_text, offsetof(CuSettings, mirror)},
    {"ca_file", read_path, offsetof(CuSettings, ca_file)},
    {"host_compiler", read_path, offsetof(CuSettings, host_compiler)},
};

static bool read_setting(const Reader *reader, const config_setting_t *setting, CuSettings *settings) {
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (g_str_equal(keys[i].key, config_setting_name(setting)))
            return keys[i].read(reader, setting, (char *)settings + keys[i].field);
        g_ptr_array_add(known, (char *)keys[i].key);
    }
    const char *nearest = cu_text_nearest(config_setting_name(setting), known);
    if (nearest)
        return reject(reader, setting, "is not a setting: did you mean %s?", nearest);
    return reject(reader, setting, "is not a setting: see cuenv.conf(5)");
}

static bool parse(const Reader *reader, const char *text, CuSettings *settings) {
    g_auto(config_t) config = {0};
    g_autofree char *tidy = cu_syntax_tidy(text);
    g_autofree char *folder = g_path_get_dirname(reader->file);
    config_init(&config);
    config_set_include_dir(&config, folder);
    if (!config_read_string(&config, tidy)) {
        const char *included = config_error_file(&config);
        return cu_fail(reader->error,
                       "%s:%d: %s. A setting reads name = \"text\"; with straight quotes: see cuenv.conf(5).",
                       included ? included : reader->file, config_error_line(&config),
                       config_error_text(&config));
    }
    for (guint i = 0; item(config_root_setting(&config), i); i++)
        if (!read_setting(reader, item(config_root_setting(&config), i), settings))
            return false;
    return true;
}

char *cu_settings_path(const CuContext *context) {
    return cu_path(context->config_dir, "cuenv.conf");
}

/* The later files outrank the earlier. */
static GPtrArray *list_system_files(const CuContext *context) {
    GPtrArray *files = cu_strings_new();
    g_ptr_array_add(files, cu_context_system_path(context, "/etc/cuenv/cuenv.conf"));
    g_ptr_array_add(files, cu_path(context->prefix, "etc/cuenv/cuenv.conf"));
    const guint before_xdg = files->len;
    const char *xdg = cu_context_get(context, "XDG_CONFIG_DIRS");
    g_auto(GStrv) folders = g_strsplit(xdg ? xdg : "", ":", -1);
    /* An empty or relative entry would let the current folder supply settings. */
    for (guint i = g_strv_length(folders); i-- > 0;)
        if (g_path_is_absolute(folders[i]) && cu_path_answers(folders[i]))
            g_ptr_array_add(files, cu_path(folders[i], "cuenv/cuenv.conf"));
    if (files->len == before_xdg)
        g_ptr_array_add(files, cu_context_system_path(context, "/etc/xdg/cuenv/cuenv.conf"));
    return files;
}

/* Comments count too: an address that was commented out still has its password. */
static bool holds_secret(const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *quote = strchr(*line, '"');
        if (cu_url_has_secret(*line) || (quote && cu_url_has_secret(quote + 1)))
            return true;
    }
    return false;
}

static bool load_file(CuContext *context, const char *file, bool is_users, GError **error) {
    struct stat status;
    if (stat(file, &status) != 0)
        return true;
    g_autofree char *text = cu_file_read_text(file, SETTINGS_BYTES, error);
    if (!text)
        return false;
    /* An editor, or cuenv 0.1.0, may have left a password for all to read. */
    const bool is_exposed = is_users && status.st_uid == getuid() && (status.st_mode & (S_IRWXG | S_IRWXO));
    if (is_exposed && holds_secret(text))
        chmod(file, status.st_mode & S_IRWXU);
    return parse(&(Reader){context, file, error, false}, text, context->settings);
}

bool cu_settings_load(CuContext *context, GError **error) {
    g_autoptr(GPtrArray) files = list_system_files(context);
    CU_EACH (const char *, file, files)
        if (!load_file(context, file, false, error))
            return false;
    g_autofree char *own = cu_settings_path(context);
    return load_file(context, own, true, error);
}

static char *make_edit(const char *text, const CuContext *context, CuEdit edit, const char *key,
                       const char *value) {
    const bool is_switch = edit == CU_EDIT_SET && (g_str_equal(value, "true") || g_str_equal(value, "false"));
    g_autofree char *literal = is_switch ? g_strdup(value) : cu_syntax_quote(value);
    g_autofree char *edited = cu_syntax_edit(text, edit, key, literal);
    if (edit != CU_EDIT_REMOVE)
        return g_steal_pointer(&edited);
    g_autofree char *brief = cu_context_abbreviate(context, value);
    g_autofree char *brief_literal = cu_syntax_quote(brief);
    return cu_syntax_edit(edited, edit, key, brief_literal);
}

bool cu_settings_edit(const CuContext *context, CuEdit edit, const char *key, const char *value,
                      GError **error) {
    g_autofree char *file = cu_settings_path(context);
    g_autofree char *lock_path = cu_path(context->config_dir, ".lock");
    g_auto(CuFd) lock = cu_folder_make(context->config_dir, error) ? cu_file_lock(lock_path, error) : -1;
    if (lock < 0)
        return false;
    g_autofree char *text =
        cu_is_present(file)
            ? cu_file_read_text(file, SETTINGS_BYTES, error)
            : g_strdup_printf("# cuenv's settings: see cuenv.conf(5).\nversion = %d;\n", FORMAT_VERSION);
    if (!text)
        return false;
    g_autofree char *edited = make_edit(text, context, edit, key, value);
    if (edit == CU_EDIT_REMOVE && g_str_equal(edited, text))
        return cu_fail(error, "%s is not in the %s of %s", value, key, file);
    CuSettings *trial = cu_settings_new("");
    g_autofree char *alone = make_edit("", context, edit, key, value);
    const bool valid = parse(&(Reader){context, file, error, true}, alone, trial) &&
                       parse(&(Reader){context, file, error, false}, edited, trial);
    cu_settings_free(trial);
    if (!valid)
        return false;
    return holds_secret(edited) ? cu_file_write_private(file, edited, error)
                                : cu_file_write(file, edited, error);
}
