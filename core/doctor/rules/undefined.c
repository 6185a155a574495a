/* Undefined references at link time. One message has five causes, which the link line's real files tell
 * apart. */
#include "core/doctor/rules/rules.h"

#include "core/link/search.h"

#include <string.h>

enum { MOST_INPUTS_OPENED = 300 };

typedef enum {
    CAUSE_NONE,
    CAUSE_OTHER_RELEASE, /* its library is linked, and lacks it */
    CAUSE_NOT_LINKED,
    CAUSE_ORDER,
    CAUSE_DEVICE_LINK,
    CAUSE_SYSTEM_LIBRARY,
    CAUSE_COUNT,
} Cause;

typedef struct {
    GPtrArray *symbols;
    GPtrArray *libraries; /* those on the line that the cause is about */
    const CuSymptom *first;
} Group;

/* The input of the link that stands for a symbol's library, or NULL. nvcc adds the runtime by itself. */
static const char *find_linked(CuDiagnosis *c, const CuInvocation *command, const char *library) {
    const char *found = NULL;
    CU_EACH (const char *, input, command->inputs) {
        g_autofree char *stem = cu_library_stem(input);
        if (g_str_equal(stem, library) && !g_str_has_suffix(input, ".o") && !g_str_has_suffix(input, ".c") &&
            !g_str_has_suffix(input, ".cu"))
            found = input;
    }
    found = !found && command->is_nvcc && g_str_equal(library, "cudart") ? "-lcudart_static" : found;
    return found ? cu_reach_input(c, command, found) ?: found : NULL;
}

/* With no link line to read: had the library been left out, its lasting names would be missing too. */
static bool lacks_only_changed_names(CuDiagnosis *c, const CuFamily *family) {
    CU_EACH (const CuSymptom *, symptom, c->log->symptoms[CU_SYMPTOM_UNDEFINED]) {
        const CuLifetime *lifetime = cu_history_find(cu_diagnosis_history(c), symptom->name);
        if (cu_family_of_name(symptom->name) == family &&
            !(cu_lifetime_is_bounded(lifetime) && (lifetime->after.count || lifetime->first.part[0] >= 12)))
            return false;
    }
    return true;
}

static Cause classify_without_line(CuDiagnosis *c, const CuSymptom *symptom, const CuFamily *family,
                                   const char **library) {
    if (!lacks_only_changed_names(c, family))
        return CAUSE_NOT_LINKED;
    const CuToolkit *toolkit = cu_diagnosis_is_foreign(c, symptom) ? NULL : cu_reach_toolkit(c, symptom);
    const char *own = toolkit ? cu_probe_linkable(c, toolkit, family->library) : NULL;
    const char *file = cu_diagnosis_text(c, "lib%s.so", family->library);
    const char *by_default =
        toolkit ? cu_diagnosis_keep(c, cu_search_variable(c->context, "LIBRARY_PATH", file).path) : NULL;
    *library = own && !cu_diagnosis_defines(c, own, symptom->name)                 ? own
               : by_default && !cu_diagnosis_defines(c, by_default, symptom->name) ? by_default
                                                                                   : NULL;
    return CAUSE_OTHER_RELEASE;
}

static Cause classify(CuDiagnosis *c, const CuSymptom *symptom, const char **library) {
    const char *name = symptom->name;
    const CuFamily *family = cu_family_of_name(name);
    if (g_str_has_prefix(name, "__cudaRegisterLinkedBinary") || g_str_has_prefix(name, "__fatbinwrap_"))
        return CAUSE_DEVICE_LINK;
    if (!family)
        return strstr(symptom->file, "_static.a") ? CAUSE_SYSTEM_LIBRARY : CAUSE_NONE;
    if (!cu_is_cuda_symbol(c, name))
        return CAUSE_NONE;
    const CuInvocation *command = cu_reach_command(c, symptom);
    if (!command)
        return classify_without_line(c, symptom, family, library);
    *library = find_linked(c, command, family->library);
    if (!*library)
        return CAUSE_NOT_LINKED;
    if (!cu_diagnosis_binary(c, *library) || cu_diagnosis_is_foreign(c, symptom))
        return lacks_only_changed_names(c, family) ? CAUSE_OTHER_RELEASE : CAUSE_ORDER;
    if (cu_diagnosis_defines(c, *library, name))
        return CAUSE_ORDER;
    const CuToolkit *owner = cu_diagnosis_owner(c, *library);
    const char *sibling = owner ? cu_probe_symbol(c, owner, name) : NULL;
    return sibling && cu_component_of_library(cu_path_name(sibling)) !=
                          cu_component_of_library(cu_path_name(*library))
               ? CAUSE_NOT_LINKED
               : CAUSE_OTHER_RELEASE;
}

/* Linkers name the source or a temporary object, so the inputs themselves are asked. */
static const char *find_user(CuDiagnosis *c, const CuSymptom *symptom) {
    const CuInvocation *command = symptom->command;
    if (symptom->file[0] && !(g_str_has_suffix(symptom->file, ".o") && cu_path_is_temporary(symptom->file)))
        return symptom->file;
    for (guint i = 0; command && i < MIN(command->inputs->len, MOST_INPUTS_OPENED); i++) {
        const CuBinary *binary =
            cu_diagnosis_binary(c, cu_reach_input(c, command, command->inputs->pdata[i]));
        if (binary && cu_binary_uses(binary, symptom->name))
            return binary->path;
    }
    return NULL;
}

static void report_order(CuDiagnosis *c, const Group *group) {
    const char *user = find_user(c, group->first);
    g_autoptr(GPtrArray) flags = g_ptr_array_new();
    CU_EACH (const char *, library, group->libraries)
        g_ptr_array_add(flags, (char *)(library[0] == '-' ? library : cu_link_flag(c, library)));
    CuFinding *finding =
        cu_report(c, LINK_ORDER,
                  "%s stands on the link line before %s, which needs it, and the linker does not look back.",
                  cu_diagnosis_list(c, flags), user ? cu_path_name(user) : "the code");
    finding->unconfirmed =
        cu_diagnosis_is_foreign(c, group->first) || !cu_diagnosis_binary(c, group->libraries->pdata[0]);
    cu_evidence(finding, "undefined: %s", cu_diagnosis_list(c, group->symbols));
    CU_EACH (const char *, library, group->libraries) {
        if (finding->unconfirmed || !cu_diagnosis_binary(c, library)) {
            cu_fix_flag(finding, library[0] == '-' ? library : cu_link_flag(c, library));
            continue;
        }
        cu_evidence(finding, "defined in %s", cu_diagnosis_describe(c, library));
        cu_fix_link(c, finding, group->first->command, library);
    }
    cu_fix_say_flags(c, finding, "the end of the link command");
}

static CuReached find_headers(CuDiagnosis *c, const CuSymptom *symptom, const char *user) {
    const CuLifetime *lifetime = cu_history_find(cu_diagnosis_history(c), symptom->name);
    const bool of_library = lifetime && !g_str_has_prefix(cu_family_of_name(symptom->name)->library, "cuda");
    const bool built_here =
        symptom->compile && symptom->compile != symptom->command && !strstr(user ? user : "", ".so");
    if (user && !built_here && !g_str_has_suffix(user, ".o"))
        return (CuReached){0};
    g_autoptr(GArray) copies =
        cu_reach_headers(c, symptom, symptom->compile, of_library ? lifetime->header : "cuda_runtime_api.h");
    return copies->len ? g_array_index(copies, CuReached, 0) : (CuReached){0};
}

static const char *probe_symbols(CuDiagnosis *c, const CuToolkit *toolkit, const void *symbols) {
    const char *path = NULL;
    CU_EACH (const char *, symbol, (const GPtrArray *)symbols)
        if (!(path = cu_probe_symbol(c, toolkit, symbol)))
            return NULL;
    return path;
}

static void fix_other_release(CuDiagnosis *c, CuFinding *finding, const Group *group, CuReached headers,
                              const char *library) {
    const CuLifetime *lifetime = cu_history_find(cu_diagnosis_history(c), group->first->name);
    const CuVersion linked = cu_diagnosis_release(c, library);
    const CuProvider provider = finding->unconfirmed
                                    ? (CuProvider){0}
                                    : cu_provider_choose(c, cu_diagnosis_owner(c, headers.path),
                                                         headers.release.count ? headers.release : linked,
                                                         probe_symbols, group->symbols);
    const CuInvocation *command = group->first->command;
    const bool named = command && library &&
                       (cu_strings_contain(command->library_folders, cu_diagnosis_parent(c, library)) ||
                        cu_invocation_reads(command, library));
    if (provider.toolkit)
        cu_evidence(finding, "it is defined in %s", cu_diagnosis_describe(c, provider.path));
    cu_fix_switch(
        c, finding,
        (CuReached){.path = library, .follows_selection = !named || cu_path_follows_selection(c, library)},
        provider.toolkit,
        cu_lifetime_is_bounded(lifetime)
            ? cu_lifetime_nearest(lifetime, headers.release.count ? headers.release : linked)
            : headers.release);
    if (finding->code != CU_CODE_API_NOT_IN_TOOLKIT && linked.count)
        cu_fix_say(finding, "Or compile everything again with the headers of CUDA %s.", CU_V(linked));
}

static void report_other_release(CuDiagnosis *c, const Group *group) {
    const CuSymptom *symptom = group->first;
    const char *library = group->libraries->len && ((const char *)group->libraries->pdata[0])[0] != '-'
                              ? group->libraries->pdata[0]
                              : NULL;
    const char *user = find_user(c, symptom);
    const CuLifetime *lifetime = cu_history_find(cu_diagnosis_history(c), symptom->name);
    const CuVersion linked = cu_diagnosis_release(c, library);
    CuReached headers = find_headers(c, symptom, user);
    const bool declared =
        headers.path && cu_is_file(headers.path)
            ? cu_folder_declares(c, cu_diagnosis_parent(c, headers.path), symptom->name) || !lifetime
            : headers.release.count && !cu_lifetime_excludes(lifetime, headers.release);
    const bool same = headers.release.count && !declared;
    const bool leftover = same && !symptom->compile && cu_log_first(c->log, CU_CLUE_MAKE);
    const CuCode code = leftover                   ? CU_CODE_STALE_BUILD
                        : same && symptom->compile ? CU_CODE_API_NOT_IN_TOOLKIT
                                                   : CU_CODE_HEADER_LIBRARY_MISMATCH;
    const char *who = user ? cu_path_name(user) : "The code";
    const char *lacks = linked.count ? cu_diagnosis_text(c, "the library of CUDA %s, which lacks %s",
                                                         CU_V(linked), symptom->name)
                                     : cu_diagnosis_text(c, "a library that lacks %s", symptom->name);
    headers = declared ? headers : (CuReached){0};
    CuFinding *finding =
        code == CU_CODE_API_NOT_IN_TOOLKIT
            ? cu_report(c, API_NOT_IN_TOOLKIT, "%s is linked with %s.", who, lacks)
            : cu_findings_add(c->findings, code, c->severity,
                              "%s was compiled with the headers of %s, but is linked with %s.", who,
                              declared ? cu_diagnosis_release_text(c, headers.release) : "another release",
                              lacks);
    finding->unconfirmed = !cu_diagnosis_binary(c, library) || cu_diagnosis_is_foreign(c, symptom);
    if (cu_lifetime_is_bounded(lifetime))
        cu_evidence(finding, "%s %s", symptom->name, cu_diagnosis_keep(c, cu_lifetime_describe(lifetime)));
    cu_evidence_reached(c, finding, "headers", headers);
    if (library)
        cu_evidence(finding, "library: %s", cu_diagnosis_describe(c, library));
    if (leftover)
        cu_fix_say(finding,
                   "The object is left from an earlier build. Delete it and build again:\nmake clean");
    else
        fix_other_release(c, finding, group, headers, library);
}

/* The device link has run, and the object that it made refers to the runtime for kernels that launch kernels.
 */
static bool report_device_runtime(CuDiagnosis *c, const Group *group) {
    CU_EACH (const char *, symbol, group->symbols)
        if (!g_str_has_prefix(symbol, "__fatbinwrap_") || !strstr(symbol, "cuda_device_runtime"))
            return false;
    CuFinding *finding = cu_report(
        c, LIBRARY_NOT_LINKED, "The device code uses the device runtime, but libcudadevrt is not linked.");
    finding->unconfirmed = cu_diagnosis_is_foreign(c, group->first);
    cu_evidence(finding, "undefined: %s", cu_diagnosis_list(c, group->symbols));
    cu_fix_flag(finding, "-lcudadevrt");
    cu_fix_say_flags(c, finding, "the end of the command that links it");
    return true;
}

static void report_device_link(CuDiagnosis *c, const Group *group) {
    if (report_device_runtime(c, group))
        return;
    CuFinding *finding =
        cu_report(c, LIBRARY_NOT_LINKED,
                  "Objects with relocatable device code are linked without nvcc's device link step.");
    finding->unconfirmed = cu_diagnosis_is_foreign(c, group->first);
    cu_evidence(finding, "undefined: %s", cu_diagnosis_list(c, group->symbols));
    cu_fix_say(finding, "Link with nvcc, or add -lcudadevrt and the object that this makes:\nnvcc -dlink "
                        "OBJECTS -o device_link.o");
    cu_fix_say(finding,
               "In CMake, set CUDA_SEPARABLE_COMPILATION and CUDA_RESOLVE_DEVICE_SYMBOLS on the target.");
}

static void report_system_library(CuDiagnosis *c, const Group *group) {
    CuFinding *finding =
        cu_report(c, LIBRARY_NOT_LINKED, "%s needs the system's dl, rt and pthread libraries after it.",
                  cu_path_name(group->first->file));
    finding->unconfirmed = cu_diagnosis_is_foreign(c, group->first);
    cu_evidence(finding, "undefined: %s", cu_diagnosis_list(c, group->symbols));
    cu_fix_flag(finding, "-ldl");
    cu_fix_flag(finding, "-lrt");
    cu_fix_flag(finding, "-lpthread");
    cu_fix_say_flags(c, finding, "the end of the link command");
}

static void report_not_linked(CuDiagnosis *c, const Group *group) {
    cu_report_not_linked(c, group->symbols, find_user(c, group->first), group->first);
}

/* A link can have both an absent library and an early one, and only the two sets of flags together end it. */
static void share_flags(CuDiagnosis *c, guint from) {
    if (c->findings->len != from + 2)
        return;
    CuFinding *first = c->findings->pdata[from];
    const CuFinding *second = c->findings->pdata[from + 1];
    if (first->fix_flags->len && second->fix_flags->len)
        g_ptr_array_extend(first->fix_flags, second->fix_flags, (GCopyFunc)(void (*)(void))g_strdup, NULL);
}

static bool is_explained(CuDiagnosis *c, const CuSymptom *symptom) {
    CU_EACH (const CuSymptom *, other, c->log->symptoms[CU_SYMPTOM_INDIRECT])
        if (g_str_equal(cu_path_name(other->file), cu_path_name(symptom->file)))
            return true;
    CU_EACH (const CuSymptom *, other, c->log->symptoms[CU_SYMPTOM_UNDECLARED])
        if (g_str_equal(other->name, symptom->name))
            return cu_diagnosis_has(c, CU_CODE_API_NOT_IN_TOOLKIT);
    return false;
}

void cu_explain_undefined(CuDiagnosis *c) {
    static void (*const reports[CAUSE_COUNT])(CuDiagnosis *, const Group *) = {
        NULL,         report_other_release, report_not_linked,
        report_order, report_device_link,   report_system_library};
    Group groups[CAUSE_COUNT];
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        groups[cause] = (Group){g_ptr_array_new(), g_ptr_array_new(), NULL};
    CU_EACH (const CuSymptom *, symptom, c->log->symptoms[CU_SYMPTOM_UNDEFINED]) {
        const char *library = NULL;
        Group *group = &groups[is_explained(c, symptom) ? CAUSE_NONE : classify(c, symptom, &library)];
        group->first = group->first ? group->first : symptom;
        g_ptr_array_add(group->symbols, symptom->name);
        if (library && !cu_strings_contain(group->libraries, library))
            g_ptr_array_add(group->libraries, (char *)library);
    }
    const guint before = c->findings->len;
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (groups[cause].first && reports[cause])
            reports[cause](c, &groups[cause]);
        g_ptr_array_unref(groups[cause].symbols);
        g_ptr_array_unref(groups[cause].libraries);
    }
    share_flags(c, before);
}
