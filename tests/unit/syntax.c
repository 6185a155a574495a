#include "config/syntax.h"

#include "core/base/text.h"
#include "tests/unit/check.h"

#include <libconfig.h>
#include <string.h>

static const char start[] = "# one: search_paths = [ \"x\" ];\n"
                            "aliases = { search_paths = \"]\"; }; /* two */\n"
                            "search_paths = ( // three\n"
                            "    \"first\" # four\n"
                            ") // five";

static void assert_holds(const char *text, const GPtrArray *expected) {
    static const char *const comments[] = {"# one", "/* two */", "// three", "# four", "// five"};
    g_autofree char *tidy = cu_syntax_tidy(text);
    config_t config;
    config_init(&config);
    assert_true(config_read_string(&config, tidy));
    const config_setting_t *paths = config_lookup(&config, "search_paths");
    assert_int_equal(config_setting_length(paths), expected->len);
    for (guint i = 0; i < expected->len; i++)
        assert_string_equal(config_setting_get_string_elem(paths, (int)i), expected->pdata[i]);
    config_destroy(&config);
    for (size_t i = 0; i < G_N_ELEMENTS(comments); i++)
        assert_non_null(strstr(text, comments[i]));
}

TEST(any_series_of_edits_keeps_the_comments_and_the_values) {
    static const char *const odd[] = {"plain",   "a \"quote\"", "back\\slash", "# hash",
                                      "/* open", "], x",        "line\nbreak"};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(GPtrArray) expected = cu_strings_new();
    g_autofree char *text = g_strdup(start);
    cu_strings_add(expected, "first");
    for (int round = 0; round < 400; round++) {
        const bool adds = expected->len == 0 || g_rand_boolean(random);
        if (adds)
            cu_strings_add(expected, "%s%d", odd[g_rand_int_range(random, 0, G_N_ELEMENTS(odd))], round);
        const guint index =
            adds ? expected->len - 1 : (guint)g_rand_int_range(random, 0, (gint32)expected->len);
        g_autofree char *literal = cu_syntax_quote(expected->pdata[index]);
        g_autofree char *old = text;
        text = cu_syntax_edit(old, adds ? CU_EDIT_ADD : CU_EDIT_REMOVE, "search_paths", literal);
        if (!adds)
            g_ptr_array_remove_index(expected, index);
        assert_holds(text, expected);
    }
}

TEST(setting_a_value_changes_only_that_value) {
    g_autofree char *text =
        cu_syntax_edit("theme : \"da\" \"rk\" # why\n", CU_EDIT_SET, "theme", "\"light\"");
    assert_string_equal(text, "theme : \"light\" # why\n");
}

RUN_TESTS(cmocka_unit_test(any_series_of_edits_keeps_the_comments_and_the_values),
          cmocka_unit_test(setting_a_value_changes_only_that_value))
