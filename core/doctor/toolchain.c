#include "core/doctor/toolchain.h"

#include "core/doctor/build_folder.h"
#include "core/facts/variables.h"
#include "core/resolve/resolver.h"

#include <string.h>

enum { MOST_NAMED_FOLDERS = 4 };

/* The variable, or PATH, from which a script would have made this path. Else NULL. */
static const char *source_of(CuDiagnosis *diagnosis, const char *path) {
    for (const CuVariable *variable = cu_variables; variable->name; variable++) {
        const char *value = cu_local_variable(diagnosis, variable->name);
        if (!value || !g_str_has_prefix(path, value))
            continue;
        const char next = path[strlen(value)];
        if (variable->holds == CU_HOLDS_ROOT && (next == '/' || g_str_has_suffix(value, "/")))
            return variable->name;
        if (variable->holds == CU_HOLDS_PROGRAM && !next)
            return variable->name;
    }
    const char *nvcc = cu_local_program(diagnosis, "nvcc");
    const char *root = nvcc ? cu_parent(diagnosis, cu_parent(diagnosis, nvcc)) : NULL;
    if (!root || !cu_path_is_inside(path, root) || (g_str_equal(root, "/usr") && strstr(path, "/local/")))
        return NULL;
    return "the first nvcc on PATH";
}

bool cu_path_follows_selection(CuDiagnosis *diagnosis, const char *path) {
    return source_of(diagnosis, path) != NULL;
}

static CuBuildFile named_file(CuDiagnosis *diagnosis, const char *path, CuFactOrigin origin,
                              const char *why) {
    const char *source = source_of(diagnosis, path);
    return (CuBuildFile){path, cu_release_of(diagnosis, path), origin,
                         .why = source ? cu_format(diagnosis, "%s, by way of %s", why, source) : why,
                         .follows_selection = source != NULL};
}

/* CMake takes the nvcc of a selection, but only while it has no cache. */
static CuBuildFile nvcc_of_cmake(CuDiagnosis *diagnosis, const char *path, CuFactOrigin origin) {
    const char *on_path = cu_local_program(diagnosis, "nvcc");
    const char *why = "CMake chose it";
    if (on_path && cu_is_file(path) && !cu_is_same_file(path, on_path))
        why = cu_format(diagnosis, "CMake chose it over the first on PATH, %s", on_path);
    return (CuBuildFile){path, cu_release_of(diagnosis, path), origin, .why = why,
                         .follows_selection = cu_log_first(diagnosis->log, CU_CLUE_CONFIGURED) != NULL};
}

static const char *nvcc_in_log(CuDiagnosis *diagnosis, const CuInvocation *command) {
    if (command && command->is_nvcc && !strchr(command->program, '/'))
        return NULL;
    if (command && command->is_nvcc)
        return cu_keep(diagnosis, g_canonicalize_filename(command->program, command->folder));
    const CuSymptom *clue = cu_log_last(diagnosis->log, CU_CLUE_NVCC);
    return clue && clue->name[0] == '/' ? cu_format(diagnosis, "%s/nvcc", clue->name) : NULL;
}

static CuBuildFile find_nvcc(CuDiagnosis *diagnosis, const CuSymptom *symptom) {
    const char *named = nvcc_in_log(diagnosis, symptom->command);
    const char *cached = cu_build_compiler(diagnosis);
    if (named && (cu_log_first(diagnosis->log, CU_CLUE_CONFIGURED) || g_strcmp0(named, cached) == 0))
        return nvcc_of_cmake(diagnosis, named, CU_FROM_LOG);
    if (named)
        return named_file(diagnosis, named, CU_FROM_LOG, "the log names it");
    if (cached)
        return nvcc_of_cmake(diagnosis, cached, CU_FROM_MACHINE);
    CuBuildFile nvcc = {cu_local_program(diagnosis, "nvcc"), .why = "the first on PATH",
                        .follows_selection = true};
    if (!nvcc.path && cu_local_toolkit(diagnosis)) {
        nvcc.path = cu_local_toolkit(diagnosis)->nvcc;
        nvcc.why = "CUDA_HOME leads to it";
    }
    nvcc.release = cu_release_of(diagnosis, nvcc.path);
    return nvcc;
}

CuBuildFile cu_toolchain_nvcc(CuDiagnosis *diagnosis, const CuSymptom *symptom) {
    CuBuildFile nvcc = find_nvcc(diagnosis, symptom);
    const CuSymptom *clue = cu_log_last(diagnosis->log, CU_CLUE_RELEASE);
    const CuVersion stated = cu_version_series(cu_version_scan(clue ? clue->name : "", NULL));
    if (stated.count && (!nvcc.path || cu_releases_differ(stated, nvcc.release)))
        return (CuBuildFile){.release = stated, .origin = CU_FROM_LOG, .why = "the log states its release"};
    if (stated.count)
        nvcc.release = stated;
    return nvcc;
}

/* Only the runtime's header states a release, so it speaks for the others in its folder. */
static void add_copy(CuDiagnosis *diagnosis, GArray *copies, CuBuildFile copy) {
    const char *runtime =
        copy.path ? cu_format(diagnosis, "%s/cuda_runtime_api.h", cu_parent(diagnosis, copy.path)) : NULL;
    if (cu_local_has_file(diagnosis, runtime))
        copy.release = cu_release_of(diagnosis, runtime);
    g_array_append_val(copies, copy);
}

/* A folder that cannot be looked into is taken for CUDA's if its name has a release. */
static bool is_known_only_by_name(CuDiagnosis *diagnosis, const char *folder) {
    return (diagnosis->elsewhere || !cu_is_present(folder)) && cu_release_of(diagnosis, folder).count;
}

static void add_resolved(CuDiagnosis *diagnosis, GArray *copies, const CuInvocation *command,
                         CuBuildFile nvcc, const char *header) {
    if (diagnosis->elsewhere)
        return;
    g_auto(CuResolved) found = cu_resolve_header(cu_diagnosis_inventory(diagnosis), command, header);
    if (!found.path || found.is_placeholder)
        return;
    const CuFoundBy by = found.rule.by;
    CuBuildFile copy = named_file(diagnosis, cu_keep(diagnosis, g_strdup(found.path)), CU_FROM_MACHINE,
                                  cu_format(diagnosis, "through %s", cu_search_rule_text(found.rule).text));
    copy.found_by = by;
    if (by == CU_BY_NVCC) {
        copy.why = cu_format(diagnosis, "it goes with %s: %s", nvcc.path, nvcc.why);
        copy.follows_selection = nvcc.follows_selection;
    } else if (by == CU_BY_VARIABLE || by == CU_BY_DEFAULT) {
        copy.follows_selection = true;
    }
    add_copy(diagnosis, copies, copy);
}

/* With COMMAND NULL, nvcc is taken to have had no flags. */
static void add_copy_of_nvcc(CuDiagnosis *diagnosis, GArray *copies, const CuSymptom *symptom,
                             const CuInvocation *command, const char *header) {
    CuBuildFile nvcc = cu_toolchain_nvcc(diagnosis, symptom);
    if (cu_local_owner(diagnosis, nvcc.path)) {
        g_autoptr(CuInvocation) plain = cu_invocation_new(nvcc.path, symptom->folder);
        add_resolved(diagnosis, copies, command ? command : plain, nvcc, header);
    } else if (nvcc.release.count) {
        if (nvcc.path)
            nvcc.why = cu_format(diagnosis, "they go with %s: %s", nvcc.path, nvcc.why);
        nvcc.path = NULL;
        add_copy(diagnosis, copies, nvcc);
    } else if (command) {
        add_resolved(diagnosis, copies, command, nvcc, header);
    }
}

static void add_likely_copies(CuDiagnosis *diagnosis, GArray *copies, const CuSymptom *symptom,
                              const char *header) {
    CU_EACH (const CuSymptom *, clue, diagnosis->log->symptoms[CU_CLUE_HEADERS]) {
        if (copies->len == MOST_NAMED_FOLDERS)
            break;
        const char *folder = cu_format(diagnosis, "%s/include", clue->file);
        const char *path = cu_format(diagnosis, "%s/%s", folder, header);
        if (cu_local_has_file(diagnosis, path) || is_known_only_by_name(diagnosis, folder))
            add_copy(diagnosis, copies, named_file(diagnosis, path, CU_FROM_LOG, "the log names its folder"));
    }
    add_copy_of_nvcc(diagnosis, copies, symptom, NULL, header);
    for (const CuVariable *variable = cu_variables; variable->name; variable++) {
        const char *root =
            variable->holds == CU_HOLDS_ROOT ? cu_local_variable(diagnosis, variable->name) : NULL;
        const char *path = root ? cu_keep(diagnosis, cu_path(root, "include", header)) : NULL;
        if (cu_local_has_file(diagnosis, path))
            add_copy(diagnosis, copies,
                     named_file(diagnosis, path, CU_FROM_MACHINE, "the build's likely -I"));
    }
    g_autoptr(CuInvocation) plain = cu_invocation_new("cc", symptom->folder);
    add_resolved(diagnosis, copies, plain, (CuBuildFile){0}, header);
}

GArray *cu_toolchain_headers(CuDiagnosis *diagnosis, const CuSymptom *symptom, const CuInvocation *command,
                             const char *header) {
    GArray *copies = g_array_new(FALSE, FALSE, sizeof(CuBuildFile));
    if (!command) {
        add_likely_copies(diagnosis, copies, symptom, header);
        return copies;
    }
    CU_EACH (const char *, folder, command->include_folders) {
        const char *path = cu_keep(diagnosis, cu_path(folder, header));
        if (cu_local_has_file(diagnosis, path))
            break;
        if (is_known_only_by_name(diagnosis, folder)) {
            add_copy(diagnosis, copies,
                     named_file(diagnosis, path, CU_FROM_LOG, "the command names its folder"));
            return copies;
        }
    }
    if (command->is_nvcc)
        add_copy_of_nvcc(diagnosis, copies, symptom, command, header);
    else
        add_resolved(diagnosis, copies, command, (CuBuildFile){0}, header);
    return copies;
}

CuBuildFile cu_toolchain_header(CuDiagnosis *diagnosis, const CuSymptom *symptom, const CuInvocation *command,
                                const char *header) {
    g_autoptr(GArray) copies = cu_toolchain_headers(diagnosis, symptom, command, header);
    return copies->len ? g_array_index(copies, CuBuildFile, 0) : (CuBuildFile){0};
}

const char *cu_toolchain_input(CuDiagnosis *diagnosis, const CuInvocation *command, const char *input) {
    if (input[0] == '/')
        return input;
    if (diagnosis->elsewhere)
        return NULL;
    g_autoptr(CuInvocation) plain = cu_invocation_new("cc", diagnosis->context->cwd);
    g_auto(CuResolved) found =
        cu_resolve_input(cu_diagnosis_inventory(diagnosis), command ? command : plain, input);
    return found.is_placeholder ? NULL : cu_keep(diagnosis, g_strdup(found.path));
}

/* A folder that does not exist, such as a conda prefix's lib64, still shows which toolkit was meant. */
static const CuToolkit *owner_of_folders(CuDiagnosis *diagnosis, const GPtrArray *folders) {
    CU_EACH (const char *, folder, folders) {
        const char *path = cu_format(diagnosis, "%s/cuda_runtime_api.h", folder);
        if (!cu_is_file(path))
            path = cu_is_folder(folder) ? folder : cu_parent(diagnosis, folder);
        const CuToolkit *owner = cu_local_owner(diagnosis, path);
        if (owner && !g_str_equal(owner->root, "/usr") && !g_str_equal(owner->root, "/usr/local"))
            return owner;
    }
    return NULL;
}

static const CuToolkit *toolkit_in_command(CuDiagnosis *diagnosis, const CuInvocation *command) {
    const CuToolkit *toolkit = owner_of_folders(diagnosis, command->library_folders);
    if (!toolkit)
        toolkit = owner_of_folders(diagnosis, command->include_folders);
    CU_EACH (const char *, input, command->inputs)
        if (!toolkit && cu_is_cuda_library(cu_path_name(input)))
            toolkit = cu_local_owner(diagnosis, cu_toolchain_input(diagnosis, command, input));
    return toolkit;
}

const CuToolkit *cu_toolchain_toolkit(CuDiagnosis *diagnosis, const CuSymptom *symptom) {
    const CuToolkit *of_nvcc = cu_local_owner(diagnosis, cu_toolchain_nvcc(diagnosis, symptom).path);
    if (symptom->command && symptom->command->is_nvcc && of_nvcc)
        return of_nvcc;
    const CuToolkit *named = symptom->command ? toolkit_in_command(diagnosis, symptom->command) : NULL;
    if (!named && symptom->compile)
        named = owner_of_folders(diagnosis, symptom->compile->include_folders);
    if (named)
        return named;
    return of_nvcc ? of_nvcc : cu_local_toolkit(diagnosis);
}

void cu_evidence_of_file(CuDiagnosis *diagnosis, CuFinding *finding, const char *what, CuBuildFile file) {
    if (file.path)
        cu_finding_add_fact(finding, file.origin, "%s: %s; %s", what, cu_described(diagnosis, file.path),
                            file.why);
    else if (file.release.count)
        cu_finding_add_fact(finding, file.origin, "%s: CUDA %s; %s", what, CU_DOTTED(file.release), file.why);
}
