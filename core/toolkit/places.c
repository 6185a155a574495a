#include "core/toolkit/places.h"

#include "core/base/files.h"
#include "core/base/platform.h"
#include "core/base/text.h"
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
    {"/", "opt/" CONDA_HOMES "{,/envs/*}", CU_PLACE_POSSIBLE},
    {"/", "opt/spack/" SPACK_TREE, CU_PLACE_POSSIBLE},
    {"~", CONDA_HOMES "{,/envs/*}", CU_PLACE_POSSIBLE},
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

/* Each names a root or a folder in one, or a list of them. */
static const char *const folder_variables[] = {
    "CUDA_HOME",         "CUDA_PATH",     "CUDA_ROOT",       "CUDAToolkit_ROOT", "CUDA_TOOLKIT_ROOT_DIR",
    "CUDA_TOOLKIT_ROOT", "CUDA_BIN_PATH", "NVHPC_CUDA_HOME", "EBROOTCUDA",       "EBROOTCUDACORE",
};

typedef struct {
    const CuContext *context;
    CuPlaceVisitor visit;
    void *data;
} Tour;

static void visit_matches(const Tour *tour, const char *base, const char *pattern, CuTrust trust,
                          CuPlaceKind kind) {
    g_autoptr(GPtrArray) paths = cu_folder_glob(base, pattern);
    CU_EACH (const char *, path, paths)
        tour->visit(path, trust, kind, tour->data);
}

/* A relative entry leads wherever the current folder does. */
static CuTrust trust_of(const char *entry) {
    return g_path_is_absolute(entry) ? CU_TRUST_FOUND : CU_TRUST_LOCAL;
}

static void visit_folder_of(const Tour *tour, const char *real_file, CuTrust trust) {
    g_autofree char *folder = real_file ? g_path_get_dirname(real_file) : NULL;
    if (folder)
        tour->visit(folder, trust, CU_PLACE_POSSIBLE, tour->data);
}

static void visit_compiler(const Tour *tour, const char *entry) {
    if (!cu_is_file(entry))
        return;
    g_autofree char *folder = g_path_get_dirname(entry);
    g_autofree char *real_folder = cu_path_real(folder);
    /* A merged Nix toolkit is made of links, and its nvcc's own package has nothing else. */
    if (real_folder && strstr(real_folder, "/nix/store/") &&
        cu_folder_has(real_folder, "../include/cuda_runtime_api.h")) {
        tour->visit(real_folder, trust_of(entry), CU_PLACE_POSSIBLE, tour->data);
        return;
    }
    g_autofree char *program = cu_program_follow(entry);
    visit_folder_of(tour, program, trust_of(entry));
}

static GStrv entries_of(const CuContext *context, const char *variable) {
    const char *value = cu_context_get(context, variable);
    return g_strsplit(value ? value : "", ":", -1);
}

static void visit_environment(const Tour *tour) {
    g_auto(GStrv) path = entries_of(tour->context, "PATH");
    for (char **entry = path; *entry; entry++) {
        g_autofree char *nvcc = g_strconcat(**entry ? *entry : ".", "/nvcc", NULL);
        visit_compiler(tour, nvcc);
    }
    const char *compiler = cu_context_get(tour->context, "CUDACXX");
    if (compiler)
        visit_compiler(tour, compiler);
    for (size_t i = 0; i < G_N_ELEMENTS(folder_variables); i++) {
        g_auto(GStrv) entries = entries_of(tour->context, folder_variables[i]);
        for (char **entry = entries; *entry; entry++)
            tour->visit(*entry, trust_of(*entry), CU_PLACE_POSSIBLE, tour->data);
    }
}

static void visit_runtimes(const Tour *tour, const GPtrArray *libraries, CuTrust trust) {
    CU_EACH (const char *, library, libraries) {
        g_autofree char *real = cu_path_real(library);
        visit_folder_of(tour, real, trust);
    }
}

static void visit_loader(const Tour *tour) {
    g_autoptr(GPtrArray) cached = cu_ldcache_lookup(tour->context, "libcudart.so.*");
    visit_runtimes(tour, cached, CU_TRUST_FOUND);
    g_auto(GStrv) entries = entries_of(tour->context, "LD_LIBRARY_PATH");
    for (char **entry = entries; *entry; entry++) {
        g_autoptr(GPtrArray) runtimes = cu_folder_glob(**entry ? *entry : ".", "libcudart.so.*");
        visit_runtimes(tour, runtimes, trust_of(*entry));
    }
}

static void visit_usual_places(const Tour *tour) {
    for (size_t i = 0; i < G_N_ELEMENTS(usual_places); i++) {
        const char *name = usual_places[i].base;
        const char *base = cu_context_get(tour->context, name);
        if (*name == '/' || *name == '~')
            base = *name == '/' ? tour->context->sysroot : tour->context->home;
        if (base)
            visit_matches(tour, base, usual_places[i].pattern, trust_of(base), usual_places[i].kind);
    }
}

static void visit_environments(const Tour *tour) {
    g_autofree char *path = cu_path(tour->context->home, ".conda/environments.txt");
    g_autofree char *text = cu_file_read_text(path, ENVIRONMENT_LIST_BYTES, NULL);
    g_auto(GStrv) lines = g_strsplit_set(text ? text : "", "\r\n", -1);
    for (char **line = lines; *line; line++)
        if (g_path_is_absolute(g_strstrip(*line)))
            tour->visit(*line, CU_TRUST_FOUND, CU_PLACE_POSSIBLE, tour->data);
    g_autofree char *pixi = cu_path_find_upwards(tour->context->cwd, ".pixi/envs", cu_is_folder);
    if (pixi)
        visit_matches(tour, pixi, "*", CU_TRUST_LOCAL, CU_PLACE_POSSIBLE);
    g_autoptr(GPtrArray) sites = cu_python_sites(tour->context);
    CU_EACH (const CuSite *, site, sites)
        visit_matches(tour, site->path, WHEELS, site->trust, CU_PLACE_POSSIBLE);
}

void cu_places_visit_named(const char *path, CuTrust trust, CuPlaceVisitor visit, void *data) {
    const Tour tour = {NULL, visit, data};
    if (g_str_has_suffix(path, "-packages/nvidia"))
        visit_matches(&tour, path, "cu[1-9]*", trust, CU_PLACE_POSSIBLE);
    if (visit(path, trust, CU_PLACE_EXPECTED, data))
        return;
    visit_matches(&tour, path, "*", trust, CU_PLACE_EXPECTED);
    visit_matches(&tour, path,
                  "{envs/*,{,*/,Linux_*/*/}" HPC_SDK_TREE ",nvidia/cu[1-9]*,{,*/}" CU_SITE_PATTERN "/" WHEELS
                  "}",
                  trust, CU_PLACE_POSSIBLE);
}

void cu_places_visit(const CuContext *context, CuPlaceVisitor visit, void *data) {
    const Tour tour = {context, visit, data};
    CU_EACH (const char *, store, context->settings->stores)
        visit_matches(&tour, store, "*", CU_TRUST_NAMED, CU_PLACE_POSSIBLE);
    CU_EACH (const char *, path, context->settings->search_paths)
        cu_places_visit_named(path, CU_TRUST_NAMED, visit, data);
    g_auto(GStrv) named = entries_of(context, "CUENV_SEARCH_PATH");
    for (char **entry = named; *entry; entry++) {
        g_autofree char *path = cu_context_expand(context, *entry);
        if (**entry)
            cu_places_visit_named(path, CU_TRUST_NAMED, visit, data);
    }
    visit_usual_places(&tour);
    visit_environments(&tour);
    visit_environment(&tour);
    visit_loader(&tour);
}
