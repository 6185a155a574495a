/* Which header declares a name, going by its text. */
#pragma once

#include "core/doctor/diagnosis.h"

/* The header in FOLDER that has the identifier or Type.member NAME in its code, or NULL. */
const char *cu_folder_declares(CuDiagnosis *diagnosis, const char *folder, const char *name);
const char *cu_toolkit_declares(CuDiagnosis *diagnosis, const CuToolkit *toolkit, const char *name);
/* What a header's `#define NAME` turns it into, or NULL. */
const char *cu_header_renames(CuDiagnosis *diagnosis, const char *header, const char *name);
