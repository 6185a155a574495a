#include "gpu/figure.h"

#include <stdlib.h>

/* In percent. One process's samples do not show how much the next process will differ. */
static const double noise_between_runs = 2;

/* In percent. Matrix products at the power limit spread by up to 12, and a shared GPU's figures by 30 to 90.
 */
static const double widest_steady_spread = 25;

static int compare_rates(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static double quantile(const double *sorted, size_t count, double share) {
    const double place = share * (double)(count - 1);
    const size_t below = (size_t)place;
    return sorted[below] + (place - (double)below) * (sorted[MIN(below + 1, count - 1)] - sorted[below]);
}

CuFigure cu_figure_of(double *rates, size_t count) {
    qsort(rates, count, sizeof *rates, compare_rates);
    const double median = quantile(rates, count, 0.5);
    return (CuFigure){median, 100 * (quantile(rates, count, 0.9) - quantile(rates, count, 0.1)) / 2 / median};
}

bool cu_figure_is_unsteady(CuFigure figure) {
    return figure.spread > widest_steady_spread;
}

CuDifference cu_figure_compare(CuFigure figure, CuFigure base) {
    CuDifference difference = {100 * (figure.median / base.median - 1),
                               figure.spread + base.spread + noise_between_runs, CU_VERDICT_SAME};
    /* Measured against the larger, so that the verdict does not depend on which is the base. */
    if (100 * ABS(figure.median - base.median) > difference.noise * MAX(figure.median, base.median))
        difference.verdict = difference.percent < 0 ? CU_VERDICT_SLOWER : CU_VERDICT_FASTER;
    return difference;
}

const char *cu_verdict_name(CuVerdict verdict) {
    static const char *const names[] = {"same", "slower", "faster"};
    return names[verdict];
}

json_t *cu_figure_json(CuFigure figure) {
    return figure.median > 0
               ? json_pack("{sf sf}", "gb_per_s", figure.median, "spread_percent", figure.spread)
               : json_pack("{sn sn}", "gb_per_s", "spread_percent");
}

CuFigure cu_figure_of_json(const json_t *object) {
    return (CuFigure){json_number_value(json_object_get(object, "gb_per_s")),
                      json_number_value(json_object_get(object, "spread_percent"))};
}
