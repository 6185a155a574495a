/* A plan as data: the steps that every shell's script, `exec` and each export carry out. */
#pragma once

#include "core/facts/variables.h"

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
void cu_env_plan_free(CuEnvPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuEnvPlan, cu_env_plan_free)

/* The step for the variable NAME, or NULL. */
CuEnvStep *cu_env_plan_find(const CuEnvPlan *plan, const char *name);
/* Adds a step, in place of an earlier one for the same name. */
void cu_env_plan_add(CuEnvPlan *plan, CuEnvStepKind kind, const char *name, const char *value);
/* The same, where each @ in PATTERN stands for the plan's root. */
void cu_env_plan_add_in_root(CuEnvPlan *plan, CuEnvStepKind kind, const char *name, const char *pattern);
/* Puts the root's libraries first on LD_LIBRARY_PATH. */
void cu_env_plan_add_library_path(CuEnvPlan *plan);
/* The variables that the plan may change, separated by colons. */
char *cu_env_plan_names(const CuEnvPlan *plan);
