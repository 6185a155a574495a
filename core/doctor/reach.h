/* Which compiler, headers and libraries a failed command reached, and why. */
#pragma once

#include "core/doctor/diagnosis.h"

/* Why headers count as reached when a message, and no command, shows them. */
#define CU_NAMED_IN_LOG "the log names its folder"

typedef struct {
    const char *path; /* NULL if only the release is known, or nothing */
    const char *why;
    CuVersion release;
    bool follows_selection; /* under another toolkit the command would reach that one's instead */
} CuReached;

/* The symptom's command: from the log, or else from the build folder that the log names. May be NULL. */
const CuInvocation *cu_reach_command(CuDiagnosis *c, const CuSymptom *symptom);

/* The nvcc that ran, or that would. */
CuReached cu_reach_nvcc(CuDiagnosis *c, const CuSymptom *symptom);
/* A CuReached for each copy of HEADER that COMMAND may have taken, the likeliest first. Where COMMAND is NULL
   there may be several. */
GArray *cu_reach_headers(CuDiagnosis *c, const CuSymptom *symptom, const CuInvocation *command,
                         const char *header);
/* The file that an input of a link stands for, or NULL. COMMAND may be NULL. */
const char *cu_reach_input(CuDiagnosis *c, const CuInvocation *command, const char *input);
/* The toolkit that a command is using, going by its folders and inputs, or else the shell's. May be NULL. */
const CuToolkit *cu_reach_toolkit(CuDiagnosis *c, const CuSymptom *symptom);
/* Whether a build that names PATH would name another toolkit's after a switch. */
bool cu_path_follows_selection(CuDiagnosis *c, const char *path);

/* Such as "PATH leads to /usr/bin/nvcc (CUDA 11.5)". */
void cu_evidence_reached(CuDiagnosis *c, CuFinding *finding, const char *what, CuReached reached);
