/* Runs rules, and orders, merges and confirms what they find. No rule sees another's findings. */
#pragma once

#include "core/doctor/diagnosis.h"

/* Which symptoms of a kind a rule is asked about. */
typedef enum {
    CU_ASK_FIRST, /* the first, though the rule may read the others from the log */
    CU_ASK_UNTIL_FOUND,
    CU_ASK_EACH,
} CuAsk;

enum { CU_RULE_KINDS = 6 };

/* A rule of `explain`, with one of the two functions. Once it finds something, later rules are not asked
   about that kind of symptom, nor about the kinds that follow from the cause. */
typedef struct {
    CuFinding *(*find)(CuDiagnosis *diagnosis, const CuSymptom *symptom); /* NULL for nothing */
    GPtrArray *(*find_several)(CuDiagnosis *diagnosis, const CuSymptom *symptom);
    CuSymptomKind reads[CU_RULE_KINDS];
    CuSymptomKind consequences[CU_RULE_KINDS];
    CuAsk ask;
    bool is_last_resort; /* it is asked only while no cause has been found */
} CuRule;

/* A rule of `doctor`, which starts from the machine alone. */
typedef struct {
    CuFinding *(*find)(CuDiagnosis *diagnosis);
    GPtrArray *(*find_several)(CuDiagnosis *diagnosis);
} CuCheck;

/* Both give findings in the order of their rules, with those that are only information last. */
GPtrArray *cu_engine_explain(CuDiagnosis *diagnosis, const CuRule *rules, size_t count);
/* Nothing has failed yet, so these findings are at most warnings. */
GPtrArray *cu_engine_check(CuDiagnosis *diagnosis, const CuCheck *checks, size_t count);

/* Moves the findings that are only information to the end. */
void cu_engine_order(GPtrArray *findings);
