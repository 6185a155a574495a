/* cuenv-gpu: the only program that loads CUDA. It can hang or crash without taking cuenv with it. */
#include "core/base/job.h"
#include "gpu/worker/device.h"
#include "gpu/worker/serve.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

enum { EXIT_FAILED = 2 };

bool cu_serve_wait(int milliseconds) {
    return poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, milliseconds) > 0;
}

/* The version goes out first, since starting the driver can be slow, fail or hang. */
static bool describe_driver(const char *library, GError **error) {
    /* The answer is about the machine, whichever GPUs this shell may use. */
    g_unsetenv("CUDA_VISIBLE_DEVICES");
    g_autoptr(json_t) paths = json_pack("{so}", "driver", cu_json_text(library));
    int version = 0;
    if (!cu_library_open(CU_LIBRARY_DRIVER, paths, error) || !CU_CALL(error, cuDriverGetVersion, &version))
        return false;
    cu_job_emit(json_pack("{ss si}", "event", "driver", "cuda", version));
    int count = 0;
    if (!cu_devices_count(paths, &count, error))
        return false;
    for (int i = 0; i < count; i++) {
        CuDevice device;
        if (!cu_device_describe(i, &device, error))
            return false;
        cu_job_emit(json_pack("{ss so si so}", "event", "gpu", "name", cu_json_text(device.name), "arch",
                              device.arch, "bus", cu_json_text(device.bus)));
    }
    return true;
}

static bool serve(char **words, GError **error) {
    if (g_str_equal(words[0], "driver"))
        return describe_driver(words[1], error);
    g_autoptr(json_t) request = cu_job_receive();
    if (g_str_equal(words[0], "read"))
        return cu_serve_readings(request, error);
    return cu_serve_measurements(request, error);
}

/* Run as `cuenv-gpu driver LIBCUDA`, or as `cuenv-gpu read` or `measure` with a request on standard input. */
int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("cuenv-gpu is run by cuenv. Use `cuenv bench`.\n", stderr);
        return EXIT_FAILED;
    }
    /* What a library prints must not land on the screen. The parent drops lines that are not events. */
    if (isatty(STDERR_FILENO))
        dup2(STDOUT_FILENO, STDERR_FILENO);
    /* Ctrl-C reaches both processes, and the parent decides what it means. */
    signal(SIGINT, SIG_IGN);
    g_autoptr(GError) error = NULL;
    if (serve(argv + 1, &error))
        return EXIT_SUCCESS;
    cu_job_emit(cu_gpu_error_event(error, NULL));
    return EXIT_FAILED;
}
