#include "core/toolkit/python.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <string.h>

enum { VERSION_MODULE_BYTES = 4096 };

static void free_site(void *data) {
    g_free(((CuSite *)data)->path);
    g_free(data);
}

static void add_prefix(GPtrArray *sites, const char *prefix, const char *why, CuTrust trust) {
    if (!prefix)
        return;
    g_autoptr(GPtrArray) paths = cu_folder_glob(prefix, CU_SITE_PATTERN);
    CU_EACH (const char *, path, paths) {
        CuSite *site = g_new(CuSite, 1);
        *site = (CuSite){g_strdup(path), why, trust};
        g_ptr_array_add(sites, site);
    }
}

static bool is_system_prefix(const char *prefix) {
    return g_str_equal(prefix, "/usr") || g_str_equal(prefix, "/");
}

/* A container often has an environment on PATH without activating it, or wheels in the system's Python. */
static void add_interpreter(GPtrArray *sites, const CuContext *context) {
    g_autofree char *python = cu_context_find_program(context, "python3");
    if (!python)
        return;
    g_autofree char *prefix = g_canonicalize_filename("../..", python);
    g_autofree char *local = cu_context_system_path(context, "/usr/local");
    add_prefix(sites, is_system_prefix(prefix) ? local : prefix, "python3 on PATH", CU_TRUST_FOUND);
}

/* The env scripts look in the same places: see _cuenv_has_wheels. */
GPtrArray *cu_python_sites(const CuContext *context) {
    GPtrArray *sites = g_ptr_array_new_with_free_func(free_site);
    g_autofree char *nearest = cu_path_find_upwards(context->cwd, ".venv", cu_is_folder);
    g_autofree char *local = cu_path(context->home, ".local");
    const char *user_base = cu_context_get(context, "PYTHONUSERBASE");
    add_prefix(sites, cu_context_get(context, "VIRTUAL_ENV"), "VIRTUAL_ENV", CU_TRUST_FOUND);
    add_prefix(sites, cu_context_get(context, "CONDA_PREFIX"), "CONDA_PREFIX", CU_TRUST_FOUND);
    add_prefix(sites, nearest, "the nearest .venv", CU_TRUST_LOCAL);
    add_prefix(sites, user_base ? user_base : local, "the user's site", CU_TRUST_FOUND);
    add_interpreter(sites, context);
    return sites;
}

const CuSite *cu_python_find(const GPtrArray *sites, const char *package) {
    CU_EACH (const CuSite *, site, sites)
        if (cu_folder_has(site->path, package))
            return site;
    return NULL;
}

bool cu_python_has_wheels(const CuContext *context) {
    g_autoptr(GPtrArray) sites = cu_python_sites(context);
    return cu_python_find(sites, "nvidia") != NULL;
}

bool cu_python_program_has_wheels(const CuContext *context, const char *command) {
    g_autofree char *program = strchr(command, '/') ? cu_context_expand(context, command)
                                                    : cu_context_find_program(context, command);
    g_autofree char *prefix = program ? g_canonicalize_filename("../..", program) : NULL;
    g_autoptr(GPtrArray) sites = g_ptr_array_new_with_free_func(free_site);
    /* The system's own are covered by cu_python_has_wheels, and its lib folder is slow to search. */
    if (prefix && !is_system_prefix(prefix))
        add_prefix(sites, prefix, command, CU_TRUST_FOUND);
    return cu_python_find(sites, "nvidia") != NULL;
}

CuVersion cu_python_torch_cuda(const CuSite *site) {
    g_autofree char *path = cu_path(site->path, "torch/version.py");
    g_autofree char *text = cu_file_read_head(path, VERSION_MODULE_BYTES);
    const char *line = text ? strstr(text, "\ncuda") : NULL;
    const char *quote = line ? strpbrk(line + 1, "'\"\n") : NULL;
    return cu_version_scan(quote && *quote != '\n' ? quote + 1 : "", NULL);
}
