/* Fake NVIDIA libraries that compute on the CPU, for what no real GPU can be made to do. Time is counted, not
   measured: each call costs the bytes that it would move, at a set share of RATE.

   FAKE_GPU_FAULT  words of the form FUNCTION:WHAT. WHAT is a status to give, crash, hang, or for the calls
   that compute: skip (write nothing), short (leave the end unwritten) or wrong. FAKE_GPU_...    see
   fake_number's callers. */
#pragma once

#include "gpu/worker/abi.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define FAKE_PROTOTYPE(since, library, result, name, parameters) result name parameters;
CU_ABI_FUNCTIONS(FAKE_PROTOTYPE)

/* These live in the fake driver, which the others link to. */
double fake_number(const char *variable, double usual);
/* The same for one GPU: the variable may have a number for each, with commas between. */
double fake_number_of(const char *variable, int gpu, double usual);
extern int fake_device;
extern bool fake_has_context;
/* Whether the FAKE_GPU_CHANGE_AT-th timing has ended, after which FAKE_GPU_LATER_... hold. */
bool fake_has_changed(void);
extern int fake_timings;
bool fake_has_fault(const char *function, const char *what);
int fake_status(const char *function);
void fake_spend(double bytes, double share_of_rate);
double fake_milliseconds(void);

#define FAKE_ENTER()                                                                                         \
    if (fake_status(__func__))                                                                               \
    return fake_status(__func__)

/* Set when a library is built, so that two toolkits can differ. */
#ifndef SPEED
#define SPEED 1
#endif

static inline double fake_load(const void *array, size_t index, bool is_double) {
    return is_double ? ((const double *)array)[index] : ((const float *)array)[index];
}

static inline void fake_store(void *array, size_t index, bool is_double, double value) {
    if (is_double)
        ((double *)array)[index] = value;
    else
        ((float *)array)[index] = (float)value;
}

/* How many of COUNT results a call writes, and what it multiplies them by. */
static inline size_t fake_written(const char *function, size_t count) {
    return fake_has_fault(function, "skip") ? 0 : count - fake_has_fault(function, "short");
}

static inline double fake_gain(const char *function) {
    return fake_has_fault(function, "wrong") ? 1.05 : 1;
}
