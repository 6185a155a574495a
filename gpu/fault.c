#include "gpu/fault.h"

static const struct {
    const char *name;
    const char *fix;
} faults[CU_FAULT_COUNT] = {
    [CU_FAULT_CALL_FAILED] = {"call-failed", "Run `cuenv doctor`, and look for Xid lines in `dmesg`."},
    [CU_FAULT_DRIVER_MISSING] = {"driver-missing",
                                 "Install NVIDIA's driver. In a container, start it with --gpus all."},
    [CU_FAULT_DRIVER_TOO_OLD] = {"driver-too-old",
                                 "Update the driver, or measure a toolkit that it runs: cuenv bench auto"},
    [CU_FAULT_DRIVER_MISMATCH] =
        {"driver-mismatch", "Reboot after a driver update, and take any compat folder off LD_LIBRARY_PATH."},
    [CU_FAULT_STUB] = {"stub-at-runtime",
                       "Take the stub's folder off LD_LIBRARY_PATH and out of /etc/ld.so.conf.d."},
    [CU_FAULT_NO_GPU] = {"no-gpu",
                         "See whether `nvidia-smi` lists one. In a container or a batch job, ask for a GPU."},
    [CU_FAULT_GPU_HIDDEN] = {"gpu-hidden",
                             "Unset CUDA_VISIBLE_DEVICES, or set it to a GPU that `nvidia-smi -L` lists."},
    [CU_FAULT_NO_SUCH_GPU] = {"no-such-gpu", "Give --gpu a lower number: GPUs count from 0."},
    [CU_FAULT_GPU_TAKEN] = {"gpu-taken",
                            "Wait for the program that `nvidia-smi` shows on it, or choose another GPU."},
    [CU_FAULT_ARCH] = {"arch-unsupported", "Measure a toolkit that supports this GPU: cuenv bench auto"},
    [CU_FAULT_TOOLKIT_TOO_OLD] = {"toolkit-too-old", "Measure a later one: cuenv bench auto"},
    [CU_FAULT_LIBRARY_MISSING] = {"library-not-found",
                                  "Add the library to this toolkit, or install one that has it."},
    [CU_FAULT_LIBRARY_BROKEN] = {"install-damaged",
                                 "Install this toolkit again. For cuenv's own: cuenv verify --repair"},
    [CU_FAULT_MEMORY] = {"out-of-memory",
                         "End the programs that `nvidia-smi` shows on this GPU, or choose another GPU."},
    [CU_FAULT_WRONG_RESULT] = {"wrong-result",
                               "Try another toolkit. If that is wrong too, suspect the GPU or its driver."},
    [CU_FAULT_NOT_STARTED] = {"worker-not-started",
                              "Correct that, or install cuenv again if a file of its own is missing."},
    [CU_FAULT_HUNG] = {"worker-hung",
                       "Look for Xid lines in `dmesg`. To wait longer, set CUENV_GPU_TIMEOUT in seconds."},
    [CU_FAULT_CRASHED] = {"worker-crashed", "Run `cuenv doctor`, and try another toolkit."},
};

G_DEFINE_QUARK(cuenv_gpu_fault, cu_fault)

CuFault *cu_fault_new(CuFaultCode code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    CuFault *fault = g_new(CuFault, 1);
    *fault = (CuFault){code, g_strdup_vprintf(format, arguments), g_strdup(faults[code].fix)};
    va_end(arguments);
    return fault;
}

CuFault *cu_fault_copy(const CuFault *fault) {
    CuFault *copy = g_new(CuFault, 1);
    *copy = (CuFault){fault->code, g_strdup(fault->cause), g_strdup(fault->fix)};
    return copy;
}

void cu_fault_free(CuFault *fault) {
    g_free(fault->cause);
    g_free(fault->fix);
    g_free(fault);
}

const char *cu_fault_name(CuFaultCode code) {
    return faults[code].name;
}

json_t *cu_fault_json(const CuFault *fault) {
    if (!fault)
        return json_null();
    return json_pack("{ss so so}", "code", faults[fault->code].name, "cause", cu_json_text(fault->cause),
                     "fix", cu_json_text(fault->fix));
}

json_t *cu_fault_event(const GError *error, const char *case_name) {
    return json_pack("{ss ss? si so}", "event", "fault", "case", case_name, "code", error->code, "cause",
                     cu_json_text(error->message));
}

CuFault *cu_fault_of_event(const json_t *event) {
    const json_int_t code = json_integer_value(json_object_get(event, "code"));
    const char *cause = cu_json_get_text(event, "cause");
    return cu_fault_new(code >= 0 && code < CU_FAULT_COUNT ? (CuFaultCode)code : CU_FAULT_CALL_FAILED, "%s",
                        cause ? cause : "unknown");
}
