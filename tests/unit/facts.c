#include "core/facts/components.h"
#include "core/facts/offers.h"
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
        {CU_OFFERED_HEADER, "cusparseLt.h", "nothing"},
        {CU_OFFERED_HEADER, "curses.h", "nothing"},
        {CU_OFFERED_HEADER, "", "nothing"},
        {CU_OFFERED_LIBRARY, "libcublasLt.so.12", "cublas"},
        {CU_OFFERED_LIBRARY, "libcublasLt_static.a", "static"},
        {CU_OFFERED_LIBRARY, "libcufft_static_nocallback.a", "static"},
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

RUN_TESTS(cmocka_unit_test(a_file_names_the_option_that_installs_it),
          cmocka_unit_test(files_that_others_supply_prove_no_toolkit),
          cmocka_unit_test(the_tables_name_only_rows_that_exist))
