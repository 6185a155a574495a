/* Questions that take time, which the screen puts to a copy of itself that runs as a child job. */
#pragma once

#include "core/base/finding.h"
#include "core/base/job.h"
#include "tui/screen/watch.h"

/* Each comment names the arguments. */
typedef enum {
    CU_INQUIRY_CHECKUP,  /* a folder, or NULL for here */
    CU_INQUIRY_EXPLAIN,  /* the path of a log */
    CU_INQUIRY_PACKAGES, /* a Python environment, or NULL for the active one */
    CU_INQUIRY_MATRIX,   /* a shell command, then SPECs; it answers again at each change */
    CU_INQUIRY_COUNT,
} CuInquiryKind;

typedef struct {
    GArray *watches;
    CuJob *job;          /* NULL once it is over */
    json_t *answer;      /* the latest, or NULL */
    GPtrArray *findings; /* those in the answer */
    GError *error;
    CuAppCallback on_end; /* may be NULL; it may free the inquiry */
    void *data;
} CuInquiry;

/* The job gets the variables of CONTEXT. ARGUMENTS end with NULL. An inquiry that cannot start is returned as
 * failed. */
CuInquiry *cu_inquiry_start(GArray *watches, const CuContext *context, CuInquiryKind kind,
                            const char *const *arguments);
/* Ends the job if it still runs, and keeps what it has answered. */
void cu_inquiry_cancel(CuInquiry *inquiry);
void cu_inquiry_free(CuInquiry *inquiry);

/* In the job: answers the inquiry that the program's ARGUMENTS name, and gives the exit status. */
int cu_inquiry_answer(const CuContext *context, char *const *arguments);
/* The arguments of an inquiry that takes one, which may be NULL. */
#define CU_ARGUMENT(word) ((const char *const[]){word, NULL})

extern const char *const cu_inquiry_names[CU_INQUIRY_COUNT];
