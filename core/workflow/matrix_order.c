#include "core/workflow/matrix_order.h"

#include "core/base/text.h"

/* Consecutive entries that all wait. */
typedef struct {
    guint first;
    guint count;
} Gap;

static CuMatrixState state_at(const GPtrArray *entries, guint index) {
    return ((const CuMatrixEntry *)entries->pdata[index])->state;
}

static Gap gap_from(const GPtrArray *entries, guint first) {
    Gap gap = {first, 0};
    while (first + gap.count < entries->len && state_at(entries, first + gap.count) == CU_MATRIX_WAITING)
        gap.count++;
    return gap;
}

/* An end of the whole range goes first, since a project often works up to there. */
static CuMatrixEntry *pick(const GPtrArray *entries, Gap gap) {
    if (gap.first + gap.count == entries->len)
        return entries->pdata[entries->len - 1];
    return entries->pdata[gap.first == 0 ? 0 : gap.first + gap.count / 2];
}

static bool is_under_way(CuMatrixState state) {
    return state == CU_MATRIX_INSTALLING || state == CU_MATRIX_RUNNING;
}

/* Whether an end of the releases that work, from OLDEST to NEWEST, lies in the gap and is not being sought.
 */
static bool may_hold_end(const GPtrArray *entries, Gap gap, guint oldest, guint newest) {
    const guint after = gap.first + gap.count;
    if (after == oldest)
        return gap.first == 0 || !is_under_way(state_at(entries, gap.first - 1));
    return gap.first == newest + 1 && (after == entries->len || !is_under_way(state_at(entries, after)));
}

static CuMatrixEntry *bisect(const CuMatrix *matrix) {
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    CU_EACH (CuMatrixEntry *, entry, matrix->entries)
        if (entry->state != CU_MATRIX_UNAVAILABLE)
            g_ptr_array_add(entries, entry);
    guint oldest = 0;
    guint newest = 0;
    const bool has_passed = g_ptr_array_find(entries, cu_matrix_oldest_passed(matrix), &oldest) &&
                            g_ptr_array_find(entries, cu_matrix_newest_passed(matrix), &newest);
    Gap widest = {0};
    for (guint i = 0; i < entries->len; i++) {
        const Gap gap = gap_from(entries, i);
        if (gap.count > widest.count && (!has_passed || may_hold_end(entries, gap, oldest, newest)))
            widest = gap;
        i += gap.count;
    }
    return widest.count ? pick(entries, widest) : NULL;
}

CuMatrixEntry *cu_matrix_next(const CuMatrix *matrix) {
    if (matrix->request.bisects)
        return bisect(matrix);
    CU_EACH (CuMatrixEntry *, entry, matrix->entries)
        if (entry->state == CU_MATRIX_WAITING)
            return entry;
    return NULL;
}
