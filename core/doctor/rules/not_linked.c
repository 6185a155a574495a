/* The library that defines a symbol was never asked for. */
#include "core/doctor/rules/rules.h"

#include <string.h>

bool cu_is_cuda_symbol(CuDiagnosis *c, const char *name) {
    const CuFamily *family = cu_family_of_name(name);
    return family && (!family->sampled || cu_history_find(cu_diagnosis_history(c), name) ||
                      cu_provider_choose(c, NULL, (CuVersion){0}, cu_probe_symbol, name).toolkit);
}

static void add_once(GPtrArray *strings, const char *text) {
    if (!cu_strings_contain(strings, text))
        g_ptr_array_add(strings, (char *)text);
}

static void fix_for_apple(CuFinding *finding) {
    cu_evidence(
        finding,
        "the leading underscore is Mach-O's, and a suggested name that ends in E is only C++ mangling");
    cu_fix_say(finding, "On macOS the driver's library is apart from the toolkit. Add to the link "
                        "command:\n-F/Library/Frameworks -framework CUDA");
}

/* The flags for one symbol, from the toolkit that the link already uses if that has it. */
static bool add_library(CuDiagnosis *c, CuFinding *finding, const char *symbol, const CuToolkit *used,
                        const CuInvocation *command) {
    const char *flag = cu_diagnosis_text(c, "-l%s", cu_family_of_name(symbol)->library);
    const char *found = command ? cu_reach_input(c, command, flag) : NULL;
    const bool is_given = found &&
                          cu_strings_contain(command->library_folders, cu_diagnosis_parent(c, found)) &&
                          cu_diagnosis_defines(c, found, symbol);
    const char *path =
        is_given ? found
                 : cu_provider_choose(c, used, used ? used->version : (CuVersion){0}, cu_probe_symbol, symbol)
                       .path;
    if (path && !cu_strings_contain(finding->fix_flags, cu_link_flag(c, path)) &&
        !cu_strings_contain(finding->fix_flags, path)) {
        cu_evidence(finding, "%s is defined in %s", symbol, cu_diagnosis_describe(c, path));
        cu_fix_link(c, finding, command, path);
    }
    return path != NULL;
}

static void say_for_cmake(CuDiagnosis *c, CuFinding *finding, const GPtrArray *libraries) {
    g_autoptr(GString) targets = g_string_new(NULL);
    CU_EACH (const char *, library, libraries)
        g_string_append_printf(targets, " CUDA::%s",
                               g_str_equal(library, "libcuda") ? "cuda_driver" : library + strlen("lib"));
    if (cu_log_first(c->log, CU_CLUE_TARGET))
        cu_fix_say(finding,
                   "In CMake, after find_package(CUDAToolkit):\ntarget_link_libraries(TARGET PRIVATE%s)",
                   targets->str);
}

void cu_report_not_linked(CuDiagnosis *c, const GPtrArray *symbols, const char *user,
                          const CuSymptom *symptom) {
    g_autoptr(GPtrArray) libraries = g_ptr_array_new();
    CU_EACH (const char *, symbol, symbols)
        add_once(libraries, cu_diagnosis_text(c, "lib%s", cu_family_of_name(symbol)->library));
    const bool foreign = symptom && cu_diagnosis_is_foreign(c, symptom);
    const CuInvocation *command =
        symptom && symptom->kind == CU_SYMPTOM_UNDEFINED ? cu_reach_command(c, symptom) : NULL;
    const CuToolkit *used = foreign ? NULL : symptom ? cu_reach_toolkit(c, symptom) : cu_diagnosis_active(c);
    CuFinding *finding = cu_report(
        c, LIBRARY_NOT_LINKED, "%s uses %s, but %s not linked.", user ? cu_path_name(user) : "The code",
        cu_diagnosis_list(c, symbols),
        cu_diagnosis_text(c, libraries->len > 1 ? "%s are" : "%s is", cu_diagnosis_list(c, libraries)));
    finding->unconfirmed = foreign;
    if (user && strchr(user, '/'))
        cu_evidence(finding, "used by %s", user);
    const char *absent = NULL;
    for (guint i = 0; !foreign && i < symbols->len; i++)
        if (!add_library(c, finding, symbols->pdata[i], used, command))
            absent = cu_family_of_name(symbols->pdata[i])->library;
    if (absent)
        g_ptr_array_set_size(finding->fix_flags, 0);
    for (guint i = 0; (foreign || absent) && i < libraries->len; i++)
        cu_fix_flag(finding, cu_diagnosis_text(c, "-l%s", (const char *)libraries->pdata[i] + strlen("lib")));
    if (cu_log_first(c->log, CU_CLUE_APPLE) && cu_strings_contain(libraries, "libcuda"))
        fix_for_apple(finding);
    else
        cu_fix_say_flags(
            c, finding,
            cu_diagnosis_text(c, "the end of the command that links %s",
                              user && strstr(user, ".so") && !command ? cu_path_name(user) : "it"));
    say_for_cmake(c, finding, libraries);
    if (absent)
        cu_fix_install(c, finding, used ? cu_version_series(used->version) : (CuVersion){0}, absent);
    if (foreign || absent)
        g_ptr_array_set_size(finding->fix_flags, 0);
}
