#include "gpu/programs/programs.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <string.h>

/* The kernel gives the first namespace of process ids this fixed number. */
#define HOST_NAMESPACE "pid:[4026531836]"
#define MINOR_LABEL "Device Minor:"

/* Deleting a file changes no stamp, so programs are read again every so many scans. */
enum { SCANS_BETWEEN_READS = 8, INFORMATION_BYTES = 2048 };

static void free_program(void *data) {
    g_array_unref(((CuProgram *)data)->uses);
    g_free(data);
}

static GHashTable *new_process_table(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)cu_process_free);
}

CuCensus *cu_census_new(const CuContext *context) {
    CuCensus *census = g_new(CuCensus, 1);
    *census = (CuCensus){cu_inventory_new(context), new_process_table(),
                         g_ptr_array_new_with_free_func(free_program), 0};
    return census;
}

void cu_census_free(CuCensus *census) {
    g_ptr_array_unref(census->programs);
    g_hash_table_unref(census->processes);
    cu_inventory_free(census->inventory);
    g_free(census);
}

static CuProcess *find_process(const CuCensus *census, int pid) {
    return g_hash_table_lookup(census->processes, GINT_TO_POINTER(pid));
}

/* Gives NULL for one that has ended. */
static CuProcess *renew_process(CuCensus *census, int pid) {
    g_autofree char *stamp = cu_process_stamp(census->inventory->context, pid);
    CuProcess *known = find_process(census, pid);
    if (!stamp)
        return NULL;
    const bool is_due =
        known && known->libraries->len && (census->scans + (guint)pid) % SCANS_BETWEEN_READS == 0;
    if (!known || is_due || !g_str_equal(known->stamp, stamp))
        return cu_process_read(census->inventory, pid, g_steal_pointer(&stamp));
    g_hash_table_steal(census->processes, GINT_TO_POINTER(pid));
    return known;
}

void cu_census_scan(CuCensus *census) {
    g_autofree char *proc = cu_context_system_path(census->inventory->context, "/proc");
    g_autoptr(GPtrArray) names = cu_folder_list(proc);
    GHashTable *processes = new_process_table();
    g_ptr_array_set_size(census->programs, 0);
    CU_EACH (const char *, name, names) {
        guint64 pid = 0;
        CuProcess *process = g_ascii_string_to_unsigned(name, 10, 1, G_MAXINT, &pid, NULL)
                                 ? renew_process(census, (int)pid)
                                 : NULL;
        if (process)
            g_hash_table_insert(processes, GINT_TO_POINTER(process->pid), process);
    }
    g_hash_table_unref(census->processes);
    census->processes = processes;
    census->scans++;
}

static CuProgram *add_program(CuCensus *census, const CuProcess *process) {
    CuProgram *program = g_new(CuProgram, 1);
    *program = (CuProgram){.process = process, .uses = g_array_new(FALSE, FALSE, sizeof(CuGpuUse))};
    g_ptr_array_add(census->programs, program);
    return program;
}

/* cuenv's own readers load the driver too, and are of no interest. */
static bool is_own_reader(const CuProcess *process) {
    return g_str_has_suffix(process->command, "/cuenv-gpu read");
}

static void add_programs_with_libraries(CuCensus *census) {
    g_autoptr(GList) processes = g_hash_table_get_values(census->processes);
    for (const GList *link = processes; link; link = link->next) {
        CuProcess *process = link->data;
        if (process->libraries->len && cu_process_describe(census->inventory->context, process) &&
            !is_own_reader(process))
            add_program(census, process);
    }
}

static bool has_host_ids(const CuContext *context) {
    g_autofree char *link = cu_context_system_path(context, "/proc/self/ns/pid");
    g_autofree char *name = g_file_read_link(link, NULL);
    return !name || g_str_equal(name, HOST_NAMESPACE);
}

/* In a container NVML may give the host's ids, which here are nobody's, or by chance those of some other
   process. So an id counts there only if its process is seen to be on a GPU. */
static CuProgram *program_of_user(CuCensus *census, int pid, bool trusts_ids) {
    CU_EACH (CuProgram *, program, census->programs) {
        const bool has_that_id =
            program->process && program->process->pid == pid && (trusts_ids || program->process->devices);
        if (has_that_id || program->driver_pid == pid)
            return program;
    }
    CuProcess *process = find_process(census, pid);
    const bool is_ours = process && trusts_ids && cu_process_describe(census->inventory->context, process);
    return add_program(census, is_ours ? process : NULL);
}

static int number_of_bus(const CuMonitor *monitor, const CuDriver *driver, const char *bus) {
    for (guint i = 0; i < monitor->readings->len; i++)
        if (g_ascii_strcasecmp(g_array_index(monitor->readings, CuReading, i).bus, bus) == 0)
            return (int)i;
    /* Without NVML, in the order of the buses, which is also its order. */
    for (guint i = 0; monitor->readings->len == 0 && i < driver->gpus->len; i++)
        if (g_strcmp0(((const CuGpu *)driver->gpus->pdata[i])->bus, bus) == 0)
            return (int)i;
    return -1;
}

static void add_users(CuCensus *census, const CuDriver *driver, const CuMonitor *monitor) {
    const bool trusts_ids = has_host_ids(census->inventory->context);
    for (guint i = 0; i < monitor->users->len; i++) {
        const CuGpuUser *user = &g_array_index(monitor->users, CuGpuUser, i);
        const CuGpuUse use = {number_of_bus(monitor, driver, user->bus), user->bytes, user->load};
        CuProgram *program = program_of_user(census, user->pid, trusts_ids);
        program->driver_pid = user->pid;
        g_array_append_val(program->uses, use);
    }
}

/* If NVML has just one user that is unknown here, and just one process on a GPU is unknown to NVML, they are
   the same. With more of either, any pairing would be a guess. */
static void pair_last_two(CuCensus *census) {
    CuProgram *stranger = NULL;
    CuProgram *local = NULL;
    guint count = 0;
    CU_EACH (CuProgram *, program, census->programs) {
        if (program->process && (program->driver_pid || !program->process->devices))
            continue;
        count++;
        if (program->process)
            local = program;
        else
            stranger = program;
    }
    if (count != 2 || !stranger || !local || has_host_ids(census->inventory->context))
        return;
    stranger->process = local->process;
    g_ptr_array_remove(census->programs, local);
}

static bool has_mapped_gpu(const CuContext *context, const CuProcess *process, const char *bus) {
    g_autofree char *path = cu_path(context->sysroot, "proc/driver/nvidia/gpus", bus, "information");
    g_autofree char *text = cu_file_read_head(path, INFORMATION_BYTES);
    const char *label = text ? strstr(text, MINOR_LABEL) : NULL;
    const guint64 minor = label ? g_ascii_strtoull(label + strlen(MINOR_LABEL), NULL, 10) : CU_MOST_DEVICES;
    return minor < CU_MOST_DEVICES && process->devices >> minor & 1;
}

static void add_mapped_gpus(const CuContext *context, const CuDriver *driver, const CuMonitor *monitor,
                            CuProgram *program) {
    CU_EACH (const CuGpu *, gpu, driver->gpus) {
        if (!gpu->bus || !has_mapped_gpu(context, program->process, gpu->bus))
            continue;
        const CuGpuUse use = {number_of_bus(monitor, driver, gpu->bus), -1, -1};
        g_array_append_val(program->uses, use);
    }
}

/* A compat driver differs from the machine's on purpose. */
static bool is_replaced_driver(const CuProgramLibrary *library, const CuDriver *driver) {
    const bool is_comparable = library->version && driver->version_text && !library->foreign &&
                               driver->kind != CU_DRIVER_COMPAT && !strstr(library->path, "compat");
    return library->deleted || (is_comparable && !g_str_equal(library->version, driver->version_text));
}

static void add_marks(CuProgram *program, const CuDriver *driver) {
    CU_EACH (const CuProgramLibrary *, library, program->process->libraries) {
        if (library->is_driver)
            program->has_replaced_driver |= is_replaced_driver(library, driver);
        else
            program->has_deleted_files |= library->deleted;
        CU_EACH (const CuProgramLibrary *, other, program->process->libraries)
            program->mixes_releases |= cu_program_libraries_clash(library, other);
    }
}

/* Those that only NVML can see go last. */
static gint64 rank_of(const CuProgram *program) {
    return program->process ? program->process->pid : (gint64)G_MAXINT + program->driver_pid;
}

static int compare_programs(const void *left_data, const void *right_data) {
    const gint64 left = rank_of(*(const CuProgram *const *)left_data);
    const gint64 right = rank_of(*(const CuProgram *const *)right_data);
    return (left > right) - (left < right);
}

void cu_census_join(CuCensus *census, const CuDriver *driver, const CuMonitor *monitor) {
    g_ptr_array_set_size(census->programs, 0);
    add_programs_with_libraries(census);
    if (monitor->users && !monitor->fault)
        add_users(census, driver, monitor);
    pair_last_two(census);
    CU_EACH (CuProgram *, program, census->programs) {
        if (!program->process)
            continue;
        if (program->uses->len == 0 && program->process->devices)
            add_mapped_gpus(census->inventory->context, driver, monitor, program);
        add_marks(program, driver);
    }
    g_ptr_array_sort(census->programs, compare_programs);
}

gint64 cu_program_bytes(const CuProgram *program) {
    gint64 total = -1;
    for (guint i = 0; i < program->uses->len; i++) {
        const gint64 bytes = g_array_index(program->uses, CuGpuUse, i).bytes;
        if (bytes < 0)
            return -1;
        total = MAX(total, 0) + bytes;
    }
    return total;
}

int cu_program_load(const CuProgram *program) {
    int load = -1;
    for (guint i = 0; i < program->uses->len; i++)
        load = MAX(load, g_array_index(program->uses, CuGpuUse, i).load);
    return load;
}
