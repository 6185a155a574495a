/* The installer's parsers. */
#include "core/install/conda/repodata.h"
#include "core/install/conda/shards.h"
#include "core/install/conda/spec.h"
#include "core/install/lock.h"
#include "core/install/nvidia/makeself.h"
#include "core/install/nvidia/manifest.h"
#include "core/install/nvidia/site.h"
#include "core/install/unpack/contents.h"
#include "core/install/unpack/placement.h"
#include "tests/fuzz/fuzz.h"

#define HASH "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

static bool parse_spec(const GString *input, GError **error) {
    if (!g_utf8_validate(input->str, -1, NULL))
        return cu_fail(error, "specs come from JSON, which is UTF-8");
    assert_int_equal(cu_conda_compare(input->str, input->str), 0);
    assert_int_equal(cu_conda_compare(input->str, "1.2a") < 0, cu_conda_compare("1.2a", input->str) > 0);
    return cu_conda_spec_matches(input->str, "12.6.77", "h5_0") || cu_fail(error, "no match");
}

static bool parse_repodata(const GString *input, GError **error) {
    g_autoptr(CuRepodata) repodata = cu_repodata_new(cu_conda_is_cuda);
    const size_t half = input->len / 2;
    g_autoptr(json_t) records =
        cu_repodata_feed(input->str, half, repodata, error) &&
                cu_repodata_feed(input->str + half, input->len - half, repodata, error)
            ? cu_repodata_finish(repodata, "http://h/c/repodata.json", error)
            : NULL;
    return records != NULL;
}

static bool parse_shard(const GString *input, GError **error) {
    g_autoptr(json_t) shard = cu_shards_decode(input->str, input->len, cu_conda_is_cuda, error);
    return shard != NULL;
}

static bool parse_manifest(const GString *input, GError **error) {
    g_autoptr(CuInstallPlan) plan = cu_install_plan_new();
    plan->release = cu_version_parse("12.6.3");
    g_autoptr(json_t) manifest = cu_manifest_parse(input->str, input->len, "url", error);
    return manifest && cu_manifest_add(manifest, "http://h/m.json", "it", plan, error) &&
           cu_install_plan_check(plan, error);
}

static bool parse_listing(const GString *input, GError **error) {
    g_autoptr(GArray) versions = cu_site_versions(input->str, "redistrib_", ".json");
    return versions->len || cu_fail(error, "empty");
}

static bool parse_makeself(const GString *input, GError **error) {
    CuMakeself header;
    if (!cu_makeself_parse(input->str, (gint64)input->len, &header, error))
        return false;
    assert_int_equal(header.start + header.size, input->len);
    return true;
}

static bool parse_lock(const GString *input, GError **error) {
    g_autoptr(json_t) document = json_loads(input->str, 0, NULL);
    g_autoptr(CuInstallPlan) plan = cu_install_plan_parse(document, "lock", error);
    if (!plan)
        return false;
    g_autofree char *text = cu_lock_text(plan);
    g_autoptr(json_t) written = json_loads(text, 0, NULL);
    g_autoptr(CuInstallPlan) again = cu_install_plan_parse(written, "lock", NULL);
    assert_non_null(again);
    return true;
}

static bool parse_member(const GString *input, GError **error) {
    g_autofree char *name = cu_member_clean(input->str);
    for (CuSourceId layout = 0; name && cu_source_names[layout]; layout++) {
        const CuPackage package = {.layout = layout, .name = "it", .members = "cuda_nvcc"};
        g_autofree char *path = cu_member_place(&package, CU_CPU_X86_64, name);
        assert_true(!path || cu_entry_is_confined(path, NULL));
    }
    return name || cu_fail(error, "refused");
}

TEST(specs) {
    fuzz(parse_spec, "cuda-cudart (>=12.6,<12.7.0a0)|1!2.*+local|~=11.2 h*_0");
}

TEST(repodata) {
    fuzz(parse_repodata,
         "{\"info\":{\"base_url\":\"../x\"},\"packages\":{\"nccl-2-0.conda\":{\"name\":\"{\"}}}");
}

TEST(shards) {
    fuzz(parse_shard, "\x82\xa6shards\x82\xa4nccl\xc4\x02xy\xa1n\x01\xa4info\x93\x01\xa0\x80");
}

TEST(manifests) {
    fuzz(parse_manifest,
         "{\"it\":{\"version\":\"1\",\"linux-x86_64\":{\"cuda12\":{\"relative_path\":\"it/a.tar.xz\","
         "\"size\":\"12\",\"sha256\":\"" HASH "\"}}}}");
}

TEST(listings) {
    fuzz(parse_listing, "<a href='redistrib_12.6.3.json'>redistrib_8.9.7.29.json</a>");
}

TEST(makeself_headers) {
    fuzz(parse_makeself, "#!/bin/sh\nSHA=\"" HASH "\"\nfilesizes=\"7\"\noffset=`head -n 4 \"$0\"`\npayload");
}

TEST(lock_files) {
    fuzz(
        parse_lock,
        "{\"format\":1,\"release\":\"12.6.3\",\"source\":\"conda\",\"arch\":\"sbsa\",\"packages\":[{\"name\":"
        "\"a\",\"version\":\"1\",\"url\":\"http://u:p@h/t/k/a\",\"size\":5,\"sha256\":\"" HASH
        "\",\"layout\":\"conda\"}]}");
}

TEST(member_names) {
    fuzz(parse_member, "./builds/cuda_nvcc/./lib64//..a/pkg-config/LICENSE");
}

RUN_TESTS(cmocka_unit_test(specs), cmocka_unit_test(repodata), cmocka_unit_test(shards),
          cmocka_unit_test(manifests), cmocka_unit_test(listings), cmocka_unit_test(makeself_headers),
          cmocka_unit_test(lock_files), cmocka_unit_test(member_names))
