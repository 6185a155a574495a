/* The child job's side of a query. */
#include "core/base/files.h"
#include "core/doctor/doctor.h"
#include "core/python/environment.h"
#include "core/workflow/checkup.h"
#include "tui/screen/query.h"

#include <string.h>

static json_t *torch_json(const CuContext *context) {
    g_autoptr(CuPythonEnv) env = cu_python_env_find(context, NULL, NULL);
    const CuTorch torch = env ? cu_python_env_torch(env) : (CuTorch){0};
    if (!*torch.version)
        return json_null();
    /* What follows a plus only says the CUDA release again. */
    g_autofree char *version = g_strndup(torch.version, strcspn(torch.version, "+"));
    return json_pack("{so so}", "version", cu_json_text(version), "cuda", cu_json_version(torch.cuda));
}

static json_t *answer_checkup(const CuContext *context, const char *folder, GError **error) {
    g_autoptr(GPtrArray) findings = cu_checkup_run(context, folder, error);
    if (!findings)
        return NULL;
    return json_pack("{so so}", "findings", cu_findings_json(findings), "torch", torch_json(context));
}

static json_t *answer_explain(const CuContext *context, const char *path, GError **error) {
    struct stat status;
    g_auto(CuFd) fd = cu_file_open(path, &status, error);
    g_autoptr(GPtrArray) findings = fd >= 0 ? cu_doctor_explain(context, fd, error) : NULL;
    return findings ? json_pack("{so}", "findings", cu_findings_json(findings)) : NULL;
}

int cu_query_answer(const CuContext *context, char *const *arguments) {
    static json_t *(*const answers[CU_QUERY_COUNT])(const CuContext *, const char *, GError **) = {
        [CU_QUERY_CHECKUP] = answer_checkup, [CU_QUERY_EXPLAIN] = answer_explain};
    for (CuQueryKind kind = 0; kind < CU_QUERY_COUNT; kind++) {
        if (!g_str_equal(arguments[0], cu_query_names[kind]))
            continue;
        g_autoptr(GError) error = NULL;
        json_t *answer = answers[kind](context, arguments[1], &error);
        cu_job_emit(answer ? answer : json_pack("{so}", "error", cu_json_text(error->message)));
        return EXIT_SUCCESS;
    }
    return EXIT_FAILURE;
}
