/* Addresses. Only their public form is shown, stored or passed around. */
#pragma once

#include <glib.h>

/* TEXT without the user, password, conda token and query of any URL in it. */
char *cu_url_public(const char *text);
/* REFERENCE, which may be absolute, as seen from the address BASE, or NULL if either is malformed. */
char *cu_url_resolve(const char *base, const char *reference);
