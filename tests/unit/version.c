#include "core/base/version.h"
#include "core/facts/releases.h"

#include "tests/unit/check.h"

TEST(releases_read_as_people_type_them) {
    static const char *const cases[][2] = {
        {"12", "12"},          {"12.6.3", "12.6.3"},
        {"cuda-12.6", "12.6"}, {"CUDA 12.6", "12.6"},
        {"v12.6", "12.6"},     {"cu126", "12.6"},
        {"cu92", "9.2"},       {"cu12", "12"},
        {"cu1210", "12.10"},   {" 12.6 ", "12.6"},
        {"12.", "unknown"},    {"12.x", "unknown"},
        {"", "unknown"},       {"99999999999999", "unknown"},
        {"cuda", "unknown"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(cu_version_text(cu_version_parse_release(cases[i][0])).text, cases[i][1]);
}

TEST(a_minor_is_not_a_prefix_of_a_longer_one) {
    assert_true(cu_version_starts_with(cu_version_parse("12.1.1"), cu_version_parse("12.1")));
    assert_false(cu_version_starts_with(cu_version_parse("12.10"), cu_version_parse("12.1")));
    assert_true(cu_version_compare(cu_version_parse("12.10"), cu_version_parse("12.9")) > 0);
}

TEST(text_and_parsing_are_inverse) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 1000; round++) {
        CuVersion version = {.count = (guint)g_rand_int_range(random, 1, CU_VERSION_PARTS + 1)};
        for (guint i = 0; i < version.count; i++)
            version.part[i] = (guint)g_rand_int_range(random, 0, 1000000000);
        const CuVersion again = cu_version_parse(cu_version_text(version).text);
        assert_memory_equal(&version, &again, sizeof version);
    }
}

TEST(a_release_is_named_only_when_one_fits) {
    CuVersion versions[CU_COMPONENT_COUNT] = {[CU_CUDART] = {{12, 6, 77}, 3}};
    assert_int_equal(cu_release_of_components(versions).count, 0);
    versions[CU_NVCC] = cu_version_parse("12.6.85");
    assert_string_equal(cu_version_text(cu_release_of_components(versions)).text, "12.6.3");
}

RUN_TESTS(cmocka_unit_test(releases_read_as_people_type_them),
          cmocka_unit_test(a_minor_is_not_a_prefix_of_a_longer_one),
          cmocka_unit_test(text_and_parsing_are_inverse),
          cmocka_unit_test(a_release_is_named_only_when_one_fits))
