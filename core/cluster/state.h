/* A snapshot's state, packed into a pool. A state is a list of sections, and a section is a list of texts.
   Equal states get the same id, in whatever order their keys came. */
#pragma once

#include "core/base/json.h"
#include "core/cluster/pool.h"

/* `cuenv snapshot` shortens every text to about a fifth of this. */
enum { CU_STATE_LONGEST_TEXT = 1024, CU_MOST_ABSENT_LISTED = 100 };

/* One value in which two states differ. A text is NULL where that state lacks it. The pool owns them all. */
typedef struct {
    const char *section;
    const char *key;
    const char *usual;
    const char *value;
} CuDeviation;

/* Whether STATE is an object of objects of texts, none too long. */
bool cu_state_is_valid(json_t *state);
CuPoolId cu_state_pack(CuPool *pool, json_t *state);
/* Adds the values of a packed state to the object STATE. */
void cu_state_unpack(const CuPool *pool, CuPoolId packed, json_t *state);

/* CuDeviation for each value of OWN that is not USUAL's. A toolkit that only one has counts once. So that one
   huge snapshot cannot be repeated for every other node, the list stops at CU_MOST_ABSENT_LISTED values that
   OWN lacks, and LACKS_MORE says whether there are others. */
GArray *cu_state_compare(const CuPool *pool, CuPoolId usual, CuPoolId own, bool *lacks_more);
