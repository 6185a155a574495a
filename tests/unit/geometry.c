#include "tui/screen/geometry.h"

#include "tests/unit/check.h"

TEST(the_two_panes_tile_the_area_at_every_size) {
    for (int height = 0; height <= 70; height++) {
        for (int width = 0; width <= 260; width++) {
            const CuContent content = {(height * 11 + width) % 150, (height * 7 + width) % 40, width % 50, 0};
            const CuSplit split = cu_split_area((CuRect){2, 0, height, width}, content);
            assert_int_equal(split.list.height * split.list.width +
                                 split.details.height * split.details.width,
                             height * width);
            assert_true(split.list.height >= 0 && split.details.height >= 0);
            assert_int_equal(split.details.top + split.details.height, 2 + height);
            assert_int_equal(split.details.left + split.details.width, width);
            if (split.details.left > 0)
                assert_true(width >= 100 && cu_rect_inside(split.list).width >= content.list_width);
            else
                assert_true(width < 100 || width < content.list_width + 62);
        }
    }
}

RUN_TESTS(cmocka_unit_test(the_two_panes_tile_the_area_at_every_size))
