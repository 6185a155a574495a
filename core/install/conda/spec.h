/* conda's versions (CEP 33), and the match specs that a record's dependencies use (CEP 29). */
#pragma once

#include <glib.h>
#include <stdbool.h>

int cu_conda_compare(const char *left, const char *right);
/* The package that SPEC, such as "cuda-version >=12.6,<12.7.0a0", is about. */
char *cu_conda_spec_name(const char *spec);
/* Whether a package of that name satisfies SPEC. */
bool cu_conda_spec_matches(const char *spec, const char *version, const char *build);
