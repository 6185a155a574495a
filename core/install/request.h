/* What a front end asks of the private program cuenv-install. Any field may be NULL. Paths are absolute. */
#pragma once

#include "core/base/context.h"
#include "core/base/json.h"
#include "core/install/catalog.h"

typedef enum {
    CU_OPERATION_AVAILABLE,
    CU_OPERATION_INSTALL,
    CU_OPERATION_LOCK,
    CU_OPERATION_FETCH,
    CU_OPERATION_VERIFY,
    CU_OPERATION_REMOVE,
    CU_OPERATION_CACHE,
    CU_OPERATION_CLEAN,
    CU_OPERATION_COUNT,
} CuOperation;

typedef struct {
    CuOperation operation;
    const char *spec; /* a version, latest or auto */
    const char *root; /* an install to add to, repair, verify or remove */
    const char *from;
    const char *channel;
    const char *mirror;
    const char *profile;
    const char *with;
    const char *arch;
    const char *lock;
    const char *file;     /* a .run installer */
    const char *checksum; /* of that file */
    const char *archives; /* a folder to look in before the network */
    const char *output;
    const char *store;
    bool refresh; /* do not use a cached index */
    bool force;   /* remove all of an install whose record is lost */
    /* From the settings, which cu_request_json fills in: */
    const char *set_channel;
    const char *set_mirror;
    const char *ca_file;
} CuRequest;

json_t *cu_request_json(const CuContext *context, CuRequest request);
/* The result borrows from DOCUMENT. */
CuRequest cu_request_parse(const json_t *document);

/* The source when none is named. CHANNEL is the setting. */
CuSourceId cu_source_default(const CuContext *context, const char *channel);
