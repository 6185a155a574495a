#include "tui/screen/watch.h"

void cu_watches_add(GArray *watches, CuWatch watch) {
    g_array_append_val(watches, watch);
}

void cu_watches_remove(GArray *watches, CuAppCallback call, const void *data) {
    for (guint i = watches->len; i-- > 0;) {
        const CuWatch *watch = &g_array_index(watches, CuWatch, i);
        if (watch->call == call && watch->data == data)
            g_array_remove_index(watches, i);
    }
}
