/* Errors: cuenv could not do its job. A problem with the machine is a finding instead. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define CU_ERROR (cu_error_quark())
GQuark cu_error_quark(void);

/* Both set ERROR and give false, so that a caller can return them. The second appends errno's text. */
#define cu_fail(error, ...) (cu_error_set(error, __VA_ARGS__), false)
#define cu_fail_errno(error, ...) (cu_error_set_errno(error, __VA_ARGS__), false)

void cu_error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
void cu_error_set_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
