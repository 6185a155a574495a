#include "core/env/makefile_variables.h"

#include "core/base/files.h"
#include "core/base/safe_search.h"

#include <string.h>

enum { MAKEFILE_BYTES = 256 * 1024, MOST_MAKEFILES = 16 };

typedef struct {
    const char *name;
    bool is_ambiguous; /* projects also call their own folder of kernels so, or a tool reads it */
} Name;

static const Name names[] = {
    {"CUDAPATH", false},          {"CUDA_INSTALL_PATH", false}, {"CUDA_INSTALL_DIR", false},
    {"CUDA_TOOLKIT_PATH", false}, {"CUDA_DIR", true},           {"CUDADIR", true},
    {"CUDA_ROOT", true},          {"CUDA_ROOT_DIR", true},      {"CUDA", true},
};

/* What the project's makefiles give one name as its default. */
typedef struct {
    bool is_toolkit;
    bool is_other;
} Defaults;

static bool looks_like_toolkit(const char *value) {
    static const char *const usual[] = {"/usr",
                                        "/usr/*cuda*",
                                        "/opt/*cuda*",
                                        "/*/cuda[-/][0-9]*",
                                        "*nvcc*",
                                        "$[({]NVCC*",
                                        "*dirname $[({]NVCC*",
                                        "$[({]CUDA_HOME[)}]",
                                        "$[({]CUDA_PATH[)}]",
                                        "$[({]CUDA_INSTALL_PATH[)}]",
                                        NULL};
    static const char *const parts[] = {"*/include", "*/include/", "*/lib",  "*/lib/", "*/lib64", "*/lib64/",
                                        "*/bin",     "*/bin/",     "*/nvcc", "nvcc",   NULL};
    return cu_text_matches(value, usual) && !cu_text_matches(value, parts);
}

/* Only `NAME ?= VALUE` matters, since any other assignment outranks the environment. */
static void read_line(char *line, Defaults *defaults) {
    char *sign = strstr(line, "?=");
    if (!sign)
        return;
    *sign = '\0';
    const char *name = g_strchomp(line);
    const char *value = g_strstrip(sign + strlen("?="));
    if (g_str_has_prefix(name, "export "))
        name += strlen("export ");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (*value && g_str_equal(name, names[i].name)) {
            defaults[i].is_toolkit |= looks_like_toolkit(value);
            defaults[i].is_other |= !looks_like_toolkit(value);
        }
    }
}

/* Adds to MAKEFILES those that it includes by a plain name. */
static void read_makefile(const CuContext *context, const char *folder, const char *name,
                          GPtrArray *makefiles, Defaults *defaults) {
    g_autofree char *path = g_canonicalize_filename(name, folder);
    g_autofree char *text =
        cu_path_may_search(context, path) ? cu_file_read_head(path, MAKEFILE_BYTES) : NULL;
    char *rest = text ? cu_text_skip_byte_order_mark(text) : NULL;
    for (char *line = strsep(&rest, "\n"); line; line = strsep(&rest, "\n")) {
        line[strcspn(line, "#")] = '\0';
        g_strstrip(line);
        if (g_str_has_prefix(line, "include ") || g_str_has_prefix(line, "-include "))
            g_ptr_array_add(makefiles, g_strdup(g_strchug(strchr(line, ' '))));
        else
            read_line(line, defaults);
    }
}

/* The value of make's option, as in -C DIR, -CDIR and --directory=DIR, or NULL. */
static const char *option_value(const char *const *word, const char *letter, const char *long_form) {
    if (g_str_equal(*word, letter))
        return word[1];
    if (g_str_has_prefix(*word, letter))
        return *word + strlen(letter);
    return g_str_has_prefix(*word, long_form) ? *word + strlen(long_form) : NULL;
}

bool cu_program_is_make(const char *program) {
    return g_str_equal(cu_path_name(program), "make") || g_str_equal(cu_path_name(program), "gmake");
}

static void read_project(const CuContext *context, const char *const *command, Defaults *defaults) {
    g_autofree char *folder = g_strdup(context->cwd);
    g_autoptr(GPtrArray) makefiles = cu_strings_new();
    const bool is_make = cu_program_is_make(*command);
    for (const char *const *word = command; is_make && *word; word++) {
        const char *subfolder = option_value(word, "-C", "--directory=");
        const char *file = option_value(word, "-f", "--file=");
        if (subfolder) {
            g_autofree char *parent = folder;
            folder = g_canonicalize_filename(subfolder, parent);
        }
        if (file)
            g_ptr_array_add(makefiles, g_strdup(file));
    }
    if (makefiles->len == 0) {
        cu_strings_add(makefiles, "GNUmakefile");
        cu_strings_add(makefiles, "makefile");
        cu_strings_add(makefiles, "Makefile");
    }
    for (guint i = 0; i < MIN(makefiles->len, MOST_MAKEFILES); i++)
        read_makefile(context, folder, makefiles->pdata[i], makefiles, defaults);
}

/* A value that names another toolkit gives way, as CUDA_HOME does. */
static bool user_means_something_else(const CuContext *context, const char *name) {
    const char *value = cu_context_get(context, name);
    if (!value || looks_like_toolkit(value))
        return false;
    return !cu_path_may_search(context, value) || !cu_folder_has(value, "bin/nvcc");
}

void cu_makefile_variables_add(CuEnvPlan *plan, const CuContext *context, const char *const *command) {
    Defaults defaults[G_N_ELEMENTS(names)] = {0};
    read_project(context, command, defaults);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const CuEnvStep *earlier = cu_env_plan_find(plan, names[i].name);
        const bool is_from_settings = earlier && earlier->kind == CU_ENV_STEP_SET;
        const bool means_toolkit =
            !defaults[i].is_other && (defaults[i].is_toolkit || !names[i].is_ambiguous);
        if (means_toolkit && !is_from_settings && !user_means_something_else(context, names[i].name))
            cu_env_plan_add(plan, CU_ENV_STEP_SET, names[i].name, plan->root);
    }
}
