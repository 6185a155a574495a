#include "core/base/host_data.h"

#include "core/base/files.h"

#include <locale.h>

#define CARRIED_FOLDER "libexec/cuenv/fallback"

char *cu_host_certificates(const CuContext *context) {
    static const char *const bundles[] = {
        "/etc/ssl/certs/ca-certificates.crt",                /* Debian, Ubuntu, Arch */
        "/etc/pki/tls/certs/ca-bundle.crt",                  /* Red Hat */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* what that links to; newer Fedora has only this
                                                              */
        "/etc/ssl/ca-bundle.pem",                            /* SUSE */
        "/etc/ssl/cert.pem",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(bundles); i++)
        if (cu_is_file(bundles[i]))
            return g_strdup(bundles[i]);
    g_autofree char *carried = cu_path(context->prefix, CARRIED_FOLDER, "certificates.pem");
    return cu_is_file(carried) ? g_steal_pointer(&carried) : NULL;
}

void cu_host_add_terminals(const CuContext *context) {
    const char *own = cu_context_get(context, "TERMINFO_DIRS");
    /* ncurses searches this list before the system's folders, so those are named ahead of cuenv's. */
    g_autofree char *folders =
        g_strdup_printf("%s%s/etc/terminfo:/lib/terminfo:/usr/share/terminfo:%s/" CARRIED_FOLDER "/terminfo",
                        own ? own : "", own ? ":" : "", context->prefix);
    g_setenv("TERMINFO_DIRS", folders, TRUE);
}

/* glibc has had C.UTF-8 built in since 2.35. Red Hat 7 has no such locale at all. */
void cu_host_use_utf8(const CuContext *context) {
    if (setlocale(LC_CTYPE, "C.UTF-8"))
        return;
    g_autofree char *carried = cu_path(context->prefix, CARRIED_FOLDER, "locale");
    g_setenv("LOCPATH", carried, TRUE);
    setlocale(LC_CTYPE, "C.UTF-8");
    g_unsetenv("LOCPATH");
}
