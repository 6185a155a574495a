#include "core/base/text.h"
#include "tests/unit/check.h"
#include "tui/render/table.h"

static char *random_text(GRand *random) {
    static const char *const pieces[] = {"a",       "word ", "/",    "漢",           "é",
                                         "\033[2J", "\n",    "\xff", "\xe2\x80\x8f", "\xc2\x9b"};
    GString *text = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 0, 60); count > 0; count--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(text, FALSE);
}

static void assert_fits_and_is_printable(const CuPage *page) {
    CU_EACH (const GPtrArray *, line, page->lines) {
        g_autoptr(GString) text = g_string_new(NULL);
        CU_EACH (const CuSpan *, span, line)
            g_string_append(text, span->text);
        assert_true(g_utf8_validate(text->str, -1, NULL));
        assert_in_range(cu_text_width(g_strchomp(text->str)), 0, page->width);
        for (const char *at = text->str; *at; at = g_utf8_next_char(at))
            assert_true(g_unichar_isprint(g_utf8_get_char(at)));
    }
}

TEST(any_text_fits_the_page_and_cannot_steer_the_terminal) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 500; round++) {
        g_autoptr(CuPage) page = cu_page_new(g_rand_int_range(random, 30, 120));
        g_autoptr(CuTable) table = cu_table_new();
        g_autofree char *text = random_text(random);
        cu_page_label(page, "label");
        cu_page_line(page, CU_ROLE_PLAIN, "%s", text);
        cu_table_column(table, CU_COLUMN_FIXED, "FIXED");
        cu_table_column(table, CU_COLUMN_OPTIONAL, "OPTIONAL");
        cu_table_column(table, CU_COLUMN_PATH, "PATH");
        cu_table_cell(table, CU_ROLE_PLAIN, "cell");
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", text);
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", text);
        cu_page_table(page, table);
        assert_fits_and_is_printable(page);
    }
}

static guint count_letter(const CuPage *page, char letter) {
    guint count = 0;
    CU_EACH (const GPtrArray *, line, page->lines)
        CU_EACH (const CuSpan *, span, line)
            for (const char *at = span->text; *at; at++)
                count += *at == letter;
    return count;
}

TEST(an_uncut_page_loses_nothing_of_a_path_or_of_the_last_column) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 500; round++) {
        g_autoptr(CuPage) page = cu_page_new_uncut(g_rand_int_range(random, 40, 120));
        g_autoptr(CuPage) whole = cu_page_new(0);
        g_autoptr(CuTable) table = cu_table_new();
        cu_table_column(table, CU_COLUMN_PATH, "PATH");
        cu_table_column(table, round % 2 ? CU_COLUMN_PATH : CU_COLUMN_PROSE, "LAST");
        for (int cell = 0; cell < 6; cell++) {
            g_autofree char *text = random_text(random);
            cu_table_cell(table, CU_ROLE_PLAIN, "%s", text);
        }
        cu_page_table(page, table);
        cu_page_table(whole, table);
        assert_int_equal(page->rows->len, 3);
        for (const char *letter = "aw/x"; *letter; letter++)
            assert_int_equal(count_letter(page, *letter), count_letter(whole, *letter));
        assert_fits_and_is_printable(page);
    }
}

RUN_TESTS(cmocka_unit_test(any_text_fits_the_page_and_cannot_steer_the_terminal),
          cmocka_unit_test(an_uncut_page_loses_nothing_of_a_path_or_of_the_last_column))
