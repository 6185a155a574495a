/* Questions that take time, which the screen puts to a copy of itself that runs as a child job. */
#pragma once

#include "core/base/finding.h"
#include "core/base/job.h"

typedef struct CuApp CuApp;
typedef void (*CuAppCallback)(CuApp *app, void *data);

/* Each comment names the argument. */
typedef enum {
    CU_QUERY_CHECKUP, /* a folder, or NULL for here */
    CU_QUERY_EXPLAIN, /* the path of a log */
    CU_QUERY_COUNT,
} CuQueryKind;

typedef struct {
    CuApp *app;
    CuJob *job;          /* NULL once it is over */
    json_t *answer;      /* NULL until then, and if it failed */
    GPtrArray *findings; /* those in the answer */
    GError *error;
    CuAppCallback on_end; /* may be NULL */
    void *data;
} CuQuery;

/* The job gets the variables of CONTEXT. A query that cannot start is returned as failed. */
CuQuery *cu_query_start(CuApp *app, const CuContext *context, CuQueryKind kind, const char *argument);
/* Ends the job if it still runs. */
void cu_query_free(CuQuery *query);

/* In the job: answers the query that the program's ARGUMENTS name, and gives the exit status. */
int cu_query_answer(const CuContext *context, char *const *arguments);
extern const char *const cu_query_names[CU_QUERY_COUNT];
