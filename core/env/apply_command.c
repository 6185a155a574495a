#include "core/env/apply_command.h"

#include "core/base/error.h"
#include "core/base/kept_program.h"
#include "core/env/root.h"

static const char *const verbs[CU_ENV_STEP_KINDS] = {
    [CU_ENV_STEP_SET] = "set",         [CU_ENV_STEP_UNSET] = "unset",
    [CU_ENV_STEP_PREPEND] = "prepend", [CU_ENV_STEP_APPEND_FLAGS] = "append-flags",
    [CU_ENV_STEP_CLEAN] = "clean",
};

static void write_words(const CuShell *shell, GString *script, const char *verb, const char *name,
                        const char *value) {
    g_autofree char *quoted_name = shell->quote(name);
    g_autofree char *quoted_value = shell->quote(value);
    g_autofree char *line = g_strconcat(" \\\n    ", verb, " ", quoted_name, " ", quoted_value, NULL);
    g_string_append(script, line);
}

void cu_apply_command_write(const CuShell *shell, GString *script, const CuContext *context,
                            const CuEnvPlan *plan) {
    g_autofree char *path = cu_kept_program(context);
    g_autofree char *program = shell->quote(path);
    g_string_append_printf(script, "%s apply -- %s", program, shell->names[0]);
    if (plan->root)
        write_words(shell, script, "check", plan->root, plan->source);
    CU_EACH (const CuEnvStep *, step, plan->steps)
        write_words(shell, script, verbs[step->kind], step->name, step->value);
}

static bool add_step(CuEnvPlan *plan, const char *verb, const char *name, const char *value) {
    for (CuEnvStepKind kind = 0; kind < CU_ENV_STEP_KINDS; kind++) {
        if (g_str_equal(verb, verbs[kind]) && cu_variable_is_valid(name)) {
            cu_env_plan_add(plan, kind, name, value);
            return true;
        }
    }
    return false;
}

CuApplyRequest cu_apply_command_read(const CuContext *context, const char *const *words, CuEnvPlan *plan,
                                     GError **error) {
    for (; words[0] && words[1] && words[2]; words += 3) {
        const char *verb = words[0];
        if (g_str_equal(verb, "refresh"))
            return CU_APPLY_NO_CHANGE;
        if (g_str_equal(verb, "libraries") && plan->root)
            return CU_APPLY_OUTDATED;
        if (g_str_equal(verb, "check") && !plan->root) {
            plan->root = g_strdup(words[1]);
            plan->source = g_strdup(words[2]);
            if (!cu_root_check(context, plan->root, plan->source, error))
                return CU_APPLY_REFUSED;
        } else if (!add_step(plan, verb, words[1], words[2])) {
            break;
        }
    }
    if (!*words)
        return CU_APPLY_STEPS;
    cu_error_set(
        error, "this script has a step that cuenv does not know, '%s': write it again with `cuenv --select`",
        *words);
    return CU_APPLY_REFUSED;
}
