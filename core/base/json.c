#include "core/base/json.h"

#include "core/base/files.h"
#include "core/base/text.h"

json_t *cu_json_text(const char *text) {
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

json_t *cu_json_version(CuVersion version) {
    return version.count ? json_string(cu_version_text(version).text) : json_null();
}

json_t *cu_json_strings(const GPtrArray *strings) {
    json_t *array = json_array();
    CU_EACH (const char *, text, strings)
        json_array_append_new(array, cu_json_text(text));
    return array;
}

const char *cu_json_get_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

json_t *cu_json_load(const char *path, size_t limit, GError **error) {
    g_autofree char *text = cu_file_read_text(path, limit, error);
    if (!text)
        return NULL;
    json_error_t problem;
    json_t *document = json_loads(text, 0, &problem);
    if (!document)
        cu_error_set(error, "%s:%d: %s", path, problem.line, problem.text);
    return document;
}
