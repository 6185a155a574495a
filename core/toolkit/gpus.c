#include "core/toolkit/gpus.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/facts/releases.h"

#include <string.h>

enum { SYSTEM_FILE_BYTES = 2048 };

static guint read_arch(const CuContext *context, const char *bus) {
    g_autofree char *path = cu_path(context->sysroot, "sys/bus/pci/devices", bus, "device");
    g_autofree char *id = cu_file_read_head(path, SYSTEM_FILE_BYTES);
    return id ? cu_arch_of_pci_id((guint)g_ascii_strtoull(id, NULL, 16)) : 0;
}

static char *read_name(const char *information) {
    g_autofree char *text = cu_file_read_head(information, SYSTEM_FILE_BYTES);
    if (!text || !g_str_has_prefix(text, "Model:"))
        return NULL;
    const char *model = text + strlen("Model:");
    return g_strstrip(g_strndup(model, strcspn(model, "\n")));
}

static void free_gpu(void *data) {
    CuGpu *gpu = data;
    g_free(gpu->name);
    g_free(gpu->bus);
    g_free(gpu);
}

GPtrArray *cu_gpus_load(const CuContext *context) {
    GPtrArray *gpus = g_ptr_array_new_with_free_func(free_gpu);
    g_autoptr(GPtrArray) files = cu_folder_glob(context->sysroot, "proc/driver/nvidia/gpus/*/information");
    CU_EACH (const char *, file, files) {
        g_autofree char *folder = g_path_get_dirname(file);
        CuGpu *gpu = g_new0(CuGpu, 1);
        gpu->name = read_name(file);
        gpu->bus = g_ascii_strdown(cu_path_name(folder), -1);
        gpu->arch = read_arch(context, gpu->bus);
        g_ptr_array_add(gpus, gpu);
    }
    return gpus;
}
