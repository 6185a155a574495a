/* NVIDIA's own tree, as its runfile, deb and rpm leave it, and as Arch, Spack, EasyBuild, Nix, Jetson and
   cuenv keep it. */
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/toolkit/layout.h"

#include <string.h>

static CuOrigin find_origin(const CuContext *context, const char *root) {
    static const struct {
        const char *marker;
        CuOrigin origin;
    } markers[] = {
        {CU_INSTALL_RECORD, CU_ORIGIN_CUENV},
        {".spack", CU_ORIGIN_SPACK},
        {"easybuild", CU_ORIGIN_EASYBUILD},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(markers); i++)
        if (cu_folder_has(root, markers[i].marker))
            return markers[i].origin;
    /* A server's tree can have Jetson's target too, for cross-compiling. */
    if (cu_folder_has(root, "targets/aarch64-linux") && !cu_folder_has(root, "targets/x86_64-linux") &&
        !cu_folder_has(root, "targets/sbsa-linux"))
        return CU_ORIGIN_JETSON;
    if (strstr(root, "/nix/store/"))
        return CU_ORIGIN_NIX;
    g_autofree char *usr = cu_context_system_path(context, "/usr");
    g_autofree char *opt = cu_context_system_path(context, "/opt");
    return cu_path_is_inside(root, usr) || cu_path_is_inside(root, opt) ? CU_ORIGIN_SYSTEM : CU_ORIGIN_CUSTOM;
}

static CuToolkit *open_standard(const CuContext *context, const char *root) {
    static const char *const general_prefixes[] = {"/", "*/usr", "*/usr/local", "*/.local", NULL};
    CuToolkit *toolkit = cu_toolkit_new(find_origin(context, root), root);
    cu_layout_add_tree(toolkit, root, cu_text_matches(root, general_prefixes));
    cu_toolkit_add_folder(toolkit, CU_FOLDER_INCLUDE, root, "extras/CUPTI/include", false);
    cu_toolkit_add_folder(toolkit, CU_FOLDER_LIB, root, "extras/CUPTI/lib64", false);
    if (toolkit->origin == CU_ORIGIN_JETSON) {
        cu_toolkit_add_folder(toolkit, CU_FOLDER_INCLUDE, root, "targets/aarch64-linux/include", false);
        cu_toolkit_add_folder(toolkit, CU_FOLDER_LIB, root, "targets/aarch64-linux/lib", false);
    }
    return toolkit;
}

/* One of cuenv's standard roots stands for the install behind it. */
static char *claim_standard(const char *folder) {
    g_autofree char *link = cu_path(folder, CU_ROOT_SOURCE);
    return g_file_read_link(link, NULL);
}

const CuLayout cu_layout_standard = {claim_standard, open_standard};
