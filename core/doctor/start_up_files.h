/* Where the user set a variable. */
#pragma once

#include "core/doctor/diagnosis.h"

/* Adds as evidence the start-up file's line that sets VARIABLE, if one does. A line that mentions PART is
   preferred. Both may be NULL. */
void cu_evidence_of_setting(CuDiagnosis *diagnosis, CuFinding *finding, const char *variable,
                            const char *part);
