#include "core/toolkit/python.h"

#include "core/base/files.h"
#include "core/base/safe_search.h"
#include "core/base/text.h"

#include <string.h>

enum { VERSION_MODULE_BYTES = 4096 };

static void free_site(void *data) {
    g_free(((CuSite *)data)->path);
    g_free(data);
}

static void add_prefix(GPtrArray *sites, const CuContext *context, const char *prefix, CuTrust trust) {
    if (!prefix)
        return;
    g_autoptr(GPtrArray) paths = cu_folder_search(context, prefix, CU_SITE_PATTERN);
    CU_EACH (const char *, path, paths) {
        CuSite *site = g_new(CuSite, 1);
        *site = (CuSite){g_strdup(path), trust};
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
    add_prefix(sites, context, is_system_prefix(prefix) ? local : prefix, CU_TRUST_FOUND);
}

GPtrArray *cu_python_sites(const CuContext *context) {
    GPtrArray *sites = g_ptr_array_new_with_free_func(free_site);
    g_autofree char *nearest = cu_folder_search_upwards(context, ".venv");
    g_autofree char *local = cu_path(context->home, ".local");
    const char *user_base = cu_context_get(context, "PYTHONUSERBASE");
    add_prefix(sites, context, cu_context_get(context, "VIRTUAL_ENV"), CU_TRUST_FOUND);
    add_prefix(sites, context, cu_context_get(context, "CONDA_PREFIX"), CU_TRUST_FOUND);
    add_prefix(sites, context, nearest, CU_TRUST_LOCAL);
    add_prefix(sites, context, user_base ? user_base : local, CU_TRUST_FOUND);
    add_interpreter(sites, context);
    return sites;
}

const CuSite *cu_python_find(const GPtrArray *sites, const char *package) {
    CU_EACH (const CuSite *, site, sites)
        if (cu_folder_has(site->path, package))
            return site;
    return NULL;
}

char *cu_python_assignment(const char *text, const char *name) {
    for (const char *line = text; line && *line; line += strcspn(line, "\n"), line += *line != '\0') {
        if (!g_str_has_prefix(line, name))
            continue;
        /* An annotation may come first, as in: cuda: Optional[str] = '12.4' */
        const char *rest = line + strlen(name) + strspn(line + strlen(name), " ");
        const char *sign = rest + strcspn(rest, "=\n");
        if (*sign != '=' || (sign != rest && *rest != ':'))
            continue;
        const char *value = sign + 1 + strspn(sign + 1, " '\"");
        return g_strchomp(g_strndup(value, strcspn(value, "'\"\n")));
    }
    return NULL;
}

CuVersion cu_python_torch_cuda(const CuSite *site) {
    g_autofree char *path = cu_path(site->path, "torch/version.py");
    g_autofree char *text = cu_file_read_head(path, VERSION_MODULE_BYTES);
    g_autofree char *cuda = cu_python_assignment(text, "cuda");
    return cu_version_scan(cuda ? cuda : "", NULL);
}
