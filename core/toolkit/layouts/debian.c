/* Debian's and Ubuntu's nvidia-cuda-toolkit, scattered over /usr. */
#include "core/base/files.h"
#include "core/base/platform.h"
#include "core/toolkit/layout.h"

#define PRIVATE_FOLDER "lib/nvidia-cuda-toolkit"

static char *claim_debian(const char *folder) {
    if (!g_str_has_suffix(folder, "/" PRIVATE_FOLDER) && !g_str_has_suffix(folder, "/lib/cuda"))
        return NULL;
    g_autofree char *usr = g_canonicalize_filename("../..", folder);
    return cu_folder_has(usr, PRIVATE_FOLDER) ? g_steal_pointer(&usr) : NULL;
}

static CuToolkit *open_debian(const CuContext *context G_GNUC_UNUSED, const char *root) {
    const bool has_compiler = cu_folder_has(root, PRIVATE_FOLDER);
    if (!has_compiler && !(g_str_has_suffix(root, "/usr") && cu_folder_has(root, "lib/" CU_TRIPLET)))
        return NULL;
    CuToolkit *toolkit = cu_toolkit_new(CU_ORIGIN_DEBIAN, root);
    cu_toolkit_add_folder(toolkit, CU_FOLDER_INCLUDE, root, "include", true);
    cu_toolkit_add_folder(toolkit, CU_FOLDER_LIB, root, "lib/" CU_TRIPLET, true);
    if (has_compiler) {
        cu_toolkit_add_folder(toolkit, CU_FOLDER_BIN, root, PRIVATE_FOLDER "/bin", true);
        cu_toolkit_add_folder(toolkit, CU_FOLDER_BIN, root, "bin", true);
        cu_toolkit_add_folder(toolkit, CU_FOLDER_NVVM, root, PRIVATE_FOLDER, true);
        cu_toolkit_add_folder(toolkit, CU_FOLDER_LIBDEVICE, root, PRIVATE_FOLDER "/libdevice", false);
    }
    return toolkit;
}

const CuLayout cu_layout_debian = {claim_debian, open_debian};
