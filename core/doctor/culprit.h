/* Which program a runtime error came from. The runtime's messages name none, but the lines around them may.
 */
#pragma once

#include "core/doctor/diagnosis.h"

/* The binary that the log shows running, or speaking, last before SYMPTOM. NULL if it shows none. */
const CuBinary *cu_culprit_named(CuDiagnosis *c, const CuSymptom *symptom);
/* Whether SYMPTOM is a Python exception, and so from no program in the folder. */
bool cu_culprit_is_python(const CuSymptom *symptom);
