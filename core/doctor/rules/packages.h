/* The rules on the Python environment that a diagnosis is about. */
#pragma once

#include "core/doctor/diagnosis.h"
#include "core/python/packages.h"

/* The environment in or of the folder that the user named, or else this shell's. The caller owns it. */
CuPythonEnv *cu_local_python(CuDiagnosis *diagnosis);
/* What `cuenv packages` finds in it. */
GPtrArray *cu_check_packages(CuDiagnosis *diagnosis);
/* Whether the project in that folder, or the one that owns that environment, has CUDA sources to compile. */
bool cu_project_compiles(CuDiagnosis *diagnosis);
/* In wheels.c: the first library in SITE that matches PATTERN and loses to another on LD_LIBRARY_PATH. */
CuFinding *cu_judge_shadowed_wheels(CuDiagnosis *diagnosis, const char *site, const char *pattern);
