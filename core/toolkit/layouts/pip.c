/* NVIDIA's wheels. Those for CUDA 11 and 12 each have a folder in site-packages/nvidia. From 13 they share
   nvidia/cu13, though cuDNN and NCCL keep their own. */
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/toolkit/layout.h"

static bool is_wheel_home(const char *folder) {
    return g_str_has_suffix(folder, "-packages/nvidia");
}

static bool is_shared_root(const char *name) {
    return g_str_has_prefix(name, "cu") && g_ascii_isdigit(name[2]);
}

static char *claim_pip(const char *folder) {
    g_autofree char *parent = g_path_get_dirname(folder);
    if (!is_wheel_home(parent) || is_shared_root(cu_path_name(folder)))
        return NULL;
    return g_steal_pointer(&parent);
}

static void add_wheel(CuToolkit *toolkit, const char *home, const char *name) {
    g_autofree char *folder = cu_path(home, name);
    if (cu_is_folder(folder))
        cu_layout_add_tree(toolkit, folder, false);
}

static CuToolkit *open_pip(const CuContext *context G_GNUC_UNUSED, const char *root) {
    g_autofree char *parent = g_path_get_dirname(root);
    const char *home = is_wheel_home(root) ? root : parent;
    if (!is_wheel_home(home))
        return NULL;
    CuToolkit *toolkit = cu_toolkit_new(CU_ORIGIN_PIP, root);
    toolkit->site_packages = g_path_get_dirname(home);
    if (home != root) {
        cu_layout_add_tree(toolkit, root, false);
        cu_toolkit_add_folder(toolkit, CU_FOLDER_INCLUDE, root, "cccl/include", false);
        add_wheel(toolkit, home, "cudnn");
        add_wheel(toolkit, home, "nccl");
        return toolkit;
    }
    g_autoptr(GPtrArray) names = cu_folder_list(home);
    cu_strings_sort(names);
    CU_EACH (const char *, name, names)
        if (!is_shared_root(name))
            add_wheel(toolkit, home, name);
    return toolkit;
}

const CuLayout cu_layout_pip = {claim_pip, open_pip};
