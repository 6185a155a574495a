#include "core/resolve/foreign_copy.h"

#include "core/base/files.h"
#include "core/base/memo.h"
#include "core/base/text.h"
#include "core/facts/releases.h"
#include "core/link/fatbin.h"

#include <string.h>

static CuVersion release_of_gpu_code(const char *path) {
    g_autoptr(CuBinary) binary = cu_binary_open(path, NULL);
    g_autoptr(CuGpuCode) code = binary ? cu_gpu_code_read(binary, NULL) : NULL;
    if (!code)
        return (CuVersion){0};
    return code->release.count ? code->release : cu_series_of_ptx(code->ptx);
}

/* libcudnn.so only hands calls on, and its GPU code is in libraries beside it, such as libcudnn_cnn.so. */
static char *read_building_release(const char *library) {
    g_autofree char *folder = g_path_get_dirname(library);
    g_autofree char *stem = g_strndup(cu_path_name(library), strcspn(cu_path_name(library), "._"));
    g_autofree char *pattern = g_strconcat(stem, "{,_cnn*,_ops*}.so.*", NULL);
    g_autoptr(GPtrArray) candidates = cu_folder_glob(folder, pattern);
    CuVersion release = {0};
    for (guint i = 0; i < candidates->len && !release.count; i++)
        release = release_of_gpu_code(candidates->pdata[i]);
    return g_strdup(cu_version_text(release).text);
}

static CuVersion building_release(const CuContext *context, const char *library) {
    g_autofree char *real = cu_path_real(library);
    g_autofree char *text = real ? cu_memo_get(context, "built-with", real, read_building_release) : NULL;
    return cu_version_parse(text ? text : "");
}

CuForeignCopy cu_foreign_copy_judge(CuInventory *inventory, const CuToolkit *toolkit, const CuOffer *offer,
                                    const char *path) {
    CuForeignCopy copy = {0};
    if (offer->fit == CU_FIT_ANY)
        return copy;
    if (offer->fit == CU_FIT_MAJOR && strstr(cu_path_name(path), ".so"))
        copy.release = building_release(inventory->context, path);
    const CuToolkit *owner = copy.release.count ? NULL : cu_inventory_owner(inventory, path);
    if (owner)
        copy.release = cu_version_series(owner->version);
    if (offer->fit == CU_FIT_MAJOR)
        copy.clashes = cu_version_conflicts(cu_version_cut(toolkit->version, 1), copy.release);
    else
        copy.clashes = !copy.release.count || cu_version_conflicts(toolkit->version, copy.release);
    return copy;
}
