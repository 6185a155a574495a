#include "core/workflow/fix.h"

#include "core/base/text.h"
#include "core/doctor/doctor.h"
#include "core/env/apply.h"
#include "core/env/selection.h"
#include "core/toolkit/spec.h"
#include "core/workflow/bind.h"

static CuTask *start_task(const CuFixPlan *plan, const CuFixStep *step) {
    CuRequest request = plan->options.install;
    g_autoptr(GPtrArray) components = g_ptr_array_new();
    for (const char *const *word = step->words; word && *word; word++)
        g_ptr_array_add(components, (char *)*word);
    if (request.with)
        g_ptr_array_add(components, (char *)request.with);
    g_autofree char *with = components->len ? cu_strings_join(components, ",") : NULL;

    request.operation = CU_OPERATION_INSTALL;
    request.target = step->spec;
    request.with = with;
    request.profile = step->value ?: request.profile;
    if (step->kind == CU_FIX_REPAIR) {
        request.repair = true;
        request.with = request.profile = NULL;
    }
    return cu_install_start(plan->context, request, NULL);
}

static void note_tried(const CuFixPlan *plan, const CuFixItem *item) {
    if (plan->options.tried)
        g_hash_table_add(plan->options.tried, cu_fix_step_key(item->step));
}

/* FAILED has its error. What follows it in the same fix builds on it. */
static void fail_item(CuFixPlan *plan, CuFixItem *failed) {
    failed->state = CU_ITEM_FAILED;
    note_tried(plan, failed);
    CU_EACH (CuFixItem *, item, plan->items)
        if (item->finding == failed->finding && item->state == CU_ITEM_PLANNED)
            item->state = CU_ITEM_SKIPPED;
}

static void end_item(CuFixPlan *plan, CuFixItem *item) {
    if (item->error)
        fail_item(plan, item);
    else
        item->state = CU_ITEM_DONE;
}

static void plan_next(CuFixPlan *plan) {
    CU_EACH (CuFixItem *, item, plan->items) {
        if (item->state != CU_ITEM_PLANNED || !cu_fix_step_installs(item->step))
            continue;
        if (!item->task)
            item->task = start_task(plan, item->step);
        if (item->task->state == CU_TASK_PLANNING) {
            plan->current = item;
            return;
        }
        if (!cu_task_wait(item->task, NULL, &item->error))
            fail_item(plan, item);
    }
    plan->current = NULL;
    plan->state = CU_TASK_ASKING;
}

CuFixPlan *cu_fix_plan_new(const CuContext *context, const GPtrArray *findings, CuFixOptions options) {
    CuFixPlan *plan = g_new(CuFixPlan, 1);
    *plan = (CuFixPlan){context,
                        options,
                        CU_TASK_PLANNING,
                        cu_fix_choose(findings, options.tried),
                        .env = g_strdupv(context->env),
                        .notes = cu_strings_new()};
    plan_next(plan);
    return plan;
}

void cu_fix_plan_free(CuFixPlan *plan) {
    g_ptr_array_unref(plan->items);
    g_ptr_array_unref(plan->notes);
    g_strfreev(plan->env);
    g_free(plan->selected);
    g_free(plan);
}

guint cu_fix_plan_count(const CuFixPlan *plan, CuItemState state) {
    guint count = 0;
    CU_EACH (const CuFixItem *, item, plan->items)
        count += item->state == state;
    return count;
}

/* A release that the plan has installed means that install, and not another of the same release. */
static const char *spec_after_installs(const CuFixPlan *plan, const char *spec) {
    CU_EACH (const CuFixItem *, item, plan->items)
        if (spec && item->installed && g_strcmp0(item->step->spec, spec) == 0)
            return item->installed->spec ?: item->installed->plan->root;
    return spec;
}

static bool select_toolkit(CuFixPlan *plan, const CuFixStep *step, GError **error) {
    const char *spec = spec_after_installs(plan, step->spec);
    g_autoptr(CuInventory) inventory = cu_inventory_load(plan->context);
    const CuToolkit *toolkit = cu_inventory_resolve(inventory, spec, NULL, error);
    g_autoptr(CuEnvPlan) selection = toolkit ? cu_env_plan_for(plan->context, toolkit, NULL, error) : NULL;
    if (!selection)
        return false;
    if (!plan->options.keeps_selection && !cu_selection_save(plan->context, selection, error))
        return false;
    CU_EACH (const char *, note, selection->notes)
        g_ptr_array_add(plan->notes, g_strdup(note));
    g_strfreev(plan->env);
    plan->env = cu_env_apply(plan->context, selection);
    plan->selected = g_strdup(spec);
    return true;
}

static void bind_environment(CuFixPlan *plan, const CuFixStep *step, GError **error) {
    g_autoptr(CuPythonEnv) env = cu_python_env_find(plan->context, step->value, error);
    const char *spec = spec_after_installs(plan, step->spec);
    CuBinding *binding = env ? cu_bind(plan->context, env, spec, plan->notes, error) : NULL;
    g_clear_pointer(&binding, cu_binding_free);
}

static void delete_caches(const CuFixStep *step, GError **error) {
    for (const char *const *path = step->words; *path; path++)
        if (!cu_folder_remove(*path, error))
            return;
}

/* Whether the item goes on in the background. */
static bool start_item(CuFixPlan *plan, CuFixItem *item) {
    const CuFixStep *step = item->step;
    note_tried(plan, item);
    if (item->task) {
        cu_task_confirm(item->task);
        return true;
    }
    if (step->kind == CU_FIX_PACKAGE) {
        CuContext switched = *plan->context;
        switched.env = plan->env;
        item->command = cu_fix_command_start(&switched, step->words, &item->error);
        return item->command != NULL;
    }
    if (step->kind == CU_FIX_SELECT)
        select_toolkit(plan, step, &item->error);
    else if (step->kind == CU_FIX_BIND)
        bind_environment(plan, step, &item->error);
    else
        delete_caches(step, &item->error);
    return false;
}

static void work_next(CuFixPlan *plan) {
    CU_EACH (CuFixItem *, item, plan->items) {
        if (item->state != CU_ITEM_PLANNED)
            continue;
        plan->current = item;
        if (start_item(plan, item))
            return;
        end_item(plan, item);
    }
    plan->current = NULL;
    plan->state = cu_fix_plan_count(plan, CU_ITEM_FAILED) ? CU_TASK_FAILED : CU_TASK_DONE;
}

void cu_fix_plan_confirm(CuFixPlan *plan) {
    plan->state = CU_TASK_WORKING;
    work_next(plan);
}

int cu_fix_plan_fd(const CuFixPlan *plan) {
    if (!plan->current)
        return -1;
    return plan->current->task ? cu_job_fd(plan->current->task->job) : plan->current->command->output;
}

void cu_fix_plan_read(CuFixPlan *plan) {
    CuFixItem *item = plan->current;
    if (item->task) {
        cu_task_read(item->task);
        if (plan->state == CU_TASK_PLANNING) {
            plan_next(plan);
            return;
        }
        if (!cu_task_is_over(item->task))
            return;
        item->installed = cu_install_finish(plan->context, item->task, NULL, &item->error);
    } else {
        if (cu_fix_command_read(item->command))
            return;
        cu_fix_command_finish(item->command, &item->error);
    }
    end_item(plan, item);
    work_next(plan);
}

GPtrArray *cu_fix_plan_check(const CuFixPlan *plan, const char *folder, GError **error) {
    CuContext switched = *plan->context;
    switched.env = plan->env;
    g_autoptr(CuInventory) inventory = cu_inventory_load(&switched);
    return cu_doctor_examine(inventory, folder, error);
}
