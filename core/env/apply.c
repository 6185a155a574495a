#include "core/env/apply.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <string.h>

#define ROOTS_MARK "/cuenv/roots/"

/* Values are marked as the state holds them: NULL for unset, else a letter and then the text. */
typedef struct {
    char *is;
    char *now;
    char *was;
} Change;

static void clear_change(Change *change) {
    g_free(change->is);
    g_free(change->now);
    g_free(change->was);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Change, clear_change)

static void put(GStrv *env, const char *name, const char *value) {
    *env = value ? g_environ_setenv(*env, name, value, TRUE) : g_environ_unsetenv(*env, name);
}

static char *mark(const char *value) {
    return value ? g_strconcat("x", value, NULL) : NULL;
}

static const char *unmark(const char *marked) {
    return marked && *marked ? marked + 1 : "";
}

/* Replaces one of a variable's two records with VALUE, and gives what it held. */
static char *swap_record(GStrv *env, const char *name, const char *suffix, const char *value) {
    g_autofree char *key = g_strconcat("_CUENV_", name, suffix, NULL);
    g_autofree char *marked = mark(value);
    char *old = g_strdup(g_environ_getenv(*env, key));
    put(env, key, marked);
    return old;
}

static void change(GStrv *env, const char *name, const char *value) {
    g_free(swap_record(env, name, "_WAS", g_environ_getenv(*env, name)));
    g_free(swap_record(env, name, "_NOW", value));
    put(env, name, value);
}

static bool has_entry(const char *list, const char *entry) {
    g_auto(GStrv) entries = g_strsplit(list, ":", -1);
    return g_strv_contains((const char *const *)entries, entry);
}

/* TEXT with its run of entries OLD replaced by FRESH, or NULL if it has no such run. */
static char *replace_run(const char *text, const char *old, const char *fresh, char separator) {
    g_autofree char *whole = g_strdup_printf("%c%s%c", separator, text, separator);
    g_autofree char *run = g_strdup_printf("%c%s%c", separator, old, separator);
    const char *found = *old ? strstr(whole, run) : NULL;
    if (!found)
        return NULL;
    g_autofree char *result = g_strdup_printf("%.*s%s%s", (int)(found - whole) + (*fresh != '\0'), whole,
                                              fresh, found + strlen(run) - 1);
    return g_strndup(result + 1, MAX(strlen(result), 2) - 2);
}

/* Without the entries that a switch added. Those that it took off go at the end, unless the user has replaced
   the whole value. */
static char *merge_entries(const char *is, const char *now, const char *was) {
    if (!*now)
        return g_strconcat(is, *is && *was ? ":" : "", was, NULL);
    g_autofree char *first = g_strndup(now, strcspn(now, ":"));
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    g_auto(GStrv) present = g_strsplit(is, ":", -1);
    g_auto(GStrv) earlier = g_strsplit(has_entry(is, first) ? was : "", ":", -1);
    for (char **entry = present; *entry; entry++)
        if (!strstr(*entry, ROOTS_MARK) || has_entry(was, *entry))
            g_ptr_array_add(kept, *entry);
    for (char **entry = earlier; *entry; entry++)
        if (**entry && !has_entry(now, *entry) && !has_entry(is, *entry))
            g_ptr_array_add(kept, *entry);
    return cu_strings_join(kept, ":");
}

/* What a variable that the user has changed since should become, or NULL to leave it. */
static char *merge(const char *name, const Change *change) {
    const char separator = cu_variable_separator(name);
    const char *is = unmark(change->is);
    const char *now = unmark(change->now);
    const char *was = unmark(change->was);
    if (!separator || !change->is)
        return NULL;
    char *merged = replace_run(is, now, was, separator);
    if (merged || separator == ':')
        return merged ? merged : merge_entries(is, now, was);
    const char *added = *was && g_str_has_prefix(now, was) ? now + strlen(was) : now;
    return replace_run(is, added + (*added == ' '), "", separator);
}

static void restore(GStrv *env, const char *name) {
    g_auto(Change) change = {mark(g_environ_getenv(*env, name)), NULL, NULL};
    change.now = swap_record(env, name, "_NOW", NULL);
    change.was = swap_record(env, name, "_WAS", NULL);
    if (!change.now && !change.was)
        return;
    if (g_strcmp0(change.is, change.now) == 0) {
        /* A shell marks otherwise a variable that it had not exported. */
        put(env, name, change.was && *change.was == 'x' ? unmark(change.was) : NULL);
        return;
    }
    g_autofree char *merged = merge(name, &change);
    if (merged)
        put(env, name, *merged ? merged : NULL);
}

static void restore_all(GStrv *env, const char *names) {
    g_auto(GStrv) each = g_strsplit(names ? names : "", ":", -1);
    for (char **name = each; *name; name++)
        if (cu_variable_is_valid(*name))
            restore(env, *name);
}

static bool has_any(const char *folder, const char *const *names) {
    while (*names && !cu_folder_has(folder, *names))
        names++;
    return *names != NULL;
}

/* A program's own folder that bundles some of CUDA can stay behind the toolkit, but not near wheels. */
static bool is_dropped(const char *name, const char *entry, bool behind_toolkit) {
    static const char *const libraries[] = {
        "libcudart.so",       "libcudart.so.13",    "libcudart.so.12", "libcudart.so.11.0",
        "libnvJitLink.so.13", "libnvJitLink.so.12", "libcublas.so",    NULL};
    static const char *const of_toolkit[] = {"../conda-meta",   "../../../targets",
                                             "../bin/nvcc",     "../include/cuda_runtime_api.h",
                                             "../version.json", NULL};
    if (!*entry || strstr(entry, ROOTS_MARK))
        return true;
    if (g_str_equal(name, "CPATH"))
        return cu_folder_has(entry, "cuda_runtime_api.h");
    if (!g_str_has_prefix(name, "LD_") || strstr(entry, "-packages/nvidia/"))
        return false;
    if (g_str_has_suffix(entry, "/stubs") || strstr(entry, "/stubs/"))
        return true;
    return has_any(entry, libraries) && (!behind_toolkit || has_any(entry, of_toolkit));
}

static void prepend(GStrv *env, const char *name, const char *first) {
    const char *value = g_environ_getenv(*env, name);
    g_auto(GStrv) entries = g_strsplit(value ? value : "", ":", -1);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    if (*first)
        g_ptr_array_add(kept, (char *)first);
    for (char **entry = entries; *entry; entry++)
        if (!is_dropped(name, *entry, *first != '\0'))
            g_ptr_array_add(kept, *entry);
    g_autofree char *joined = cu_strings_join(kept, ":");
    change(env, name, *joined ? joined : NULL);
}

static void append_flags(GStrv *env, const char *name, const char *flags) {
    const char *old = g_environ_getenv(*env, name);
    g_autofree char *value = old && *old ? g_strconcat(old, " ", flags, NULL) : g_strdup(flags);
    change(env, name, value);
}

/* Deactivating a virtual environment brings back the PATH that it saved, so that has to follow the switch. */
static void follow_in_saved_path(GStrv *env, const char *bin) {
    const char *saved = g_environ_getenv(*env, "_OLD_VIRTUAL_PATH");
    g_autofree char *rest = saved ? merge_entries(saved, "-", "") : NULL;
    g_autofree char *path = rest && bin ? g_strconcat(bin, ":", rest, NULL) : g_strdup(rest);
    put(env, "_OLD_VIRTUAL_PATH", path);
}

GStrv cu_env_apply(const CuContext *context, const CuEnvPlan *plan) {
    GStrv env = g_strdupv(context->env);
    g_autofree char *names = cu_env_plan_names(plan);
    restore_all(&env, cu_context_get(context, "_CUENV_NAMES"));
    put(&env, "_CUENV_NAMES", *names ? names : NULL);
    follow_in_saved_path(&env, NULL);
    CU_EACH (const CuEnvStep *, step, plan->steps) {
        if (g_str_equal(step->name, "PATH"))
            follow_in_saved_path(&env, step->value);
        if (step->kind == CU_ENV_STEP_APPEND_FLAGS)
            append_flags(&env, step->name, step->value);
        else if (step->kind == CU_ENV_STEP_PREPEND || step->kind == CU_ENV_STEP_CLEAN)
            prepend(&env, step->name, step->value);
        else
            change(&env, step->name, step->kind == CU_ENV_STEP_SET ? step->value : NULL);
    }
    return env;
}

const char *cu_env_current_root(const CuContext *context) {
    const char *marked = cu_context_get(context, "_CUENV_CUDA_TOOLKIT_ROOT_DIR_NOW");
    return marked ? unmark(marked) : NULL;
}
