/* What cuenv-install does. Each gives the result that its task reports. */
#pragma once

#include "core/install/request.h"

typedef json_t *(*CuOperationRunner)(const CuContext *context, const CuRequest *request, GError **error);

json_t *cu_operation_available(const CuContext *context, const CuRequest *request, GError **error);
json_t *cu_operation_install(const CuContext *context, const CuRequest *request, GError **error);
json_t *cu_operation_fetch(const CuContext *context, const CuRequest *request, GError **error);
json_t *cu_operation_verify(const CuContext *context, const CuRequest *request, GError **error);
json_t *cu_operation_remove(const CuContext *context, const CuRequest *request, GError **error);

/* Tells the front end that another cuenv holds the lock. */
void cu_operation_announce_wait(void);
