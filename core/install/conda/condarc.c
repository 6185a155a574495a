#include "core/install/conda/condarc.h"

#include "core/base/files.h"

enum { CONDARC_BYTES = 1024 * 1024 };

/* Each is a variable's value, or the system's root, and a path below it. A later file wins. */
static const char *const files[][2] = {
    {NULL, "etc/conda/.condarc"},
    {NULL, "etc/conda/condarc"},
    {"CONDA_EXE", "../../.condarc"},
    {"CONDA_ROOT", ".condarc"},
    {"MAMBA_ROOT_PREFIX", ".condarc"},
    {"XDG_CONFIG_HOME", "conda/.condarc"},
    {"XDG_CONFIG_HOME", "conda/condarc"},
    {"HOME", ".config/conda/.condarc"},
    {"HOME", ".config/conda/condarc"},
    {"HOME", ".conda/.condarc"},
    {"HOME", ".conda/condarc"},
    {"HOME", ".condarc"},
    {"HOME", ".mambarc"},
    {"CONDA_PREFIX", ".condarc"},
    {"CONDARC", "."},
    {"MAMBARC", "."},
};

static gboolean append_variable(const GMatchInfo *match, GString *result, void *context) {
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *written = g_match_info_fetch(match, 0);
    const char *value = cu_context_get(context, name);
    g_string_append(result, value ? value : written);
    return FALSE;
}

/* YAML writes a map either in braces or as the indented lines that follow. */
static void read_proxies(const CuContext *context, const char *text, CuNet *net) {
    const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_MULTILINE;
    g_autoptr(GRegex) section =
        g_regex_new("^proxy_servers *:(?: *\\{.*(?:\\n[ }].*)*|.*(?:\\n(?:[ #].*)?$)*)", flags, 0, NULL);
    g_autoptr(GRegex) entry = g_regex_new("(?:^ +|[{,] *)['\"]?((?:https?|all)(?:://[^'\"\\s]+?)?)['\"]?: "
                                          "+(?|'([^']*)'|\"([^\"]*)\"|((?:\\$\\{\\w+\\}|[^\\s,}])+))",
                                          flags, 0, NULL);
    g_autoptr(GRegex) variable = g_regex_new("\\$(?|\\{(\\w+)\\}|(\\w+))", flags, 0, NULL);
    g_autoptr(GMatchInfo) found = NULL;
    if (!g_regex_match(section, text, 0, &found))
        return;
    g_autofree char *map = g_match_info_fetch(found, 0);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(entry, map, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *destination = g_match_info_fetch(match, 1);
        g_autofree char *written = g_match_info_fetch(match, 2);
        g_autofree char *proxy =
            g_regex_replace_eval(variable, written, -1, 0, 0, append_variable, (void *)context, NULL);
        cu_net_set_proxy(net, destination, proxy);
    }
}

void cu_condarc_read_proxies(const CuContext *context, CuNet *net) {
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        const char *base = files[i][0] ? cu_context_get(context, files[i][0]) : context->sysroot;
        if (!base || *base != '/')
            continue;
        g_autofree char *path = g_canonicalize_filename(files[i][1], base);
        g_autofree char *text = cu_file_read_text(path, CONDARC_BYTES, NULL);
        if (text)
            read_proxies(context, g_strdelimit(text, "\r", ' '), net);
    }
}
