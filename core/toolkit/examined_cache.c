#include "core/toolkit/examined_cache.h"

#include "core/base/files.h"
#include "core/base/memo.h"
#include "core/base/text.h"

#include <string.h>
#include <unistd.h>

enum { ENTRY_BYTES = 64 * 1024 };

/* An entry is lines: the stamp of all that it was read from, the version, the host limits, and then these for
   each component. */
enum { HEAD_LINES = 3, PART_LINES = 9 };

static char *entry_path(const CuContext *context, const CuToolkit *toolkit) {
    return g_strconcat(context->cache_dir, "/toolkits-2-" PACKAGE_VERSION "/", toolkit->id, NULL);
}

/* False if the file is too young for its stamp to be trusted. */
static bool add_stamp(GChecksum *sum, const char *folder, const char *name) {
    g_autofree char *path = g_strconcat(folder, name, NULL);
    struct stat status = {0};
    if (!path || stat(path, &status) != 0)
        return true;
    const gint64 numbers[] = {(gint64)status.st_ino,  status.st_size,        status.st_mtim.tv_sec,
                              status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    g_checksum_update(sum, (const guchar *)numbers, sizeof numbers);
    return cu_memo_is_settled(&status);
}

/* Covers each file that was read, and each folder in which one that was absent could appear. */
static char *read_stamp(const CuToolkit *toolkit, const CuPart *parts, CuVersion identified) {
    static const char *const inside[][5] = {
        [CU_FOLDER_BIN] = {""},
        [CU_FOLDER_INCLUDE] = {"", "/crt/host_config.h", "/thrust", "/cccl/thrust"},
        [CU_FOLDER_LIB] = {"", "/stubs"},
    };
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    bool settled = add_stamp(sum, toolkit->site_packages, "");
    g_checksum_update(sum, (const guchar *)&identified, sizeof identified);
    for (CuFolderKind kind = CU_FOLDER_BIN; kind <= CU_FOLDER_LIB; kind++)
        CU_EACH (const CuFolder *, folder, toolkit->folders[kind])
            for (const char *const *name = inside[kind]; *name; name++)
                settled &= add_stamp(sum, folder->path, *name);
    for (CuComponentId id = 0; id < CU_COMPONENT_COUNT; id++) {
        const char *program = parts[id].library_path ? cu_component(id)->program : NULL;
        g_autofree char *wrapper = program ? cu_toolkit_find(toolkit, CU_FOLDER_BIN, program) : NULL;
        settled &= add_stamp(sum, program ? wrapper : parts[id].header_path, "");
        settled &= add_stamp(sum, parts[id].library_path, "");
    }
    return settled ? g_strdup(g_checksum_get_string(sum)) : NULL;
}

static char *text_or_null(const char *line) {
    return *line ? g_strdup(line) : NULL;
}

static CuPart read_part(char *const *lines) {
    return (CuPart){
        .header_path = text_or_null(lines[0]),
        .header = cu_version_parse(lines[1]),
        .library_path = text_or_null(lines[2]),
        .library = cu_version_parse(lines[3]),
        .soname = text_or_null(lines[4]),
        .archive_path = text_or_null(lines[5]),
        .stub_path = text_or_null(lines[6]),
        .note = text_or_null(lines[7]),
        .status = (CuStatus)MIN(cu_version_parse(lines[8]).part[0], CU_STATUS_UNKNOWN),
    };
}

bool cu_examined_cache_load(const CuContext *context, CuToolkit *toolkit) {
    g_autofree char *path = entry_path(context, toolkit);
    g_autofree char *text = cu_file_read_text(path, ENTRY_BYTES, NULL);
    char *lines[HEAD_LINES + CU_COMPONENT_COUNT * PART_LINES];
    char *rest = text;
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        lines[i] = strsep(&rest, "\n");
    if (!rest || *rest)
        return false;
    CuPart parts[CU_COMPONENT_COUNT];
    for (CuComponentId id = 0; id < CU_COMPONENT_COUNT; id++)
        parts[id] = read_part(lines + HEAD_LINES + id * PART_LINES);
    g_autofree char *stamp = read_stamp(toolkit, parts, toolkit->version);
    if (g_strcmp0(stamp, lines[0]) != 0) {
        for (CuComponentId id = 0; id < CU_COMPONENT_COUNT; id++)
            cu_part_clear(&parts[id]);
        return false;
    }
    memcpy(toolkit->parts, parts, sizeof parts);
    toolkit->version = cu_version_parse(lines[1]);
    toolkit->gcc_max = cu_version_parse(lines[2]).part[0];
    toolkit->clang_max = cu_version_parse(lines[2]).part[1];
    return true;
}

static void write_part(GString *text, const CuPart *part) {
    const CuVersionText header = cu_version_text(part->header);
    const CuVersionText library = cu_version_text(part->library);
    const char *const lines[PART_LINES - 1] = {part->header_path, header.text,  part->library_path,
                                               library.text,      part->soname, part->archive_path,
                                               part->stub_path,   part->note};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        g_string_append_c(g_string_append(text, lines[i] ? lines[i] : ""), '\n');
    g_string_append_printf(text, "%d\n", part->status);
}

/* A damaged toolkit is always read afresh. A path with a line break gives an entry that never loads. */
void cu_examined_cache_save(const CuContext *context, const CuToolkit *toolkit, CuVersion identified) {
    g_autofree char *stamp = toolkit->problems->len ? NULL : read_stamp(toolkit, toolkit->parts, identified);
    g_autofree char *path = entry_path(context, toolkit);
    g_autofree char *folder = g_path_get_dirname(path);
    if (!stamp || !cu_folder_make(folder, NULL))
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s\n%s\n%u.%u\n", stamp, cu_version_text(toolkit->version).text, toolkit->gcc_max,
                    toolkit->clang_max);
    for (CuComponentId id = 0; id < CU_COMPONENT_COUNT; id++)
        write_part(text, &toolkit->parts[id]);
    /* Without the old entry in the way, nothing waits for the disk. */
    unlink(path);
    g_file_set_contents_full(path, text->str, -1,
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666, NULL);
}
