/* The driver: absent, a stub, too old, or unlike its kernel module. The runtime's error 35 stands for three.
 */
#include "core/doctor/rules/rules.h"

#include "core/link/search.h"
#include "core/toolkit/component_probe.h"
#include "core/toolkit/python.h"
#include "core/toolkit/releases.h"

#include <string.h>

void cu_report_stub(CuDiagnosis *c, const char *path, const char *rule) {
    const char *folder = cu_diagnosis_parent(c, path);
    const char *name = cu_path_name(path);
    const bool is_link_name = g_str_has_suffix(name, ".so");
    CuFinding *finding =
        is_link_name
            ? cu_report(c, STUB_AT_RUNTIME,
                        "%s gives a link-time stub, which cannot run anything, to programs that open %s by "
                        "that name.",
                        rule, name)
            : cu_report(c, STUB_AT_RUNTIME,
                        "%s gives programs the link-time stub of %s, which cannot run anything.", rule, name);
    if (is_link_name && !cu_folder_has(folder, cu_diagnosis_text(c, "%s.1", name)))
        cu_evidence(finding, "linked programs and the CUDA runtime ask for %s.1, which that folder lacks",
                    name);
    cu_evidence(finding, "the loader takes %s", cu_diagnosis_describe(c, path));
    if (g_str_equal(rule, "LD_LIBRARY_PATH")) {
        cu_evidence_origin(c, finding, rule, cu_path_name(folder));
        cu_fix_say(finding, "Take that folder off the variable. For linking, it belongs on LIBRARY_PATH:\n%s",
                   cu_variable_without(c, rule, folder));
    } else if (g_str_has_prefix(rule, "R")) {
        cu_fix_say(finding, "Link again without %s in the run path.", cu_diagnosis_quote(c, folder));
    } else {
        cu_fix_say(
            finding,
            "Delete that name, and any stubs folder in /etc/ld.so.conf.d:\nsudo rm %s && sudo ldconfig",
            cu_diagnosis_quote(c, path));
    }
}

static bool check_stub_named(CuDiagnosis *c, const char *name) {
    g_auto(CuHit) hit = cu_search_loader(c->context, name);
    if (!cu_is_stub(c, hit.path))
        return false;
    cu_report_stub(c, hit.path, hit.rule);
    return true;
}

/* The names that linked programs and the runtime ask for. */
static bool check_stub(CuDiagnosis *c) {
    return check_stub_named(c, "libcuda.so.1") || check_stub_named(c, "libnvidia-ml.so.1");
}

/* Where the shell gives no stub, a program's own run path may. */
static bool check_run_paths(CuDiagnosis *c) {
    g_autoptr(GPtrArray) programs = cu_diagnosis_programs(c);
    CU_EACH (const char *, program, programs) {
        g_autoptr(GPtrArray) trace = cu_loader_trace(c->context, program, NULL);
        const CuLoaded *driver = trace ? cu_loader_find(trace, "libcuda.so.1") : NULL;
        if (driver && driver->requester && cu_is_stub(c, driver->path)) {
            cu_report_stub(c, driver->path, driver->rule);
            cu_evidence((CuFinding *)c->findings->pdata[c->findings->len - 1], "for %s", program);
            return true;
        }
    }
    return false;
}

void cu_report_no_driver(CuDiagnosis *c, const char *library, bool foreign) {
    const CuDriver *driver = cu_diagnosis_driver(c);
    if (!foreign && driver->library && driver->kind != CU_DRIVER_STUB) {
        const char *folder = cu_diagnosis_parent(c, driver->library);
        CuFinding *finding = cu_report(
            c, LIBRARY_NOT_FOUND, "The driver is installed, but the loader does not find it as %s.", library);
        cu_evidence(finding, "the driver: %s", cu_diagnosis_describe(c, driver->library));
        if (cu_folder_has(folder, library))
            cu_fix_say(finding,
                       "Tell the loader where it is:\nexport "
                       "LD_LIBRARY_PATH=%s\"${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\"",
                       cu_diagnosis_quote(c, folder));
        else
            cu_fix_say(finding,
                       "Have the program open the name that ends in .so.1, or install the driver's package "
                       "that has %s.",
                       cu_diagnosis_quote(c, library));
        return;
    }
    CuFinding *finding = cu_report(
        c, DRIVER_MISSING,
        "There is no NVIDIA driver library: %s comes with the driver, and with no toolkit.", library);
    finding->unconfirmed = foreign;
    if (!foreign)
        cu_evidence(finding, "%s is not on LD_LIBRARY_PATH, in ld.so.cache or in the system's folders",
                    library);
    if (!foreign)
        cu_evidence(finding, "kernel module: %s",
                    driver->kernel_version ? driver->kernel_version : "not loaded");
    cu_fix_say(finding,
               "Install NVIDIA's driver. Start a container with --gpus all (Docker) or --nv (Apptainer). "
               "Under WSL2, install it in Windows only. On a cluster, run on a GPU node.");
}

static const char *probe_runs(CuDiagnosis *c, const CuToolkit *toolkit, const void *driver) {
    const CuVersion least = cu_series_least_driver(toolkit->version);
    return least.count && cu_version_compare(least, *(const CuVersion *)driver) <= 0
               ? cu_probe_compiler(c, toolkit, NULL)
               : NULL;
}

bool cu_report_old_driver(CuDiagnosis *c, CuVersion release, const char *who) {
    const CuDriver *driver = cu_diagnosis_driver(c);
    const CuVersion least = cu_series_least_driver(release);
    if (!driver->version.count || !least.count || cu_version_compare(driver->version, least) >= 0)
        return false;
    const CuVersion supported = cu_series_of_driver(driver->version);
    CuFinding *finding = cu_report(
        c, DRIVER_TOO_OLD, "%s is of CUDA %s, which needs driver %u or later, and this driver is %s.", who,
        CU_V(cu_version_series(release)), least.part[0], driver->version_text);
    cu_evidence(finding, "the driver, %s, supports up to CUDA %s", driver->library, CU_V(supported));
    cu_fix_say(finding, "Update the driver. With an older toolkit instead, programs have to be built again.");
    const CuToolkit *toolkit = cu_provider_choose(c, NULL, supported, probe_runs, &driver->version).toolkit;
    /* A program that is already built stays of its release. */
    if (toolkit)
        cu_fix_select(c, finding, toolkit,
                      c->severity == CU_SEVERITY_WARNING && g_str_has_prefix(who, "This shell"));
    else
        cu_fix_install(c, finding, supported, NULL);
    return true;
}

static bool check_releases(CuDiagnosis *c) {
    g_autoptr(GPtrArray) sites = cu_python_sites(c->context);
    const CuSite *torch = cu_python_find(sites, "torch");
    return (torch && cu_report_old_driver(c, cu_python_torch_cuda(torch), "PyTorch")) ||
           (cu_diagnosis_active(c) &&
            cu_report_old_driver(c, cu_diagnosis_active(c)->version, "This shell's toolkit"));
}

static void report_compat(CuDiagnosis *c, const CuDriver *driver, bool is_older) {
    CuFinding *finding =
        cu_report(c, DRIVER_MISMATCH, "The loader takes a forward-compatibility libcuda (%s), which %s.",
                  driver->version_text ?: "of unknown version",
                  is_older ? "is older than the kernel module"
                           : "works only with data-centre GPUs and some kernel modules");
    cu_evidence(finding, "library: %s", cu_diagnosis_describe(c, driver->library));
    cu_evidence(finding, "kernel module: %s", driver->kernel_version ?: "not loaded");
    cu_evidence_origin(c, finding, "LD_LIBRARY_PATH", "compat");
    g_auto(CuHit) hit = cu_search_variable(c->context, "LD_LIBRARY_PATH", "libcuda.so.1");
    if (hit.path)
        cu_fix_say(finding, "Use the host's own driver:\n%s",
                   cu_variable_without(c, "LD_LIBRARY_PATH", cu_diagnosis_parent(c, hit.path)));
    else
        cu_fix_say(finding,
                   "Remove the cuda-compat package, or its line in /etc/ld.so.conf.d, and run ldconfig.");
}

/* Whether a newer compatibility library works depends on the GPU, so it is blamed only after a failure. */
static bool check_mismatch(CuDiagnosis *c, bool has_failed) {
    const CuDriver *driver = cu_diagnosis_driver(c);
    const CuVersion kernel = cu_version_parse(driver->kernel_version ?: "");
    const bool is_older =
        driver->version.count && kernel.count && cu_version_compare(driver->version, kernel) < 0;
    if (driver->kind == CU_DRIVER_COMPAT && (is_older || has_failed))
        report_compat(c, driver, is_older);
    if (driver->kind == CU_DRIVER_COMPAT || driver->kind == CU_DRIVER_WSL2 ||
        driver->kind == CU_DRIVER_JETSON)
        return cu_diagnosis_has(c, CU_CODE_DRIVER_MISMATCH);
    g_auto(CuHit) nvml = cu_search_loader(c->context, "libnvidia-ml.so.1");
    const CuVersion of_nvml = nvml.path ? cu_library_version(nvml.path) : (CuVersion){0};
    const bool in_cuda = cu_version_conflicts(driver->version, kernel);
    if (!in_cuda && !(of_nvml.count > 1 && cu_version_conflicts(of_nvml, kernel)))
        return false;
    CuFinding *finding = cu_report(
        c, DRIVER_MISMATCH, "The driver's library is version %s, but the kernel module that is loaded is %s.",
        in_cuda ? driver->version_text : CU_V(of_nvml), driver->kernel_version);
    cu_evidence(finding, "library: %s", cu_diagnosis_describe(c, in_cuda ? driver->library : nvml.path));
    cu_fix_say(finding, "After an upgrade of the driver, restart the machine. If that does not help, remove "
                        "the library left by the other version.");
    return true;
}

static bool check_hidden_gpus(CuDiagnosis *c) {
    const char *visible = g_environ_getenv(c->context->env, "CUDA_VISIBLE_DEVICES");
    const guint count = cu_diagnosis_driver(c)->gpus->len;
    if (!visible || !count ||
        (visible[0] && visible[0] != '-' &&
         !(g_ascii_isdigit(visible[0]) && g_ascii_strtoull(visible, NULL, 10) >= count)))
        return false;
    CuFinding *finding = cu_report(c, BAD_VARIABLE, "CUDA_VISIBLE_DEVICES hides every GPU.");
    cu_evidence(finding, "CUDA_VISIBLE_DEVICES=%s, and the machine has %u", visible, count);
    cu_evidence_origin(c, finding, "CUDA_VISIBLE_DEVICES", NULL);
    cu_fix_say(finding, "Show them again:\nunset CUDA_VISIBLE_DEVICES");
    return true;
}

static void explain_from_text(CuDiagnosis *c, const CuSymptom *symptom) {
    static const struct {
        char status[12];
        CuCode code;
        char summary[112];
        char fix[112];
    } readings[] = {
        {"34", CU_CODE_STUB_AT_RUNTIME, "The program loaded the link-time stub of the driver's library.",
         "Take the stubs folder off LD_LIBRARY_PATH, the run path and /etc/ld.so.conf.d."},
        {"35", CU_CODE_DRIVER_TOO_OLD, "The driver is older than the program's CUDA release needs.",
         "Update the driver, or use a build for an older release. If nvidia-smi fails, there is no driver at "
         "all."},
        {"36", CU_CODE_DRIVER_TOO_OLD, "The program calls a function that is newer than the driver.",
         "Update the driver, or use a build for the release that nvidia-smi shows."},
        {"803", CU_CODE_DRIVER_MISMATCH,
         "The libcuda that loaded is of another version than the kernel module.",
         "Take any compat folder off LD_LIBRARY_PATH. After an upgrade of the driver, restart the machine."},
        {"804", CU_CODE_DRIVER_MISMATCH,
         "A forward-compatibility libcuda loaded, on a GPU that does not support it.",
         "Take the compat folder off LD_LIBRARY_PATH. After an upgrade of the driver, restart the machine."},
        {"nvml", CU_CODE_DRIVER_MISMATCH,
         "The driver's libraries are of another version than the kernel module that is loaded.",
         "Restart the machine, so that the new module loads."},
        {"no-driver", CU_CODE_DRIVER_MISSING,
         "No NVIDIA driver answers: its library or its kernel module is absent.",
         "Install NVIDIA's driver, or load its module. Start a container with --gpus all."},
    };
    const CuSymptom *api = cu_log_first(c->log, CU_CLUE_DRIVER_API);
    const CuSymptom *version = cu_log_first(c->log, CU_CLUE_DRIVER);
    for (size_t i = 0; i < G_N_ELEMENTS(readings); i++) {
        if (!g_str_equal(readings[i].status, symptom->name) || cu_diagnosis_has(c, readings[i].code))
            continue;
        CuFinding *finding =
            cu_findings_add(c->findings, readings[i].code, c->severity, "%s", readings[i].summary);
        finding->unconfirmed = true;
        if (api)
            cu_evidence(finding, "the log says that the driver supports up to CUDA %s",
                        CU_V(cu_version_from_cuda((guint)g_ascii_strtoull(api->name, NULL, 10))));
        else if (version)
            cu_evidence(finding, "the log names driver %s, which supports up to CUDA %s", version->name,
                        CU_V(cu_series_of_driver(cu_version_parse(version->name))));
        cu_fix_say(finding, "%s", readings[i].fix);
    }
}

static bool explain_from_machine(CuDiagnosis *c, const CuSymptom *symptom) {
    const char *status = symptom->name;
    const CuDriver *driver = cu_diagnosis_driver(c);
    const bool unreachable =
        g_str_equal(status, "35") || g_str_equal(status, "100") || g_str_equal(status, "no-driver");
    if (g_str_equal(status, "34"))
        return check_stub(c) || check_run_paths(c) || check_stub_named(c, "libcuda.so");
    if (!unreachable)
        return check_mismatch(c, true);
    if (check_stub(c) || (g_str_equal(status, "100") && check_hidden_gpus(c)))
        return true;
    g_auto(CuHit) hit = cu_search_loader(c->context, "libcuda.so.1");
    if (hit.path)
        return g_str_equal(status, "35") ? check_releases(c) : check_mismatch(c, false);
    /* A log that names a driver's version was written where there is one. */
    if (!driver->library && (cu_log_first(c->log, CU_CLUE_DRIVER) ||
                             cu_log_first(c->log, CU_CLUE_DRIVER_API) || symptom->detail[0]))
        return false;
    cu_report_no_driver(c, "libcuda.so.1", false);
    return true;
}

void cu_explain_driver(CuDiagnosis *c) {
    CU_EACH (const CuSymptom *, symptom, c->log->symptoms[CU_SYMPTOM_STATUS]) {
        if (g_str_equal(symptom->name, "209") || g_str_equal(symptom->name, "222") ||
            cu_diagnosis_has(c, CU_CODE_DRIVER_MISSING))
            continue;
        if (!cu_diagnosis_is_foreign(c, symptom) && explain_from_machine(c, symptom))
            return;
        explain_from_text(c, symptom);
    }
}

static void check_gpus(CuDiagnosis *c, const CuDriver *driver) {
    const CuToolkit *toolkit = cu_diagnosis_active(c);
    const CuFitness fitness = toolkit ? cu_driver_fitness(driver, toolkit->version) : (CuFitness){0};
    if (fitness.runs != CU_RUNS_NO || !driver->gpus->len)
        return;
    guint oldest = G_MAXUINT;
    CU_EACH (const CuGpu *, gpu, driver->gpus)
        oldest = gpu->arch ? MIN(oldest, gpu->arch) : oldest;
    const CuReleaseRange range = cu_arch_releases(oldest, '\0');
    CuFinding *finding =
        cu_report(c, ARCH_UNSUPPORTED, "This shell's toolkit cannot build for this GPU: %s.", fitness.reason);
    cu_evidence(finding, "toolkit: %s", cu_diagnosis_describe(c, toolkit->root));
    cu_fix_switch(c, finding, (CuReached){.follows_selection = true},
                  cu_provider_choose(c, NULL, toolkit->version, cu_probe_release, &range).toolkit,
                  range.last);
}

void cu_check_driver(CuDiagnosis *c) {
    const CuDriver *driver = cu_diagnosis_driver(c);
    if (check_stub(c))
        return;
    /* No driver and no GPU is a build machine, and healthy. */
    if (!driver->library && driver->kernel_version)
        cu_report_no_driver(c, "libcuda.so.1", false);
    else if (driver->library && !check_mismatch(c, false) && !check_releases(c))
        check_gpus(c, driver);
    g_auto(CuHit) link_name = cu_search_variable(c->context, "LD_LIBRARY_PATH", "libcuda.so");
    if (cu_is_stub(c, link_name.path))
        cu_report_stub(c, link_name.path, "LD_LIBRARY_PATH");
    /* People hide GPUs on purpose, so until something fails it is no fault. */
    if (check_hidden_gpus(c))
        ((CuFinding *)c->findings->pdata[c->findings->len - 1])->severity = CU_SEVERITY_INFO;
}
