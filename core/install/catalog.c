#include "core/install/catalog.h"

#include "core/base/platform.h"
#include "core/base/text.h"

const char *const cu_profile_names[] = {"minimal", "default", "full", NULL};
const char *const cu_source_names[] = {"conda", "nvidia", "runfile", NULL};
const char *const cu_cpu_names[] = {"x86_64", "sbsa", NULL};

static const CuOffer offers[] = {
    {"nvcc", CU_PROFILE_MINIMAL, "the compiler", "cuda-nvcc-impl|cuda-nvcc",
     "cuda_nvcc ?cuda_crt ?libnvvm ?libnvptxcompiler"},
    {"cudart", CU_PROFILE_MINIMAL, "runtime, driver stub",
     "cuda-cudart cuda-cudart-dev ?cuda-cudart-static "
     "cuda-driver-dev|cuda-driver-dev_linux-64|cuda-driver-dev_linux-aarch64",
     "cuda_cudart ?cuda_culibos"},
    {"cccl", CU_PROFILE_MINIMAL, "Thrust, CUB, libcu++",
     "?cuda-cccl_linux-64|cuda-cccl_linux-aarch64|cuda-cccl|cuda-thrust", "?cuda_cccl|cccl|cuda_thrust"},
    {"cublas", CU_PROFILE_DEFAULT, "dense linear algebra", "libcublas libcublas-dev", "libcublas"},
    {"cufft", CU_PROFILE_DEFAULT, "Fourier transforms", "libcufft libcufft-dev", "libcufft"},
    {"curand", CU_PROFILE_DEFAULT, "random numbers", "libcurand libcurand-dev", "libcurand"},
    {"cusparse", CU_PROFILE_DEFAULT, "sparse matrices", "libcusparse libcusparse-dev ?libnvjitlink",
     "libcusparse ?libnvjitlink"},
    {"cusolver", CU_PROFILE_DEFAULT, "linear solvers",
     "libcusolver libcusolver-dev libcublas-dev libcusparse-dev libcublas libcusparse ?libnvjitlink",
     "libcusolver libcublas libcusparse ?libnvjitlink"},
    {"nvrtc", CU_PROFILE_DEFAULT, "compiling at run time", "cuda-nvrtc cuda-nvrtc-dev", "cuda_nvrtc"},
    {"nvjitlink", CU_PROFILE_DEFAULT, "linking at run time", "libnvjitlink libnvjitlink-dev", "libnvjitlink"},
    {"nvtx", CU_PROFILE_DEFAULT, "profiler ranges", "cuda-nvtx ?cuda-nvtx-dev", "cuda_nvtx"},
    {"profiler-api", CU_PROFILE_DEFAULT, "cuda_profiler_api.h", "cuda-profiler-api|cuda-nvprof",
     "cuda_profiler_api|cuda_nvprof"},
    {"nvml", CU_PROFILE_DEFAULT, "nvml.h and its stub", "cuda-nvml-dev", "cuda_nvml_dev"},
    {"npp", CU_PROFILE_FULL, "images and signals", "libnpp libnpp-dev", "libnpp"},
    {"nvjpeg", CU_PROFILE_FULL, "JPEG coding", "libnvjpeg libnvjpeg-dev", "libnvjpeg"},
    {"cufile", CU_PROFILE_FULL, "GPUDirect Storage", "libcufile libcufile-dev", "libcufile"},
    {"nvfatbin", CU_PROFILE_FULL, "making fat binaries", "libnvfatbin libnvfatbin-dev", "libnvfatbin"},
    {"opencl", CU_PROFILE_FULL, "OpenCL", "cuda-opencl cuda-opencl-dev", "cuda_opencl"},
    {"cupti", CU_PROFILE_FULL, "profiling interface", "cuda-cupti ?cuda-cupti-dev", "cuda_cupti"},
    {"binutils", CU_PROFILE_FULL, "cuobjdump and others",
     "cuda-cuobjdump cuda-nvdisasm ?cuda-nvprune ?cuda-cuxxfilt",
     "cuda_cuobjdump cuda_nvdisasm ?cuda_nvprune ?cuda_cuxxfilt"},
    {"sanitizer", CU_PROFILE_FULL, "compute-sanitizer", "cuda-sanitizer-api", "cuda_sanitizer_api"},
    {"gdb", CU_PROFILE_FULL, "cuda-gdb", "cuda-gdb", "cuda_gdb"},
    {"tileiras", CU_PROFILE_FULL, "the Tile IR assembler", "cuda-tileiras", "cuda_tileiras"},
    {"cudnn", CU_PROFILE_NONE, "neural networks", "cudnn", "cudnn libcublas cuda_nvrtc"},
    {"nccl", CU_PROFILE_NONE, "GPU collectives", "nccl", "nccl"},
    {"static", CU_PROFILE_NONE, "static math libraries",
     "libcublas-static libcufft-static libcurand-static libcusparse-static libcusolver-static "
     "?cuda-nvrtc-static ?libnvjitlink-static",
     "libcublas libcufft libcurand libcusparse libcusolver cuda_nvrtc ?libnvjitlink"},
    {"nsight-compute", CU_PROFILE_NONE, "the kernel profiler", "nsight-compute", "nsight_compute"},
    {"nsight-systems", CU_PROFILE_NONE, "the system profiler", "nsight-systems", "nsight_systems"},
};

static void refuse(const char *kind, const char *name, const GPtrArray *choices, GError **error) {
    const char *nearest = cu_text_nearest(name, choices);
    g_autofree char *all = cu_strings_join(choices, ", ");
    g_autofree char *hint = nearest ? g_strdup_printf(" Did you mean %s?", nearest) : g_strdup("");
    cu_error_set(error, "'%s' is not a %s.%s The choices are: %s", name, kind, hint, all);
}

int cu_choice_find(const char *const *names, const char *name, const char *kind, GError **error) {
    g_autoptr(GPtrArray) choices = g_ptr_array_new();
    for (int i = 0; names[i]; i++) {
        if (g_strcmp0(names[i], name) == 0)
            return i;
        g_ptr_array_add(choices, (char *)names[i]);
    }
    refuse(kind, name ? name : "", choices, error);
    return -1;
}

const CuOffer *cu_offer_at(guint index) {
    return index < G_N_ELEMENTS(offers) ? &offers[index] : NULL;
}

const CuOffer *cu_offer_find(const char *name, GError **error) {
    const char *bare = g_str_has_prefix(name, "lib") ? name + 3 : name;
    g_autoptr(GPtrArray) choices = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(offers); i++) {
        if (g_ascii_strcasecmp(offers[i].name, bare) == 0)
            return &offers[i];
        g_ptr_array_add(choices, (char *)offers[i].name);
    }
    refuse("component", name, choices, error);
    return NULL;
}

static bool expand_word(const char *word, CuPackageTest exists, void *data, GPtrArray *names) {
    g_auto(GStrv) alternatives = g_strsplit(word + (*word == '?'), "|", -1);
    for (char **name = alternatives; *name; name++) {
        if (!exists(*name, data))
            continue;
        if (!cu_strings_contain(names, *name))
            g_ptr_array_add(names, g_strdup(*name));
        return true;
    }
    return *word == '?';
}

bool cu_offer_expand(const char *words, CuPackageTest exists, void *data, GPtrArray *names) {
    const guint before = names->len;
    g_auto(GStrv) list = g_strsplit(words, " ", -1);
    for (char **word = list; *word; word++) {
        if (!expand_word(*word, exists, data, names)) {
            g_ptr_array_set_size(names, (int)before);
            return false;
        }
    }
    return true;
}

const CuCpu *cu_cpu(CuCpuId id) {
    static const CuCpu cpus[] = {
        [CU_CPU_X86_64] = {"linux-64", "linux-x86_64", "targets/x86_64-linux", "_linux.run", "x86_64"},
        [CU_CPU_SBSA] = {"linux-aarch64", "linux-sbsa", "targets/sbsa-linux", "_linux_sbsa.run", "aarch64"},
    };
    return &cpus[id];
}

const char *cu_cpu_host_name(void) {
    return g_str_equal(CU_ARCH, "aarch64") ? cu_cpu_names[CU_CPU_SBSA] : CU_ARCH;
}
