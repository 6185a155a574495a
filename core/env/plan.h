/* The plan of a switch: the steps that every shell's script, `exec` and each export carry out. */
#pragma once

#include "core/toolkit/toolkit.h"

typedef enum {
    CU_ENV_STEP_SET,
    CU_ENV_STEP_UNSET,
    CU_ENV_STEP_PREPEND,      /* one or more folders, between colons, to the front of a list */
    CU_ENV_STEP_APPEND_FLAGS, /* options, between spaces, after those that are there */
    CU_ENV_STEP_CLEAN,        /* only takes other toolkits off a list; a format that cannot do so skips it */
    CU_ENV_STEP_KINDS,
} CuEnvStepKind;

typedef struct {
    CuEnvStepKind kind;
    char *name;
    char *value;
} CuEnvStep;

typedef struct {
    char *id;
    char *title;  /* such as "CUDA 12.6.3 (conda-1a2b3c4d)" */
    char *source; /* the install; NULL in the plan that only undoes */
    char *root;   /* its standard root */
    GPtrArray *steps;
    GPtrArray *notes; /* what the user should know of this choice */
} CuEnvPlan;

/* The plan that undoes any other. */
CuEnvPlan *cu_env_plan_new(void);
/* The plan for an examined toolkit, whose standard root is made in ROOTS (NULL for the user's own).
   With TOOLKIT NULL, the plan that undoes. */
CuEnvPlan *cu_env_plan_for(const CuContext *context, const CuToolkit *toolkit, const char *roots,
                           GError **error);
void cu_env_plan_free(CuEnvPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuEnvPlan, cu_env_plan_free)

/* Adds a step, in place of an earlier one for the same name. */
void cu_env_plan_add(CuEnvPlan *plan, CuEnvStepKind kind, const char *name, const char *value);
/* The same, where each @ in PATTERN stands for the plan's root. */
void cu_env_plan_add_in_root(CuEnvPlan *plan, CuEnvStepKind kind, const char *name, const char *pattern);
/* The variables that the plan may change, separated by colons. */
char *cu_env_plan_names(const CuEnvPlan *plan);

const char *cu_step_verb(CuEnvStepKind kind);
/* What separates the entries of a variable that cuenv adds to, or '\0' for one that it sets whole. */
char cu_variable_separator(const char *name);
/* Whether NAME can be a variable's in every shell. */
bool cu_variable_is_valid(const char *name);
