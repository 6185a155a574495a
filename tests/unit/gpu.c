#include "gpu/figure.h"
#include "gpu/worker/matrix.h"
#include "gpu/worker/precision.h"

#include "tests/unit/check.h"

enum { SEED = 5, ROUNDS = 500 };

TEST(every_case_has_a_name_of_its_own_that_leads_back_to_it) {
    CuCaseSet all;
    for (CuKnob knob = 0; knob < CU_KNOB_COUNT; knob++)
        assert_true(cu_case_set_parse(&all, knob, "all", NULL));
    g_autoptr(GArray) cases = cu_case_set_cases(&all);
    assert_int_equal(cases->len, 2 * (2 * 6 + 3 * 15 + 2 + 2) + 5 + 3);
    CuCase parsed;
    for (guint i = 0; i < cases->len; i++) {
        assert_true(cu_case_parse(cu_case_name(g_array_index(cases, CuCase, i)).text, &parsed));
        assert_memory_equal(&parsed, &g_array_index(cases, CuCase, i), sizeof parsed);
    }
    static const char *const wrong[] = {
        NULL, "", "fft", "fft c2c 4096", "spmv stencil single more", "rand c2c 256 single"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_false(cu_case_parse(wrong[i], &parsed));
}

static CuCaseSet parse_options(const char *options) {
    g_auto(GStrv) words = g_strsplit(options, " --", -1);
    CuCaseSet case_set = cu_case_set_default();
    for (char **word = words; *word; word++)
        for (CuKnob knob = 0; knob < CU_KNOB_COUNT; knob++)
            if (g_str_has_prefix(*word, cu_knob_name(knob)))
                assert_true(cu_case_set_parse(&case_set, knob, strchr(*word, ' ') + 1, NULL));
    return case_set;
}

TEST(the_options_of_a_selection_give_that_selection) {
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        CuCaseSet case_set;
        for (CuKnob knob = 0; knob < CU_KNOB_COUNT; knob++)
            case_set.chosen[knob] = (guint32)g_rand_int_range(random, 1, 1 << cu_knob_count(knob));
        g_autofree char *options = cu_case_set_options(&case_set);
        const CuCaseSet parsed = parse_options(options);
        assert_memory_equal(&parsed, &case_set, sizeof parsed);
    }
}

TEST(a_figure_is_the_median_and_ignores_an_outlier) {
    double rates[] = {104, 1, 98, 99, 100, 101, 102, 103, 97, 96, 9000};
    const CuFigure figure = cu_figure_of(rates, G_N_ELEMENTS(rates));
    assert_float_equal(figure.median, 100, 1e-9);
    assert_float_equal(figure.spread, 4, 1e-9);
    assert_float_equal(cu_figure_of((double[]){7}, 1).median, 7, 1e-9);
}

TEST(a_verdict_is_symmetric_and_never_within_the_spreads) {
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    int called = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const CuFigure one = {g_rand_double_range(random, 90, 110), g_rand_double_range(random, 0, 4)};
        const CuFigure other = {g_rand_double_range(random, 90, 110), g_rand_double_range(random, 0, 4)};
        const CuDifference there = cu_figure_compare(one, other);
        const CuDifference back = cu_figure_compare(other, one);
        assert_int_equal(there.verdict == CU_VERDICT_FASTER, back.verdict == CU_VERDICT_SLOWER);
        assert_true(there.verdict == CU_VERDICT_SAME || ABS(there.percent) > one.spread + other.spread);
        called += there.verdict != CU_VERDICT_SAME;
    }
    assert_in_range(called, ROUNDS / 4, ROUNDS * 3 / 4);
}

TEST(a_matrix_has_whole_slices_and_ascending_columns_within_its_budget) {
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < 8; round++) {
        const size_t bytes = (size_t)g_rand_int_range(random, 1 << 18, 1 << 23);
        g_auto(CuMatrix) matrix = cu_matrix_make(round % 2, bytes, 8, 8);
        assert_int_equal(matrix.rows % CU_MATRIX_SLICE, 0);
        assert_in_range(8 * (matrix.offsets[matrix.rows] + matrix.rows), bytes / 9, bytes + bytes / 10);
        for (guint32 row = 0; row < matrix.rows; row++) {
            gint32 columns[CU_MATRIX_LONGEST_ROW];
            const guint32 length = cu_matrix_row(&matrix, row, columns);
            bool has_diagonal = false;
            for (guint32 i = 0; i < length; i++) {
                assert_in_range(columns[i], i ? columns[i - 1] + 1 : 0, matrix.rows - 1);
                has_diagonal |= columns[i] == (gint32)row;
            }
            assert_true(matrix.kind == CU_MATRIX_IRREGULAR || (length == 27 && has_diagonal));
        }
    }
}

TEST(narrow_numbers_have_their_standard_bits_and_lose_only_their_last_place) {
    static const struct {
        CuPrecision precision;
        guint16 minus_three_quarters;
        double last_place; /* of numbers just below 1 */
    } formats[] = {{CU_PRECISION_FP16, 0xba00, 0x1p-11},
                   {CU_PRECISION_BF16, 0xbf40, 0x1p-8},
                   {CU_PRECISION_FP8, 0xb4, 0x1p-4}};
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        guint16 bits = 0;
        cu_precision_store(formats[i].precision, &bits, 0, -0.75);
        assert_int_equal(bits, formats[i].minus_three_quarters);
        for (int round = 0; round < ROUNDS; round++) {
            const double value = g_rand_double_range(random, -1, 1) / (1 << round % 20);
            cu_precision_store(formats[i].precision, &bits, 0, value);
            const double loaded = cu_precision_load(formats[i].precision, &bits, 0);
            assert_true(ABS(loaded) <= ABS(value) && ABS(loaded - value) < formats[i].last_place);
        }
    }
}

RUN_TESTS(cmocka_unit_test(narrow_numbers_have_their_standard_bits_and_lose_only_their_last_place),
          cmocka_unit_test(every_case_has_a_name_of_its_own_that_leads_back_to_it),
          cmocka_unit_test(the_options_of_a_selection_give_that_selection),
          cmocka_unit_test(a_figure_is_the_median_and_ignores_an_outlier),
          cmocka_unit_test(a_verdict_is_symmetric_and_never_within_the_spreads),
          cmocka_unit_test(a_matrix_has_whole_slices_and_ascending_columns_within_its_budget))
