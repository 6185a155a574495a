#include "core/base/settings.h"

#include "core/base/text.h"

const char *const cu_library_path_names[] = {"auto", "always", "never", NULL};

static void free_variable(void *data) {
    CuExtraVariable *variable = data;
    g_free(variable->spec);
    g_free(variable->name);
    g_free(variable->value);
    g_free(variable);
}

CuSettings *cu_settings_new(const char *default_store) {
    CuSettings *settings = g_new0(CuSettings, 1);
    settings->search_paths = cu_strings_new();
    settings->ignored_paths = cu_strings_new();
    settings->stores = cu_strings_new();
    settings->variables = g_ptr_array_new_with_free_func(free_variable);
    settings->aliases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    settings->run_path = true;
    g_ptr_array_add(settings->stores, g_strdup(default_store));
    return settings;
}

void cu_settings_free(CuSettings *settings) {
    g_ptr_array_unref(settings->search_paths);
    g_ptr_array_unref(settings->ignored_paths);
    g_ptr_array_unref(settings->stores);
    g_ptr_array_unref(settings->variables);
    g_hash_table_unref(settings->aliases);
    g_free(settings->channel);
    g_free(settings->mirror);
    g_free(settings->ca_file);
    g_free(settings->host_compiler);
    g_free(settings);
}

const char *cu_settings_store(const CuSettings *settings) {
    return settings->stores->pdata[settings->stores->len - 1];
}
