/* What the screen's one poll() waits for, kept as a GArray of CuWatch. */
#pragma once

#include <glib.h>

typedef struct CuApp CuApp;
typedef void (*CuAppCallback)(CuApp *app, void *data);

typedef struct {
    int fd;          /* -1 for none */
    gint64 deadline; /* on the monotonic clock; 0 for none */
    CuAppCallback call;
    void *data;
} CuWatch;

void cu_watches_add(GArray *watches, CuWatch watch);
/* Removes each one with this callback and data. */
void cu_watches_remove(GArray *watches, CuAppCallback call, const void *data);
