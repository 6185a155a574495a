#include "core/base/mounts.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "tests/unit/check.h"

#include <stdio.h>
#include <unistd.h>

enum { TREES = 40, PATHS = 200 };

static char *random_path(GRand *random, const char *start) {
    static const char *const names[] = {"a", "b", "ignored", "l0", "l1", "l2", "..", ".", ""};
    GString *path = g_string_new(start);
    for (int count = g_rand_int_range(random, 1, 4); count > 0; count--)
        g_string_append_printf(path, "/%s", names[g_rand_int_range(random, 0, G_N_ELEMENTS(names))]);
    return g_string_free(path, FALSE);
}

static void make_tree(GRand *random, const char *top) {
    static const char *const folders[] = {".", "a", "b", "a/b", "ignored", "ignored/a"};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *folder = cu_path(top, folders[i]);
        assert_true(cu_folder_make(folder, NULL));
        for (int link = 0; link < 3; link++) {
            g_autofree char *target = random_path(random, g_rand_boolean(random) ? top : ".");
            g_autofree char *name = g_strdup_printf("%s/l%d", folder, link);
            assert_int_equal(symlink(target, name), 0);
        }
    }
}

/* The kernel is the judge: a path leads through the folder if it stops resolving once that is moved away. */
TEST(a_path_is_refused_exactly_when_it_leads_through_an_ignored_folder) {
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    guint refusals = 0;
    for (int tree = 0; tree < TREES; tree++) {
        g_autofree char *top = g_dir_make_tmp("cuenv-mounts-XXXXXX", NULL);
        g_autofree char *away = cu_path(top, "away");
        g_autoptr(GPtrArray) ignored = cu_strings_new();
        cu_strings_add(ignored, "%s/ignored", top);
        make_tree(random, top);
        for (int round = 0; round < PATHS; round++) {
            g_autofree char *path = random_path(random, top);
            const bool may_enter = cu_path_may_enter(path, ignored);
            if (!cu_is_folder(path))
                continue;
            assert_int_equal(rename(ignored->pdata[0], away), 0);
            assert_int_equal(may_enter, cu_is_folder(path));
            assert_int_equal(rename(away, ignored->pdata[0]), 0);
            refusals += !may_enter;
        }
        assert_true(cu_folder_remove(top, NULL));
    }
    assert_true(refusals > TREES);
}

RUN_TESTS(cmocka_unit_test(a_path_is_refused_exactly_when_it_leads_through_an_ignored_folder))
