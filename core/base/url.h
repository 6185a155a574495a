/* Addresses. Only their public form is shown, stored or passed around. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* TEXT without the user, password, conda token and query of an address in it. A password may hold any
   character, so pass one address or one argument, not a whole message. */
char *cu_url_public(const char *text);
/* Whether TEXT has any of those. */
bool cu_url_has_secret(const char *text);
/* Whether URL reads both as a login and as a port with a path, as https://name:80/a@b does. */
bool cu_url_is_ambiguous(const char *url);
/* URL with the characters of its login that would end a host name, such as a slash, percent-encoded. */
char *cu_url_escape_login(const char *url);
/* REFERENCE, which may be absolute, as seen from the address BASE, or NULL if either is malformed. */
char *cu_url_resolve(const char *base, const char *reference);
