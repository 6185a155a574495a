/* How each tool words each symptom.

   A pattern is literal text, of which the first four bytes are its anchor, with:
     %n %f %d   a word, or a quoted string, for the name, the file or the detail
     %n< %f<    at the start: the same for the word before the anchor
     %q         a quote of any kind, or none
     %*         any short text
   A space stands for any number of spaces. */
#pragma once

#include "core/doctor/log/symptom.h"

/* What makes a match CUDA's. */
typedef enum {
    CU_IF_ALWAYS,
    CU_IF_SYMBOL,
    CU_IF_IDENTIFIER,
    CU_IF_INTRINSIC, /* nvcc declares it only from some architecture on, which becomes the name */
    CU_IF_UNSYNCED,  /* a warp intrinsic from before those that end in _sync */
    CU_IF_MEMBER,    /* the detail is the type */
    CU_IF_LIBRARY,
    CU_IF_LIBRARY_FLAG,
    CU_IF_FILE_IS_LIBRARY,
    CU_IF_HEADER,
    CU_IF_PATH,
    CU_IF_IN_HEADER,
    CU_IF_STATUS, /* a number that cuenv has a rule for, on a line that speaks of CUDA */
    CU_IF_NUMBER,
} CuCondition;

typedef struct {
    CuSymptomKind kind;
    CuCondition condition;
    char text[88];
    char name[12]; /* for a message that has no word to take it from */
} CuPattern;

/* Ends with an empty one. Of those that match at one place, the first decides. */
extern const CuPattern cu_patterns[];
