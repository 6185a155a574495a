#include "core/install/conda/channel.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/install/url.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>

#define PUBLIC_MIRROR "https://prefix.dev"
#define KEYS "channel_alias custom_channels ssl_verify"

static const struct {
    const char *name;
    const char *variable; /* its shell function leaves the program's path here */
    const char *question;
} clients[] = {
    {"micromamba", "MAMBA_EXE", "config list " KEYS " mirrored_channels -a --json"},
    {"mamba", NULL, "config list " KEYS " mirrored_channels -a --json"},
    {"conda", "CONDA_EXE", "config --show " KEYS " --json"},
};

static char *find_client(const CuContext *context, size_t index) {
    const char *named = clients[index].variable ? cu_context_get(context, clients[index].variable) : NULL;
    if (named && cu_is_program(named))
        return g_strdup(named);
    return cu_context_find_program(context, clients[index].name);
}

bool cu_conda_has_client(const CuContext *context) {
    for (size_t i = 0; i < G_N_ELEMENTS(clients); i++) {
        g_autofree char *program = find_client(context, i);
        if (program)
            return true;
    }
    return false;
}

static void die_with_parent(void *data G_GNUC_UNUSED) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static json_t *ask(const CuContext *context, const char *program, const char *question) {
    g_autofree char *line = g_strconcat("client ", question, NULL);
    g_auto(GStrv) command = g_strsplit(line, " ", -1);
    g_free(command[0]);
    command[0] = g_strdup(program);
    g_autofree char *output = NULL;
    g_spawn_sync(NULL, command, context->env, G_SPAWN_STDERR_TO_DEV_NULL, die_with_parent, NULL, &output,
                 NULL, NULL, NULL);
    g_autoptr(json_t) answer = output ? json_loads(output, 0, NULL) : NULL;
    return json_object_get(answer, "channel_alias") ? g_steal_pointer(&answer) : NULL;
}

/* mamba gives an address as text, and conda in pieces. */
static char *address_of(const json_t *value) {
    const char *scheme = cu_json_get_text(value, "scheme");
    const char *location = cu_json_get_text(value, "location");
    const char *auth = cu_json_get_text(value, "auth");
    const char *token = cu_json_get_text(value, "token");
    if (!scheme || !location)
        return g_strdup(json_string_value(value));
    const int host = (int)strcspn(location, "/");
    return g_strdup_printf("%s://%s%s%.*s%s%s%s", scheme, auth ? auth : "", auth ? "@" : "", host, location,
                           token ? "/t/" : "", token ? token : "", location + host);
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

/* A client that cannot answer is an error: going to the public mirror might bypass a company's own. */
static char *locate_name(const CuQuery *query, const char *name, GError **error) {
    g_autofree char *silent = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(clients); i++) {
        g_autofree char *program = find_client(query->context, i);
        g_autoptr(json_t) answer = program ? ask(query->context, program, clients[i].question) : NULL;
        g_autofree char *address = answer ? address_in(answer, name) : NULL;
        cu_net_suggest_ca(query->net, cu_json_get_text(answer, "ssl_verify"));
        /* Stars are a password that the client would not show. */
        if (address)
            return strstr(address, "*****") ? cu_url_public(address) : g_steal_pointer(&address);
        if (!silent)
            silent = g_steal_pointer(&program);
    }
    if (!silent)
        return g_strconcat(PUBLIC_MIRROR "/", name, NULL);
    cu_error_set(error, "%s did not say where its channels are: give the address with --channel URL", silent);
    return NULL;
}

static char *locate(const CuQuery *query, const char *channel, GError **error) {
    if (strstr(channel, "://"))
        return g_strdup(channel);
    if (!strchr("/.~", *channel))
        return locate_name(query, channel, error);
    g_autofree char *path = cu_context_expand(query->context, channel);
    return g_filename_to_uri(path, NULL, error);
}

bool cu_conda_locate(CuQuery *query, const char *recorded, GError **error) {
    const CuRequest *request = query->request;
    const char *channel = request->channel ? request->channel : request->set_channel;
    const bool keeps = recorded && !request->channel;
    /* Looked up even so, since the usual channel may have the credentials for the recorded one. */
    g_autofree char *address = locate(query, channel ? channel : "conda-forge", keeps ? NULL : error);
    g_autofree char *public = address ? cu_net_admit(query->net, address) : NULL;
    query->origin = g_strdup(keeps ? recorded : public);
    return query->origin != NULL;
}
