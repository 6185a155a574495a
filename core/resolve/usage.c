#include "core/resolve/usage.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/link/elf.h"
#include "core/link/search.h"
#include "core/toolkit/component_probe.h"

#include <string.h>

typedef struct {
    CuInventory *inventory;
    GPtrArray *flag_folders[2]; /* from -I and -L, by stage */
} Survey;

const char *cu_compiler_name(CuCompiler compiler) {
    return compiler == CU_COMPILER_NVCC ? "nvcc" : "cc";
}

const char *cu_stage_name(CuStage stage) {
    static const char *const names[] = {"compiler", "linker", "loader"};
    return names[stage];
}

static void free_use(void *data) {
    CuUse *use = data;
    for (CuStage stage = 0; stage < CU_STAGE_COUNT; stage++)
        g_free(use->files[stage].path);
    g_free(use->soname);
    g_free(use->note);
    g_free(use);
}

static void add_flag_folders(const Survey *survey, const char *variable) {
    const char *flags = cu_context_get(survey->inventory->context, variable);
    g_auto(GStrv) words = NULL;
    if (!flags || !g_shell_parse_argv(flags, NULL, &words, NULL))
        return;
    for (char **word = words; *word; word++) {
        if (!g_str_has_prefix(*word, "-I") && !g_str_has_prefix(*word, "-L"))
            continue;
        const char *folder = (*word)[2] ? *word + 2 : word[1];
        if (folder)
            g_ptr_array_add(survey->flag_folders[(*word)[1] == 'L'], g_strdup(folder));
    }
}

/* nvcc puts its own folders after the user's flags and before all that the host compiler would search. */
static void add_nvcc_folders(const Survey *survey, const char *nvcc) {
    add_flag_folders(survey, "NVCC_PREPEND_FLAGS");
    add_flag_folders(survey, "NVCC_APPEND_FLAGS");
    g_autofree char *root = g_canonicalize_filename("../..", nvcc);
    const CuToolkit *toolkit = cu_inventory_owner(survey->inventory, nvcc);
    if (cu_folder_has(root, CU_ROOT_SOURCE)) {
        g_ptr_array_add(survey->flag_folders[CU_STAGE_COMPILE], cu_path(root, "include"));
        g_ptr_array_add(survey->flag_folders[CU_STAGE_LINK], cu_path(root, "lib64"));
        return;
    }
    for (CuStage stage = 0; toolkit && toolkit->origin != CU_ORIGIN_DEBIAN && stage <= CU_STAGE_LINK;
         stage++) {
        const GPtrArray *own = toolkit->folders[stage == CU_STAGE_LINK ? CU_FOLDER_LIB : CU_FOLDER_INCLUDE];
        if (own->len)
            g_ptr_array_add(survey->flag_folders[stage], g_strdup(((const CuFolder *)own->pdata[0])->path));
    }
}

static CuUsedFile describe_file(const Survey *survey, CuComponentId id, CuStage stage, CuHit hit) {
    if (!hit.path)
        return (CuUsedFile){0};
    CuUsedFile file = {hit.path, hit.rule, {{0}, 0}, cu_inventory_owner(survey->inventory, hit.path)};
    if (stage == CU_STAGE_COMPILE)
        file.version = cu_header_version(id, hit.path);
    else
        file.version =
            file.toolkit ? cu_part_library_version(file.toolkit, id, hit.path) : cu_library_version(hit.path);
    return file;
}

static CuUsedFile find_for_build(const Survey *survey, CuComponentId id, CuStage stage, const char *name) {
    const CuContext *context = survey->inventory->context;
    CuHit hit = cu_search_folders(survey->flag_folders[stage], name,
                                  stage == CU_STAGE_LINK ? "nvcc's -L" : "nvcc's -I");
    if (!hit.path)
        hit = stage == CU_STAGE_LINK ? cu_search_linker(context, name) : cu_search_header(context, name);
    return describe_file(survey, id, stage, hit);
}

/* For a program linked in this shell, which records LD_RUN_PATH. */
static CuUsedFile find_for_run(const Survey *survey, CuComponentId id, const char *soname) {
    const CuContext *context = survey->inventory->context;
    CuHit hit = cu_search_variable(context, "LD_LIBRARY_PATH", soname);
    if (!hit.path)
        hit = cu_search_variable(context, "LD_RUN_PATH", soname);
    return describe_file(survey, id, CU_STAGE_LOAD,
                         hit.path ? hit : cu_search_loader_system(context, soname));
}

static char *describe_conflict(const CuUse *use, CuStage first, CuStage second) {
    const CuStage stages[] = {first, second};
    GString *note = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(stages); i++) {
        const CuUsedFile *file = &use->files[stages[i]];
        g_string_append_printf(note, "%sthe %s takes %s", i ? ", but " : "", cu_stage_name(stages[i]),
                               cu_version_text(file->version).text);
        if (file->toolkit &&
            !cu_version_starts_with(file->version, cu_version_series(file->toolkit->version)))
            g_string_append_printf(note, " of CUDA %s", cu_version_text(file->toolkit->version).text);
    }
    return g_string_free(note, FALSE);
}

static char *find_conflict(const CuUse *use) {
    for (CuStage stage = CU_STAGE_LINK; stage < CU_STAGE_COUNT; stage++) {
        const CuUsedFile *earlier =
            &use->files[use->files[CU_STAGE_COMPILE].version.count ? CU_STAGE_COMPILE : CU_STAGE_LINK];
        const CuUsedFile *file = &use->files[stage];
        const bool other_series =
            earlier->toolkit && file->toolkit &&
            cu_version_conflicts(cu_version_series(earlier->toolkit->version), file->toolkit->version);
        if (cu_part_compare(use->id, earlier->version, file->version) == CU_STATUS_MISMATCH || other_series)
            return describe_conflict(use, (CuStage)(earlier - use->files), stage);
    }
    return NULL;
}

static void judge(CuUse *use) {
    const CuUsedFile *header = &use->files[CU_STAGE_COMPILE];
    const CuUsedFile *linked = &use->files[CU_STAGE_LINK];
    use->note = find_conflict(use);
    if (use->note)
        use->status = CU_STATUS_MISMATCH;
    else if (!header->path || !linked->path)
        use->status = header->path ? CU_STATUS_HEADER_ONLY : CU_STATUS_LIBRARY_ONLY;
    else if (use->files[CU_STAGE_LOAD].path)
        use->status = cu_part_compare(use->id, header->version, use->files[CU_STAGE_LOAD].version);
    else
        use->status = CU_STATUS_UNKNOWN;
    if (!use->note && use->soname && !use->files[CU_STAGE_LOAD].path)
        use->note = g_strdup_printf("it links, but the loader will not find %s", use->soname);
}

/* A toolkit that lacks a library leaves the system's copy to be found, whatever its release. */
static char *foreign_note(const CuUse *use, const CuUse *runtime) {
    const CuToolkit *own = use->files[CU_STAGE_LINK].toolkit;
    const CuToolkit *base = runtime->files[CU_STAGE_LINK].toolkit;
    if (!own || !base || base->parts[use->id].library_path ||
        !cu_version_conflicts(cu_version_series(own->version), base->version))
        return NULL;
    return g_strdup_printf(
        "CUDA %s lacks this, so that of %s is taken. Add it to the toolkit, as `cuenv install --with` does.",
        cu_version_text(base->version).text, cu_version_text(own->version).text);
}

static void survey_component(const Survey *survey, CuComponentId id, GPtrArray *uses) {
    const CuComponent *component = cu_component(id);
    g_autofree char *library = g_strconcat("lib", component->library, ".so", NULL);
    CuUse use = {.id = id};
    use.files[CU_STAGE_COMPILE] = find_for_build(survey, id, CU_STAGE_COMPILE, component->headers[0]);
    use.files[CU_STAGE_LINK] = find_for_build(survey, id, CU_STAGE_LINK, library);
    if (use.files[CU_STAGE_LINK].path)
        use.soname = cu_elf_soname(use.files[CU_STAGE_LINK].path, NULL);
    else if (!use.files[CU_STAGE_COMPILE].path)
        return;
    if (use.soname)
        use.files[CU_STAGE_LOAD] = find_for_run(survey, id, use.soname);
    judge(&use);
    if (!use.note && uses->len && ((const CuUse *)uses->pdata[0])->id == CU_CUDART &&
        (use.note = foreign_note(&use, uses->pdata[0])))
        use.status = CU_STATUS_MISMATCH;
    g_ptr_array_add(uses, g_memdup2(&use, sizeof use));
}

GPtrArray *cu_usage_survey(CuInventory *inventory, CuCompiler compiler) {
    GPtrArray *uses = g_ptr_array_new_with_free_func(free_use);
    g_autoptr(GPtrArray) includes = cu_strings_new();
    g_autoptr(GPtrArray) libraries = cu_strings_new();
    const Survey survey = {inventory, {includes, libraries}};
    if (compiler == CU_COMPILER_NVCC) {
        g_autofree char *nvcc = cu_context_find_program(inventory->context, "nvcc");
        if (!nvcc)
            return uses;
        add_nvcc_folders(&survey, nvcc);
    }
    for (CuComponentId id = 0; id < CU_COMPONENT_COUNT; id++)
        if (cu_component(id)->library)
            survey_component(&survey, id, uses);
    return uses;
}
