/* The operations that ask a source. */
#include "core/base/text.h"
#include "core/install/helper/operations.h"
#include "core/install/lock.h"
#include "core/install/pipeline.h"
#include "core/install/planner.h"
#include "core/install/store/assemble.h"
#include "core/install/store/workspace.h"
#include "core/toolkit/toolkit.h"

#include <fcntl.h>
#include <unistd.h>

enum { ABANDONED_SECONDS = 7 * 24 * 3600 };

typedef struct {
    const CuContext *context;
    const CuRequest *request;
    CuNet *net;
    CuInstallPlan *plan;
    CuInstalled *installed; /* NULL for a new install */
    bool is_done;           /* it has all of the plan, intact */
} Install;

static void install_clear(Install *install) {
    g_clear_pointer(&install->installed, cu_installed_free);
    g_clear_pointer(&install->plan, cu_install_plan_free);
    cu_net_free(install->net);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Install, install_clear)

static Install make_plan(const CuContext *context, const CuRequest *request, GError **error) {
    CuNet *net = cu_net_new(context, request->ca_file);
    cu_workspace_recover(request->store);
    return (Install){.context = context,
                     .request = request,
                     .net = net,
                     .plan = cu_planner_plan(context, request, net, error)};
}

void cu_operation_announce_wait(void) {
    cu_task_emit_progress((CuProgress){.phase = CU_PHASE_WAITING});
}

static CuInstalled *load_occupant(const char *root, GError **error) {
    if (!cu_folder_has(root, CU_INSTALL_RECORD)) {
        cu_error_set(error, "%s is in the way, and is not one of cuenv's installs: move it", root);
        return NULL;
    }
    CuInstalled *installed = cu_installed_load(root, error);
    if (installed || g_error_matches(*error, CU_ERROR, CU_ERROR_NEWER))
        return installed;
    g_autofree char *quoted = cu_text_quote(root);
    g_autofree char *advice =
        g_strconcat("This install's record is damaged. To start again: cuenv remove --force ", quoted, NULL);
    cu_error_advise(error, advice);
    return NULL;
}

/* Sets the plan against what is at its root, so that installing, adding and repairing are one thing. */
static bool survey(Install *install, GError **error) {
    CuInstallPlan *plan = install->plan;
    g_clear_pointer(&install->installed, cu_installed_free);
    install->is_done = false;
    if (!cu_root_is_vacant(plan->root) && !(install->installed = load_occupant(plan->root, error)))
        return false;
    if (install->installed) {
        const CuInstallPlan *record = install->installed->record;
        cu_install_plan_extend(plan, record);
        install->is_done =
            cu_installed_check(install->installed, NULL) && plan->components->len == record->components->len;
    }
    CU_EACH (CuPackage *, package, plan->packages) {
        package->present = cu_installed_intact(install->installed, package) != NULL;
        install->is_done &= package->present;
    }
    return true;
}

static char *archives_folder(const CuRequest *request) {
    const char *beside = request->file ? request->file : request->lock;
    return request->archives || !beside ? g_strdup(request->archives) : g_path_get_dirname(beside);
}

static bool check_space(const CuPipeline *pipeline, GError **error) {
    gint64 bytes = cu_install_plan_unpacked_bytes(pipeline->plan) - cu_space_used(pipeline->folder);
    CU_EACH (const CuPackage *, package, pipeline->plan->packages)
        if (!package->present &&
            !(pipeline->archives && cu_folder_has(pipeline->archives, cu_package_file(package))))
            bytes += package->size;
    g_autofree char *store = g_path_get_dirname(pipeline->folder);
    return cu_space_check(store, bytes, error);
}

static bool build(const Install *install, const CuWorkspace *workspace, GError **error) {
    g_autofree char *archives = archives_folder(install->request);
    g_autofree char *tree = cu_path(workspace->folder, "tree");
    const CuPipeline pipeline = {install->net, install->plan, workspace->folder, archives,
                                 cu_task_emit_progress};
    g_autoptr(GHashTable) unpacked =
        check_space(&pipeline, error) ? cu_pipeline_unpack(&pipeline, error) : NULL;
    if (!unpacked)
        return false;
    cu_task_emit_progress((CuProgress){.phase = CU_PHASE_FLUSHING});
    return cu_assemble(workspace->folder, tree, install->plan, install->installed, unpacked, error) &&
           cu_workspace_commit(workspace, tree, error);
}

/* A store that is yet to be made needs the nearest folder above it. */
static bool can_write(const char *store) {
    g_autofree char *parent = g_path_get_dirname(store);
    if (cu_is_present(store) || g_str_equal(parent, store))
        return access(store, W_OK | X_OK) == 0;
    return can_write(parent);
}

/* Why the plan cannot be carried out in its store, or NULL. */
static char *why_read_only(const Install *install) {
    g_autofree char *store = g_path_get_dirname(install->plan->root);
    if (install->is_done || can_write(store))
        return NULL;
    return g_strdup_printf("you cannot write to the store %s. For an install of your own, add --store DIR",
                           store);
}

static bool apply(Install *install, GError **error) {
    const CuInstallPlan *plan = install->plan;
    g_autofree char *store = g_path_get_dirname(plan->root);
    CuCpuId host = 0;
    if (!cu_cpu_find(cu_cpu_host_name(install->context), &host, error))
        return false;
    if (plan->cpu != cu_cpu_for_release(host, plan->release))
        return cu_fail(error, "this plan is for %s and this machine is %s. To carry it there: cuenv fetch",
                       cu_cpus[plan->cpu].name, cu_cpu_host_name(install->context));
    /* No lock is needed to change nothing, so this also works in a store that the user may only read. */
    if (install->is_done && (!cu_workspace_exists(plan->root) || access(store, W_OK) != 0))
        return true;
    g_autofree char *refusal = why_read_only(install);
    if (refusal)
        return cu_fail(error, "%s", refusal);
    g_autoptr(CuWorkspace) workspace = cu_workspace_open(plan->root, cu_operation_announce_wait, error);
    if (!workspace)
        return false;
    cu_workspace_sweep(store, ABANDONED_SECONDS, NULL);
    const bool is_current =
        install->installed ? cu_installed_is_current(install->installed) : !cu_is_present(plan->root);
    if (!is_current && !survey(install, error))
        return false;
    if (install->is_done)
        return cu_folder_remove(workspace->folder, error);
    const bool built = build(install, workspace, error);
    if (!built && rmdir(workspace->folder) != 0 && cu_space_used(workspace->folder))
        cu_error_advise(
            error,
            "What was sound is kept: the same command goes on from there, and `cuenv cache clean` frees it");
    return built;
}

json_t *cu_operation_install(const CuContext *context, const CuRequest *request, GError **error) {
    g_auto(Install) install = make_plan(context, request, error);
    if (!install.plan || !survey(&install, error))
        return NULL;
    const bool is_new = !install.installed;
    g_autofree char *warning = why_read_only(&install);
    if (warning)
        cu_strings_add(install.plan->notes, "%s", warning);
    if (!cu_task_ask(install.plan))
        return json_object();
    if (!apply(&install, error)) {
        if ((*error)->domain == CU_NET_ERROR && is_new && !request->lock)
            cu_planner_suggest_other(install.plan->source, error);
        return NULL;
    }
    json_t *result = cu_install_plan_json(install.plan);
    json_object_set_new(result, "changed", json_boolean(!install.is_done));
    return result;
}

json_t *cu_operation_lock(const CuContext *context, const CuRequest *request, GError **error) {
    g_auto(Install) install = make_plan(context, request, error);
    g_autofree char *text = install.plan ? cu_lock_text(install.plan) : NULL;
    return text ? json_pack("{ss}", "text", text) : NULL;
}

static bool flush_folder(const char *folder, GError **error) {
    g_auto(CuFd) fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return (fd >= 0 && syncfs(fd) == 0) || cu_fail_errno(error, "cannot flush %s", folder);
}

/* The lock file comes last, so a folder that has one is whole. */
static bool fetch(const Install *install, GError **error) {
    const char *folder = install->request->output;
    g_autofree char *path = cu_path(folder, CU_LOCK_NAME);
    g_autoptr(CuWorkspace) guard = cu_workspace_open(path, cu_operation_announce_wait, error);
    const CuPipeline pipeline = {install->net, install->plan, folder, folder, cu_task_emit_progress};
    gint64 bytes = 0;
    CU_EACH (const CuPackage *, package, install->plan->packages)
        bytes += cu_folder_has(folder, cu_package_file(package)) ? 0 : package->size;
    if (!guard || !cu_space_check(folder, bytes, error) || !cu_pipeline_fetch(&pipeline, error))
        return false;
    g_autofree char *text = cu_lock_text(install->plan);
    return flush_folder(folder, error) && cu_file_write(path, text, error);
}

json_t *cu_operation_fetch(const CuContext *context, const CuRequest *request, GError **error) {
    g_auto(Install) install = make_plan(context, request, error);
    if (!install.plan)
        return NULL;
    g_clear_pointer(&install.plan->root, g_free);
    if (!cu_task_ask(install.plan))
        return json_object();
    return fetch(&install, error) ? cu_install_plan_json(install.plan) : NULL;
}

json_t *cu_operation_available(const CuContext *context, const CuRequest *request, GError **error) {
    g_autoptr(CuNet) net = cu_net_new(context, request->ca_file);
    return cu_planner_list(context, request, net, error);
}
