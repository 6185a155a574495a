#include "core/install/plan.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/toolkit/toolkit.h"

#include <string.h>

enum { SHA256_DIGITS = 64, MD5_DIGITS = 32, LONGEST_NAME = 200 };
static const gint64 largest_archive = G_GINT64_CONSTANT(1) << 37;

void cu_package_free(CuPackage *package) {
    g_free(package->name);
    g_free(package->version);
    g_free(package->url);
    g_free(package->sha256);
    g_free(package->checksum);
    g_free(package->members);
    g_free(package->license);
    g_free(package->donor);
    g_free(package);
}

CuPackage *cu_package_copy(const CuPackage *package) {
    CuPackage *copy = g_memdup2(package, sizeof *package);
    char **texts[] = {&copy->name,     &copy->version, &copy->url,     &copy->sha256,
                      &copy->checksum, &copy->members, &copy->license, &copy->donor};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_strdup(*texts[i]);
    return copy;
}

const char *cu_package_file(const CuPackage *package) {
    return cu_path_name(package->url);
}

const char *cu_package_folder(const CuPackage *package) {
    return package->is_host ? CU_HOST_FOLDER : "";
}

char *cu_package_key(const CuPackage *package) {
    g_autofree char *identity = g_strjoin(" ", cu_package_file(package), package->members, NULL);
    g_autofree char *digest = cu_text_digest(identity);
    return g_strconcat(package->name, "-", digest, NULL);
}

static GPtrArray *new_packages(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)cu_package_free);
}

CuInstallPlan *cu_install_plan_new(void) {
    CuInstallPlan *plan = g_new0(CuInstallPlan, 1);
    plan->components = cu_strings_new();
    plan->packages = new_packages();
    plan->notes = cu_strings_new();
    plan->component_bytes = json_object();
    return plan;
}

void cu_install_plan_free(CuInstallPlan *plan) {
    g_free(plan->origin);
    g_free(plan->root);
    g_ptr_array_unref(plan->components);
    g_ptr_array_unref(plan->packages);
    g_ptr_array_unref(plan->notes);
    json_decref(plan->component_bytes);
    g_free(plan);
}

CuPackage *cu_install_plan_add(CuInstallPlan *plan, CuSourceId layout, const char *name, const char *version,
                               const char *url) {
    CuPackage *package = g_new(CuPackage, 1);
    *package = (CuPackage){
        .layout = layout, .name = g_strdup(name), .version = g_strdup(version), .url = g_strdup(url)};
    g_ptr_array_add(plan->packages, package);
    return package;
}

CuPackage *cu_install_plan_find(const CuInstallPlan *plan, const char *name) {
    CU_EACH (CuPackage *, package, plan->packages)
        if (g_str_equal(package->name, name))
            return package;
    return NULL;
}

static void add_members(CuPackage *package, const char *members) {
    g_auto(GStrv) had = g_strsplit(package->members, " ", -1);
    g_auto(GStrv) wanted = g_strsplit(members, " ", -1);
    GString *all = g_string_new_len(package->members, -1);
    for (char **member = wanted; *member; member++)
        if (!g_strv_contains((const char *const *)had, *member))
            g_string_append_printf(all, " %s", *member);
    g_free(package->members);
    package->members = g_string_free(all, FALSE);
}

void cu_install_plan_extend(CuInstallPlan *plan, const CuInstallPlan *installed) {
    g_autoptr(GPtrArray) wanted = plan->packages;
    plan->packages = new_packages();
    CU_EACH (const CuPackage *, package, installed->packages)
        g_ptr_array_add(plan->packages, cu_package_copy(package));
    CU_EACH (const CuPackage *, package, wanted) {
        CuPackage *kept = cu_install_plan_find(plan, package->name);
        if (!kept)
            g_ptr_array_add(plan->packages, cu_package_copy(package));
        else if (kept->members && package->members)
            add_members(kept, package->members);
    }
    CU_EACH (const char *, name, installed->components)
        if (!cu_strings_contain(plan->components, name))
            g_ptr_array_add(plan->components, g_strdup(name));
    cu_strings_sort(plan->components);
}

bool cu_install_plan_has_same_packages(const CuInstallPlan *left, const CuInstallPlan *right) {
    if (left->packages->len != right->packages->len)
        return false;
    for (guint i = 0; i < left->packages->len; i++) {
        const CuPackage *one = left->packages->pdata[i];
        const CuPackage *other = right->packages->pdata[i];
        if (!g_str_equal(cu_package_file(one), cu_package_file(other)) ||
            g_strcmp0(one->members, other->members) != 0 ||
            (one->sha256 && g_strcmp0(one->sha256, other->sha256) != 0))
            return false;
    }
    return true;
}

static bool is_file_name(const char *name) {
    return *name && *name != '.' && !strchr(name, '/') && strlen(name) <= LONGEST_NAME;
}

static bool is_hex(const char *text, size_t digits) {
    return strlen(text) == digits && strspn(text, "0123456789abcdefABCDEF") == digits;
}

static const char *why_invalid(const CuInstallPlan *plan, const CuPackage *package) {
    const char *checksum = package->checksum;
    if (!is_file_name(package->name) || !is_file_name(cu_package_file(package)))
        return "its name cannot be a file's";
    if (cu_install_plan_find(plan, package->name) != package)
        return "it is listed twice";
    if (package->size <= 0 || package->size > largest_archive)
        return "its size is not between 1 byte and 128 GiB";
    /* Some of NVIDIA's NCCL archives are the only ones published without a hash. */
    if (!package->sha256 && !checksum &&
        (package->layout != CU_SOURCE_NVIDIA || !g_str_equal(package->name, "nccl")))
        return "it has no hash to be checked against";
    if (package->sha256 && !is_hex(package->sha256, SHA256_DIGITS))
        return "its sha256 is not 64 hex digits";
    if (checksum && !is_hex(checksum, SHA256_DIGITS) && !is_hex(checksum, MD5_DIGITS))
        return "its checksum is neither an MD5 nor a SHA-256";
    if (package->checksum_start < 0 || package->checksum_start >= package->size)
        return "its checksum covers none of it";
    return package->layout == CU_SOURCE_RUNFILE && !package->members ? "it names no members" : NULL;
}

bool cu_install_plan_check(const CuInstallPlan *plan, GError **error) {
    CU_EACH (const CuPackage *, package, plan->packages) {
        const char *reason = why_invalid(plan, package);
        if (reason)
            return cu_fail(error, "the entry for %s (%s) is not valid: %s", package->name, package->url,
                           reason);
    }
    return plan->packages->len || cu_fail(error, "there are no packages");
}

gint64 cu_install_plan_download_bytes(const CuInstallPlan *plan) {
    gint64 total = 0;
    CU_EACH (const CuPackage *, package, plan->packages)
        total += package->present || package->donor ? 0 : package->size;
    return total;
}

bool cu_install_plan_is_installed(const CuInstallPlan *plan) {
    CU_EACH (const CuPackage *, package, plan->packages)
        if (!package->present)
            return false;
    return true;
}

gint64 cu_install_plan_component_bytes(const CuInstallPlan *plan, const CuOffer *offer) {
    const json_t *bytes = json_object_get(plan->component_bytes, offer->name);
    return json_is_integer(bytes) ? json_integer_value(bytes) : -1;
}

/* In tenths. conda's packages of 12.6 grow 2.4 to 3.2 times; xz packs tighter, and gzip looser. The
   compiler's grow about 4.1 times, since unlike the libraries they hold no compressed kernels. */
static int growth_of(const CuPackage *package) {
    enum { COMPILER_GROWTH = 42 };
    static const int growth[] = {[CU_SOURCE_CONDA] = 28, [CU_SOURCE_NVIDIA] = 35, [CU_SOURCE_RUNFILE] = 20};
    const bool is_compiler =
        package->layout == CU_SOURCE_CONDA && (package->is_host || g_str_has_prefix(package->name, "cuda-"));
    return is_compiler ? COMPILER_GROWTH : growth[package->layout];
}

gint64 cu_install_plan_unpacked_bytes(const CuInstallPlan *plan) {
    gint64 total = 0;
    CU_EACH (const CuPackage *, package, plan->packages)
        total += package->present ? 0 : package->size * growth_of(package) / 10;
    return total;
}
