#include "core/doctor/doctor.h"

#include "core/doctor/rules/rules.h"

typedef void (*Rule)(CuDiagnosis *c);

/* Both lists go from causes to their consequences, and a rule may keep silent once a cause is known. */
static const Rule checks[] = {
    cu_check_variables, cu_check_driver,    cu_check_compiler, cu_check_install,
    cu_check_sonames,   cu_check_agreement, cu_check_wheels,   cu_check_build,
};

static const Rule explanations[] = {
    cu_explain_stale_build, cu_explain_missing_toolkit, cu_explain_libdevice, cu_explain_releases,
    cu_explain_compiler,    cu_explain_architectures,   cu_explain_headers,   cu_explain_identifiers,
    cu_explain_link_search, cu_explain_undefined,       cu_explain_sonames,   cu_explain_unresolved,
    cu_explain_cudnn,       cu_explain_driver,          cu_explain_gpu_code,
};

GPtrArray *cu_doctor_examine(CuInventory *inventory, const char *folder, GError **error) {
    g_autoptr(CuDiagnosis) c = cu_diagnosis_new(inventory->context, inventory, CU_SEVERITY_WARNING);
    if (folder)
        c->folder = cu_diagnosis_keep(c, cu_context_expand(c->context, folder));
    if (folder && !cu_is_folder(c->folder)) {
        cu_error_set(
            error, "%s is not a folder%s", folder,
            cu_is_file(c->folder) ? ": for a log use `cuenv explain`, and for a binary `cuenv inspect`" : "");
        return NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++)
        checks[i](c);
    return g_ptr_array_ref(c->findings);
}

GPtrArray *cu_doctor_explain(const CuContext *context, int fd, GError **error) {
    g_autoptr(CuDiagnosis) c = cu_diagnosis_new(context, NULL, CU_SEVERITY_ERROR);
    if (!cu_log_read(c->log, fd, context->cwd, cu_diagnosis_history(c), error))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(explanations); i++)
        explanations[i](c);
    return g_ptr_array_ref(c->findings);
}
