#include "tui/render/chart.h"

#include "core/base/text.h"
#include "tests/unit/check.h"
#include "tui/screen/views/gpu_layout.h"

enum { SEED = 5, STEP = G_USEC_PER_SEC / 6 };

static char *line_text(const CuPage *page, guint index) {
    GString *text = g_string_new(NULL);
    CU_EACH (const CuSpan *, span, (const GPtrArray *)page->lines->pdata[index])
        g_string_append(text, span->text);
    return g_string_free(text, FALSE);
}

TEST(values_stand_beside_their_labels_and_a_silence_is_a_gap) {
    static const char *const expected[] = {"   100+............._--", "  GB/s|             |  ",
                                           "    50+   -----    -\"  ", "      |                ",
                                           "     0+                "};
    g_autofree CuTrace *trace = g_new0(CuTrace, 1);
    for (gint64 step = 0; step < 26; step++)
        if (step < 6 || step >= 18)
            cu_trace_add(trace, step * STEP, step < 20 ? 50 : 100);
    g_autoptr(CuPage) page = cu_page_new(CU_CHART_AXIS_WIDTH + 16);
    cu_render_chart(page, &(CuChart){trace, 25 * STEP, 100, "GB/s", CU_ROLE_GOOD}, G_N_ELEMENTS(expected));
    for (guint row = 0; row < G_N_ELEMENTS(expected); row++) {
        g_autofree char *line = line_text(page, row);
        assert_string_equal(line, expected[row]);
    }
}

TEST(a_chart_fills_its_box_exactly_whatever_it_holds) {
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autofree CuTrace *trace = g_new0(CuTrace, 1);
    gint64 now = 0;
    for (int round = 0; round < 400; round++) {
        const double scale = g_rand_double(random) * (1 << g_rand_int_range(random, 0, 16));
        for (int i = g_rand_int_range(random, 0, 30); i > 0; i--)
            cu_trace_add(trace, now += g_rand_int_range(random, 0, 5 * STEP),
                         scale * g_rand_double_range(random, -0.1, 1));
        const int height = g_rand_int_range(random, 1, 20);
        g_autoptr(CuPage) page = cu_page_new(g_rand_int_range(random, CU_CHART_AXIS_WIDTH + 1, 250));
        cu_render_chart(page, &(CuChart){trace, now, round % 2 * scale, "GB/s", CU_ROLE_GOOD}, height);
        cu_render_time_axis(page);
        assert_int_equal(page->lines->len, height + 1);
        for (guint row = 0; row < page->lines->len; row++) {
            g_autofree char *line = line_text(page, row);
            assert_int_equal(cu_text_width(line), page->width);
        }
    }
    assert_true(trace->count > CU_TRACE_POINTS);
}

static int check_box(const CuPanelBox *box, int top, int width) {
    const CuRect inside = cu_rect_inside(box->frame);
    assert_int_equal(box->frame.top, top);
    assert_int_equal(box->frame.width, width);
    assert_int_equal(box->text.left + box->text.width, inside.left + inside.width);
    assert_true(!box->chart.width || box->chart.left + box->chart.width < box->text.left);
    return top + box->frame.height;
}

TEST(the_panel_tiles_the_area_at_every_size) {
    for (int height = 0; height <= 70; height++) {
        for (int width = 0; width <= 260; width++) {
            const CuPanelLayout layout = cu_panel_layout((CuRect){2, 0, height, width});
            int top = check_box(&layout.gpu, 2, width);
            assert_int_equal(layout.body.top, top);
            for (int lane = 0; layout.has_lanes && lane < CU_PANEL_LANES; lane++)
                top = check_box(&layout.lanes[lane], top, width);
            assert_int_equal(layout.has_lanes ? top : top + layout.body.height, 2 + height);
            /* What 80x24 leaves below a message of five lines. */
            assert_true(height < 16 || width < 80 || layout.lanes[0].chart.width > 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_stand_beside_their_labels_and_a_silence_is_a_gap),
        cmocka_unit_test(a_chart_fills_its_box_exactly_whatever_it_holds),
        cmocka_unit_test(the_panel_tiles_the_area_at_every_size)};
    g_setenv("LC_ALL", "C", TRUE);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
