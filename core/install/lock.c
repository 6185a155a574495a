#include "core/install/lock.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/url.h"
#include "core/toolkit/toolkit.h"

/* Format 2 adds "host" to packages. A plan without any is written as format 1, which 0.1.0 can read. */
enum { PLAIN_LOCK_FORMAT = 1, LOCK_FORMAT = 2, LOCK_BYTES = 1024 * 1024 };

bool cu_format_check(const json_t *document, int newest, const char *what, GError **error) {
    const json_int_t format = json_integer_value(json_object_get(document, "format"));
    if (format > newest) {
        g_set_error(error, CU_ERROR, CU_ERROR_NEWER,
                    "%s has format %lld, and this cuenv reads up to %d: update cuenv", what,
                    (long long)format, newest);
        return false;
    }
    return format > 0 || cu_fail(error, "%s was not written by cuenv: it has no \"format\" number", what);
}

static json_t *package_json(const CuPackage *package) {
    json_t *entry = json_pack("{so so so sI so ss so}", "name", cu_json_text(package->name), "version",
                              cu_json_text(package->version), "url", cu_json_text(package->url), "size",
                              (json_int_t)package->size, "sha256", cu_json_text(package->sha256), "layout",
                              cu_source_names[package->layout], "license", cu_json_text(package->license));
    if (package->checksum && !package->sha256) {
        json_object_set_new(entry, "checksum", cu_json_text(package->checksum));
        json_object_set_new(entry, "checksum_start", json_integer(package->checksum_start));
    }
    if (package->members)
        json_object_set_new(entry, "members", cu_json_text(package->members));
    if (package->is_host)
        json_object_set_new(entry, "host", json_true());
    return entry;
}

static json_t *lock_json(const CuInstallPlan *plan) {
    json_t *packages = json_array();
    int format = PLAIN_LOCK_FORMAT;
    CU_EACH (const CuPackage *, package, plan->packages) {
        json_array_append_new(packages, package_json(package));
        if (package->is_host)
            format = LOCK_FORMAT;
    }
    return json_pack("{si so ss ss so so so}", "format", format, "release", cu_json_version(plan->release),
                     "source", cu_source_names[plan->source], "arch", cu_cpus[plan->cpu].name, "origin",
                     cu_json_text(plan->origin), "components", cu_json_strings(plan->components), "packages",
                     packages);
}

char *cu_lock_text(const CuInstallPlan *plan) {
    g_autoptr(json_t) document = lock_json(plan);
    g_autofree char *text = json_dumps(document, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    return g_strconcat(text, "\n", NULL);
}

json_t *cu_install_plan_json(const CuInstallPlan *plan) {
    json_t *document = lock_json(plan);
    for (guint i = 0; i < plan->packages->len; i++) {
        const CuPackage *package = plan->packages->pdata[i];
        json_t *entry = json_array_get(json_object_get(document, "packages"), i);
        json_object_set_new(entry, "present", json_boolean(package->present));
        json_object_set_new(entry, "copied_from", cu_json_text(package->donor));
    }
    json_object_set(document, "component_bytes", plan->component_bytes);
    json_object_set_new(document, "download_bytes", json_integer(cu_install_plan_download_bytes(plan)));
    json_object_set_new(document, "root", cu_json_text(plan->root));
    json_object_set_new(document, "notes", cu_json_strings(plan->notes));
    return document;
}

/* An address that a plan holds has had its login taken out, so an @ after a port is part of its path. */
static char *public_address(const char *url) {
    return cu_url_is_ambiguous(url) ? g_strdup(url) : cu_url_public(url);
}

static bool parse_package(CuInstallPlan *plan, const json_t *entry, GError **error) {
    const char *name = cu_json_get_text(entry, "name");
    const char *version = cu_json_get_text(entry, "version");
    const char *url = cu_json_get_text(entry, "url");
    if (!name || !version || !url)
        return cu_fail(error, "package %u lacks its name, version or url", plan->packages->len + 1);
    const int layout = cu_name_index(cu_source_names, cu_json_get_text(entry, "layout"), "layout", error);
    if (layout < 0)
        return false;
    g_autofree char *public_url = public_address(url);
    CuPackage *package = cu_install_plan_add(plan, (CuSourceId)layout, name, version, public_url);
    package->size = json_integer_value(json_object_get(entry, "size"));
    package->sha256 = g_strdup(cu_json_get_text(entry, "sha256"));
    package->checksum = g_strdup(cu_json_get_text(entry, "checksum"));
    package->checksum_start = json_integer_value(json_object_get(entry, "checksum_start"));
    package->members = g_strdup(cu_json_get_text(entry, "members"));
    package->license = g_strdup(cu_json_get_text(entry, "license"));
    package->is_host = json_is_true(json_object_get(entry, "host"));
    package->donor = g_strdup(cu_json_get_text(entry, "copied_from"));
    package->present = json_is_true(json_object_get(entry, "present"));
    return true;
}

void cu_json_read_strings(const json_t *array, GPtrArray *strings) {
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            g_ptr_array_add(strings, g_strdup(json_string_value(json_array_get(array, i))));
}

static bool parse_identity(CuInstallPlan *plan, const json_t *document, GError **error) {
    const char *release = cu_json_get_text(document, "release");
    plan->release = cu_version_parse(release ? release : "");
    if (plan->release.count < 2)
        return cu_fail(error, "its release is not a version such as \"12.6.3\"");
    const int source = cu_name_index(cu_source_names, cu_json_get_text(document, "source"), "source", error);
    if (source < 0)
        return false;
    plan->source = (CuSourceId)source;
    return cu_cpu_find(cu_json_get_text(document, "arch"), &plan->cpu, error);
}

CuInstallPlan *cu_install_plan_parse(const json_t *document, const char *what, GError **error) {
    if (!cu_format_check(document, LOCK_FORMAT, what, error))
        return NULL;
    g_autoptr(CuInstallPlan) plan = cu_install_plan_new();
    const json_t *packages = json_object_get(document, "packages");
    const char *origin = cu_json_get_text(document, "origin");
    bool valid = parse_identity(plan, document, error);
    for (size_t i = 0; valid && i < json_array_size(packages); i++)
        valid = parse_package(plan, json_array_get(packages, i), error);
    if (!valid || !cu_install_plan_check(plan, error)) {
        g_prefix_error(error, "%s: ", what);
        return NULL;
    }
    plan->origin = origin ? public_address(origin) : NULL;
    plan->root = g_strdup(cu_json_get_text(document, "root"));
    cu_json_read_strings(json_object_get(document, "components"), plan->components);
    json_object_update(plan->component_bytes, json_object_get(document, "component_bytes"));
    cu_json_read_strings(json_object_get(document, "notes"), plan->notes);
    return g_steal_pointer(&plan);
}

CuInstallPlan *cu_lock_load(const char *path, GError **error) {
    g_autoptr(json_t) document = cu_json_load(path, LOCK_BYTES, error);
    CuInstallPlan *plan = document ? cu_install_plan_parse(document, path, error) : NULL;
    if (!plan)
        return NULL;
    /* A saved `install --json` is a lock file too, but what it says of its machine does not hold here. */
    g_clear_pointer(&plan->root, g_free);
    g_ptr_array_set_size(plan->notes, 0);
    CU_EACH (CuPackage *, package, plan->packages) {
        package->present = false;
        g_clear_pointer(&package->donor, g_free);
    }
    json_object_clear(plan->component_bytes);
    return plan;
}

static bool is_lock_text(const char *text) {
    g_autoptr(json_t) document = json_loads(text, 0, NULL);
    g_autoptr(CuInstallPlan) plan = cu_install_plan_parse(document, "", NULL);
    return plan != NULL;
}

bool cu_lock_may_write(const char *path, bool force, GError **error) {
    return cu_file_may_replace(path, is_lock_text, force, error);
}

CuInstallPlan *cu_record_load(const char *root, GError **error) {
    g_autofree char *path = cu_path(root, CU_INSTALL_RECORD);
    CuInstallPlan *plan = cu_lock_load(path, error);
    if (plan)
        plan->root = g_strdup(root);
    return plan;
}
