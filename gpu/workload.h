/* What can be measured. A case is one choice of each knob, and a case set has several choices for each. */
#pragma once

#include "core/base/json.h"
#include "core/facts/components.h"

typedef enum {
    CU_KNOB_WORKLOAD,
    CU_KNOB_TRANSFORM,
    CU_KNOB_SIZE,
    CU_KNOB_DISTRIBUTION,
    CU_KNOB_GENERATOR,
    CU_KNOB_MATRIX,
    CU_KNOB_PRECISION,
    CU_KNOB_TYPE,
    CU_KNOB_DIRECTION,
    CU_KNOB_COUNT,
} CuKnob;

/* The choices' names, each in the order of its enum. cuRAND goes first because it is ready soonest. */
#define CU_WORKLOADS "rand|fft|spmv|spmm|gemm|transfer"
#define CU_TRANSFORMS "c2c|r2c|c2r"
#define CU_DISTRIBUTIONS "uniform|normal"
#define CU_GENERATORS "philox|xorwow|mrg32k3a|mtgp32|mt19937|sobol32"
#define CU_MATRICES "stencil|irregular"
#define CU_PRECISIONS "single|double"
#define CU_TYPES "fp32|tf32|bf16|fp16|fp8"
#define CU_DIRECTIONS "to-gpu|to-host|peer"

typedef enum {
    CU_WORKLOAD_RAND,
    CU_WORKLOAD_FFT,
    CU_WORKLOAD_SPMV,
    CU_WORKLOAD_SPMM,
    CU_WORKLOAD_GEMM,
    CU_WORKLOAD_TRANSFER
} CuWorkload;
typedef enum { CU_TRANSFORM_C2C, CU_TRANSFORM_R2C, CU_TRANSFORM_C2R } CuTransform;
typedef enum { CU_DISTRIBUTION_UNIFORM, CU_DISTRIBUTION_NORMAL } CuDistribution;
typedef enum { CU_MATRIX_STENCIL, CU_MATRIX_IRREGULAR } CuMatrixKind;
typedef enum { CU_DIRECTION_TO_GPU, CU_DIRECTION_TO_HOST, CU_DIRECTION_PEER } CuDirection;
/* Only the first two are choices of the knob. The rest are what a matrix product's type leads to. */
typedef enum {
    CU_PRECISION_SINGLE,
    CU_PRECISION_DOUBLE,
    CU_PRECISION_TF32,
    CU_PRECISION_BF16,
    CU_PRECISION_FP16,
    CU_PRECISION_FP8,
    CU_PRECISION_COUNT
} CuPrecision;
typedef enum {
    CU_CEILING_COPY,
    CU_CEILING_FILL,
    CU_CEILING_COUNT,
    CU_CEILING_NONE = CU_CEILING_COUNT
} CuCeiling;

typedef struct {
    guint8 choice[CU_KNOB_COUNT]; /* 0 for a knob that the workload does not have */
} CuCase;

typedef struct {
    guint32 chosen[CU_KNOB_COUNT]; /* a bit for each choice */
} CuCaseSet;

/* Returned by value, as a CuVersionText is. */
typedef struct {
    char text[48];
} CuLabel;

typedef struct {
    CuComponentId library;
    CuCeiling ceiling;
    const char *unit; /* of its own rate; NULL if it has none but GB/s */
    const char *unit_key;
    guint knobs; /* a bit for each that it has */
} CuWorkloadFacts;

/* Also its option and its key in JSON. */
const char *cu_knob_name(CuKnob knob);
guint cu_knob_count(CuKnob knob);
CuLabel cu_knob_choice(CuKnob knob, guint choice);
/* NULL for none. */
const char *cu_ceiling_name(CuCeiling ceiling);

bool cu_case_is(CuCase which, CuWorkload workload);
const CuWorkloadFacts *cu_case_facts(CuCase which);
/* The name of a case's choice for one knob. */
CuLabel cu_case_choice(CuCase which, CuKnob knob);
/* Such as "fft c2c 4096 single". It is unique, and is stored with kept results. */
CuLabel cu_case_name(CuCase which);
bool cu_case_parse(const char *name, CuCase *which);

/* The three default workloads. */
CuCaseSet cu_case_set_default(void);
/* Those, and every matrix product and transfer: what a check of the machine's health measures. */
CuCaseSet cu_case_set_of_check(void);
/* Sets one knob from "all" or from names separated by commas. */
bool cu_case_set_parse(CuCaseSet *case_set, CuKnob knob, const char *names, GError **error);
/* Moves a knob that has one choice on by STEPS, around the ends. */
void cu_case_set_turn(CuCaseSet *case_set, CuKnob knob, int steps);
/* Every CuCase that it holds. */
GArray *cu_case_set_cases(const CuCaseSet *case_set);
/* Whether any of its workloads has this knob. */
bool cu_case_set_has_knob(const CuCaseSet *case_set, CuKnob knob);
/* Whether it has at most one case of each library that has a ceiling. A live bench keeps them all on the GPU.
 */
bool cu_case_set_fits_live(const CuCaseSet *case_set);
/* The options of `cuenv bench` that give it, each after a space. */
char *cu_case_set_options(const CuCaseSet *case_set);
