#include "core/toolkit/places.h"

#include "core/base/files.h"
#include "core/base/platform.h"
#include "core/base/safe_search.h"
#include "core/base/text.h"
#include "core/facts/variables.h"
#include "core/link/ldcache.h"
#include "core/toolkit/component_probe.h"
#include "core/toolkit/python.h"

#include <string.h>

enum { ENVIRONMENT_LIST_BYTES = 4 * 1024 * 1024 };

#define WHEELS "nvidia{,/cu[1-9]*}"
#define CONDA_HOMES "{miniconda3,miniconda,anaconda3,miniforge3,mambaforge,micromamba,conda}"
#define SPACK_TREE "opt/spack/{*,*/*}/cuda-[1-9]*"
#define EASYBUILD_TREE "software/CUDA{,core}/*"
#define HPC_SDK_TREE "cuda/[1-9]*"

/* PATTERN under the folder that the variable BASE names. BASE may also be "/" or "~". */
static const struct {
    const char *base;
    const char *pattern;
    CuPlaceKind kind;
} usual_places[] = {
    {"/", "{usr/local,opt}/cuda*", CU_PLACE_EXPECTED},
    {"/", "usr/lib/{cuda,nvidia-cuda-toolkit}", CU_PLACE_POSSIBLE},
    {"/", "opt/nvidia/hpc_sdk/Linux_" CU_ARCH "/*/" HPC_SDK_TREE, CU_PLACE_EXPECTED},
    {"/", "nix/store/*-cuda{-merged,toolkit}-*[0-9]", CU_PLACE_POSSIBLE},
    {"/", "opt/spack/" SPACK_TREE, CU_PLACE_POSSIBLE},
    {"~", "{.conda,.mamba,.pixi,.local/share/mamba}/envs/*", CU_PLACE_POSSIBLE},
    {"~", "spack/" SPACK_TREE, CU_PLACE_POSSIBLE},
    {"~", ".local/easybuild/" EASYBUILD_TREE, CU_PLACE_POSSIBLE},
    {"CONDA_PREFIX", ".", CU_PLACE_POSSIBLE},
    {"MAMBA_ROOT_PREFIX", "{.,envs/*}", CU_PLACE_POSSIBLE},
    {"PIXI_HOME", "envs/*", CU_PLACE_POSSIBLE},
    {"SPACK_ROOT", SPACK_TREE, CU_PLACE_POSSIBLE},
    {"EASYBUILD_PREFIX", EASYBUILD_TREE, CU_PLACE_POSSIBLE},
    {"EASYBUILD_INSTALLPATH", EASYBUILD_TREE, CU_PLACE_POSSIBLE},
    {"NVHPC_ROOT", HPC_SDK_TREE, CU_PLACE_POSSIBLE},
};

typedef struct {
    const CuContext *context;
    CuPlaceVisitor visit;
    void *data;
} Search;

static void visit_matches(const Search *search, const char *base, const char *pattern, CuTrust trust,
                          CuPlaceKind kind) {
    g_autoptr(GPtrArray) paths = cu_folder_search(search->context, base, pattern);
    CU_EACH (const char *, path, paths)
        search->visit(path, trust, kind, search->data);
}

/* A relative entry leads wherever the current folder does. */
static CuTrust trust_of(const char *entry) {
    return g_path_is_absolute(entry) ? CU_TRUST_FOUND : CU_TRUST_LOCAL;
}

static void visit_folder_of(const Search *search, const char *real_file, CuTrust trust) {
    g_autofree char *folder = real_file ? g_path_get_dirname(real_file) : NULL;
    if (folder)
        search->visit(folder, trust, CU_PLACE_POSSIBLE, search->data);
}

static void visit_compiler(const Search *search, const char *entry) {
    if (!cu_path_may_search(search->context, entry) || !cu_is_file(entry))
        return;
    g_autofree char *folder = g_path_get_dirname(entry);
    g_autofree char *real_folder = cu_path_real(folder);
    /* A merged Nix toolkit is made of links, and its nvcc's own package has nothing else. */
    if (real_folder && strstr(real_folder, "/nix/store/") &&
        cu_folder_has(real_folder, "../include/cuda_runtime_api.h")) {
        search->visit(real_folder, trust_of(entry), CU_PLACE_POSSIBLE, search->data);
        return;
    }
    g_autofree char *program = cu_program_follow(entry);
    visit_folder_of(search, program, trust_of(entry));
}

static GStrv entries_of(const CuContext *context, const char *variable) {
    const char *value = cu_context_get(context, variable);
    return g_strsplit(value ? value : "", ":", -1);
}

static void visit_variables(const Search *search) {
    g_auto(GStrv) path = entries_of(search->context, "PATH");
    for (char **entry = path; *entry; entry++) {
        g_autofree char *nvcc = g_strconcat(**entry ? *entry : ".", "/nvcc", NULL);
        visit_compiler(search, nvcc);
    }
    const char *compiler = cu_context_get(search->context, "CUDACXX");
    if (compiler)
        visit_compiler(search, compiler);
    for (const CuVariable *variable = cu_variables; variable->name; variable++) {
        if (variable->holds != CU_HOLDS_ROOT && variable->holds != CU_HOLDS_INSTALLER_ROOT &&
            variable->holds != CU_HOLDS_FOLDER)
            continue;
        g_auto(GStrv) entries = entries_of(search->context, variable->name);
        for (char **entry = entries; *entry; entry++)
            search->visit(*entry, trust_of(*entry), CU_PLACE_POSSIBLE, search->data);
    }
}

static void visit_runtimes(const Search *search, const GPtrArray *libraries, CuTrust trust) {
    CU_EACH (const char *, library, libraries) {
        g_autofree char *real = cu_path_may_search(search->context, library) ? cu_path_real(library) : NULL;
        visit_folder_of(search, real, trust);
    }
}

static void visit_loader(const Search *search) {
    g_autoptr(GPtrArray) cached = cu_ldcache_lookup(search->context, "libcudart.so.*");
    visit_runtimes(search, cached, CU_TRUST_FOUND);
    g_auto(GStrv) entries = entries_of(search->context, "LD_LIBRARY_PATH");
    for (char **entry = entries; *entry; entry++) {
        g_autoptr(GPtrArray) runtimes =
            cu_folder_search(search->context, **entry ? *entry : ".", "libcudart.so.*");
        visit_runtimes(search, runtimes, trust_of(*entry));
    }
}

static const char *find_base(const CuContext *context, const char *name) {
    if (g_str_equal(name, "/"))
        return context->sysroot;
    return g_str_equal(name, "~") ? context->home : cu_context_get(context, name);
}

static void visit_usual_places(const Search *search) {
    for (size_t i = 0; i < G_N_ELEMENTS(usual_places); i++) {
        const char *base = find_base(search->context, usual_places[i].base);
        if (base)
            visit_matches(search, base, usual_places[i].pattern, trust_of(base), usual_places[i].kind);
    }
}

static void visit_conda_homes(const Search *search, const char *base, const char *pattern) {
    g_autoptr(GPtrArray) homes = cu_folder_search(search->context, base, pattern);
    CU_EACH (const char *, home, homes)
        visit_matches(search, home, "{.,envs/*}", CU_TRUST_FOUND, CU_PLACE_POSSIBLE);
}

static void visit_python_environments(const Search *search) {
    visit_conda_homes(search, search->context->sysroot, "opt/" CONDA_HOMES);
    visit_conda_homes(search, search->context->home, CONDA_HOMES);
    g_autofree char *path = cu_path(search->context->home, ".conda/environments.txt");
    g_autofree char *text = NULL;
    if (cu_path_may_search(search->context, path))
        text = cu_file_read_text(path, ENVIRONMENT_LIST_BYTES, NULL);
    g_auto(GStrv) lines = g_strsplit_set(text ? text : "", "\r\n", -1);
    for (char **line = lines; *line; line++)
        if (g_path_is_absolute(g_strstrip(*line)))
            search->visit(*line, CU_TRUST_FOUND, CU_PLACE_POSSIBLE, search->data);
    g_autofree char *pixi = cu_folder_search_upwards(search->context, ".pixi/envs");
    if (pixi)
        visit_matches(search, pixi, "*", CU_TRUST_LOCAL, CU_PLACE_POSSIBLE);
    g_autoptr(GPtrArray) sites = cu_python_sites(search->context);
    CU_EACH (const CuSite *, site, sites)
        visit_matches(search, site->path, WHEELS, site->trust, CU_PLACE_POSSIBLE);
}

void cu_places_visit_named(const CuContext *context, const char *path, CuTrust trust, CuPlaceVisitor visit,
                           void *data) {
    const Search search = {context, visit, data};
    if (g_str_has_suffix(path, "-packages/nvidia"))
        visit_matches(&search, path, "cu[1-9]*", trust, CU_PLACE_POSSIBLE);
    if (visit(path, trust, CU_PLACE_EXPECTED, data))
        return;
    visit_matches(&search, path, "*", trust, CU_PLACE_EXPECTED);
    visit_matches(&search, path,
                  "{envs/*,{,*/,Linux_*/*/}" HPC_SDK_TREE ",nvidia/cu[1-9]*,{,*/}" CU_SITE_PATTERN "/" WHEELS
                  "}",
                  trust, CU_PLACE_POSSIBLE);
}

void cu_places_visit(const CuContext *context, CuPlaceVisitor visit, void *data) {
    const Search search = {context, visit, data};
    CU_EACH (const char *, store, context->settings->stores)
        visit_matches(&search, store, "*", CU_TRUST_NAMED, CU_PLACE_POSSIBLE);
    CU_EACH (const char *, path, context->settings->search_paths)
        cu_places_visit_named(context, path, CU_TRUST_NAMED, visit, data);
    g_auto(GStrv) named = entries_of(context, "CUENV_SEARCH_PATH");
    for (char **entry = named; *entry; entry++) {
        g_autofree char *path = cu_context_expand(context, *entry);
        if (**entry)
            cu_places_visit_named(context, path, CU_TRUST_NAMED, visit, data);
    }
    visit_usual_places(&search);
    visit_python_environments(&search);
    visit_variables(&search);
    visit_loader(&search);
}
