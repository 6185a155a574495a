#include "core/toolkit/host_compiler.h"

#include "core/base/files.h"
#include "core/base/memo.h"
#include "core/base/safe_search.h"
#include "core/base/text.h"

enum { OLDEST_GCC = 5 };

void cu_host_compiler_clear(CuHostCompiler *host) {
    g_clear_pointer(&host->replacement, g_free);
}

/* Only absolute entries count, so that entering a cloned repository cannot make cuenv run its gcc. A ccache
   link is passed over because it stays the same when the compiler behind it changes. */
static char *find_compiler(const CuContext *context, const char *name) {
    const char *path = cu_context_get(context, "PATH");
    g_auto(GStrv) folders = g_strsplit(path ? path : "", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *program = g_strconcat(*folder, "/", name, NULL);
        if (**folder == '/' && !strstr(*folder, "/ccache") && cu_path_may_search(context, program) &&
            cu_is_program(program))
            return g_steal_pointer(&program);
    }
    return NULL;
}

static char *ask_version(const char *compiler) {
    char *command[] = {(char *)compiler, "-dumpversion", NULL};
    char *output = NULL;
    g_spawn_sync(NULL, command, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &output, NULL, NULL, NULL);
    return output;
}

static char *find_older(const CuContext *context, guint major) {
    g_autofree char *name = g_strdup_printf("g++-%u", major);
    char *on_path = find_compiler(context, name);
    if (on_path)
        return on_path;
    g_autofree char *toolset = g_strdup_printf("/opt/rh/gcc-toolset-%u/root/usr/bin/g++", major);
    g_autofree char *program = cu_context_system_path(context, toolset);
    return cu_path_may_search(context, program) && cu_is_program(program) ? g_steal_pointer(&program) : NULL;
}

guint cu_host_gcc_major(const CuContext *context) {
    g_autofree char *gcc = find_compiler(context, "gcc");
    g_autofree char *version = gcc ? cu_memo_get(context, "gcc", gcc, ask_version) : NULL;
    return cu_version_scan(version ? version : "", NULL).part[0];
}

CuHostCompiler cu_host_compiler_choose(const CuContext *context, const CuToolkit *toolkit) {
    CuHostCompiler host = {.default_major = toolkit->gcc_max ? cu_host_gcc_major(context) : 0};
    host.too_new = host.default_major > toolkit->gcc_max;
    for (guint major = toolkit->gcc_max; host.too_new && !host.replacement && major >= OLDEST_GCC; major--)
        host.replacement = find_older(context, major);
    return host;
}
