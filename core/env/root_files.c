#include "core/env/root_files.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <string.h>

enum { PROFILE_BYTES = 16 * 1024 };

bool cu_root_has_cccl_folder(const CuToolkit *toolkit) {
    const char *header = toolkit->parts[CU_CCCL].header_path;
    return header && g_str_has_suffix(header, "/cccl/thrust/version.h");
}

char *cu_root_profile(const CuToolkit *toolkit) {
    static const char *const replaced[] = {"TOP[ \t=+]*",
                                           "CICC_PATH*",
                                           "NVVMIR_LIBRARY_DIR*",
                                           "LD_LIBRARY_PATH*",
                                           "PATH[ \t=+]*",
                                           "INCLUDES*",
                                           "SYSTEM_INCLUDES*",
                                           "LIBRARIES*",
                                           "",
                                           NULL};
    GString *profile = g_string_new("TOP = $(_HERE_)/..\n"
                                    "CICC_PATH = $(TOP)/nvvm/bin\n"
                                    "NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice\n"
                                    "PATH += $(TOP)/nvvm/bin:$(_HERE_):\n"
                                    "INCLUDES += \"-I$(TOP)/include\" $(_SPACE_)\n"
                                    "LIBRARIES =+ $(_SPACE_) \"-L$(TOP)/lib64/stubs\" \"-L$(TOP)/lib64\"\n");
    if (cu_root_has_cccl_folder(toolkit))
        g_string_append(profile, "SYSTEM_INCLUDES += \"-isystem\" \"$(TOP)/include/cccl\" $(_SPACE_)\n");
    /* Whatever else this release sets still holds. */
    g_autofree char *path = g_strconcat(toolkit->nvcc, ".profile", NULL);
    g_autofree char *own = cu_file_read_head(path, PROFILE_BYTES);
    g_auto(GStrv) lines = g_strsplit(own ? own : "", "\n", -1);
    for (char **line = lines; *line; line++)
        if (!cu_text_matches(*line, replaced))
            g_string_append_printf(profile, "%s\n", *line);
    return g_string_free(profile, FALSE);
}

char *cu_root_pkg_config(const CuToolkit *toolkit, const char *library) {
    return g_strdup_printf(
        "cudaroot=${pcfiledir}/../..\nlibdir=${cudaroot}/lib64\nincludedir=${cudaroot}/include\n\n"
        "Name: %s\nDescription: lib%s of the CUDA Toolkit\nVersion: %s\n"
        "Libs: -L${libdir}%s -l%s\nCflags: -I${includedir}%s\n",
        library, library, cu_version_text(cu_version_series(toolkit->version)).text,
        g_str_equal(library, "cuda") ? "/stubs" : "", library,
        cu_root_has_cccl_folder(toolkit) ? " -I${includedir}/cccl" : "");
}

char *cu_shared_library_name(const char *file) {
    const char *name = file + strlen("lib");
    const char *suffix = g_str_has_prefix(file, "lib") ? strstr(name, ".so") : NULL;
    return suffix ? g_strndup(name, (size_t)(suffix - name)) : NULL;
}
