#include "core/base/error.h"

#include <errno.h>

GQuark cu_error_quark(void) {
    return g_quark_from_static_string("cuenv-error");
}

void cu_error_set(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(CU_ERROR, 0, format, arguments));
    va_end(arguments);
}

void cu_error_set_errno(GError **error, const char *format, ...) {
    const int cause = errno;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(error, CU_ERROR, cause, "%s: %s", what, g_strerror(cause));
}
