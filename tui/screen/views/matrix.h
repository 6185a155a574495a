/* The Matrix view's state, shared by its keys and its drawing. */
#pragma once

#include "tui/screen/app.h"

typedef struct {
    char *specs;        /* as they were typed */
    char *command;      /* for sh */
    CuInquiry *run;     /* NULL before the first; kept when it is over, for its results */
    bool has_replied;   /* to the question about downloads */
    bool has_downloads; /* that were agreed to */
} CuMatrixView;

/* The plans of the downloads that wait for consent, or NULL. */
const json_t *cu_matrix_view_downloads(const CuMatrixView *view);
/* Such as "2 of 5 done. Running under 12.6". */
char *cu_matrix_view_progress(CuApp *app, void *state);
void cu_matrix_view_draw(CuApp *app, void *state, CuBrowser *browser, CuRect area);
