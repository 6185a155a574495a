/* conda's settings files. They are read here only for proxies, since the clients hide a proxy's password. */
#pragma once

#include "core/install/net/net.h"

/* Gives NET each entry of `proxy_servers`. */
void cu_condarc_read_proxies(const CuContext *context, CuNet *net);
