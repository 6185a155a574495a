#include "config/settings.h"
#include "core/base/files.h"
#include "tests/unit/check.h"

#include <unistd.h>

/* Folders of the working directory that hold settings, and the values that could lead to them. */
static const char *const traps[] = {"cuenv",           ".config/cuenv", "a/cuenv",
                                    "a/.config/cuenv", "~/cuenv",       " /cuenv"};
static const char *const values[] = {"", ".", "./", "a", "./a", "a/..", "~", " ", "/nonexistent"};

static void lay_traps(const char *cwd) {
    for (size_t i = 0; i < G_N_ELEMENTS(traps); i++) {
        g_autofree char *folder = cu_path(cwd, traps[i]);
        g_autofree char *file = cu_path(folder, "cuenv.conf");
        assert_true(cu_folder_make(folder, NULL) &&
                    cu_file_write(file, "aliases = { trap = \"12\"; };", NULL));
    }
}

static bool reads_a_trap(CuContext *context) {
    cu_settings_load(context, NULL);
    return g_hash_table_contains(context->settings->aliases, "trap");
}

static void set_at_random(GRand *random, const char *name, int most_entries) {
    g_autoptr(GString) value = g_string_new(NULL);
    const int entries = g_rand_int_range(random, 0, most_entries + 1);
    for (int i = 0; i < entries; i++)
        g_string_append_printf(value, "%s%s", i ? ":" : "",
                               values[g_rand_int_range(random, 0, G_N_ELEMENTS(values))]);
    if (entries)
        g_setenv(name, value->str, TRUE);
    else
        g_unsetenv(name);
}

TEST(no_relative_or_empty_value_means_the_current_folder) {
    static const char *const names[] = {"HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"};
    g_autofree char *cwd = g_dir_make_tmp("cuenv-XXXXXX", NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(10);
    lay_traps(cwd);
    assert_int_equal(chdir(cwd), 0);
    g_setenv("CUENV_SYSROOT", "/nonexistent", TRUE);
    for (int round = 0; round < 2000; round++) {
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
            set_at_random(random, names[i], 1);
        set_at_random(random, "XDG_CONFIG_DIRS", 4);
        g_autoptr(CuContext) context = cu_context_of_process();
        const char *const folders[] = {context->home, context->data_dir, context->cache_dir,
                                       context->config_dir};
        for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
            assert_true(g_path_is_absolute(folders[i]) && !cu_path_is_inside(folders[i], cwd));
        /* The settings of whoever runs the tests stay unread. */
        g_free(context->config_dir);
        context->config_dir = g_strdup("/nonexistent");
        assert_false(reads_a_trap(context));
    }
    g_autofree char *list = g_strconcat(":a:", cwd, NULL);
    g_setenv("XDG_CONFIG_DIRS", list, TRUE);
    g_setenv("XDG_CONFIG_HOME", "/nonexistent", TRUE);
    g_autoptr(CuContext) named = cu_context_of_process();
    assert_true(reads_a_trap(named));
    cu_folder_remove(cwd, NULL);
}

RUN_TESTS(cmocka_unit_test(no_relative_or_empty_value_means_the_current_folder))
