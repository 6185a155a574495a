#include "core/doctor/fix.h"

#include "core/doctor/build.h"
#include "core/doctor/providers.h"
#include "core/env/selection.h"
#include "core/link/search.h"
#include "core/toolkit/spec.h"

#include <string.h>

void cu_fix_say(CuFinding *finding, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    cu_finding_set_fix(finding, "%s%s%s", finding->fix_text ? finding->fix_text : "",
                       finding->fix_text ? "\n" : "", text);
}

static const char *select_command(CuDiagnosis *c, const char *spec) {
    const CuShell *shell = cu_shell_of_user(c->context);
    g_autofree char *script = cu_selection_path(c->context, shell);
    return cu_diagnosis_text(c, "cuenv --select %s && %s %s", spec, shell->source,
                             cu_diagnosis_keep(c, cu_context_quote(c->context, script)));
}

void cu_fix_select(CuDiagnosis *c, CuFinding *finding, const CuToolkit *toolkit, bool ends_it) {
    cu_fix_say(
        finding, "%s %s:\n%s", finding->fix_text ? "Or select" : "Select",
        cu_diagnosis_keep(c, cu_toolkit_describe(toolkit)),
        select_command(c, cu_diagnosis_keep(c, cu_inventory_spec(cu_diagnosis_inventory(c), toolkit))));
    if (ends_it && !finding->unconfirmed && !finding->fix_toolkit)
        finding->fix_toolkit = g_strdup(toolkit->id);
}

void cu_fix_install(CuDiagnosis *c, CuFinding *finding, CuVersion release, const char *library) {
    const CuComponentId id =
        library ? cu_component_of_library(cu_diagnosis_text(c, "lib%s.so", library)) : CU_CUDART;
    const char *spec = release.count ? cu_diagnosis_text(c, "%s", CU_V(release)) : "auto";
    const char *with =
        id == CU_CUDART || id == CU_COMPONENT_COUNT
            ? ""
            : cu_diagnosis_text(c, " --with %s", cu_component(id == CU_CUBLASLT ? CU_CUBLAS : id)->name);
    const bool is_alternative = finding->fix_text && g_str_has_prefix(finding->fix_text, "Select");
    if (release.count && release.part[0] < 11)
        cu_fix_say(finding, "Port it to a current release, or get CUDA %s from NVIDIA's archive.", spec);
    else
        cu_fix_say(finding, "%s a toolkit that will do, and select it:\ncuenv install %s%s && %s",
                   is_alternative ? "On a machine without it, install" : "Install", spec,
                   id == CU_COMPONENT_COUNT && !g_str_equal(library, "cuda") ? " --profile full" : with,
                   select_command(c, spec));
}

/* The shell already has the toolkit that is needed, and only a cache from before keeps the build from it. */
static bool blame_cache(CuDiagnosis *c, CuFinding *finding, const CuToolkit *toolkit, const char *cache) {
    const char *cached = cu_build_compiler(c);
    if (!cached || toolkit != cu_diagnosis_active(c) ||
        !cu_releases_differ(cu_diagnosis_release(c, cached), toolkit->version))
        return false;
    cu_evidence(finding, "%s names %s", cache, cu_diagnosis_describe(c, cached));
    g_ptr_array_insert(finding->evidence, 0, finding->summary);
    finding->code = CU_CODE_STALE_BUILD;
    finding->summary = g_strdup_printf("CMake's cache keeps the build on %s, although this shell has %s.",
                                       cu_diagnosis_release_text(c, cu_diagnosis_release(c, cached)),
                                       cu_diagnosis_release_text(c, toolkit->version));
    return true;
}

void cu_fix_switch(CuDiagnosis *c, CuFinding *finding, CuReached reached, const CuToolkit *toolkit,
                   CuVersion release) {
    const char *cache = cu_log_first(c->log, CU_CLUE_TARGET) || cu_log_first(c->log, CU_CLUE_CONFIGURED) ||
                                cu_build_compiler(c)
                            ? cu_build_cache(c)
                            : NULL;
    const bool is_usable = toolkit && !finding->unconfirmed;
    if (toolkit && !is_usable)
        cu_fix_select(c, finding, toolkit, false);
    if (is_usable && (reached.follows_selection || !blame_cache(c, finding, toolkit, cache)))
        cu_fix_select(c, finding, toolkit, reached.follows_selection);
    else if (!is_usable)
        cu_fix_install(c, finding, toolkit && !release.count ? cu_version_series(toolkit->version) : release,
                       NULL);
    if (cache)
        cu_fix_say(finding, "Make CMake forget the old one, then configure again:\n%s",
                   cu_build_reset_command(c, cache));
    else if (reached.path && !reached.follows_selection)
        cu_fix_say(finding, "Make the build take CUDA from $CUDA_HOME, in place of %s.",
                   cu_diagnosis_quote(c, cu_diagnosis_parent(c, reached.path)));
}

void cu_fix_flag(CuFinding *finding, const char *flag) {
    if (!cu_strings_contain(finding->fix_flags, flag))
        g_ptr_array_add(finding->fix_flags, g_strdup(flag));
}

/* gcc, clang and nvcc all take this spelling. */
void cu_fix_linker_flag(CuFinding *finding, const CuInvocation *command, const char *flag) {
    if (!cu_strings_contain(finding->fix_flags, flag) && !(command && command->is_bare_linker))
        g_ptr_array_add(finding->fix_flags, g_strdup("-Xlinker"));
    cu_fix_flag(finding, flag);
}

void cu_fix_link(CuDiagnosis *c, CuFinding *finding, const CuInvocation *command, const char *path) {
    const char *flag = cu_link_flag(c, path);
    const char *folder = cu_diagnosis_parent(c, path);
    const char *taken = command ? cu_reach_input(c, command, flag) : NULL;
    const CuBinary *binary = cu_diagnosis_binary(c, path);
    if (!cu_is_same_file(taken, path))
        cu_fix_flag(finding, cu_diagnosis_text(c, "-L%s", folder));
    /* An earlier -L with another copy would win over ours, but not over the file's own path. */
    const bool outranked = taken && !cu_is_same_file(taken, path) &&
                           cu_strings_contain(command->library_folders, cu_diagnosis_parent(c, taken));
    if (outranked && command->is_nvcc)
        cu_fix_linker_flag(finding, command, path);
    else
        cu_fix_flag(finding, outranked ? path : flag);
    g_auto(CuHit) loaded =
        binary && binary->soname ? cu_search_loader(c->context, binary->soname) : (CuHit){0};
    if (binary && binary->soname && !cu_is_driver_library(binary->soname) &&
        !cu_is_same_file(loaded.path, path) && !cu_is_stub(c, path))
        cu_fix_linker_flag(finding, command, cu_diagnosis_text(c, "-rpath=%s", folder));
}

void cu_fix_say_flags(CuDiagnosis *c, CuFinding *finding, const char *where) {
    g_autoptr(GPtrArray) quoted = g_ptr_array_new();
    CU_EACH (const char *, flag, finding->fix_flags)
        g_ptr_array_add(quoted, (char *)cu_diagnosis_quote(c, flag));
    cu_fix_say(finding, "Add to %s:\n%s", where, cu_diagnosis_keep(c, cu_strings_join(quoted, " ")));
}
