/* All transfer, through libcurl. Callers know only public URLs: credentials are added as a request leaves.
   Any thread may make requests. */
#pragma once

#include "core/base/context.h"
#include "core/base/error.h"

#define CU_NET_ERROR (g_quark_from_static_string("cuenv-net-error"))
typedef enum {
    CU_NET_FAILED,
    CU_NET_MISSING,    /* the server has no such file, or will not say */
    CU_NET_REFUSED,    /* it answered with another HTTP error */
    CU_NET_WRONG_FILE, /* what it sent does not have the expected size or hash */
} CuNetError;

typedef struct CuNet CuNet;
/* Takes the next bytes of a body. False, with ERROR set, ends the transfer for good. */
typedef bool (*CuSink)(const char *bytes, size_t count, void *data, GError **error);

/* CA_FILE may be NULL. */
CuNet *cu_net_new(const CuContext *context, const char *ca_file);
void cu_net_free(CuNet *net);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuNet, cu_net_free)

/* Remembers the credentials in the address of a folder, for all that is below it. Gives its public form,
   with no slash at the end. */
char *cu_net_add_login(CuNet *net, const char *address);
/* Trusts the certificates in PATH, unless a file was chosen already. */
void cu_net_suggest_ca(CuNet *net, const char *path);
/* Sends requests for DESTINATION, which is a scheme, SCHEME://HOST or "all", through PROXY. */
void cu_net_set_proxy(CuNet *net, const char *destination, const char *proxy);
/* While set, every transfer fails at once. */
void cu_net_set_stopped(CuNet *net, bool stopped);

/* Hands SINK each byte exactly once, across retries. */
bool cu_net_stream(CuNet *net, const char *url, CuSink sink, void *data, GError **error);
typedef struct {
    gint64 start;
    gint64 end; /* one past the last byte; 0 for the end of the file */
    /* Another connection will fetch it otherwise, so it gets one try, and fails if the server ignores it. */
    bool is_optional;
    bool is_honoured; /* set before SINK is first called. If not, SINK gets the rest of the file. */
} CuRange;

bool cu_net_stream_range(CuNet *net, const char *url, CuRange *range, CuSink sink, void *data,
                         GError **error);
/* A whole body of at most 32 MiB. */
GString *cu_net_get(CuNet *net, const char *url, GError **error);
/* The same for a file that the server need not have, so that an HTTP error is not tried again. */
GString *cu_net_probe(CuNet *net, const char *url, GError **error);
/* A file's size, or -1. */
gint64 cu_net_size(CuNet *net, const char *url, GError **error);

/* Whether ERROR, which may be NULL, is a missing file or any HTTP error. */
bool cu_net_was_refused(const GError *error);
/* Whether a body starts as a web page does. */
bool cu_net_is_page(const char *bytes, size_t count);
#define CU_NET_PAGE_CAUSE "the server sent a web page in its place, such as a proxy's error or a login form"
