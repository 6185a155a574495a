/* The user's settings as plain data. config/settings.c fills them in. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    CU_LIBRARY_PATH_AUTO,
    CU_LIBRARY_PATH_ALWAYS,
    CU_LIBRARY_PATH_NEVER,
} CuLibraryPath;

/* Their names, in that order, then NULL. */
extern const char *const cu_library_path_names[];

typedef enum {
    CU_THEME_DARK,
    CU_THEME_LIGHT,
    CU_THEME_MONO,
    CU_THEME_COUNT,
} CuTheme;

/* A variable to set whenever a toolkit that SPEC matches is selected. */
typedef struct {
    char *spec;
    char *name;
    char *value;
} CuExtraVariable;

typedef struct {
    GPtrArray *search_paths;
    GPtrArray *ignored_paths;
    GPtrArray *stores;    /* every folder of cuenv's installs; new ones go into the last */
    GPtrArray *variables; /* CuExtraVariable */
    GHashTable *aliases;  /* name to SPEC */
    CuLibraryPath library_path;
    bool run_path;
    CuTheme theme;
    char *channel;
    char *mirror;
    char *ca_file;
    char *host_compiler; /* the g++ that nvcc uses, or NULL to let cuenv choose */
} CuSettings;

CuSettings *cu_settings_new(const char *default_store);
void cu_settings_free(CuSettings *settings);

/* Where new installs go. */
const char *cu_settings_store(const CuSettings *settings);
