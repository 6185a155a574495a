/* Finds every pattern in a line in one pass. */
#pragma once

#include "core/doctor/log/patterns.h"

enum { CU_WORD_BYTES = 1024 };

typedef struct {
    const CuPattern *pattern;
    const char *line;
    size_t length;
    const char *anchor; /* where in the line it matched */
    char name[CU_WORD_BYTES];
    char file[CU_WORD_BYTES];
    char detail[CU_WORD_BYTES];
} CuMatch;

typedef struct CuMatcher CuMatcher;
/* Gives whether the match counts. If not, later patterns are tried at the same place. It may edit the words.
 */
typedef bool (*CuMatchHandler)(CuMatch *match, void *data);

CuMatcher *cu_matcher_new(void);
/* LINE is padded as lines.h says. Gives whether it looks like a command. */
bool cu_matcher_scan(const CuMatcher *matcher, const char *line, size_t length, CuMatchHandler handler,
                     void *data);
