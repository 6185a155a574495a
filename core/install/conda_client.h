/* The user's own conda client: micromamba, mamba or conda. */
#pragma once

#include "core/base/context.h"
#include "core/base/json.h"

bool cu_conda_has_client(const CuContext *context);
/* Its settings on channels, or an empty object if there is no client. One that cannot answer is an error,
   since going to the public mirror might bypass a company's own. */
json_t *cu_conda_client_settings(const CuContext *context, GError **error);
