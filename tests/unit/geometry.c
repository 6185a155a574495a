#include "tui/screen/geometry.h"

#include "tests/unit/check.h"

TEST(the_two_panes_tile_the_area_at_every_size) {
    for (int height = 0; height <= 70; height++) {
        for (int width = 0; width <= 260; width++) {
            const CuSplit split = cu_split_area((CuRect){2, 0, height, width}, (height * 7 + width) % 40);
            assert_int_equal(split.list.height * split.list.width +
                                 split.details.height * split.details.width,
                             height * width);
            assert_true(split.list.height >= 0 && split.details.height >= 0);
            assert_int_equal(split.details.top + split.details.height, 2 + height);
            assert_int_equal(split.details.left + split.details.width, width);
            assert_int_equal(split.details.left > 0, width >= 100);
        }
    }
}

RUN_TESTS(cmocka_unit_test(the_two_panes_tile_the_area_at_every_size))
