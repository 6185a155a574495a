#include "core/install/request.h"

#include "core/install/conda/client.h"

#include <stddef.h>

// clang-format off
#define FIELD(name) {#name, offsetof(CuRequest, name)}
// clang-format on

static const struct {
    const char *name;
    size_t offset;
} fields[] = {
    FIELD(spec),   FIELD(root),  FIELD(from),        FIELD(channel),    FIELD(mirror),   FIELD(profile),
    FIELD(with),   FIELD(arch),  FIELD(lock),        FIELD(file),       FIELD(checksum), FIELD(archives),
    FIELD(output), FIELD(store), FIELD(set_channel), FIELD(set_mirror), FIELD(ca_file),
};

json_t *cu_request_json(const CuContext *context, CuRequest request) {
    request.store = request.store ? request.store : cu_settings_store(context->settings);
    request.set_channel = context->settings->channel;
    request.set_mirror = context->settings->mirror;
    request.ca_file = context->settings->ca_file;
    json_t *document = json_pack("{si sb sb}", "operation", request.operation, "refresh", request.refresh,
                                 "force", request.force);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        json_object_set_new(document, fields[i].name,
                            cu_json_text(G_STRUCT_MEMBER(const char *, &request, fields[i].offset)));
    return document;
}

CuRequest cu_request_parse(const json_t *document) {
    CuRequest request = {
        .operation = (CuOperation)json_integer_value(json_object_get(document, "operation")),
        .refresh = json_is_true(json_object_get(document, "refresh")),
        .force = json_is_true(json_object_get(document, "force")),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        G_STRUCT_MEMBER(const char *, &request, fields[i].offset) =
            cu_json_get_text(document, fields[i].name);
    return request;
}

CuSourceId cu_source_default(const CuContext *context, const char *channel) {
    return channel || cu_conda_has_client(context) ? CU_SOURCE_CONDA : CU_SOURCE_NVIDIA;
}
