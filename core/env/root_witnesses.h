/* Witnesses let a script see, without starting a process, that the install behind a standard root is
   unchanged. For each, the root has a link .cuenv/N to a file of the install, and an empty file .cuenv/N.time
   with the modification time that the file had. */
#pragma once

#include "core/toolkit/toolkit.h"

/* The files that change when the install is upgraded or gains a library. */
GPtrArray *cu_root_witnesses(const CuToolkit *toolkit);
/* A POSIX shell condition that holds while none of them has changed. */
char *cu_root_witness_test(const char *root);
