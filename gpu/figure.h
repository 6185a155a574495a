/* A measured rate with its noise, and when two of them differ. */
#pragma once

#include "core/base/json.h"

typedef struct {
    double median; /* in GB/s; 0 if there is none */
    double spread; /* half the distance from the 10th percentile to the 90th, in percent of the median */
} CuFigure;

typedef enum { CU_VERDICT_SAME, CU_VERDICT_SLOWER, CU_VERDICT_FASTER } CuVerdict;

typedef struct {
    double percent;
    double noise; /* in percent */
    CuVerdict verdict;
} CuDifference;

/* Sorts the RATES, of which there is at least one. */
CuFigure cu_figure_of(double *rates, size_t count);
/* Whether its samples differ as they do when something else takes turns on the GPU. */
bool cu_figure_is_unsteady(CuFigure figure);
/* How FIGURE stands to BASE. Only a difference beyond the noise has a verdict. */
CuDifference cu_figure_compare(CuFigure figure, CuFigure base);
const char *cu_verdict_name(CuVerdict verdict);

json_t *cu_figure_json(CuFigure figure);
CuFigure cu_figure_of_json(const json_t *object);
