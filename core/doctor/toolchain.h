/* Which nvcc, headers and toolkit a failed command used, going by the log's clues. What a tool does with a
   given command is left to core/resolve. */
#pragma once

#include "core/doctor/diagnosis.h"
#include "core/link/search_rule.h"

/* A file that a build took. */
typedef struct {
    const char *path; /* NULL if only the release is known, or nothing */
    CuVersion release;
    CuFactOrigin origin;
    CuFoundBy found_by;     /* for one that the resolver found */
    const char *why;        /* in words, for the evidence */
    bool follows_selection; /* under another toolkit the command would take that one's instead */
} CuBuildFile;

/* The nvcc that ran, or that would. */
CuBuildFile cu_toolchain_nvcc(CuDiagnosis *diagnosis, const CuSymptom *symptom);
/* A CuBuildFile for each copy of HEADER that COMMAND may have taken, the likeliest first. Only where COMMAND
   is NULL can there be several. */
GArray *cu_toolchain_headers(CuDiagnosis *diagnosis, const CuSymptom *symptom, const CuInvocation *command,
                             const char *header);
/* The first of those, or nothing. */
CuBuildFile cu_toolchain_header(CuDiagnosis *diagnosis, const CuSymptom *symptom, const CuInvocation *command,
                                const char *header);
/* The file that an input of a link stands for, or NULL. With COMMAND NULL, a plain cc is meant. */
const char *cu_toolchain_input(CuDiagnosis *diagnosis, const CuInvocation *command, const char *input);
/* The toolkit that a command is using, going by its folders and inputs, or else the shell's. May be NULL. */
const CuToolkit *cu_toolchain_toolkit(CuDiagnosis *diagnosis, const CuSymptom *symptom);
/* Whether a build that names PATH would name another toolkit's after a switch. */
bool cu_path_follows_selection(CuDiagnosis *diagnosis, const char *path);

/* Adds evidence such as "nvcc: /usr/bin/nvcc (CUDA 11.5); the first on PATH". */
void cu_evidence_of_file(CuDiagnosis *diagnosis, CuFinding *finding, const char *what, CuBuildFile file);
