/* Architectures and PTX: at compile time, and in a fat binary against this GPU and driver. */
#include "core/doctor/rules/rules.h"

#include "core/doctor/culprit.h"
#include "core/toolkit/releases.h"

#include <string.h>

/* From "compute_120", "sm_90a" or PyTorch's "8.9". */
static CuImage parse_arch(const char *text) {
    char *end = NULL;
    guint arch = (guint)MIN(g_ascii_strtoull(text + strcspn(text, G_CSET_DIGITS), &end, 10), 9999);
    if (end[0] == '.' && g_ascii_isdigit(end[1])) {
        arch = arch * 10 + (guint)(end[1] - '0');
        end += 2;
    }
    return (CuImage){CU_IMAGE_MACHINE, arch, (char)(*end == 'a' || *end == 'f' ? *end : '\0')};
}

typedef struct {
    CuReleaseRange range;
    const CuInvocation *command;
} Targets;

/* It has to compile for the command's other architectures too. */
static const char *probe_targets(CuDiagnosis *c, const CuToolkit *toolkit, const void *data) {
    const Targets *targets = data;
    const CuSeries *series = cu_series_find(toolkit->version);
    for (guint i = 0; series && targets->command && i < targets->command->architectures->len; i++)
        if (!cu_series_has_arch(series, g_array_index(targets->command->architectures, guint, i)))
            return NULL;
    return cu_probe_release(c, toolkit, &targets->range);
}

static void explain_refused(CuDiagnosis *c, const CuSymptom *symptom) {
    const CuImage image = parse_arch(symptom->name);
    const CuReached nvcc = cu_reach_nvcc(c, symptom);
    const Targets targets = {cu_arch_releases(image.arch, image.suffix), symptom->command};
    const CuReleaseRange range = targets.range;
    const bool explained =
        range.first.count && nvcc.release.count && !cu_release_range_has(range, nvcc.release);
    const bool dropped = range.last.count && (!explained || cu_version_compare(nvcc.release, range.last) > 0);
    const char *target = symptom->name[0] ? symptom->name : "this GPU";
    CuFinding *finding =
        !range.first.count
            ? cu_report(c, ARCH_UNSUPPORTED, "The compiler does not know the architecture of %s.", target)
            : cu_report(c, ARCH_UNSUPPORTED, "%s needs %s, and the compiler is %s.", target,
                        cu_diagnosis_keep(c, cu_release_range_text(range)),
                        explained ? cu_diagnosis_text(c, "of CUDA %s", CU_V(nvcc.release))
                        : dropped ? "newer"
                                  : "older");
    finding->unconfirmed = !explained || !nvcc.path || cu_diagnosis_is_foreign(c, symptom);
    if (explained)
        cu_evidence_reached(c, finding, "nvcc", nvcc);
    const CuToolkit *toolkit = cu_provider_choose(c, NULL, nvcc.release, probe_targets, &targets).toolkit;
    if (range.first.count)
        cu_fix_switch(c, finding, explained ? nvcc : (CuReached){0}, toolkit,
                      dropped ? range.last : range.first);
    cu_fix_say(finding,
               "%s %s off the build's list: -gencode, CMAKE_CUDA_ARCHITECTURES or TORCH_CUDA_ARCH_LIST.",
               range.first.count ? "Or take" : "Take", target);
}

static bool may_target_below(CuDiagnosis *c, const CuSymptom *symptom, guint arch) {
    const CuInvocation *command = symptom->command;
    /* CUDA 13 targets nothing below sm_75. */
    if (arch <= 75 && !cu_diagnosis_is_foreign(c, symptom) && cu_reach_nvcc(c, symptom).release.part[0] >= 13)
        return false;
    for (guint i = 0; command && i < command->architectures->len; i++)
        if (g_array_index(command->architectures, guint, i) < arch)
            return true;
    return !command || !command->architectures->len;
}

static void explain_too_low(CuDiagnosis *c, const CuSymptom *symptom) {
    guint needed = 0;
    const char *name = symptom->name;
    CU_EACH (const CuSymptom *, each, c->log->symptoms[CU_SYMPTOM_ARCH_TOO_LOW]) {
        if (!each->name[0])
            return;
        name = parse_arch(each->name).arch > needed ? each->name : name;
        needed = parse_arch(name).arch;
    }
    const bool from_ptxas = g_str_has_prefix(symptom->message, "requires");
    if (!from_ptxas && !may_target_below(c, symptom, needed))
        return;
    CuFinding *finding =
        cu_report(c, ARCH_UNSUPPORTED,
                  "The code uses a feature of %s, and is being compiled for an older architecture.", name);
    finding->unconfirmed = cu_diagnosis_is_foreign(c, symptom);
    if (from_ptxas)
        cu_evidence(finding, "ptxas: %s %s", symptom->detail, symptom->message);
    else
        cu_evidence(finding, "%s is declared only for %s and later", symptom->detail, symptom->name);
    if (symptom->command && symptom->command->architectures->len) {
        cu_fix_say(finding, "Take the architectures below %s off the build's list.", name);
        return;
    }
    cu_fix_flag(finding, cu_diagnosis_text(c, "-arch=%s", name));
    cu_fix_say_flags(c, finding, "nvcc's command");
}

static void explain_ptx(CuDiagnosis *c, const CuSymptom *symptom) {
    const CuReleaseRange needed = {.first = cu_ptx_release(cu_version_parse(symptom->name))};
    const CuVersion has = cu_ptx_release(cu_version_parse(symptom->detail));
    const char *set = cu_context_get(c->context, "TRITON_PTXAS_PATH");
    const char *ptxas = set ? set : cu_diagnosis_keep(c, cu_context_find_program(c->context, "ptxas"));
    const CuVersion release = cu_diagnosis_release(c, ptxas);
    /* One version of PTX can serve two releases. */
    const bool is_it =
        release.count && has.count && release.part[0] == has.part[0] && release.part[1] - has.part[1] <= 1;
    CuFinding *finding =
        cu_report(c, PTX_TOO_NEW, "The code is PTX %s, of %s, and the ptxas of %s reads only up to %s.",
                  symptom->name, cu_diagnosis_release_text(c, needed.first),
                  cu_diagnosis_release_text(c, is_it ? release : has), symptom->detail);
    finding->unconfirmed = !is_it || cu_diagnosis_is_foreign(c, symptom);
    const CuReached reached =
        is_it ? (CuReached){ptxas, set ? "TRITON_PTXAS_PATH names it" : "the first on PATH", release, true}
              : (CuReached){0};
    cu_evidence_reached(c, finding, "ptxas", reached);
    cu_fix_switch(c, finding, reached,
                  cu_provider_choose(c, NULL, needed.first, cu_probe_release, &needed).toolkit, needed.first);
}

static void explain_too_high(CuDiagnosis *c, const CuSymptom *symptom) {
    CuFinding *finding =
        cu_report(c, ARCH_UNSUPPORTED, "%s does not exist on sm_70 and later.", symptom->name);
    finding->unconfirmed = cu_diagnosis_is_foreign(c, symptom);
    cu_evidence(finding, "nvcc: %s", symptom->message);
    cu_fix_say(
        finding,
        "Call %s_sync, with the mask of the threads that take part first: 0xffffffff for a whole warp.",
        symptom->name);
}

static void explain_no_arch(CuDiagnosis *c, const CuSymptom *symptom) {
    CuFinding *finding =
        cu_report(c, ARCH_UNSUPPORTED, "The build asks the GPU for its architecture, and sees no GPU.");
    finding->unconfirmed = cu_diagnosis_is_foreign(c, symptom) || cu_diagnosis_driver(c)->gpus->len;
    cu_evidence(finding, "the log says: %s", symptom->message);
    cu_fix_say(finding, "Name the architectures that it is to run on, for example:\n%s",
               g_str_equal(symptom->name, "torch") ? "export TORCH_CUDA_ARCH_LIST='8.0;9.0'"
                                                   : "cmake -B build -DCMAKE_CUDA_ARCHITECTURES='80;90'");
}

void cu_explain_architectures(CuDiagnosis *c) {
    if (cu_log_first(c->log, CU_SYMPTOM_ARCH))
        explain_refused(c, cu_log_first(c->log, CU_SYMPTOM_ARCH));
    else if (cu_log_first(c->log, CU_SYMPTOM_PTX))
        explain_ptx(c, cu_log_first(c->log, CU_SYMPTOM_PTX));
    else if (cu_log_first(c->log, CU_SYMPTOM_ARCH_TOO_LOW))
        explain_too_low(c, cu_log_first(c->log, CU_SYMPTOM_ARCH_TOO_LOW));
    else if (cu_log_first(c->log, CU_SYMPTOM_ARCH_TOO_HIGH))
        explain_too_high(c, cu_log_first(c->log, CU_SYMPTOM_ARCH_TOO_HIGH));
    else if (cu_log_first(c->log, CU_SYMPTOM_NO_ARCH))
        explain_no_arch(c, cu_log_first(c->log, CU_SYMPTOM_NO_ARCH));
}

/* BUILT_WITH may be unknown. Where that release can target the GPU, only a flag is missing. */
static void fix_by_rebuilding(CuDiagnosis *c, CuFinding *finding, guint arch, CuVersion built_with) {
    const CuReleaseRange range = cu_arch_releases(arch, '\0');
    if (!range.first.count) {
        cu_fix_say(finding,
                   "Build it again on that machine with nvcc's -arch=native, or get a build for its GPU.");
        return;
    }
    const char *release =
        cu_release_range_has(range, built_with)
            ? ""
            : cu_diagnosis_text(c, ", which needs %s", cu_diagnosis_keep(c, cu_release_range_text(range)));
    cu_fix_say(finding, "Build it again for this architecture%s:\n-gencode arch=compute_%u,code=sm_%u",
               release, arch, arch);
    cu_fix_say(finding, "For CMake and PyTorch extensions:\nexport CUDAARCHS=%u TORCH_CUDA_ARCH_LIST=%u.%u",
               arch, arch / 10, arch % 10);
}

bool cu_report_gpu_code(CuDiagnosis *c, const char *path, const CuGpuCode *code) {
    const CuDriver *driver = code->images->len ? cu_diagnosis_driver(c) : NULL;
    for (guint i = 0; driver && i < driver->gpus->len; i++) {
        const CuGpu *gpu = driver->gpus->pdata[i];
        const CuVersion reads = cu_series_of_driver(driver->version);
        const CuVersion written = cu_ptx_release(code->ptx);
        const bool has_ptx = cu_gpu_code_serves(code, CU_IMAGE_PTX, gpu->arch);
        if (!gpu->arch || cu_gpu_code_serves(code, CU_IMAGE_MACHINE, gpu->arch) ||
            cu_gpu_code_serves(code, CU_IMAGE_LTO, gpu->arch) ||
            (has_ptx && (!reads.count || cu_version_compare(written, reads) <= 0)))
            continue;
        CuFinding *finding =
            has_ptx ? cu_report(
                          c, PTX_TOO_NEW,
                          "%s has only PTX for this GPU, of CUDA %s, and driver %s reads PTX up to CUDA %s.",
                          cu_path_name(path), CU_V(written), driver->version_text, CU_V(reads))
                    : cu_report(c, NO_KERNEL_IMAGE, "%s has no code that runs on this GPU, which is sm_%u.",
                                cu_path_name(path), gpu->arch);
        g_autoptr(GPtrArray) names = cu_gpu_code_names(code);
        cu_evidence(finding, "%s has %s", path, cu_diagnosis_keep(c, cu_strings_join(names, ", ")));
        cu_evidence(finding, "GPU: %s, sm_%u", gpu->name ? gpu->name : gpu->bus, gpu->arch);
        fix_by_rebuilding(c, finding, gpu->arch, code->release.count ? code->release : written);
        return true;
    }
    return false;
}

static bool report_binary(CuDiagnosis *c, const CuBinary *binary) {
    g_autoptr(CuGpuCode) code = binary ? cu_gpu_code_read(binary, NULL) : NULL;
    return code && cu_report_gpu_code(c, binary->path, code);
}

/* Where the log names no program, one in the folder that would fail this way is a guess, and no more. */
static bool report_guess(CuDiagnosis *c, CuCode code) {
    g_autoptr(GPtrArray) programs = cu_diagnosis_programs(c);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    CuFinding *guess = NULL;
    CU_EACH (const char *, program, programs) {
        if (!report_binary(c, cu_diagnosis_binary(c, program)))
            continue;
        CuFinding *finding = c->findings->pdata[c->findings->len - 1];
        if (finding->code == code && !guess) {
            guess = finding;
            continue;
        }
        if (finding->code == code)
            g_ptr_array_add(others, (char *)cu_path_name(program));
        g_ptr_array_remove(c->findings, finding);
    }
    if (!guess)
        return false;
    guess->unconfirmed = true;
    cu_evidence(guess, "the log names no program, so this one is a guess from the current folder");
    if (others->len)
        cu_evidence(guess, "%s would fail the same way", cu_diagnosis_list(c, others));
    return true;
}

static bool explain_from_files(CuDiagnosis *c, const CuSymptom *symptom, bool is_ptx) {
    if (symptom->detail[0] || cu_culprit_is_python(symptom) || cu_diagnosis_is_foreign(c, symptom) ||
        !cu_diagnosis_driver(c)->gpus->len)
        return false;
    const CuBinary *named = cu_culprit_named(c, symptom);
    return named ? report_binary(c, named)
                 : report_guess(c, is_ptx ? CU_CODE_PTX_TOO_NEW : CU_CODE_NO_KERNEL_IMAGE);
}

static void explain_from_text(CuDiagnosis *c, const CuSymptom *symptom, bool is_ptx) {
    const CuDriver *driver = cu_diagnosis_driver(c);
    const CuSymptom *stated = cu_log_first(c->log, CU_CLUE_GPU);
    const bool here = !cu_diagnosis_is_foreign(c, symptom) && driver->gpus->len;
    const guint arch = stated ? parse_arch(stated->name).arch
                       : here ? ((const CuGpu *)driver->gpus->pdata[0])->arch
                              : 0;
    const char *gpu = arch ? cu_diagnosis_text(c, "the GPU (sm_%u)", arch) : "the GPU";
    const bool is_python = cu_culprit_is_python(symptom);
    const char *who = is_python ? "A Python package or extension" : "The program";
    CuFinding *finding =
        is_ptx
            ? cu_report(c, PTX_TOO_NEW,
                        "%s has only PTX for %s, from a newer CUDA release than the driver reads.", who, gpu)
            : cu_report(c, NO_KERNEL_IMAGE, "%s was built for other architectures than that of %s.", who,
                        gpu);
    finding->unconfirmed = true;
    if (here && driver->version.count)
        cu_evidence(finding, "driver %s reads PTX up to CUDA %s", driver->version_text,
                    CU_V(cu_series_of_driver(driver->version)));
    cu_evidence(finding, "`cuenv inspect FILE` shows what a program or extension was built for");
    if (is_python && !is_ptx && !symptom->detail[0])
        cu_fix_say(finding, "If PyTorch's list lacks this GPU, install another build of PyTorch:\n"
                            "python -c 'import torch; print(torch.cuda.get_arch_list())'\n"
                            "# If it has it, an extension is at fault.");
    if (symptom->detail[0])
        cu_fix_say(finding, "Install a PyTorch built with %s.",
                   cu_diagnosis_keep(c, cu_release_range_text(cu_arch_releases(arch, '\0'))));
    else
        fix_by_rebuilding(c, finding, arch, (CuVersion){0});
    if (is_ptx)
        cu_fix_say(finding, "Or update the driver.");
}

void cu_explain_gpu_code(CuDiagnosis *c) {
    CU_EACH (const CuSymptom *, symptom, c->log->symptoms[CU_SYMPTOM_STATUS]) {
        const bool is_ptx = g_str_equal(symptom->name, "222");
        if ((!is_ptx && !g_str_equal(symptom->name, "209")) || cu_diagnosis_has(c, CU_CODE_PTX_TOO_NEW))
            continue;
        if (!explain_from_files(c, symptom, is_ptx))
            explain_from_text(c, symptom, is_ptx);
        return;
    }
}
