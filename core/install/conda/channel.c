#include "core/install/conda/channel.h"

#include "core/base/url.h"
#include "core/install/conda/condarc.h"
#include "core/install/conda_client.h"

#include <string.h>

#define PUBLIC_MIRROR "https://prefix.dev"

/* mamba gives an address as text, and conda in pieces. */
static char *address_of(const json_t *value) {
    const char *scheme = cu_json_get_text(value, "scheme");
    const char *location = cu_json_get_text(value, "location");
    const char *auth = cu_json_get_text(value, "auth");
    const char *token = cu_json_get_text(value, "token");
    if (!scheme || !location)
        return g_strdup(json_string_value(value));
    const size_t host = strcspn(location, "/");
    GString *address = g_string_new(scheme);
    g_string_append(address, "://");
    if (auth)
        g_string_append_printf(address, "%s@", auth);
    g_string_append_len(address, location, (gssize)host);
    if (token)
        g_string_append_printf(address, "/t/%s", token);
    g_string_append(address, location + host);
    return g_string_free(address, FALSE);
}

static char *address_in(const json_t *answer, const char *name) {
    const json_t *mirrors = json_object_get(json_object_get(answer, "mirrored_channels"), name);
    g_autofree char *first = g_strndup(name, strcspn(name, "/"));
    const json_t *custom = json_object_get(json_object_get(answer, "custom_channels"), first);
    g_autofree char *base = address_of(custom ? custom : json_object_get(answer, "channel_alias"));
    if (json_is_string(json_array_get(mirrors, 0)))
        return address_of(json_array_get(mirrors, 0));
    return base ? g_build_path("/", base, name, NULL) : NULL;
}

static char *locate_name(const CuQuery *query, const char *name, GError **error) {
    g_autoptr(json_t) answer = cu_conda_client_settings(query->context, error);
    if (!answer)
        return NULL;
    cu_net_suggest_ca(query->net, cu_json_get_text(answer, "ssl_verify"));
    g_autofree char *address = address_in(answer, name);
    if (!address)
        return g_strconcat(PUBLIC_MIRROR "/", name, NULL);
    /* Stars are a password that the client would not show. */
    return strstr(address, "*****") ? cu_url_public(address) : g_steal_pointer(&address);
}

static char *locate(const CuQuery *query, const char *channel, GError **error) {
    const bool is_name = !strstr(channel, "://") && !strchr("/.~", *channel);
    return is_name ? locate_name(query, channel, error) : cu_source_address(query, channel, error);
}

bool cu_conda_locate(CuQuery *query, const char *recorded, GError **error) {
    const CuRequest *request = query->request;
    const char *channel = request->channel ? request->channel : request->set_channel;
    cu_condarc_read_proxies(query->context, query->net);
    if (!channel)
        channel = "conda-forge";
    /* Looked up even for a recorded origin, since the usual channel may have the login for that. */
    const bool uses_recorded = recorded && !request->channel;
    g_autofree char *address = locate(query, channel, uses_recorded ? NULL : error);
    g_autofree char *shown = address ? cu_net_add_login(query->net, address) : NULL;
    query->origin = g_strdup(uses_recorded ? recorded : shown);
    return query->origin != NULL;
}
