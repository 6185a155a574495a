/* The GPU view's state, which gpu.c changes and gpu_draw.c paints. */
#pragma once

#include "gpu/programs/programs.h"
#include "gpu/survey.h"
#include "tui/render/chart.h"
#include "tui/screen/app.h"

/* What is shown below the GPUs. */
typedef enum { CU_PANEL_PROGRAMS, CU_PANEL_FIGURES, CU_PANEL_HEALTH } CuPanelPage;

typedef struct {
    CuApp *app;
    CuCaseSet case_set; /* one case of each library */
    char *toolkit;      /* the id of the one chosen here, or NULL */
    guint gpu;
    CuPanelPage page;
    bool shows_details;
    CuMonitor *monitor; /* while the view is shown */
    CuCensus *census;   /* the same */
    gint64 last_scan;
    CuSurvey *survey;  /* the latest check, which may be over; or NULL */
    CuBench *bench;    /* the latest, live or a race, which may be over; or NULL */
    gint64 last_load;  /* when a bench of ours was last at work */
    gint64 last_check; /* and a check */
    gint64 last_figure;
    CuTrace traces[CU_COMPONENT_COUNT]; /* by library */
    CuTrace utilisation;
} CuPanel;

/* The one chosen here, else the active one, else the selected one, else the newest. NULL if there is none. */
const CuToolkit *cu_panel_toolkit(const CuPanel *panel);
/* Whether a bench is in progress, and whether it is that and not paused. */
bool cu_panel_has_load(const CuPanel *panel);
bool cu_panel_is_working(const CuPanel *panel);
bool cu_panel_is_checking(const CuPanel *panel);
void cu_panel_draw(CuApp *app, void *state, CuBrowser *browser, CuRect area);
