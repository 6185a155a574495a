/* cuenv-gpu: the only program that loads CUDA. It can hang or crash without taking cuenv with it. */
#include "core/base/job.h"
#include "gpu/worker/serve.h"
#include "gpu/worker/telemetry.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

enum { EXIT_FAILED = 2, READING_MS = 500 };

bool cu_serve_wait(int milliseconds) {
    return poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, milliseconds) > 0;
}

bool cu_serve_readings(const json_t *request, GError **error) {
    const json_t *paths = json_object_get(request, "paths");
    int count = 0;
    if (!cu_devices_count(paths, &count, error))
        return false;
    g_autofree CuDevice *devices = g_new(CuDevice, count);
    g_autofree void **handles = g_new(void *, count);
    for (int i = 0; i < count; i++) {
        if (!cu_device_describe(i, &devices[i], error))
            return false;
        handles[i] = cu_telemetry_open(paths, &devices[i]);
    }
    do {
        json_t *readings = json_array();
        for (int i = 0; i < count; i++) {
            const CuReading reading = cu_telemetry_read(handles[i], &devices[i]);
            json_array_append_new(readings, cu_reading_json(&reading));
        }
        cu_job_emit(json_pack("{ss so}", "event", "readings", "gpus", readings));
    } while (!cu_serve_wait(READING_MS));
    return true;
}

int main(int argc, char **argv) {
    /* What a library prints must not land on the screen. The parent drops lines that are not events. */
    if (argc == 2 && isatty(STDERR_FILENO))
        dup2(STDOUT_FILENO, STDERR_FILENO);
    /* Ctrl-C reaches both processes, and what it means is for the parent to say. */
    signal(SIGINT, SIG_IGN);
    g_autoptr(json_t) request = argc == 2 ? cu_job_receive() : NULL;
    g_autoptr(GError) error = NULL;
    if (!request) {
        fputs("cuenv-gpu is run by cuenv. Use `cuenv bench`.\n", stderr);
        return EXIT_FAILED;
    }
    if (g_str_equal(argv[1], "read") ? cu_serve_readings(request, &error)
                                     : cu_serve_measurements(request, &error))
        return EXIT_SUCCESS;
    cu_job_emit(cu_fault_event(error, NULL));
    return EXIT_FAILED;
}
