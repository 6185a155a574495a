#include "core/env/apply.h"

#include "core/env/other_toolkits.h"

#include <string.h>

/* A variable and its two records, each without its mark, or NULL if it is unset. */
typedef struct {
    const char *is;
    const char *now;
    const char *was;
} History;

static void put(GStrv *env, const char *name, const char *value) {
    *env = value ? g_environ_setenv(*env, name, value, TRUE) : g_environ_unsetenv(*env, name);
}

/* For a list or flags, which are unset rather than empty. */
static const char *unless_empty(const char *value) {
    return *value ? value : NULL;
}

static const char *or_empty(const char *value) {
    return value ? value : "";
}

static const char *marked_record(GStrv env, const char *name, const char *suffix) {
    g_autofree char *key = g_strconcat("_CUENV_", name, suffix, NULL);
    return or_empty(g_environ_getenv(env, key));
}

static const char *record(GStrv env, const char *name, const char *suffix) {
    const char *marked = marked_record(env, name, suffix);
    return *marked ? marked + 1 : NULL;
}

static void put_record(GStrv *env, const char *name, const char *suffix, const char *value) {
    g_autofree char *key = g_strconcat("_CUENV_", name, suffix, NULL);
    g_autofree char *marked = value ? g_strconcat("x", value, NULL) : NULL;
    put(env, key, marked);
}

/* TEXT with its run of entries OLD replaced by FRESH, or NULL if it has no such run. */
static char *replace_run(const char *text, const char *old, const char *fresh, const char *separator) {
    g_autoptr(GString) whole = g_string_new(NULL);
    g_string_printf(whole, "%s%s%s", separator, text, separator);
    g_autofree char *run = g_strconcat(separator, old, separator, NULL);
    g_autofree char *replacement = g_strconcat(separator, fresh, *fresh ? separator : "", NULL);
    if (!*old || g_string_replace(whole, run, replacement, 1) == 0)
        return NULL;
    return g_strndup(whole->str + 1, MAX(whole->len, 2) - 2);
}

/* LIST without the folders of standard roots, but for those in the list KEPT. */
static char *without_roots(const char *list, const char *kept) {
    g_autoptr(GPtrArray) rest = g_ptr_array_new();
    g_auto(GStrv) entries = g_strsplit(list, ":", -1);
    for (char **entry = entries; *entry; entry++)
        if (!strstr(*entry, CU_ROOTS_MARK) || cu_list_has(kept, *entry))
            g_ptr_array_add(rest, *entry);
    return cu_strings_join(rest, ":");
}

static char *join(const char *first, const char *separator, const char *second) {
    return g_strconcat(first, *first && *second ? separator : "", second, NULL);
}

static char *merge_list(const char *is, const char *now, const char *was) {
    if (!*now)
        return join(is, ":", was);
    char *merged = replace_run(is, now, was, ":");
    if (merged)
        return merged;
    merged = without_roots(is, was);
    /* What the switch took off comes back at the end, unless the user has replaced the whole list. */
    g_autofree char *first = g_strndup(now, strcspn(now, ":"));
    if (!cu_list_has(is, first))
        return merged;
    g_auto(GStrv) earlier = g_strsplit(was, ":", -1);
    for (char **entry = earlier; *entry; entry++) {
        if (cu_list_has(now, *entry) || cu_list_has(is, *entry))
            continue;
        g_autofree char *shorter = merged;
        merged = join(shorter, ":", *entry);
    }
    return merged;
}

static char *merge_flags(const char *is, const char *now, const char *was) {
    char *merged = replace_run(is, now, was, " ");
    if (merged)
        return merged;
    g_autofree char *users_part = g_strconcat(was, " ", NULL);
    const char *added = g_str_has_prefix(now, users_part) ? now + strlen(users_part) : now;
    return replace_run(is, added, "", " ");
}

/* What a variable that the user has changed since should become, or NULL to leave it. */
static char *merge(const char *name, const History *history) {
    const CuHolds holds = cu_variable_holds(name);
    if (history->is && holds == CU_HOLDS_LIST)
        return merge_list(history->is, or_empty(history->now), or_empty(history->was));
    if (history->is && holds == CU_HOLDS_FLAGS)
        return merge_flags(history->is, or_empty(history->now), or_empty(history->was));
    return NULL;
}

/* Gives back, in ENV, a variable of the environment SWITCHED. */
static void restore(GStrv *env, GStrv switched, const char *name) {
    const History history = {g_environ_getenv(switched, name), record(switched, name, "_NOW"),
                             record(switched, name, "_WAS")};
    if (!history.now && !history.was)
        return;
    put_record(env, name, "_NOW", NULL);
    put_record(env, name, "_WAS", NULL);
    if (g_strcmp0(history.is, history.now) == 0) {
        const bool was_exported = *marked_record(switched, name, "_WAS") == 'x';
        put(env, name, was_exported ? history.was : NULL);
        return;
    }
    g_autofree char *merged = merge(name, &history);
    if (merged)
        put(env, name, unless_empty(merged));
}

/* The value that a step gives its variable, or NULL for unset. */
static char *value_after(const CuContext *context, const CuEnvStep *step, const char *value,
                         const char *root) {
    if (step->kind == CU_ENV_STEP_SET)
        return g_strdup(step->value);
    if (step->kind == CU_ENV_STEP_UNSET)
        return NULL;
    if (step->kind == CU_ENV_STEP_APPEND_FLAGS)
        return join(or_empty(value), " ", step->value);
    g_autofree char *cleaned = cu_list_without_other_toolkits(context, step->name, or_empty(value), root);
    g_autofree char *list = join(step->value, ":", cleaned);
    return g_strdup(unless_empty(list));
}

static void take_step(const CuContext *context, GStrv *env, const CuEnvStep *step, const char *root) {
    const char *before = g_environ_getenv(*env, step->name);
    g_autofree char *after = value_after(context, step, before, root);
    put_record(env, step->name, "_WAS", before);
    put_record(env, step->name, "_NOW", after);
    put(env, step->name, after);
}

static void follow_in_saved_path(GStrv *env, const CuEnvPlan *plan) {
    const char *saved = g_environ_getenv(*env, CU_SAVED_PATH);
    if (!saved || !*saved)
        return;
    const char *added = "";
    CU_EACH (const CuEnvStep *, step, plan->steps)
        if (g_str_equal(step->name, "PATH"))
            added = step->value;
    g_autofree char *rest = without_roots(saved, "");
    g_autofree char *path = join(added, ":", rest);
    put(env, CU_SAVED_PATH, path);
}

GStrv cu_env_apply(const CuContext *context, const CuEnvPlan *plan) {
    GStrv env = g_strdupv(context->env);
    g_auto(GStrv) earlier_names = g_strsplit(or_empty(cu_context_get(context, "_CUENV_NAMES")), ":", -1);
    for (char **name = earlier_names; *name; name++)
        if (cu_variable_is_valid(*name))
            restore(&env, context->env, *name);
    g_autofree char *names = cu_env_plan_names(plan);
    put(&env, "_CUENV_NAMES", unless_empty(names));
    CU_EACH (const CuEnvStep *, step, plan->steps)
        take_step(context, &env, step, plan->root);
    follow_in_saved_path(&env, plan);
    return env;
}

GPtrArray *cu_env_taken_off(GStrv before, GStrv after, const char *name) {
    return cu_list_taken_off(or_empty(record(after, name, "_WAS")), or_empty(g_environ_getenv(after, name)),
                             or_empty(g_environ_getenv(before, name)));
}

const char *cu_env_current_root(const CuContext *context) {
    return record(context->env, "CUDA_TOOLKIT_ROOT_DIR", "_NOW");
}
