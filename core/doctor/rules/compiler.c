/* nvcc against its headers, the host compiler and the C library. */
#include "core/doctor/rules/rules.h"

#include "core/toolkit/host_compiler.h"
#include "core/toolkit/releases.h"

#include <string.h>

enum { MATH_HEADER_BYTES = 256 * 1024 };

static const char *probe_accepts_gcc(CuDiagnosis *c, const CuToolkit *toolkit, const void *major) {
    return toolkit->gcc_max >= *(const guint *)major ? cu_probe_compiler(c, toolkit, NULL) : NULL;
}

static CuVersion first_to_accept_gcc(guint major) {
    const CuSeries *series = NULL;
    for (guint i = 0; major && (series = cu_series_at(i)); i++)
        if (series->gcc_max >= major)
            return cu_version_parse(series->name);
    return (CuVersion){0};
}

/* For a build that names its own compiler, when the default one is fine. */
static const char *find_accepted_gcc(CuDiagnosis *c, guint newest) {
    for (guint major = newest; major >= 5; major--) {
        const char *path =
            cu_diagnosis_keep(c, cu_context_find_program(c->context, cu_diagnosis_text(c, "g++-%u", major)));
        if (path)
            return path;
    }
    return NULL;
}

/* A compiler that a log names is not run, so only its real name can tell its version:
 * x86_64-linux-gnu-g++-14. */
static guint major_in_name(CuDiagnosis *c, const char *compiler) {
    const char *path = strchr(compiler, '/')
                           ? compiler
                           : cu_diagnosis_keep(c, cu_context_find_program(c->context, compiler));
    const char *real = path ? cu_diagnosis_keep(c, cu_path_real(path)) : NULL;
    const char *dash = strrchr(cu_path_name(real ? real : compiler), '-');
    return dash && !strstr(compiler, "clang") ? cu_version_parse(dash + 1).part[0] : 0;
}

static void fix_host_compiler(CuDiagnosis *c, CuFinding *finding, const CuSymptom *symptom, CuReached nvcc,
                              guint newest) {
    const CuToolkit *toolkit = finding->unconfirmed ? NULL : cu_diagnosis_owner(c, nvcc.path);
    g_auto(CuHostCompiler) host =
        toolkit ? cu_host_compiler_choose(c->context, toolkit) : (CuHostCompiler){0};
    const char *accepted = host.replacement ? host.replacement
                           : toolkit        ? find_accepted_gcc(c, newest)
                                            : NULL;
    const char *named = symptom && symptom->command ? symptom->command->host_compiler : NULL;
    const guint major = named ? major_in_name(c, named) : host.too_new ? host.default_major : 0;
    const bool is_replaced = host.replacement && !named &&
                             !strstr(cu_context_get(c->context, "NVCC_PREPEND_FLAGS") ?: "", "-ccbin");
    if (host.too_new)
        cu_evidence(finding, "the gcc on PATH is version %u", host.default_major);
    if (accepted && symptom) {
        cu_fix_flag(finding, cu_diagnosis_text(c, "-ccbin=%s", accepted));
        cu_fix_say_flags(c, finding, "nvcc's command (for CMake, set CUDAHOSTCXX; for PyTorch, CC)");
    }
    const CuToolkit *newer =
        toolkit && major > toolkit->gcc_max && !is_replaced
            ? cu_provider_choose(c, NULL, nvcc.release, probe_accepts_gcc, &major).toolkit
            : NULL;
    if (is_replaced || newer)
        cu_fix_select(c, finding, newer ? newer : toolkit, nvcc.follows_selection);
    else if (!accepted && newest)
        cu_fix_say(finding,
                   "Install g++ %u and tell nvcc to use it:\nsudo apt install g++-%u && export "
                   "NVCC_PREPEND_FLAGS='-ccbin g++-%u' CUDAHOSTCXX=g++-%u",
                   newest, newest, newest, newest);
    if (!finding->fix_text || (!accepted && !newer && major))
        cu_fix_install(c, finding, first_to_accept_gcc(major), NULL);
}

static void report_host_compiler(CuDiagnosis *c, const CuSymptom *symptom, const char *compiler) {
    const CuReached nvcc = cu_reach_nvcc(c, symptom);
    const CuToolkit *toolkit = cu_diagnosis_owner(c, nvcc.path);
    const CuSeries *series = cu_series_find(nvcc.release);
    const bool is_gcc = g_str_equal(compiler, "gcc");
    const guint stated = is_gcc ? (guint)g_ascii_strtoull(symptom->detail, NULL, 10) : 0;
    const guint gcc_max = stated ? stated : toolkit ? toolkit->gcc_max : series ? series->gcc_max : 0;
    const guint newest = is_gcc ? gcc_max : series && g_str_equal(compiler, "clang") ? series->clang_max : 0;
    const bool refused = symptom->kind == CU_SYMPTOM_HOST_COMPILER;
    CuFinding *finding =
        cu_report(c, HOST_COMPILER_UNSUPPORTED, "The host compiler is a %s too new for the nvcc of %s%s.",
                  compiler, cu_diagnosis_release_text(c, nvcc.release),
                  !refused ? ", which cannot read its headers"
                  : newest ? cu_diagnosis_text(c, ", which accepts up to %s %u", compiler, newest)
                           : "");
    finding->unconfirmed =
        !toolkit || cu_diagnosis_is_foreign(c, symptom) || (stated && stated != toolkit->gcc_max);
    cu_evidence_reached(c, finding, "nvcc", nvcc);
    if (!refused)
        cu_evidence(finding, "it fails in %s%s", symptom->file, symptom->message);
    if (symptom->command && symptom->command->host_compiler)
        cu_evidence(finding, "the command names the host compiler: %s", symptom->command->host_compiler);
    const bool in_std_function = g_str_has_suffix(symptom->file, "std_function.h");
    fix_host_compiler(c, finding, symptom, nvcc, in_std_function ? 10 : gcc_max);
}

/* glibc 2.41 and 2.42 declare sinpi, cospi and rsqrt, which CUDA's headers up to 13.0 declare otherwise. */
static void report_libc(CuDiagnosis *c, CuReached nvcc, const char *header, bool foreign) {
    const CuReleaseRange mended = {.first = cu_version_parse("13.1")};
    CuFinding *finding = cu_report(
        c, LIBC_UNSUPPORTED,
        "This glibc declares math functions such as cospi and rsqrt otherwise than the headers of %s do.",
        cu_diagnosis_release_text(c, nvcc.release));
    finding->unconfirmed = foreign;
    cu_evidence(finding, "glibc's header: %s", header);
    cu_evidence_reached(c, finding, "nvcc", nvcc);
    cu_fix_switch(c, finding, nvcc,
                  cu_provider_choose(c, NULL, mended.first, cu_probe_release, &mended).toolkit, mended.first);
}

static void report_mixed_headers(CuDiagnosis *c, CuReached nvcc, CuReached headers, bool foreign) {
    const CuToolkit *own = cu_diagnosis_owner(c, nvcc.path);
    const CuReleaseRange same = {headers.release, headers.release};
    CuFinding *finding =
        headers.release.count && nvcc.release.count
            ? cu_report(c, COMPILER_HEADER_MISMATCH,
                        "The nvcc of CUDA %s is compiling against the headers of CUDA %s.",
                        CU_V(nvcc.release), CU_V(headers.release))
            : cu_report(c, COMPILER_HEADER_MISMATCH,
                        "nvcc is compiling against the headers of another CUDA release than its own.");
    finding->unconfirmed = foreign;
    cu_evidence_reached(c, finding, "nvcc", nvcc);
    cu_evidence_reached(c, finding, "headers", headers);
    /* Headers that the build names itself stay, so the compiler has to come to them. */
    const bool blended = own && own == cu_diagnosis_owner(c, headers.path);
    const CuToolkit *toolkit =
        headers.follows_selection && !blended
            ? own
            : cu_provider_choose(c, NULL, headers.release, cu_probe_release, &same).toolkit;
    if (!toolkit && blended)
        toolkit = cu_provider_choose(c, NULL, nvcc.release, cu_probe_compiler, NULL).toolkit;
    cu_fix_switch(c, finding, nvcc, toolkit, headers.release);
    if (headers.path && !headers.follows_selection)
        cu_fix_say(finding, "Or take %s off the include path: nvcc finds its own headers.",
                   cu_diagnosis_quote(c, cu_diagnosis_parent(c, headers.path)));
}

static bool explain_mixed_headers(CuDiagnosis *c, const CuSymptom *symptom) {
    const CuInvocation *command = cu_reach_command(c, symptom);
    const CuReached nvcc = cu_reach_nvcc(c, symptom);
    const bool refused = symptom->kind == CU_SYMPTOM_HEADERS_REFUSED;
    const bool by_nvcc = command ? command->is_nvcc : refused || symptom->kind == CU_SYMPTOM_ERROR_IN_HEADER;
    g_autoptr(GArray) copies = cu_reach_headers(c, symptom, command, "cuda_runtime_api.h");
    for (guint i = 0; by_nvcc && i < copies->len; i++) {
        const CuReached headers = g_array_index(copies, CuReached, i);
        const bool is_guess = i > 0 && !g_str_has_prefix(headers.why, CU_NAMED_IN_LOG);
        if (cu_releases_differ(headers.release, nvcc.release) &&
            (!is_guess || (refused && !strstr(headers.why, "default folder")))) {
            report_mixed_headers(c, nvcc, headers, cu_diagnosis_is_foreign(c, symptom));
            return true;
        }
    }
    if (refused)
        report_mixed_headers(c, nvcc, (CuReached){0}, true);
    return refused;
}

static bool explain_system_header(CuDiagnosis *c, const CuSymptom *symptom) {
    const char *file = symptom->file;
    const bool is_math = (strstr(file, "mathcalls") || strstr(file, "math_functions")) &&
                         strstr(symptom->message, "exception specification");
    const bool is_new_type = strstr(symptom->message, "_Float") || strstr(symptom->message, "__builtin_") ||
                             strstr(symptom->message, "__Float") || strstr(symptom->message, "__bf16") ||
                             strstr(symptom->message, "__is_") ||
                             strstr(symptom->message, "parameter packs not expanded");
    /* gcc reads its own std::function, so this one is nvcc's even in a log that never names it. */
    const bool is_nvcc_bug =
        g_str_has_suffix(file, "std_function.h") && strstr(symptom->message, "parameter packs");
    if (is_math)
        report_libc(c, cu_reach_nvcc(c, symptom), file, cu_diagnosis_is_foreign(c, symptom));
    else if (is_new_type && !cu_is_cuda_header(cu_path_name(file)) &&
             (cu_reach_nvcc(c, symptom).release.count || strstr(symptom->message, "is undefined") ||
              is_nvcc_bug))
        report_host_compiler(c, symptom, "gcc");
    else
        return false;
    return true;
}

static void explain_old_libc(CuDiagnosis *c, const CuSymptom *symptom) {
    CuFinding *finding =
        cu_report(c, LIBC_UNSUPPORTED, "%s needs glibc %s, which is newer than this system's.",
                  cu_path_name(symptom->file), symptom->detail);
    finding->unconfirmed = cu_diagnosis_is_foreign(c, symptom);
    cu_evidence(finding, "library: %s", cu_diagnosis_describe(c, symptom->file));
    cu_fix_say(finding, "Use an older CUDA release, or a newer system or container image.");
}

static void explain_dialect(CuDiagnosis *c, const CuSymptom *symptom) {
    const guint year = cu_version_parse(symptom->name).part[0];
    CuFinding *finding = cu_report(
        c, API_NOT_IN_TOOLKIT,
        "This release's Thrust, CUB and libcu++ need C++%u, and the build uses an older standard.", year);
    finding->unconfirmed = cu_diagnosis_is_foreign(c, symptom);
    cu_evidence(finding, "the headers say: %s", symptom->message);
    cu_fix_flag(finding, cu_diagnosis_text(c, "-std=c++%u", year));
    cu_fix_say_flags(c, finding, "the command (for CMake, set CMAKE_CUDA_STANDARD)");
}

void cu_explain_compiler(CuDiagnosis *c) {
    const CuSymptom *host = cu_log_first(c->log, CU_SYMPTOM_HOST_COMPILER);
    const CuSymptom *mixed =
        cu_log_first(c->log, CU_SYMPTOM_HEADERS_REFUSED) ?: cu_log_first(c->log, CU_SYMPTOM_ERROR_IN_HEADER);
    if (cu_log_first(c->log, CU_SYMPTOM_OLD_LIBC))
        explain_old_libc(c, cu_log_first(c->log, CU_SYMPTOM_OLD_LIBC));
    if (mixed && explain_mixed_headers(c, mixed))
        return;
    if (cu_log_first(c->log, CU_SYMPTOM_DIALECT))
        explain_dialect(c, cu_log_first(c->log, CU_SYMPTOM_DIALECT));
    if (host) {
        report_host_compiler(c, host, host->name);
        return;
    }
    CU_EACH (const CuSymptom *, symptom, c->log->symptoms[CU_SYMPTOM_ERROR_IN_HEADER])
        if (explain_system_header(c, symptom))
            return;
}

static void check_libc(CuDiagnosis *c, CuReached nvcc, const CuToolkit *toolkit) {
    g_autoptr(GPtrArray) headers =
        cu_folder_glob(c->context->sysroot, "usr/include/{,*-linux-gnu/}bits/mathcalls.h");
    g_autofree char *system = headers->len ? cu_file_read_head(headers->pdata[0], MATH_HEADER_BYTES) : NULL;
    const char *clashing = !system                     ? NULL
                           : strstr(system, "(rsqrt,") ? " rsqrt(double x);"
                           : strstr(system, "(cospi,") ? " cospi(double x);"
                                                       : NULL;
    const char *path = clashing ? cu_probe_header(c, toolkit, "crt/math_functions.h") : NULL;
    /* Distributions patch the header, so its text decides and not its release. */
    g_autofree char *own = path ? cu_file_read_head(path, 4 * MATH_HEADER_BYTES) : NULL;
    if (own && strstr(own, clashing) && cu_version_compare(nvcc.release, cu_version_parse("13.1")) < 0)
        report_libc(c, nvcc, headers->pdata[0], false);
}

void cu_check_compiler(CuDiagnosis *c) {
    const CuToolkit *toolkit = cu_diagnosis_active(c);
    if (!toolkit || !toolkit->can_compile)
        return;
    const CuReached nvcc = {toolkit->nvcc, "this shell's", cu_diagnosis_release(c, toolkit->nvcc), true};
    const CuPart *part = &toolkit->parts[CU_NVCC];
    if (cu_releases_differ(part->header, part->library))
        report_mixed_headers(
            c, nvcc, (CuReached){part->header_path, "in the same install", part->header, true}, false);
    check_libc(c, nvcc, toolkit);
    g_auto(CuHostCompiler) host = cu_host_compiler_choose(c->context, toolkit);
    if (!host.too_new || cu_context_get(c->context, "NVCC_CCBIN") ||
        cu_context_get(c->context, "CUDAHOSTCXX") ||
        strstr(cu_context_get(c->context, "NVCC_PREPEND_FLAGS") ?: "", "-ccbin") ||
        toolkit->origin == CU_ORIGIN_DEBIAN || cu_folder_has(toolkit->root, "bin/gcc"))
        return;
    CuFinding *finding = cu_report(c, HOST_COMPILER_UNSUPPORTED,
                                   "gcc %u is too new for the nvcc of CUDA %s, which accepts up to gcc %u.",
                                   host.default_major, CU_V(nvcc.release), toolkit->gcc_max);
    cu_evidence_reached(c, finding, "nvcc", nvcc);
    fix_host_compiler(c, finding, NULL, nvcc, toolkit->gcc_max);
}
