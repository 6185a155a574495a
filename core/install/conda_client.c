#include "core/install/conda_client.h"

#include "core/base/files.h"

#include <signal.h>
#include <sys/prctl.h>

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

json_t *cu_conda_client_settings(const CuContext *context, GError **error) {
    g_autofree char *silent = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(clients); i++) {
        g_autofree char *program = find_client(context, i);
        json_t *answer = program ? ask(context, program, clients[i].question) : NULL;
        if (answer)
            return answer;
        if (!silent)
            silent = g_steal_pointer(&program);
    }
    if (!silent)
        return json_object();
    cu_error_set(error, "%s did not say where its channels are: give the address with --channel URL", silent);
    return NULL;
}
