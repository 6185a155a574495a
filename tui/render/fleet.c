#include "tui/render/fleet.h"

#include "core/base/text.h"
#include "tui/render/table.h"

#include <string.h>

enum { MOST_DIGITS = 9 };

/* The length of NAME before its final number, or all of it. */
static size_t stem_length(const char *name) {
    size_t length = strlen(name);
    while (length && g_ascii_isdigit(name[length - 1]))
        length--;
    return strlen(name) - length > MOST_DIGITS ? strlen(name) : length;
}

static bool shares_stem(const char *name, const char *other) {
    const size_t length = stem_length(name);
    return name[length] && stem_length(other) == length && other[length] && strncmp(name, other, length) == 0;
}

static bool follows(const char *number, const char *next) {
    g_autofree char *expected =
        g_strdup_printf("%0*" G_GUINT64_FORMAT, (int)strlen(number), g_ascii_strtoull(number, NULL, 10) + 1);
    return g_str_equal(expected, next);
}

static void append_numbers(GString *text, const char *const *names, guint count) {
    const size_t stem = stem_length(*names);
    g_string_append_printf(text, "%.*s[", (int)stem, *names);
    for (guint first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && follows(names[last] + stem, names[last + 1] + stem))
            last++;
        g_string_append_printf(text, "%s%s", first ? "," : "", names[first] + stem);
        if (last > first)
            g_string_append_printf(text, "-%s", names[last] + stem);
    }
    g_string_append_c(text, ']');
}

/* Sorted names with runs of numbers folded, as Slurm writes them: login, n[1-3,7]. */
static char *fold_names(const GPtrArray *nodes) {
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    CU_EACH (char *, node, nodes)
        if (distinct->len == 0 || !g_str_equal(node, distinct->pdata[distinct->len - 1]))
            g_ptr_array_add(distinct, node);
    const char *const *names = (const char *const *)distinct->pdata;
    GString *text = g_string_new(NULL);
    for (guint first = 0, end = 1; first < distinct->len; first = end++) {
        while (end < distinct->len && shares_stem(names[first], names[end]))
            end++;
        g_string_append(text, first ? ", " : "");
        if (end - first > 1)
            append_numbers(text, names + first, end - first);
        else
            g_string_append(text, names[first]);
    }
    return g_string_free(text, FALSE);
}

static void render_deviations(CuPage *page, const GArray *deviations) {
    g_autoptr(CuTable) table = cu_table_new();
    cu_table_column(table, CU_COLUMN_PATH, "  WHERE");
    cu_table_column(table, CU_COLUMN_FIXED, "WHAT");
    cu_table_column(table, CU_COLUMN_PROSE, "HERE, AND IN THE FIRST GROUP");
    for (guint i = 0; i < deviations->len; i++) {
        const CuDeviation *deviation = &g_array_index(deviations, CuDeviation, i);
        cu_table_cell(table, CU_ROLE_PLAIN, "  %s", deviation->section);
        cu_table_cell(table, CU_ROLE_STRONG, "%s", deviation->key);
        cu_table_cell(table, CU_ROLE_PLAIN, "%s  (there: %s)", deviation->value ? deviation->value : "absent",
                      deviation->usual ? deviation->usual : "absent");
    }
    cu_page_table(page, table);
}

void cu_render_group(CuPage *page, const CuFleet *fleet, const CuGroup *group) {
    const guint count = group->nodes->len;
    if (group == fleet->groups->pdata[0]) {
        cu_page_add(page, CU_ROLE_GOOD, "%u %s: ", count, count > 1 ? "nodes agree" : "node");
    } else {
        cu_page_end(page);
        cu_page_add(page, CU_ROLE_WARN, "%u %s: ", count, count > 1 ? "nodes differ" : "node differs");
    }
    g_autofree char *names = fold_names(group->nodes);
    cu_page_line(page, CU_ROLE_STRONG, "%s", names);
    bool lacks_more = false;
    g_autoptr(GArray) deviations = cu_group_deviations(fleet, group, &lacks_more);
    if (deviations->len)
        render_deviations(page, deviations);
    if (lacks_more)
        cu_page_line(page, CU_ROLE_DIM, "  More values are absent here than the %d that are listed.",
                     CU_MOST_ABSENT_LISTED);
}

void cu_render_outliers(CuPage *page, const CuFleet *fleet) {
    if (fleet->outliers->len)
        cu_page_end(page);
    for (guint i = 0; i < fleet->outliers->len; i++) {
        const CuRate *outlier = &g_array_index(fleet->outliers, CuRate, i);
        cu_page_line(page, CU_ROLE_WARN, "%s: %s runs at %.0f %s, and the median is %.0f", outlier->node,
                     outlier->workload, outlier->rate, cu_rate_kinds[outlier->kind].unit, outlier->median);
    }
}
