#include "core/toolkit/comparison.h"

#include "core/facts/releases.h"

char *cu_toolkit_architectures(const CuToolkit *toolkit) {
    const CuSeries *series = cu_series_limits(toolkit->version);
    guint lowest = 0;
    guint highest = 0;
    if (!series || !cu_series_arch_range(series, &lowest, &highest))
        return NULL;
    return g_strdup_printf("sm_%u-%u", lowest, highest);
}

static char *newest_gcc(const CuToolkit *toolkit) {
    return toolkit->gcc_max ? g_strdup_printf("%u", toolkit->gcc_max) : NULL;
}

static char *newest_clang(const CuToolkit *toolkit) {
    return toolkit->clang_max ? g_strdup_printf("%u", toolkit->clang_max) : NULL;
}

char *cu_toolkit_least_driver(const CuToolkit *toolkit) {
    const CuSeries *series = cu_series_limits(toolkit->version);
    return series ? g_strdup(series->least_driver) : NULL;
}

static void free_row(void *data) {
    CuComparisonRow *row = data;
    for (guint i = 0; i < row->count; i++)
        g_free(row->values[i].text);
    g_free(row);
}

static CuComparisonRow *new_row(const char *name, const char *title, guint count) {
    CuComparisonRow *row = g_malloc0(sizeof *row + count * sizeof row->values[0]);
    row->name = name;
    row->title = title;
    row->count = count;
    return row;
}

static void add_row(GPtrArray *rows, CuComparisonRow *row) {
    bool has_value = false;
    for (guint i = 0; i < row->count; i++) {
        has_value |= row->values[i].text != NULL;
        row->differs |= g_strcmp0(row->values[i].text, row->values[0].text) != 0;
    }
    if (has_value)
        g_ptr_array_add(rows, row);
    else
        free_row(row);
}

GPtrArray *cu_comparison_new(const GPtrArray *toolkits) {
    static const struct {
        const char *name;
        const char *title;
        char *(*read)(const CuToolkit *);
    } limits[] = {
        {"architectures", "GPUs", cu_toolkit_architectures},
        {"gcc_max", "newest gcc", newest_gcc},
        {"clang_max", "newest clang", newest_clang},
        {"least_driver", "least driver", cu_toolkit_least_driver},
    };
    GPtrArray *rows = g_ptr_array_new_with_free_func(free_row);
    for (CuComponentId id = 0; id < CU_COMPONENT_COUNT; id++) {
        CuComparisonRow *row = new_row(cu_component(id)->name, cu_component(id)->title, toolkits->len);
        for (guint i = 0; i < toolkits->len; i++) {
            const CuPart *part = &((const CuToolkit *)toolkits->pdata[i])->parts[id];
            row->values[i] = (CuComparedValue){cu_part_describe(part), part->status};
        }
        add_row(rows, row);
    }
    for (size_t limit = 0; limit < G_N_ELEMENTS(limits); limit++) {
        CuComparisonRow *row = new_row(limits[limit].name, limits[limit].title, toolkits->len);
        for (guint i = 0; i < toolkits->len; i++)
            row->values[i].text = limits[limit].read(toolkits->pdata[i]);
        add_row(rows, row);
    }
    return rows;
}
