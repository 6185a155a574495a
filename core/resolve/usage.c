#include "core/resolve/usage.h"

#include "core/base/files.h"
#include "core/link/elf.h"
#include "core/resolve/foreign_copy.h"
#include "core/toolkit/component_probe.h"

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
    g_free(use);
}

const CuUsedFile *cu_use_first_file(const CuUse *use) {
    return &use->files[use->files[CU_STAGE_COMPILE].path ? CU_STAGE_COMPILE : CU_STAGE_LINK];
}

/* Takes over RESOLVED. */
static void set_file(CuUse *use, CuStage stage, CuResolved resolved) {
    if (!resolved.path || resolved.is_placeholder) {
        cu_resolved_clear(&resolved);
        return;
    }
    CuUsedFile *file = &use->files[stage];
    *file = (CuUsedFile){.path = resolved.path, .toolkit = resolved.toolkit, .found_by = resolved.rule};
    /* Examining its toolkit has read most such files already. */
    const CuPart *part = file->toolkit ? &file->toolkit->parts[use->id] : &(CuPart){0};
    const bool is_known =
        cu_is_same_file(file->path, stage == CU_STAGE_COMPILE ? part->header_path : part->library_path);
    if (stage == CU_STAGE_LINK)
        use->soname = is_known ? g_strdup(part->soname) : cu_elf_soname(file->path, NULL);
    if (is_known)
        file->version = stage == CU_STAGE_COMPILE ? part->header : part->library;
    else if (stage == CU_STAGE_COMPILE)
        file->version = cu_header_version(use->id, file->path);
    else if (file->toolkit)
        file->version = cu_part_library_version(file->toolkit, use->id, file->path);
    else
        file->version = cu_library_version(file->path);
}

static bool are_other_releases(const CuToolkit *left, const CuToolkit *right) {
    return left && right && cu_version_conflicts(cu_version_series(left->version), right->version);
}

static bool find_mixed_stages(CuUse *use) {
    use->earlier = use->files[CU_STAGE_COMPILE].version.count ? CU_STAGE_COMPILE : CU_STAGE_LINK;
    const CuUsedFile *earlier = &use->files[use->earlier];
    for (use->later = CU_STAGE_LINK; use->later < CU_STAGE_COUNT; use->later++) {
        const CuUsedFile *later = &use->files[use->later];
        if (are_other_releases(earlier->toolkit, later->toolkit) ||
            cu_part_compare(use->id, earlier->version, later->version) == CU_STATUS_MISMATCH)
            return true;
    }
    return false;
}

static bool is_borrowed(CuInventory *inventory, const CuUse *use) {
    const CuUsedFile *first = cu_use_first_file(use);
    if (!use->base || use->base->parts[use->id].status != CU_STATUS_ABSENT || !first->toolkit)
        return false;
    const CuOffer *offer = cu_offer_of_file(CU_OFFERED_HEADER, cu_component(use->id)->headers[0]);
    const char *linked = use->files[CU_STAGE_LINK].path;
    return cu_foreign_copy_judge(inventory, use->base, offer, linked ? linked : first->path).clashes;
}

static CuUseProblem find_problem(CuInventory *inventory, CuUse *use) {
    if (find_mixed_stages(use))
        return CU_USE_MIXED;
    if (is_borrowed(inventory, use))
        return CU_USE_BORROWED;
    return use->soname && !use->files[CU_STAGE_LOAD].path ? CU_USE_UNLOADABLE : CU_USE_FINE;
}

static CuStatus find_status(const CuUse *use) {
    const CuUsedFile *header = &use->files[CU_STAGE_COMPILE];
    const CuUsedFile *loaded = &use->files[CU_STAGE_LOAD];
    if (use->problem == CU_USE_MIXED || use->problem == CU_USE_BORROWED)
        return CU_STATUS_MISMATCH;
    if (!header->path)
        return CU_STATUS_LIBRARY_ONLY;
    if (!use->files[CU_STAGE_LINK].path)
        return CU_STATUS_HEADER_ONLY;
    return loaded->path ? cu_part_compare(use->id, header->version, loaded->version) : CU_STATUS_UNKNOWN;
}

/* NULL if the compiler finds nothing of the component. */
static CuUse *survey_component(CuInventory *inventory, CuResolver *resolver, CuComponentId id,
                               const CuToolkit *base) {
    const CuComponent *component = cu_component(id);
    g_autofree char *input = g_strconcat("-l:lib", component->library, ".so", NULL);
    CuUse use = {.id = id, .base = base};
    set_file(&use, CU_STAGE_COMPILE, cu_resolver_header(resolver, component->headers[0]));
    set_file(&use, CU_STAGE_LINK, cu_resolver_input(resolver, input));
    if (!cu_use_first_file(&use)->path)
        return NULL;
    if (use.soname)
        set_file(&use, CU_STAGE_LOAD, cu_resolver_soname(resolver, use.soname));
    use.problem = find_problem(inventory, &use);
    use.status = find_status(&use);
    return g_memdup2(&use, sizeof use);
}

GPtrArray *cu_usage_survey(CuInventory *inventory, CuCompiler compiler) {
    const CuContext *context = inventory->context;
    GPtrArray *uses = g_ptr_array_new_with_free_func(free_use);
    g_autofree char *nvcc = compiler == CU_COMPILER_NVCC ? cu_context_find_program(context, "nvcc") : NULL;
    if (compiler == CU_COMPILER_NVCC && !nvcc)
        return uses;
    g_autoptr(CuInvocation) command = cu_invocation_new(nvcc ? nvcc : "cc", context->cwd);
    g_autoptr(CuResolver) resolver = cu_resolver_new(inventory, command);
    g_auto(CuResolved) runtime = cu_resolver_input(resolver, "-lcudart");
    for (CuComponentId id = 0; id < CU_COMPONENT_COUNT; id++) {
        CuUse *use =
            cu_component(id)->library ? survey_component(inventory, resolver, id, runtime.toolkit) : NULL;
        if (use)
            g_ptr_array_add(uses, use);
    }
    return uses;
}

GPtrArray *cu_usage_mismatches(CuInventory *inventory) {
    g_autofree char *nvcc = cu_context_find_program(inventory->context, "nvcc");
    GPtrArray *uses = cu_usage_survey(inventory, nvcc ? CU_COMPILER_NVCC : CU_COMPILER_CC);
    for (guint i = uses->len; i-- > 0;)
        if (((const CuUse *)uses->pdata[i])->status != CU_STATUS_MISMATCH)
            g_ptr_array_remove_index(uses, i);
    return uses;
}
