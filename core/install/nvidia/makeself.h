/* The shell script at the start of a .run installer. It is read as text and never run. */
#pragma once

#include "core/base/error.h"

enum { CU_MAKESELF_HEAD_BYTES = 256 * 1024 };

typedef struct {
    gint64 start;      /* of the payload */
    gint64 size;       /* from there to the end of the file */
    char checksum[65]; /* the payload's SHA-256 or MD5; empty if it has neither */
} CuMakeself;

/* HEAD is the start of the file, with a NUL after it. */
bool cu_makeself_parse(const char *head, gint64 file_size, CuMakeself *header, GError **error);
