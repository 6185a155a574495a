#include "tui/render/install.h"

#include "core/base/text.h"
#include "tui/render/table.h"

#define LICENCE_URL "https://docs.nvidia.com/cuda/eula/"
#define CUDNN_LICENCE_URL "https://docs.nvidia.com/deeplearning/cudnn/sla/"

static CuRole runs_role(CuRuns runs) {
    static const CuRole roles[] = {[CU_RUNS_UNKNOWN] = CU_ROLE_DIM,
                                   [CU_RUNS_YES] = CU_ROLE_GOOD,
                                   [CU_RUNS_LIMITED] = CU_ROLE_WARN,
                                   [CU_RUNS_NO] = CU_ROLE_BAD};
    return roles[runs];
}

void cu_render_available(CuPage *page, const GArray *releases) {
    g_autoptr(CuTable) table = cu_table_new();
    cu_table_column(table, CU_COLUMN_FIXED, "RELEASE");
    cu_table_column(table, CU_COLUMN_FIXED, "HAS");
    cu_table_column(table, CU_COLUMN_FIXED, "INSTALLED");
    cu_table_column(table, CU_COLUMN_FIXED, "RUNS HERE");
    cu_table_column(table, CU_COLUMN_OPTIONAL, "WHY");
    for (guint i = 0; i < releases->len; i++) {
        const CuAvailable *release = &g_array_index(releases, CuAvailable, i);
        cu_table_cell(table, CU_ROLE_STRONG, "%s", cu_version_text(release->version).text);
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", release->can_compile ? "toolkit" : "runtime only");
        cu_table_cell(table, CU_ROLE_GOOD, "%s", release->installed ? release->installed->id : "");
        cu_table_cell(table, runs_role(release->fitness.runs), "%s", cu_runs_name(release->fitness.runs));
        cu_table_cell(table, CU_ROLE_DIM, "%s", release->fitness.reason);
    }
    cu_page_table(page, table);
}

static void render_packages(CuPage *page, const CuInstallPlan *plan) {
    g_autoptr(CuTable) table = cu_table_new();
    cu_table_column(table, CU_COLUMN_FIXED, "PACKAGE");
    cu_table_column(table, CU_COLUMN_FIXED, "VERSION");
    cu_table_column(table, CU_COLUMN_NUMBER, "SIZE");
    CU_EACH (const CuPackage *, package, plan->packages) {
        g_autofree char *size = g_format_size((guint64)package->size);
        if (package->present)
            continue;
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", package->name);
        cu_table_cell(table, CU_ROLE_DIM, "%s", package->version);
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", size);
    }
    cu_page_table(page, table);
    cu_page_gap(page);
}

static void render_field(CuPage *page, CuRole role, const char *label, const char *text) {
    cu_page_label(page, label);
    cu_page_line(page, role, "%s", text);
}

static void render_sizes(CuPage *page, const CuInstallPlan *plan) {
    g_autofree char *download = g_format_size((guint64)cu_install_plan_download_bytes(plan));
    g_autofree char *unpacked = g_format_size((guint64)cu_install_plan_unpacked_bytes(plan));
    cu_page_label(page, "size");
    if (cu_install_plan_download_bytes(plan))
        cu_page_line(page, CU_ROLE_STRONG, "%s of archives, about %s unpacked", download, unpacked);
    else
        cu_page_line(page, CU_ROLE_STRONG, "nothing to fetch: every package is installed");
}

void cu_render_install_plan(CuPage *page, const CuContext *context, const CuInstallPlan *plan,
                            bool with_packages) {
    if (with_packages && cu_install_plan_download_bytes(plan))
        render_packages(page, plan);
    g_autofree char *components = cu_strings_join(plan->components, " ");
    g_autofree char *root = plan->root ? cu_context_abbreviate(context, plan->root) : NULL;
    cu_page_label(page, "release");
    cu_page_line(page, CU_ROLE_STRONG, "CUDA %s for %s", cu_version_text(plan->release).text,
                 cu_cpus[plan->cpu].name);
    cu_page_label(page, "from");
    cu_page_line(page, CU_ROLE_PLAIN, "%s, %s", cu_source_names[plan->source],
                 plan->origin ? plan->origin : "a file");
    if (root)
        render_field(page, CU_ROLE_PLAIN, "into", root);
    render_field(page, CU_ROLE_PLAIN, "components", components);
    render_sizes(page, plan);
    render_field(page, CU_ROLE_PLAIN, "licence", "NVIDIA's, which going on accepts: " LICENCE_URL);
    if (cu_strings_contain(plan->components, "cudnn"))
        render_field(page, CU_ROLE_PLAIN, "", "and cuDNN's: " CUDNN_LICENCE_URL);
    CU_EACH (const char *, note, plan->notes) {
        g_auto(GStrv) lines = g_strsplit(note, "\n", -1);
        for (char **line = lines; *line; line++)
            render_field(page, CU_ROLE_WARN, line == lines ? "note" : "", *line);
    }
}

static int share(CuProgress progress, int whole) {
    if (progress.total > 0)
        return (int)(progress.done * whole / progress.total);
    return progress.phase == CU_PHASE_FLUSHING ? whole : 0;
}

char *cu_progress_text(CuProgress progress) {
    enum { MINUTE = 60 };
    if (progress.phase == CU_PHASE_WAITING)
        return g_strdup("Waiting for another cuenv that works on this install");
    if (progress.phase == CU_PHASE_FLUSHING)
        return g_strdup("Writing to disk");
    g_autofree char *done = g_format_size((guint64)progress.done);
    g_autofree char *total = g_format_size((guint64)progress.total);
    g_autofree char *rate = g_format_size((guint64)MAX(progress.rate, 0));
    GString *text = g_string_new(progress.phase == CU_PHASE_FETCHING ? "Fetching" : "Unpacking");
    g_string_append_printf(text, " %d%%: %s of %s", share(progress, 100), done, total);
    if (progress.rate > 0) {
        const gint64 left = (progress.total - progress.done) / progress.rate + 1;
        g_string_append_printf(text, ", %s/s, %" G_GINT64_FORMAT " %s left", rate,
                               left < 2 * MINUTE ? left : left / MINUTE, left < 2 * MINUTE ? "s" : "min");
    }
    return g_string_free(text, FALSE);
}

void cu_render_progress_bar(CuPage *page, CuProgress progress) {
    const int filled = share(progress, page->width);
    for (int i = 0; i < page->width; i++) {
        const char *cell = cu_text_is_unicode() ? (i < filled ? "█" : "░") : (i < filled ? "#" : "-");
        cu_page_add(page, i < filled ? CU_ROLE_ACCENT : CU_ROLE_DIM, "%s", cell);
    }
    cu_page_end(page);
}

char *cu_size_text(const json_t *object, const char *key) {
    return g_format_size((guint64)json_integer_value(json_object_get(object, key)));
}

char *cu_install_summary(const CuContext *context, const json_t *result) {
    g_autofree char *root = cu_context_abbreviate(context, cu_json_get_text(result, "root"));
    const char *release = cu_json_get_text(result, "release");
    if (json_is_true(json_object_get(result, "changed")))
        return g_strdup_printf("Installed CUDA %s in %s.", release, root);
    return g_strdup_printf("CUDA %s is already installed in %s, and intact.", release, root);
}

char *cu_removal_summary(const CuContext *context, const json_t *result) {
    g_autofree char *root = cu_context_abbreviate(context, cu_json_get_text(result, "root"));
    g_autofree char *freed = cu_size_text(result, "freed_bytes");
    const size_t kept = json_array_size(json_object_get(result, "kept"));
    if (!kept)
        return g_strdup_printf("Removed %s, which frees %s.", root, freed);
    return g_strdup_printf(
        "Removed the toolkit from %s, which frees %s. Left there: %zu %s that cuenv did not install.", root,
        freed, kept, kept == 1 ? "file" : "files");
}
