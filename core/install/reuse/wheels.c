#include "core/install/reuse/wheels.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/facts/components.h"
#include "core/install/net/digest.h"
#include "core/python/environment.h"

#include <string.h>

enum { RECORD_BYTES = 4 * 1024 * 1024 };

GPtrArray *cu_wheel_sites(const CuContext *context) {
    /* A .venv that merely lies in the current folder may have come with a cloned repository. */
    CuContext elsewhere = *context;
    elsewhere.cwd = (char *)"/";
    g_autoptr(CuPythonEnv) env = cu_python_env_find(&elsewhere, NULL, NULL);
    return env ? g_ptr_array_ref(env->sites) : cu_strings_new();
}

/* The runtime's wheel lacks its static library and the driver's stub. */
static const CuComponent *component_of(const CuPackage *package) {
    for (CuComponentId id = 0; package->layout != CU_SOURCE_RUNFILE && id < CU_COMPONENT_COUNT; id++) {
        const CuComponent *component = cu_component(id);
        if (id == CU_CUDART || !component->library || component->tie == CU_TIE_NONE)
            continue;
        g_autofree char *name =
            cu_offer_main_package(cu_offer_find(component->offer, NULL), package->layout, CU_CPU_X86_64);
        if (g_str_equal(name, package->name))
            return component;
    }
    return NULL;
}

/* NVIDIA's own archives have the static libraries too, and no wheel does. */
bool cu_wheel_may_stand_in(const CuRequest *request, const CuInstallPlan *plan, const CuPackage *package) {
    CU_EACH (const char *, name, plan->components) {
        const CuOffer *offer = cu_offer_find(name, NULL);
        if (package->layout == CU_SOURCE_NVIDIA && offer && g_str_has_suffix(name, "static") &&
            strstr(offer->nvidia, package->name))
            return false;
    }
    return !request->lock;
}

char *cu_wheel_find(const GPtrArray *sites, const CuPackage *package) {
    const CuComponent *component = component_of(package);
    if (!component || !cu_version_parse(package->version).count)
        return NULL;
    g_autofree char *pattern =
        g_strconcat("nvidia_", component->wheel, "{,_cu1[0-9]}-", package->version, ".dist-info", NULL);
    CU_EACH (const char *, site, sites) {
        g_autoptr(GPtrArray) found = cu_folder_glob(site, pattern);
        if (found->len)
            return g_strdup(found->pdata[0]);
    }
    return NULL;
}

/* FIELDS are a line of RECORD: the path, sha256= and the hash in URL-safe base64, and the size. */
static void add_file(CuContents *contents, const CuPackage *package, const char *path, char **fields) {
    const char *digits = g_str_has_prefix(fields[1], "sha256=") ? fields[1] + strlen("sha256=") : "";
    g_autofree char *base64 = g_strconcat(digits, "=", NULL);
    gsize count = 0;
    g_autofree guchar *hash = g_base64_decode(g_strdelimit(g_strdelimit(base64, "-", '+'), "_", '/'), &count);
    g_autofree char *site = g_path_get_dirname(package->donor);
    CuEntry *entry = cu_contents_add(contents, path, NULL);
    entry->location = cu_path(site, fields[0]);
    entry->sha256 = cu_hex(hash, count);
    entry->size = g_ascii_strtoll(fields[2], NULL, 10);
    entry->executable = strstr(cu_path_name(path), ".so.") != NULL;
}

static void add_link(CuContents *contents, const char *folder, const char *name, const char *target) {
    g_autofree char *path = cu_path(folder, name);
    cu_contents_add(contents, path, target);
}

/* A wheel has only the soname. An archive has the whole version in the file's name, and links to that. */
static void add_library(CuContents *contents, const CuPackage *package, const char *folder, char **fields) {
    const char *soname = cu_path_name(fields[0]);
    g_autofree char *plain = g_strndup(soname, (size_t)(strstr(soname, ".so.") - soname) + strlen(".so"));
    g_autofree char *whole = g_strconcat(plain, ".", package->version, NULL);
    g_autofree char *path = cu_path(folder, whole);
    add_file(contents, package, path, fields);
    add_link(contents, folder, soname, whole);
    if (package->layout == CU_SOURCE_NVIDIA) {
        add_link(contents, folder, plain, soname);
        return;
    }
    g_autofree char *from_lib = cu_path("..", path);
    add_link(contents, "lib", soname, from_lib);
    add_link(contents, "lib", whole, from_lib);
}

/* conda has the headers in a small package of their own. */
CuContents *cu_wheel_list(const CuInstallPlan *plan, const CuPackage *package) {
    static const char *const libraries[] = {"nvidia/*/lib/lib*.so.[0-9]*", NULL};
    static const char *const headers[] = {"nvidia/*/include/*.h", "nvidia/*/include/*.hpp", NULL};
    g_autofree char *record = cu_path(package->donor, "RECORD");
    g_autofree char *text = cu_file_read_text(record, RECORD_BYTES, NULL);
    g_autofree char *folder = cu_path(cu_cpus[plan->cpu].target, "lib");
    g_auto(GStrv) lines = g_strsplit(text && g_utf8_validate(text, -1, NULL) ? text : "", "\n", -1);
    g_autoptr(CuContents) contents = cu_contents_new();
    bool has_library = false;
    contents->is_from_wheel = true;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ",", 3);
        if (g_strv_length(fields) < 3 || strstr(fields[0], ".."))
            continue;
        if (cu_text_matches(fields[0], libraries) && strstr(cu_path_name(fields[0]), ".so.")) {
            const CuComponentId id = cu_component_of_library(cu_path_name(fields[0]));
            has_library |= id < CU_COMPONENT_COUNT && cu_component(id) == component_of(package);
            add_library(contents, package, folder, fields);
        } else if (package->layout == CU_SOURCE_NVIDIA && cu_text_matches(fields[0], headers)) {
            g_autofree char *path = cu_path(cu_cpus[plan->cpu].target, strstr(fields[0], "/include/"));
            add_file(contents, package, path, fields);
        }
    }
    return has_library ? g_steal_pointer(&contents) : NULL;
}
