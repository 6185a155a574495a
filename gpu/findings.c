#include "gpu/findings.h"

static const struct {
    const char *advice;
    const char *command;
} fixes[CU_CODE_COUNT] = {
    [CU_CODE_CALL_FAILED] = {"Look for Xid lines in `dmesg`, and check the machine", "cuenv doctor"},
    [CU_CODE_DRIVER_MISSING] = {"Install NVIDIA's driver. In a container, start it with --gpus all.", NULL},
    [CU_CODE_DRIVER_TOO_OLD] = {"Update the driver, or measure a toolkit that it runs", "cuenv bench auto"},
    [CU_CODE_DRIVER_MISMATCH] =
        {"Reboot after a driver update, and take any compat folder off LD_LIBRARY_PATH.", NULL},
    [CU_CODE_STUB_AT_RUNTIME] = {"Take the stub's folder off LD_LIBRARY_PATH and out of /etc/ld.so.conf.d.",
                                 NULL},
    [CU_CODE_NO_GPU] = {"See whether `nvidia-smi` lists one. In a container or a batch job, ask for a GPU.",
                        NULL},
    [CU_CODE_GPU_HIDDEN] = {"Unset CUDA_VISIBLE_DEVICES, or set it to a GPU that `nvidia-smi -L` lists.",
                            NULL},
    [CU_CODE_NO_SUCH_GPU] = {"Give --gpu a lower number: GPUs count from 0.", NULL},
    [CU_CODE_GPU_TAKEN] = {"Wait for the program that `nvidia-smi` shows on it, or choose another GPU.",
                           NULL},
    [CU_CODE_ARCH_UNSUPPORTED] = {"Measure a toolkit that supports this GPU", "cuenv bench auto"},
    [CU_CODE_TOOLKIT_TOO_OLD] = {"Measure a later toolkit", "cuenv bench auto"},
    [CU_CODE_INSTALL_DAMAGED] = {"Install this toolkit again, or repair it if cuenv installed it",
                                 "cuenv verify --repair"},
    [CU_CODE_OUT_OF_MEMORY] = {"End the programs that `nvidia-smi` shows on this GPU, or choose another GPU.",
                               NULL},
    [CU_CODE_WRONG_RESULT] = {"Try another toolkit. If that is wrong too, suspect the GPU or its driver.",
                              NULL},
    [CU_CODE_WORKER_NOT_STARTED] = {"Correct that, or install cuenv again if a file of its own is missing.",
                                    NULL},
    [CU_CODE_WORKER_HUNG] =
        {"Look for Xid lines in `dmesg`. To wait longer, set CUENV_GPU_TIMEOUT in seconds.", NULL},
    [CU_CODE_NOT_SUPPORTED] = {"Choose another case, GPU or toolkit.", NULL},
    [CU_CODE_DRIVER_STUCK] = {"Look for Xid lines in `dmesg`, and check the machine", "cuenv doctor"},
    [CU_CODE_GPU_LOST] = {"Look for Xid 79 in `dmesg`, and restart the machine. If it comes back, check the "
                          "card's power and seating.",
                          NULL},
    [CU_CODE_GPU_THROTTLED] = {"Check the fans, the airflow and the power supply",
                               "nvidia-smi -q -d PERFORMANCE,TEMPERATURE"},
    [CU_CODE_LINK_NARROWED] = {"Reseat the card and any riser, and check that its slot has all its lanes.",
                               NULL},
    [CU_CODE_MEMORY_ERRORS] = {"Watch whether the counts grow, and have the card replaced if they do",
                               "nvidia-smi -q -d ECC,PAGE_RETIREMENT,ROW_REMAPPER"},
    [CU_CODE_GPU_SLOW] = {"Look for another program on it, and for a lowered clock or power limit",
                          "nvidia-smi -q -d CLOCK,POWER,PIDS"},
    [CU_CODE_WORKER_CRASHED] = {"Try another toolkit, and check the machine", "cuenv doctor"},
};

CuFinding *cu_gpu_finding_new(CuCode code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *summary = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    CuFinding *finding = cu_finding_new(code, CU_SEVERITY_ERROR, "%s", summary);
    if (fixes[code].advice)
        cu_finding_add_step(
            finding, (CuFixStep){CU_FIX_ADVICE, .text = fixes[code].advice, .value = fixes[code].command});
    return finding;
}

json_t *cu_gpu_error_event(const GError *error, const char *case_name) {
    return json_pack("{ss ss? si so}", "event", "fault", "case", case_name, "code", error->code, "cause",
                     cu_json_text(error->message));
}

CuFinding *cu_gpu_finding_of_event(const json_t *event) {
    json_int_t code = json_integer_value(json_object_get(event, "code"));
    if (code < 0 || code >= CU_CODE_COUNT)
        code = CU_CODE_CALL_FAILED;
    const char *cause = cu_json_get_text(event, "cause");
    return cu_gpu_finding_new((CuCode)code, "%s", cause ? cause : "unknown");
}
