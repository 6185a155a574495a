/* Which program a runtime error came from. The runtime's messages name none, but the lines around them may.
 */
#pragma once

#include "core/doctor/diagnosis.h"

/* The programs in the diagnosis's folder and in its build and bin, for an error that names none. */
GPtrArray *cu_folder_programs(CuDiagnosis *diagnosis);
/* The program that a message of the loader names, by its path or as found on PATH. May be NULL. */
const char *cu_program_in_message(CuDiagnosis *diagnosis, const CuSymptom *symptom);
/* The binary that the log shows being started, or signing a message, last before SYMPTOM. NULL if it shows
 * none. */
const CuBinary *cu_failed_program(CuDiagnosis *diagnosis, const CuSymptom *symptom);
/* Whether SYMPTOM is a Python exception, and so from no program in the folder. */
bool cu_failed_in_python(const CuSymptom *symptom);
