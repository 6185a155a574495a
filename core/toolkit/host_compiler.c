#include "core/toolkit/host_compiler.h"

#include "core/base/files.h"
#include "core/base/memo.h"
#include "core/base/platform.h"
#include "core/base/safe_search.h"
#include "core/base/text.h"
#include "core/facts/releases.h"

#include <gnu/libc-version.h>
#include <string.h>

enum { OLDEST_GCC = 5, FEATURES_BYTES = 32 * 1024 };

void cu_host_compiler_clear(CuHostCompiler *host) {
    g_clear_pointer(&host->replacement, g_free);
}

/* Only absolute entries count, so that entering a cloned repository cannot make cuenv run its gcc. A ccache
   link is passed over because it stays the same when the compiler behind it changes. */
static bool is_trusted_folder(const char *folder) {
    return *folder == '/' && !strstr(folder, "/ccache");
}

static GStrv path_folders(const CuContext *context) {
    const char *path = cu_context_get(context, "PATH");
    return g_strsplit(path ? path : "", ":", -1);
}

static char *find_compiler(const CuContext *context, const char *name) {
    g_auto(GStrv) folders = path_folders(context);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *program = g_strconcat(*folder, "/", name, NULL);
        if (is_trusted_folder(*folder) && cu_path_may_search(context, program) && cu_is_program(program))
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

/* The 13 of g++-13 or x86_64-linux-gnu-gcc-13, or 0. */
static guint major_in_name(const char *path) {
    static const char *const forms[] = {"*gcc-[0-9]*", "*g++-[0-9]*", NULL};
    const char *name = cu_path_name(path);
    if (!cu_text_matches(name, forms) || strstr(name, "clang"))
        return 0;
    return cu_version_parse(strrchr(name, '-') + 1).part[0];
}

/* Many distributions link gcc to a name that has the version, which saves running it. */
static guint major_of(const CuContext *context, const char *compiler) {
    g_autofree char *target = g_file_read_link(compiler, NULL);
    guint major = major_in_name(compiler);
    if (!major && target)
        major = major_in_name(target);
    if (major)
        return major;
    g_autofree char *version = cu_memo_get(context, "gcc", compiler, ask_version);
    return cu_version_scan(version ? version : "", NULL).part[0];
}

guint cu_host_gcc_major(const CuContext *context) {
    g_autofree char *gcc = find_compiler(context, "gcc");
    return gcc ? major_of(context, gcc) : 0;
}

/* The minor of the glibc whose headers are below SYSROOT, or 0. */
static guint glibc_minor(const char *sysroot) {
    static const char definition[] = "\t__GLIBC_MINOR__";
    g_autofree char *path = cu_path(sysroot, "usr/include/features.h");
    g_autofree char *text = cu_file_read_head(path, FEATURES_BYTES);
    const char *found = text ? strstr(text, definition) : NULL;
    return found ? (guint)g_ascii_strtoull(found + strlen(definition), NULL, 10) : 0;
}

/* A machine's headers are those of the glibc that it runs, which costs no reading. */
static guint system_glibc_minor(const CuContext *context) {
    if (g_str_equal(context->sysroot, "/"))
        return cu_version_scan(gnu_get_libc_version(), NULL).part[1];
    return glibc_minor(context->sysroot);
}

/* conda's compilers have a sysroot of their own, beside their bin folder. */
static bool libc_clashes(const CuContext *context, const CuToolkit *toolkit, const char *compiler) {
    const CuSeries *series = cu_series_limits(toolkit->version);
    if (!series || !series->glibc_max || system_glibc_minor(context) <= series->glibc_max)
        return false;
    g_autofree char *real = cu_path_real(compiler);
    g_autofree char *sysroot =
        g_canonicalize_filename("../../" CU_ARCH "-conda-linux-gnu/sysroot", real ? real : compiler);
    const guint own = glibc_minor(sysroot);
    return !own || own > series->glibc_max;
}

/* Every g++ for this processor, on PATH or in one of Red Hat's toolsets. */
static GPtrArray *list_compilers(const CuContext *context) {
    GPtrArray *compilers = cu_strings_new();
    g_auto(GStrv) folders = path_folders(context);
    for (char **folder = folders; *folder; folder++)
        if (is_trusted_folder(*folder))
            g_ptr_array_extend_and_steal(
                compilers, cu_folder_search(context, *folder, "{g++-[0-9]*,g++," CU_ARCH "-*linux*-g++}"));
    g_ptr_array_extend_and_steal(
        compilers, cu_folder_search(context, context->sysroot, "opt/rh/*toolset-*/root/usr/bin/g++"));
    return compilers;
}

static char *find_fitting(const CuContext *context, const CuToolkit *toolkit) {
    g_autoptr(GPtrArray) compilers = list_compilers(context);
    const char *best = NULL;
    guint best_major = OLDEST_GCC - 1;
    CU_EACH (const char *, compiler, compilers) {
        const guint major = cu_is_program(compiler) ? major_of(context, compiler) : 0;
        const bool is_plainer =
            major == best_major && best && !major_in_name(best) && major_in_name(compiler);
        if ((major > best_major || is_plainer) && major <= toolkit->gcc_max &&
            !libc_clashes(context, toolkit, compiler)) {
            best = compiler;
            best_major = major;
        }
    }
    return g_strdup(best);
}

CuDefaultGcc cu_default_gcc_find(const CuContext *context) {
    CuDefaultGcc gcc = {.path = find_compiler(context, "gcc")};
    g_autofree char *gxx = gcc.path ? find_compiler(context, "g++") : NULL;
    gcc.major = gcc.path ? major_of(context, gcc.path) : 0;
    gcc.has_cxx = gxx != NULL;
    return gcc;
}

void cu_default_gcc_clear(CuDefaultGcc *gcc) {
    g_clear_pointer(&gcc->path, g_free);
}

CuHostProblem cu_default_gcc_problem(const CuContext *context, const CuDefaultGcc *gcc,
                                     const CuToolkit *toolkit) {
    if (!toolkit->gcc_max)
        return CU_HOST_FITS;
    if (gcc->major > toolkit->gcc_max)
        return CU_HOST_TOO_NEW;
    if (!gcc->has_cxx)
        return CU_HOST_ABSENT;
    return libc_clashes(context, toolkit, gcc->path) ? CU_HOST_LIBC_CLASH : CU_HOST_FITS;
}

bool cu_toolkit_has_own_compiler(const CuToolkit *toolkit) {
    return toolkit->origin == CU_ORIGIN_CUENV && g_path_is_absolute(toolkit->root) &&
           cu_folder_has(toolkit->root, CU_HOST_COMPILER);
}

CuHostCompiler cu_host_compiler_choose(const CuContext *context, const CuToolkit *toolkit) {
    g_auto(CuDefaultGcc) gcc = toolkit->gcc_max ? cu_default_gcc_find(context) : (CuDefaultGcc){0};
    CuHostCompiler host = {.default_major = gcc.major,
                           .problem = cu_default_gcc_problem(context, &gcc, toolkit)};
    host.too_new = host.problem == CU_HOST_TOO_NEW;
    if (context->settings->host_compiler)
        host.replacement = cu_context_expand(context, context->settings->host_compiler);
    else if (cu_toolkit_has_own_compiler(toolkit))
        host.replacement = cu_path(toolkit->root, CU_HOST_COMPILER);
    else if (host.problem != CU_HOST_FITS)
        host.replacement = find_fitting(context, toolkit);
    return host;
}

bool cu_host_compiler_is_lacking(const CuHostCompiler *host) {
    return host->problem != CU_HOST_FITS && !host->replacement;
}

char *cu_host_problem_text(const CuHostCompiler *host) {
    switch (host->problem) {
    case CU_HOST_ABSENT:
        return g_strdup("there is no gcc with g++ on PATH");
    case CU_HOST_TOO_NEW:
        return g_strdup_printf("gcc %u is too new for this toolkit", host->default_major);
    case CU_HOST_LIBC_CLASH:
        return g_strdup("this machine's glibc has headers that clash with this toolkit's");
    default:
        return NULL;
    }
}

char *cu_host_compiler_note(const CuHostCompiler *host, const CuToolkit *toolkit) {
    if (host->replacement && !cu_is_program(host->replacement))
        return g_strdup_printf("the host_compiler setting names %s, which is not a program",
                               host->replacement);
    g_autofree char *problem = cu_host_problem_text(host);
    if (!problem)
        return NULL;
    if (host->replacement)
        return g_strdup_printf("%s, so nvcc will use %s", problem, host->replacement);
    const CuVersionText series = cu_version_text(cu_version_series(toolkit->version));
    if (toolkit->origin == CU_ORIGIN_CUENV || host->problem == CU_HOST_LIBC_CLASH)
        return g_strdup_printf("%s: run `cuenv install %s --with gcc`, then select again", problem,
                               series.text);
    return g_strdup_printf("%s: install g++-%u, or run `cuenv install %s --with gcc`, then select again",
                           problem, toolkit->gcc_max, series.text);
}
