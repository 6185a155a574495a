#include "core/env/root_files.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/env/root.h"

#include <string.h>

enum { PROFILE_BYTES = 16 * 1024 };

/* Older releases do not read NVCC_CCBIN, and a second -ccbin draws a warning. */
static const char choose_host_compiler[] =
    "case \" $* ${NVCC_PREPEND_FLAGS-} ${NVCC_APPEND_FLAGS-}\" in\n"
    "*' -ccbin'* | *' --compiler-bindir'*) ;;\n"
    "*) [ -z \"${NVCC_CCBIN-}\" ] || set -- -ccbin \"$NVCC_CCBIN\" \"$@\" ;;\n"
    "esac\n";

char *cu_root_wrapper(const CuContext *context, const CuToolkit *toolkit, const char *root, const char *name,
                      const char *target) {
    g_autofree char *guard = cu_root_guard(context, root, toolkit->root);
    GString *script = g_string_new("#!/bin/sh\n# Written by cuenv. A script, because tools take a link's "
                                   "target for the toolkit's root.\n");
    g_string_append_printf(script,
                           "%s || {\n    [ $? = 2 ] || echo \"$0: the toolkit behind this root has changed: "
                           "select or export it again\" >&2\n    exit 2\n}\n",
                           guard);
    const bool is_nvcc = g_str_equal(name, "nvcc");
    g_autofree char *path = is_nvcc ? cu_path(root, "libexec/nvcc") : g_strdup(target);
    g_autofree char *program = cu_text_quote(path);
    g_autofree char *quoted_root = cu_text_quote(root);
    if (is_nvcc)
        g_string_append(script, choose_host_compiler);
    /* nvcc hands its own path to a shell, inside double quotes. */
    if (is_nvcc && strpbrk(root, "$`\"\\"))
        g_string_append_printf(script, "exec 9<%s\nexec \"/proc/$$/fd/9/libexec/nvcc\" \"$@\"\n",
                               quoted_root);
    else
        g_string_append_printf(script, "exec %s \"$@\"\n", program);
    return g_string_free(script, FALSE);
}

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
