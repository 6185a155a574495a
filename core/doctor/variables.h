/* The shell's variables: which of them name a toolkit, and where the user set them. */
#pragma once

#include "core/doctor/diagnosis.h"

/* Those that hold one toolkit's root, then NULL. */
extern const char *const cu_root_variables[];

/* Adds the start-up file's line that sets VARIABLE, if one does. One that mentions PART is preferred. */
void cu_evidence_origin(CuDiagnosis *c, CuFinding *finding, const char *variable, const char *part);
/* The command that takes FOLDER off a list such as LD_LIBRARY_PATH. */
const char *cu_variable_without(CuDiagnosis *c, const char *variable, const char *folder);
