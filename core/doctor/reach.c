#include "core/doctor/reach.h"

#include "core/doctor/build.h"
#include "core/doctor/variables.h"
#include "core/link/search.h"

#include <string.h>

enum { MOST_NAMED_FOLDERS = 4 };

const CuInvocation *cu_reach_command(CuDiagnosis *c, const CuSymptom *symptom) {
    if (!symptom->command) {
        /* The log owns its symptoms, and this only fills in what it left out. */
        CuSymptom *completed = (CuSymptom *)symptom;
        const bool links = symptom->kind <= CU_SYMPTOM_INDIRECT || symptom->kind == CU_SYMPTOM_NO_LIBRARY;
        completed->command = cu_build_failed_command(c, links);
        if (links && !completed->compile)
            completed->compile = cu_build_failed_command(c, false);
    }
    return symptom->command;
}

static const char *nvcc_on_path(CuDiagnosis *c) {
    return cu_diagnosis_keep(c, cu_context_find_program(c->context, "nvcc"));
}

/* The variable, or PATH, from which a script would have derived PATH. Else NULL. */
static const char *source_of(CuDiagnosis *c, const char *path) {
    const char *nvcc = nvcc_on_path(c);
    for (const char *const *name = cu_root_variables; *name; name++) {
        const char *root = cu_context_get(c->context, *name);
        if (root && g_str_has_prefix(path, root) &&
            (path[strlen(root)] == '/' || g_str_has_suffix(root, "/")))
            return *name;
    }
    if (g_strcmp0(path, cu_context_get(c->context, "CUDACXX")) == 0)
        return "CUDACXX";
    const char *root = nvcc ? cu_diagnosis_parent(c, cu_diagnosis_parent(c, nvcc)) : NULL;
    return root && cu_path_is_inside(path, root) && !(g_str_equal(root, "/usr") && strstr(path, "/local/"))
               ? "the first nvcc on PATH"
               : NULL;
}

bool cu_path_follows_selection(CuDiagnosis *c, const char *path) {
    return source_of(c, path) != NULL;
}

static CuReached reached_at(CuDiagnosis *c, const char *path, const char *why, bool follows_selection) {
    return (CuReached){path, why, cu_diagnosis_release(c, path), follows_selection};
}

static CuReached named_in_log(CuDiagnosis *c, const char *path, const char *why) {
    const char *source = source_of(c, path);
    return reached_at(c, path, source ? cu_diagnosis_text(c, "%s, by way of %s", why, source) : why,
                      source != NULL);
}

/* CMake takes CUDACXX, which a selection sets, but only while it has no cache. */
static CuReached chosen_by_cmake(CuDiagnosis *c, const char *path) {
    const char *on_path = nvcc_on_path(c);
    const bool surprising = on_path && cu_is_file(path) && !cu_is_same_file(path, on_path);
    return reached_at(c, path,
                      surprising ? cu_diagnosis_text(c, "CMake chose it over the first on PATH, %s", on_path)
                                 : "CMake chose it",
                      cu_log_first(c->log, CU_CLUE_CONFIGURED) != NULL);
}

static CuReached find_nvcc(CuDiagnosis *c, const CuSymptom *symptom) {
    const CuInvocation *command = cu_reach_command(c, symptom);
    const CuSymptom *clue = cu_log_last(c->log, CU_CLUE_NVCC);
    const char *named = command && command->is_nvcc
                            ? (strchr(command->program, '/') ? command->program : NULL)
                        : clue && clue->name[0] == '/' ? cu_diagnosis_text(c, "%s/nvcc", clue->name)
                                                       : NULL;
    const char *cached = cu_build_compiler(c);
    if (cu_log_first(c->log, CU_CLUE_CONFIGURED) ? named || cached
                                                 : cached && (!named || g_str_equal(named, cached)))
        return chosen_by_cmake(c, named ? named : cached);
    if (named)
        return named_in_log(c, cu_diagnosis_locate(c, symptom, named), "the log names it");
    if (cu_diagnosis_is_foreign(c, symptom))
        return (CuReached){0};
    const CuToolkit *active = nvcc_on_path(c) ? NULL : cu_diagnosis_active(c);
    return active ? reached_at(c, active->nvcc, "CUDA_HOME leads to it", true)
                  : reached_at(c, nvcc_on_path(c), "the first on PATH", true);
}

CuReached cu_reach_nvcc(CuDiagnosis *c, const CuSymptom *symptom) {
    CuReached nvcc = find_nvcc(c, symptom);
    const CuSymptom *stated = cu_log_last(c->log, CU_CLUE_RELEASE);
    const CuVersion release = cu_version_series(cu_version_scan(stated ? stated->name : "", NULL));
    if (cu_releases_differ(release, nvcc.release))
        return (CuReached){.why = "the log states its release", .release = release};
    if (release.count)
        nvcc.release = release;
    return nvcc;
}

/* In another machine's log, a folder is taken for CUDA's by its name. */
static bool add_copy(CuDiagnosis *c, GArray *copies, const char *folder, const char *header, const char *why,
                     bool by_name) {
    const char *path = cu_diagnosis_keep(c, cu_path(folder, header));
    if (!cu_is_file(path) && !(by_name && !cu_is_present(folder) && cu_diagnosis_release(c, path).count))
        return false;
    CuReached copy = named_in_log(c, path, why);
    const char *runtime = cu_diagnosis_keep(c, cu_path(folder, "cuda_runtime_api.h"));
    copy.release = cu_is_file(runtime) ? cu_diagnosis_release(c, runtime) : copy.release;
    g_array_append_val(copies, copy);
    return true;
}

static bool add_flag_copy(CuDiagnosis *c, GArray *copies, const CuInvocation *command, const char *header,
                          const char *why) {
    CU_EACH (const char *, folder, command->include_folders)
        if (add_copy(c, copies, folder, header, why, true))
            return true;
    return false;
}

static bool add_variable_copy(CuDiagnosis *c, GArray *copies, const char *variable, const char *header) {
    const char *flags = cu_context_get(c->context, variable);
    g_autoptr(CuInvocation) command =
        flags ? cu_invocation_parse(cu_diagnosis_text(c, "nvcc %s", flags), c->context->cwd) : NULL;
    return command &&
           add_flag_copy(c, copies, command, header, cu_diagnosis_text(c, "an -I in %s", variable));
}

static bool add_nvcc_copy(CuDiagnosis *c, GArray *copies, const CuSymptom *symptom, const char *header) {
    CuReached copy = cu_reach_nvcc(c, symptom);
    const CuToolkit *toolkit = cu_diagnosis_owner(c, copy.path);
    if (!copy.release.count)
        return false;
    if (copy.path)
        copy.why = cu_diagnosis_text(c, "it goes with %s: %s", copy.path, copy.why);
    copy.path = toolkit ? cu_diagnosis_keep(c, cu_toolkit_find(toolkit, CU_FOLDER_INCLUDE, header)) : NULL;
    if (toolkit && !copy.path)
        return false;
    if (copy.path && toolkit->parts[CU_CUDART].header.count)
        copy.release = toolkit->parts[CU_CUDART].header;
    g_array_append_val(copies, copy);
    return true;
}

static void add_default_copy(CuDiagnosis *c, GArray *copies, const char *header) {
    g_auto(CuHit) hit = cu_search_header(c->context, header);
    if (!hit.path)
        return;
    const char *folder = cu_diagnosis_keep(c, g_strndup(hit.path, strlen(hit.path) - strlen(header)));
    if (add_copy(c, copies, folder, header,
                 cu_diagnosis_text(c, "the compiler's search, through %s", hit.rule), false))
        g_array_index(copies, CuReached, copies->len - 1).follows_selection = true;
}

static void add_likely_copies(CuDiagnosis *c, GArray *copies, const CuSymptom *symptom, const char *header) {
    CU_EACH (const CuSymptom *, clue, c->log->symptoms[CU_CLUE_HEADERS])
        if (copies->len < MOST_NAMED_FOLDERS)
            add_copy(c, copies, cu_diagnosis_text(c, "%s/include", clue->file), header, CU_NAMED_IN_LOG,
                     true);
    const bool foreign = cu_diagnosis_is_foreign(c, symptom);
    if (!foreign && !add_variable_copy(c, copies, "NVCC_PREPEND_FLAGS", header))
        add_variable_copy(c, copies, "NVCC_APPEND_FLAGS", header);
    add_nvcc_copy(c, copies, symptom, header);
    for (const char *const *name = cu_root_variables; !foreign && *name; name++)
        if (cu_context_get(c->context, *name))
            add_copy(c, copies, cu_diagnosis_text(c, "%s/include", cu_context_get(c->context, *name)), header,
                     "the build's likely -I", false);
    if (!foreign)
        add_default_copy(c, copies, header);
}

GArray *cu_reach_headers(CuDiagnosis *c, const CuSymptom *symptom, const CuInvocation *command,
                         const char *header) {
    GArray *copies = g_array_new(FALSE, FALSE, sizeof(CuReached));
    const bool here = !cu_diagnosis_is_foreign(c, symptom);
    if (!command) {
        add_likely_copies(c, copies, symptom, header);
        return copies;
    }
    const bool by_nvcc = command->is_nvcc;
    const bool found = (by_nvcc && here && add_variable_copy(c, copies, "NVCC_PREPEND_FLAGS", header)) ||
                       add_flag_copy(c, copies, command, header, "an -I on the command line") ||
                       (by_nvcc && here && add_variable_copy(c, copies, "NVCC_APPEND_FLAGS", header)) ||
                       (by_nvcc && add_nvcc_copy(c, copies, symptom, header));
    if (!found && here)
        add_default_copy(c, copies, header);
    return copies;
}

static const char *find_library(CuDiagnosis *c, const GPtrArray *folders, const char *const *files) {
    CU_EACH (const char *, folder, folders)
        for (const char *const *file = files; *file; file++)
            if (cu_is_file(cu_diagnosis_text(c, "%s/%s", folder, *file)))
                return cu_diagnosis_keep(c, cu_path(folder, *file));
    return NULL;
}

static GPtrArray *folders_of_nvcc(CuDiagnosis *c, const CuInvocation *command) {
    const CuToolkit *toolkit =
        cu_diagnosis_owner(c, strchr(command->program, '/') ? command->program : nvcc_on_path(c));
    GPtrArray *folders = toolkit ? cu_toolkit_paths(toolkit, CU_FOLDER_LIB) : cu_strings_new();
    if (folders->len)
        cu_strings_add(folders, "%s/stubs", (const char *)folders->pdata[0]);
    return folders;
}

const char *cu_reach_input(CuDiagnosis *c, const CuInvocation *command, const char *input) {
    if (!g_str_has_prefix(input, "-l"))
        return input[0] == '/' || !command ? input : cu_diagnosis_keep(c, cu_path(command->folder, input));
    const char *name = input + strlen("-l");
    const char *const files[] = {name[0] == ':' ? name + 1 : cu_diagnosis_text(c, "lib%s.so", name),
                                 cu_diagnosis_text(c, "lib%s.a", name), NULL};
    const char *path = command ? find_library(c, command->library_folders, files) : NULL;
    if (!path && command && command->is_nvcc) {
        g_autoptr(GPtrArray) own = folders_of_nvcc(c, command);
        path = find_library(c, own, files);
    }
    for (const char *const *file = files; !path && *file; file++)
        path = cu_diagnosis_keep(c, cu_search_linker(c->context, *file).path);
    return path;
}

/* A folder that does not exist, such as a conda prefix's lib64, still shows which toolkit was meant. */
static const CuToolkit *owner_of_folders(CuDiagnosis *c, const GPtrArray *folders) {
    CU_EACH (const char *, folder, folders) {
        const char *header = cu_diagnosis_text(c, "%s/cuda_runtime_api.h", folder);
        const CuToolkit *owner =
            cu_diagnosis_owner(c, cu_is_file(header)     ? header
                                  : cu_is_folder(folder) ? folder
                                                         : cu_diagnosis_parent(c, folder));
        if (owner && !g_str_equal(owner->root, "/usr") && !g_str_equal(owner->root, "/usr/local"))
            return owner;
    }
    return NULL;
}

const CuToolkit *cu_reach_toolkit(CuDiagnosis *c, const CuSymptom *symptom) {
    const CuInvocation *command = cu_reach_command(c, symptom);
    const CuToolkit *toolkit = NULL;
    if (command && command->is_nvcc)
        toolkit = cu_diagnosis_owner(c, cu_reach_nvcc(c, symptom).path);
    if (command && !toolkit)
        toolkit =
            owner_of_folders(c, command->library_folders) ?: owner_of_folders(c, command->include_folders);
    for (guint i = 0; command && !toolkit && i < command->inputs->len; i++)
        if (cu_is_cuda_library(cu_path_name(command->inputs->pdata[i])))
            toolkit = cu_diagnosis_owner(c, cu_reach_input(c, command, command->inputs->pdata[i]));
    if (!toolkit && symptom->compile)
        toolkit = owner_of_folders(c, symptom->compile->include_folders);
    return toolkit ?: cu_diagnosis_owner(c, cu_reach_nvcc(c, symptom).path) ?: cu_diagnosis_active(c);
}

void cu_evidence_reached(CuDiagnosis *c, CuFinding *finding, const char *what, CuReached reached) {
    if (reached.path)
        cu_evidence(finding, "%s: %s; %s", what, cu_diagnosis_describe(c, reached.path), reached.why);
    else if (reached.release.count)
        cu_evidence(finding, "%s: CUDA %s; %s", what, CU_V(reached.release), reached.why);
}
