/* cuenv-install: the only program that links libcurl, libarchive and libcrypto. It reads one request and
   reports on it as core/install/task.h describes. */
#include "core/base/host_data.h"
#include "core/install/helper/operations.h"
#include "core/install/task.h"

#include <signal.h>

static const CuOperationRunner runners[CU_OPERATION_COUNT] = {
    [CU_OPERATION_AVAILABLE] = cu_operation_available, [CU_OPERATION_INSTALL] = cu_operation_install,
    [CU_OPERATION_FETCH] = cu_operation_fetch,         [CU_OPERATION_VERIFY] = cu_operation_verify,
    [CU_OPERATION_REMOVE] = cu_operation_remove,
};

int main(void) {
    /* A dropped connection and a limit on file sizes are errors to report. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    g_autoptr(CuContext) context = cu_context_of_process();
    /* So that libarchive spells names in UTF-8, whatever the user's locale. */
    cu_host_use_utf8(context);
    g_autoptr(json_t) message = cu_job_receive();
    g_autoptr(GError) error = NULL;
    const CuRequest request = cu_request_parse(message);
    json_t *result = NULL;
    if (request.store && request.operation < CU_OPERATION_COUNT)
        result = runners[request.operation](context, &request, &error);
    else
        cu_error_set(&error, "cuenv-install is run by cuenv: see `cuenv install --help`");
    cu_task_emit_end(result, error);
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
