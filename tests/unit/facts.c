#include "core/base/text.h"
#include "core/facts/offers.h"
#include "core/facts/releases.h"
#include "tests/unit/check.h"

static const char *option_for(CuOfferedKind kind, const char *name) {
    const CuOffer *offer = cu_offer_of_file(kind, name);
    return offer && offer->with ? offer->with : "nothing";
}

static bool is_installable(const char *name) {
    for (const CuOffer *offer = cu_offers; offer->name; offer++)
        if (g_str_equal(offer->name, name))
            return offer->conda && offer->nvidia;
    return false;
}

TEST(a_file_names_the_option_that_installs_it) {
    static const struct {
        CuOfferedKind kind;
        const char *name;
        const char *with;
    } cases[] = {
        {CU_OFFERED_HEADER, "cuda.h", "cudart"},
        {CU_OFFERED_HEADER, "cuda/std/atomic", "cccl"},
        {CU_OFFERED_HEADER, "cuda_profiler_api.h", "profiler-api"},
        {CU_OFFERED_HEADER, "cublas_v2.h", "cublas"},
        {CU_OFFERED_HEADER, "cusparseLt.h", "cusparselt"},
        {CU_OFFERED_HEADER, "curses.h", "nothing"},
        {CU_OFFERED_HEADER, "", "nothing"},
        {CU_OFFERED_LIBRARY, "libcublasLt.so.12", "cublas"},
        {CU_OFFERED_LIBRARY, "libcublasLt_static.a", "cublas-static"},
        {CU_OFFERED_LIBRARY, "libcufft_static_nocallback.a", "cufft-static"},
        {CU_OFFERED_LIBRARY, "libnppc_static.a", "npp-static"},
        {CU_OFFERED_LIBRARY, "libcudart_static.a", "cudart"},
        {CU_OFFERED_LIBRARY, "libculibos.a", "cudart"},
        {CU_OFFERED_LIBRARY, "libcudadevrt.a", "cudart"},
        {CU_OFFERED_LIBRARY, "libcuda.so", "cudart"},
        {CU_OFFERED_LIBRARY, "libcurl.so.4", "nothing"},
        {CU_OFFERED_LIBRARY, "lib", "nothing"},
        {CU_OFFERED_PROGRAM, "cuobjdump", "binutils"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(option_for(cases[i].kind, cases[i].name), cases[i].with);
}

TEST(files_that_others_supply_prove_no_toolkit) {
    assert_true(cu_is_cuda_header("nvml.h"));
    assert_false(cu_is_cuda_header("CL"));
    assert_false(cu_is_cuda_library("libcuda.so.1"));
    assert_false(cu_is_cuda_library("libnvidia-ml.so.1"));
    assert_false(cu_is_cuda_library("libOpenCL.so.1"));
}

TEST(the_tables_name_only_rows_that_exist) {
    for (const CuOffer *offer = cu_offers; offer->name; offer++)
        assert_true(!offer->with || is_installable(offer->with));
    for (CuComponentId id = 0; id < CU_COMPONENT_COUNT; id++)
        assert_true(is_installable(cu_component(id)->offer));
}

TEST(no_pattern_starts_with_a_wildcard) {
    for (const CuOffer *offer = cu_offers; offer->name; offer++) {
        const char *const *const lists[] = {offer->headers, offer->libraries, offer->programs};
        for (CuOfferedKind kind = 0; kind < CU_OFFERED_KINDS; kind++) {
            for (const char *const *pattern = lists[kind]; *pattern; pattern++) {
                const size_t plain = strcspn(*pattern, "*?[");
                const size_t needed = (**pattern == '~') + (kind == CU_OFFERED_LIBRARY ? 6 : 3);
                assert_true(plain >= needed || plain == strlen(*pattern));
            }
        }
    }
}

#define V(text) cu_version_parse(text)
#define assert_version(version, expected) assert_string_equal(cu_version_text(version).text, expected)

TEST(each_gpu_has_its_architecture) {
    static const guint cases[][2] = {{0x174d, 50}, {0x174e, 50},  {0x179c, 50},  {0x1617, 52},
                                     {0x161a, 52}, {0x29bc, 100}, {0x3200, 103}, {0x323e, 103},
                                     {0x102d, 37}, {0x1db4, 70},  {0x1eb8, 75},  {0x2330, 90},
                                     {0x2684, 89}, {0x2b85, 120}, {0x228b, 0},   {0xfffe, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(cu_arch_of_pci_id(cases[i][0]), cases[i][1]);
}

TEST(a_driver_supports_its_own_series) {
    assert_string_equal(cu_support_text(cu_support_of_driver(V("610.43.02"))).text, "13.3");
    assert_string_equal(cu_support_text(cu_support_of_driver(V("615.71.09"))).text, "13.4");
    assert_string_equal(cu_support_text(cu_support_of_driver(V("620.70.06"))).text, "13.5");
    assert_true(cu_support_lacks_ptx(cu_support_of_driver(V("615.71.09")), V("13.5.1")));
    assert_false(cu_support_lacks_ptx(cu_support_of_driver(V("999.1")), V("99.0")));
    assert_false(cu_support_lacks_ptx(cu_support_of_driver(V("")), V("12.0")));
}

TEST(a_missing_minor_has_its_predecessors_limits) {
    assert_null(cu_series_find(V("12.7")));
    assert_string_equal(cu_series_limits(V("12.7"))->name, "12.6");
    assert_null(cu_series_limits(V("99.0")));
}

TEST(architectures_and_ptx_name_their_series) {
    assert_version(cu_series_of_arch(107, 0).first, "13.4");
    assert_version(cu_series_of_arch(70, 0).last, "12.9");
    assert_version(cu_series_of_arch(90, 'a').first, "12.0");
    assert_version(cu_series_of_ptx(V("6.3")), "10.0");
    assert_version(cu_series_of_ptx(V("8.5")), "12.5");
    assert_version(cu_series_of_ptx(V("8.6")), "12.8");
    assert_version(cu_series_of_ptx(V("9.5")), "13.5");
}

TEST(sonames_and_series_agree) {
    for (CuComponentId id = 0; id < CU_COMPONENT_COUNT; id++) {
        g_autoptr(GPtrArray) sonames = cu_component_sonames(id);
        CU_EACH (const char *, soname, sonames)
            assert_int_equal(cu_series_of_soname(soname).first.count, 2);
    }
    g_autoptr(GPtrArray) of_cufft = cu_component_sonames(CU_CUFFT);
    g_autofree char *joined = cu_strings_join(of_cufft, " ");
    assert_non_null(strstr(joined, "libcufft.so.12 libcufft.so.11 libcufft.so.10 libcufft.so.10.0"));
    assert_version(cu_series_of_soname("libcufft.so.11").last, "12.9");
    assert_version(cu_series_of_soname("libcudnn.so.9").first, "unknown");
}

TEST(component_versions_name_their_series) {
    assert_version(cu_series_of_component(CU_CUBLASLT, V("13.4.1.3"), V("")), "13.2");
    assert_version(cu_series_of_component(CU_CUFFT, V("12.5.0.65"), V("13.0")), "13.5");
    /* An unlisted later series may have kept the library. */
    assert_version(cu_series_of_component(CU_CUFFT, V("12.5.0.65"), V("13.99")), "13.99");
}

TEST(the_series_ascend) {
    for (guint i = 1; cu_series_at(i); i++) {
        const CuSeries *before = cu_series_at(i - 1);
        const CuSeries *series = cu_series_at(i);
        assert_true(cu_version_compare(V(before->name), V(series->name)) < 0);
        assert_true(before->own_driver.part[0] < series->own_driver.part[0]);
        assert_true(cu_version_compare(before->ptx, series->ptx) <= 0);
        assert_true(before->architectures[0] <= series->architectures[0]);
    }
}

RUN_TESTS(cmocka_unit_test(no_pattern_starts_with_a_wildcard),
          cmocka_unit_test(each_gpu_has_its_architecture), cmocka_unit_test(a_driver_supports_its_own_series),
          cmocka_unit_test(a_missing_minor_has_its_predecessors_limits),
          cmocka_unit_test(architectures_and_ptx_name_their_series),
          cmocka_unit_test(sonames_and_series_agree), cmocka_unit_test(component_versions_name_their_series),
          cmocka_unit_test(the_series_ascend), cmocka_unit_test(a_file_names_the_option_that_installs_it),
          cmocka_unit_test(files_that_others_supply_prove_no_toolkit),
          cmocka_unit_test(the_tables_name_only_rows_that_exist))
