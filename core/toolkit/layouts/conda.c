/* A conda environment: conda-forge's targets/ tree, the nvidia channel's flat one, or the old cudatoolkit
   package, which has libraries only. */
#include "core/base/files.h"
#include "core/toolkit/layout.h"

static CuToolkit *open_conda(const CuContext *context G_GNUC_UNUSED, const char *root) {
    if (!cu_folder_has(root, "conda-meta"))
        return NULL;
    CuToolkit *toolkit = cu_toolkit_new(CU_ORIGIN_CONDA, root);
    cu_layout_add_tree(toolkit, root, true);
    if (toolkit->folders[CU_FOLDER_LIBDEVICE]->len == 0)
        cu_toolkit_add_folder(toolkit, CU_FOLDER_LIBDEVICE, root, "lib", true);
    return toolkit;
}

const CuLayout cu_layout_conda = {NULL, open_conda};
