#include "core/cluster/difference.h"

#include "core/base/text.h"

#include <string.h>

enum { MOST_DIGITS = 9 };

static void compare_sections(GArray *deviations, const char *name, json_t *usual, json_t *own) {
    const bool whole_toolkit = (!usual || !own) && json_object_get(usual ? usual : own, "version");
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(own, key, value) {
        const CuDeviation deviation = {name, key, cu_json_get_text(usual, key), json_string_value(value)};
        if (g_strcmp0(deviation.usual, deviation.value) != 0 &&
            (!whole_toolkit || g_str_equal(key, "version")))
            g_array_append_val(deviations, deviation);
    }
    json_object_foreach(usual, key, value) {
        const CuDeviation deviation = {name, key, json_string_value(value), NULL};
        if (!json_object_get(own, key) && (!whole_toolkit || g_str_equal(key, "version")))
            g_array_append_val(deviations, deviation);
    }
}

GArray *cu_group_deviations(const CuGroup *usual, const CuGroup *group) {
    GArray *deviations = g_array_new(FALSE, FALSE, sizeof(CuDeviation));
    const char *name = NULL;
    json_t *section = NULL;
    json_object_foreach(group->state, name, section)
        compare_sections(deviations, name, json_object_get(usual->state, name), section);
    json_object_foreach(usual->state, name, section) if (!json_object_get(group->state, name))
        compare_sections(deviations, name, section, NULL);
    return deviations;
}

static int compare_rates(const void *left, const void *right) {
    const double difference = ((const CuOutlier *)left)->rate - ((const CuOutlier *)right)->rate;
    const int by_workload = strcmp(((const CuOutlier *)left)->workload, ((const CuOutlier *)right)->workload);
    return by_workload ? by_workload : (difference > 0) - (difference < 0);
}

GArray *cu_fleet_outliers(const CuFleet *fleet) {
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(CuOutlier));
    CU_EACH (const CuNodeRates *, measured, fleet->rates) {
        const char *workload = NULL;
        json_t *rate = NULL;
        json_object_foreach(measured->rates, workload, rate)
            g_array_append_vals(all, &(CuOutlier){measured->node, workload, json_number_value(rate), 0}, 1);
    }
    g_array_sort(all, compare_rates);
    CuOutlier *rates = (CuOutlier *)(void *)all->data;
    GArray *outliers = g_array_new(FALSE, FALSE, sizeof(CuOutlier));
    for (guint first = 0, end = 0; first < all->len; first = end) {
        while (end < all->len && g_str_equal(rates[end].workload, rates[first].workload))
            end++;
        for (guint i = first; i < end; i++) {
            rates[i].median = rates[(first + end) / 2].rate;
            if (ABS(rates[i].rate - rates[i].median) * 100 > rates[i].median * CU_OUTLIER_PERCENT)
                g_array_append_val(outliers, rates[i]);
        }
    }
    return outliers;
}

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
        g_string_append_printf(text, "%s%s%s%s", first ? "," : "", names[first] + stem,
                               last > first ? "-" : "", last > first ? names[last] + stem : "");
    }
    g_string_append_c(text, ']');
}

char *cu_nodes_fold(const GPtrArray *nodes) {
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
