/* NVIDIA's HPC SDK, where cuda/X.Y, math_libs/X.Y and comm_libs/X.Y are one install. */
#include "core/base/files.h"
#include "core/toolkit/layout.h"

static bool has_parent(const char *folder, const char *name) {
    g_autofree char *parent = g_path_get_dirname(folder);
    return g_str_equal(cu_path_name(parent), name);
}

/* ../../KIND/X.Y, for a FOLDER that ends in X.Y. */
static char *sibling(const char *folder, const char *kind) {
    g_autofree char *relative = cu_path("../..", kind, cu_path_name(folder));
    return g_canonicalize_filename(relative, folder);
}

static char *claim_hpc_sdk(const char *folder) {
    if (has_parent(folder, "math_libs")) {
        g_autofree char *root = sibling(folder, "cuda");
        return cu_path_real(root);
    }
    /* The SDK's cuda/ and math_libs/ also hold links into their default release. */
    const char *name = cu_path_name(folder);
    if ((g_str_equal(name, "cuda") || g_str_equal(name, "math_libs")) &&
        cu_folder_has(folder, "../math_libs")) {
        g_autofree char *release = cu_path(folder, "../cuda/bin/..");
        return cu_path_real(release);
    }
    return NULL;
}

static CuToolkit *open_hpc_sdk(const CuContext *context G_GNUC_UNUSED, const char *root) {
    if (!has_parent(root, "cuda") || !cu_folder_has(root, "../../math_libs"))
        return NULL;
    CuToolkit *toolkit = cu_toolkit_new(CU_ORIGIN_HPC_SDK, root);
    g_autofree char *math = sibling(root, "math_libs");
    g_autofree char *communication = sibling(root, "comm_libs");
    g_autofree char *nccl = cu_path(communication, "nccl");
    g_autofree char *cupti = cu_path(root, "extras/CUPTI");
    const char *const trees[] = {root, math, nccl, cupti};
    for (size_t i = 0; i < G_N_ELEMENTS(trees); i++)
        cu_layout_add_tree(toolkit, trees[i], false);
    return toolkit;
}

const CuLayout cu_layout_hpc_sdk = {claim_hpc_sdk, open_hpc_sdk};
