#include "core/cluster/snapshot.h"

#include "core/base/finding.h"
#include "core/base/platform.h"
#include "core/base/text.h"
#include "core/resolve/consumers.h"
#include "core/toolkit/host_compiler.h"
#include "core/toolkit/python.h"

#include <gnu/libc-version.h>
#include <string.h>
#include <unistd.h>

enum { SLURM_MESSAGE_BYTES = 1024, LONGEST_TEXT = 200, HEAD_BYTES = 448 };

/* With the home folder as ~, so that two people's machines can agree, and short enough for any part. */
static char *comparable_text(const CuContext *context, const char *text) {
    g_autoptr(GString) brief = g_string_new(text);
    g_autofree char *home = g_strconcat(context->home, "/", NULL);
    if (context->home[1])
        g_string_replace(brief, home, "~/", 0);
    g_autofree char *safe = cu_text_printable(brief->str);
    if (strlen(safe) <= LONGEST_TEXT)
        return g_steal_pointer(&safe);
    g_autofree char *digest = cu_text_digest(safe);
    return g_strdup_printf("%.*s... (%s)", (int)(g_utf8_prev_char(safe + LONGEST_TEXT) - safe), safe, digest);
}

static void add_value(json_t *state, const char *name, const char *key, json_t *value) {
    if (!json_object_get(state, name))
        json_object_set_new(state, name, json_object());
    json_object_set(json_object_get(state, name), key, value);
}

void cu_snapshot_put(const CuContext *context, json_t *state, const char *section, const char *key,
                     const char *text) {
    if (!text)
        return;
    g_autofree char *name = comparable_text(context, section);
    g_autofree char *brief = comparable_text(context, text);
    g_autoptr(json_t) value = json_string(brief);
    add_value(state, name, key, value);
}

/* Such as "8 x NVIDIA H100". */
static char *describe_gpus(const GPtrArray *gpus) {
    g_autoptr(GPtrArray) kinds = cu_strings_new();
    for (guint first = 0, end = 0; first < gpus->len; first = end) {
        const char *name = ((const CuGpu *)gpus->pdata[first])->name;
        while (end < gpus->len && g_strcmp0(name, ((const CuGpu *)gpus->pdata[end])->name) == 0)
            end++;
        cu_strings_add(kinds, "%u x %s", end - first, name ? name : "unknown");
    }
    return kinds->len ? cu_strings_join(kinds, ", ") : g_strdup("none");
}

static void put_machine(const CuContext *context, json_t *state, const CuDriver *driver) {
    g_autofree char *system = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    g_autofree char *gpus = describe_gpus(driver->gpus);
    const guint gcc = cu_host_gcc_major(context);
    const char *unnumbered = driver->kind ? "unknown" : "none";
    cu_snapshot_put(context, state, "machine", "driver",
                    driver->version_text ? driver->version_text : unnumbered);
    cu_snapshot_put(context, state, "machine", "driver kind",
                    driver->kind > CU_DRIVER_NATIVE ? cu_driver_kind_name(driver->kind) : NULL);
    cu_snapshot_put(context, state, "machine", "kernel module",
                    g_strcmp0(driver->kernel_version, driver->version_text) ? driver->kernel_version : NULL);
    cu_snapshot_put(context, state, "machine", "GPUs", gpus);
    cu_snapshot_put(context, state, "machine", "system", system);
    cu_snapshot_put(context, state, "machine", "processor", CU_ARCH);
    cu_snapshot_put(context, state, "machine", "glibc", gnu_get_libc_version());
    cu_snapshot_put(context, state, "machine", "gcc",
                    gcc ? cu_version_text((CuVersion){{gcc}, 1}).text : NULL);
}

static void put_shell(const CuMachine *machine, json_t *state) {
    const CuContext *context = machine->inventory->context;
    g_autoptr(GPtrArray) consumers = cu_consumers_predict(machine->inventory);
    g_autoptr(GPtrArray) sites = cu_python_sites(context);
    const CuSite *torch = cu_python_find(sites, "torch");
    CU_EACH (const CuConsumer *, consumer, consumers)
        cu_snapshot_put(context, state, "tools", consumer->name,
                        consumer->toolkit ? cu_version_text(consumer->toolkit->version).text : NULL);
    cu_snapshot_put(context, state, "tools", "torch built for",
                    torch ? cu_version_text(cu_python_torch_cuda(torch)).text : NULL);
}

static void put_toolkit(const CuContext *context, json_t *state, const CuToolkit *toolkit) {
    g_autofree char *problems = cu_strings_join(toolkit->problems, "; ");
    cu_snapshot_put(context, state, toolkit->root, "version", cu_version_text(toolkit->version).text);
    cu_snapshot_put(context, state, toolkit->root, "problems", *problems ? problems : NULL);
    for (CuComponentId id = 0; id < CU_COMPONENT_COUNT; id++) {
        g_autofree char *text = cu_part_describe(&toolkit->parts[id]);
        const CuStatus status = toolkit->parts[id].status;
        const bool is_plain = status == CU_STATUS_OK || status == CU_STATUS_UNKNOWN;
        if (!text)
            continue;
        g_autofree char *value =
            is_plain ? g_strdup(text) : g_strjoin(" ", text, cu_status_name(status), NULL);
        cu_snapshot_put(context, state, toolkit->root, cu_component(id)->name, value);
    }
}

static void put_findings(const CuContext *context, json_t *state, const GPtrArray *findings) {
    CU_EACH (const CuFinding *, finding, findings)
        if (finding->severity > CU_SEVERITY_INFO &&
            !json_object_get(json_object_get(state, "findings"), cu_code_name(finding->code)))
            cu_snapshot_put(context, state, "findings", cu_code_name(finding->code), finding->summary);
}

json_t *cu_snapshot_state(const CuMachine *machine, const GPtrArray *findings) {
    const CuContext *context = machine->inventory->context;
    json_t *state = json_object();
    put_machine(context, state, machine->driver);
    put_findings(context, state, findings);
    CU_EACH (const CuToolkit *, toolkit, machine->inventory->toolkits)
        put_toolkit(context, state, toolkit);
    put_shell(machine, state);
    return state;
}

static char *dump_with_state(json_t *head, json_t *state) {
    g_autoptr(json_t) whole = json_copy(head);
    json_object_set(whole, "state", state);
    return json_dumps(whole, JSON_COMPACT | JSON_REAL_PRECISION(5));
}

/* Sized without the head's text, so that equal states split alike on every host. */
static json_t *split_state(json_t *state, size_t room) {
    json_t *parts = json_pack("[{}]");
    const char *name = NULL;
    json_t *section = NULL;
    json_object_foreach(state, name, section) {
        const char *key = NULL;
        json_t *value = NULL;
        json_object_foreach(section, key, value) {
            g_autoptr(json_t) grown = json_deep_copy(json_array_get(parts, json_array_size(parts) - 1));
            add_value(grown, name, key, value);
            if (json_dumpb(grown, NULL, 0, JSON_COMPACT) > room)
                json_array_append_new(parts, json_object());
            add_value(json_array_get(parts, json_array_size(parts) - 1), name, key, value);
        }
    }
    return parts;
}

static char *line_of_parts(json_t *head, json_t *state) {
    g_autoptr(json_t) parts = split_state(state, SLURM_MESSAGE_BYTES - HEAD_BYTES);
    GString *line = g_string_new(NULL);
    json_object_set_new(head, "pid", json_integer(getpid()));
    json_object_set_new(head, "parts", json_integer((json_int_t)json_array_size(parts)));
    for (size_t i = 0; i < json_array_size(parts); i++) {
        json_object_set_new(head, "part", json_integer((json_int_t)i));
        g_autofree char *text = dump_with_state(head, json_array_get(parts, i));
        g_string_append_printf(line, "%-*s", i + 1 < json_array_size(parts) ? SLURM_MESSAGE_BYTES : 0, text);
    }
    return g_string_free(line, FALSE);
}

char *cu_snapshot_line(const CuContext *context, json_t *state, json_t *rates) {
    const char *node = cu_context_get(context, "SLURMD_NODENAME");
    g_autofree char *host = cu_text_printable(node ? node : g_get_host_name());
    g_autoptr(json_t) head = json_pack("{si ss}", CU_SNAPSHOT_KEY, CU_SNAPSHOT_FORMAT, "host", host);
    if (rates)
        json_object_update(head, rates);
    g_autofree char *line = dump_with_state(head, state);
    const bool under_srun = cu_context_get(context, "SLURM_STEP_ID") != NULL;
    if (under_srun && strlen(line) >= SLURM_MESSAGE_BYTES)
        return line_of_parts(head, state);
    return g_steal_pointer(&line);
}
