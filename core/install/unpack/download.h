/* One archive on its way to a file. Threads fetch and hash it while another reads behind them. The file
   outlives a failure, so that the next try asks only for the rest. */
#pragma once

#include "core/install/net/net.h"
#include "core/install/plan.h"

typedef struct CuDownload CuDownload;

/* With LOCAL, PATH is the user's own whole copy, which is only checked. PACKAGE must outlive the result. */
CuDownload *cu_download_new(CuPackage *package, const char *path, bool local);
void cu_download_free(CuDownload *download);

/* Fetches what is missing, checks the whole, and fills in the package's sha256. */
void cu_download_run(CuDownload *download, CuNet *net);
typedef enum {
    CU_HELP_NOT_NEEDED,
    CU_HELP_GIVEN,
    CU_HELP_REFUSED, /* the request failed, perhaps as one connection too many */
} CuHelp;

/* From another thread: fetches one piece of a download that is running, if its own connection is slow. */
CuHelp cu_download_help(CuDownload *download, CuNet *net);
/* Ends one that will not run. */
void cu_download_abandon(CuDownload *download);

/* Waits for bytes at OFFSET. 0 at the end, and -1 if the download failed. */
gssize cu_download_read(CuDownload *download, gint64 offset, void *bytes, size_t count);
/* Waits for the verdict. */
bool cu_download_wait(CuDownload *download, GError **error);
gint64 cu_download_bytes(CuDownload *download);
/* After a failure: whether bytes kept from an earlier try may be to blame. They are gone now. */
bool cu_download_was_stale(const CuDownload *download);
/* Closes the file, and deletes it unless it is the user's. */
void cu_download_discard(CuDownload *download);
