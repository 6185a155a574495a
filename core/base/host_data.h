/* Certificates, terminal descriptions and locales, which each distribution keeps in its own way. */
#pragma once

#include "core/base/context.h"

/* The file of certificate authorities that this system trusts. On a system that has none, it is the one that
   the portable build carries. NULL if there is neither. */
char *cu_host_certificates(const CuContext *context);

/* Lets curses fall back on the terminal descriptions that the portable build carries. Call before newterm. */
void cu_host_add_terminals(const CuContext *context);

/* Makes this process read and write names as UTF-8, whatever the user's locale. Call before any thread. */
void cu_host_use_utf8(const CuContext *context);
