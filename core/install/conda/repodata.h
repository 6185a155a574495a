/* repodata.json, read as a stream. Only CUDA's records reach the JSON parser, so neither time nor memory
   goes on the other 99%. */
#pragma once

#include "core/base/json.h"
#include "core/install/conda/names.h"
#include "core/install/net/net.h"

typedef struct CuRepodata CuRepodata;

CuRepodata *cu_repodata_new(CuNameTest keeps);
void cu_repodata_free(CuRepodata *repodata);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuRepodata, cu_repodata_free)

/* A CuSink for the JSON text. */
bool cu_repodata_feed(const char *bytes, size_t count, void *repodata, GError **error);
/* An object from each package's URL to its record. URL is the index's own. */
json_t *cu_repodata_finish(CuRepodata *repodata, const char *url, GError **error);

/* The same from a server. URL may end in .zst. */
json_t *cu_repodata_fetch(CuNet *net, const char *url, CuNameTest keeps, GError **error);

/* Adds FILES, from file names to records, to RECORDS, under their URLs in the folder BASE, which may be NULL
   or relative to the index's URL. */
void cu_repodata_locate(json_t *records, json_t *files, const char *url, const char *base);
/* The folder BASE as seen from URL, with a slash at the end. */
char *cu_repodata_folder(const char *url, const char *base);
