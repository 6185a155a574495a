#include "core/link/invocation.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <string.h>

enum { OPTIONS_FILE_BYTES = 4 * 1024 * 1024, MOST_OPTIONS_FILES = 8 };

typedef enum {
    FLAG_INCLUDE,
    FLAG_SYSTEM_INCLUDE,
    FLAG_LIBRARY_FOLDER,
    FLAG_LIBRARY,
    FLAG_HOST_COMPILER,
    FLAG_ARCHITECTURE,
    FLAG_OPTIONS_FILE,
    FLAG_IGNORED,
} Flag;

/* Those that take a value: joined to them, after =, or as the next word. The first that fits decides. */
static const struct {
    char name[24];
    Flag flag;
} flags[] = {
    {"-I", FLAG_INCLUDE},
    {"--include-path", FLAG_INCLUDE},
    {"-isystem", FLAG_SYSTEM_INCLUDE},
    {"--system-include", FLAG_SYSTEM_INCLUDE},
    {"-L", FLAG_LIBRARY_FOLDER},
    {"--library-path", FLAG_LIBRARY_FOLDER},
    {"--library", FLAG_LIBRARY},
    {"-l", FLAG_LIBRARY},
    {"-ccbin", FLAG_HOST_COMPILER},
    {"--compiler-bindir", FLAG_HOST_COMPILER},
    {"-arch", FLAG_ARCHITECTURE},
    {"-gencode", FLAG_ARCHITECTURE},
    {"--generate-code", FLAG_ARCHITECTURE},
    {"--gpu-architecture", FLAG_ARCHITECTURE},
    {"--cuda-gpu-arch", FLAG_ARCHITECTURE},
    {"@", FLAG_OPTIONS_FILE},
    {"--options-file", FLAG_OPTIONS_FILE},
    {"-o", FLAG_IGNORED},
    {"-MF", FLAG_IGNORED},
    {"-MT", FLAG_IGNORED},
    {"-MQ", FLAG_IGNORED},
    {"-soname", FLAG_IGNORED},
    {"-rpath-link", FLAG_IGNORED},
    {"-rpath", FLAG_IGNORED},
};

typedef struct {
    CuInvocation *invocation;
    guint options_files;
    bool stops_early; /* -c and the like */
} Parser;

bool cu_is_build_tool(const char *name) {
    static const char *const patterns[] = {"cc",
                                           "c++",
                                           "gcc",
                                           "g++",
                                           "clang",
                                           "clang++",
                                           "nvcc",
                                           "nvc",
                                           "nvc++",
                                           "ld",
                                           "ld.[blgm]*",
                                           "mold",
                                           "nvlink",
                                           "gfortran",
                                           "mpicc",
                                           "mpicxx",
                                           "mpic++",
                                           "g[c+][c+]-[0-9]*",
                                           "clang-[0-9]*",
                                           "clang++-[0-9]*",
                                           "*-linux-*-[cg][c+][c+]",
                                           "*-linux-*-g[c+][c+]-[0-9]*",
                                           "*-linux-*-cc",
                                           "*-linux-*-ld",
                                           "nvcc.exe",
                                           NULL};
    return !strchr(name, ':') && cu_text_matches(name, patterns);
}

/* Logs hold half-quoted text and Python's lists, which a shell's parser would refuse. */
static GPtrArray *split_words(const char *text) {
    GPtrArray *words = cu_strings_new();
    g_autoptr(GString) word = g_string_new(NULL);
    for (const char *at = text;; at++) {
        const char *closing = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
        if (closing) {
            g_string_append_len(word, at + 1, closing - at - 1);
            at = closing;
        } else if (*at && !g_ascii_isspace(*at) && !(*at == ',' && at[1] == ' ')) {
            g_string_append_c(word, *at == '\\' && at[1] == ' ' ? *++at : *at);
        } else if (word->len) {
            g_ptr_array_add(words, g_strdup(word->str));
            g_string_truncate(word, 0);
        }
        if (!*at)
            return words;
    }
}

static void read_words(Parser *parser, const GPtrArray *words, guint first);

static void read_text(Parser *parser, const char *text) {
    g_autoptr(GPtrArray) words = split_words(text);
    read_words(parser, words, 0);
}

static void add_architecture(CuInvocation *invocation, const char *value) {
    const char *digits = strpbrk(value, G_CSET_DIGITS);
    if (!digits || digits == value || digits[-1] != '_')
        return;
    const guint arch = (guint)g_ascii_strtoull(digits, NULL, 10);
    if (arch >= 10 && arch < 1000)
        g_array_append_val(invocation->architectures, arch);
}

static void read_one_value(Parser *parser, Flag flag, const char *value) {
    CuInvocation *invocation = parser->invocation;
    g_autofree char *path = value[0] == '/' ? g_strdup(value) : cu_path(invocation->folder, value);
    if (flag == FLAG_INCLUDE) {
        g_ptr_array_insert(invocation->include_folders, (int)invocation->plain_includes++,
                           g_steal_pointer(&path));
    } else if (flag == FLAG_SYSTEM_INCLUDE) {
        g_ptr_array_add(invocation->include_folders, g_steal_pointer(&path));
    } else if (flag == FLAG_LIBRARY_FOLDER) {
        g_ptr_array_add(invocation->library_folders, g_steal_pointer(&path));
    } else if (flag == FLAG_LIBRARY && !g_str_equal(value, "ineinfo")) {
        cu_strings_add(invocation->inputs, "-l%s", value);
    } else if (flag == FLAG_HOST_COMPILER) {
        g_free(invocation->host_compiler);
        invocation->host_compiler = g_strdup(value);
    } else if (flag == FLAG_ARCHITECTURE) {
        add_architecture(invocation, value);
    } else if (flag == FLAG_OPTIONS_FILE && parser->options_files++ < MOST_OPTIONS_FILES) {
        g_autofree char *text = cu_file_read_text(path, OPTIONS_FILE_BYTES, NULL);
        read_text(parser, text ? text : "");
    }
}

/* nvcc alone takes several folders or libraries in one flag, between commas. */
static void read_flag(Parser *parser, Flag flag, const char *value) {
    if (!parser->invocation->is_nvcc || flag > FLAG_LIBRARY) {
        read_one_value(parser, flag, value);
        return;
    }
    g_auto(GStrv) values = g_strsplit(value, ",", -1);
    for (char **each = values; *each; each++)
        read_one_value(parser, flag, *each);
}

static void read_plain_word(Parser *parser, const char *word) {
    static const char *const early[] = {"-c",        "-dc",           "-E", "-S", "-ptx", "-cubin", "-fatbin",
                                        "--compile", "-fsyntax-only", NULL};
    static const char *const sources[] = {"*.c", "*.cc", "*.cpp", "*.cxx", "*.cu", "*.C", NULL};
    static const char *const binaries[] = {"*.[oa]", "*.so", "*.so.*", "*.dylib", NULL};
    if (g_str_has_prefix(word, "-Wl,")) {
        g_autofree char *passed = g_strdelimit(g_strdup(word + strlen("-Wl,")), ",", ' ');
        read_text(parser, passed);
    } else if (word[0] == '-') {
        parser->stops_early |= g_strv_contains(early, word);
    } else if (cu_text_matches(word, sources) || cu_text_matches(word, binaries)) {
        parser->invocation->compiles |= cu_text_matches(word, sources);
        g_ptr_array_add(parser->invocation->inputs, g_strdup(word));
    }
}

/* A word that ends with a colon starts a message that was joined to the command. */
static bool ends_command(const char *word) {
    return g_str_equal(word, "&&") || g_str_equal(word, "||") || g_str_equal(word, ";") ||
           g_str_equal(word, "|") || (word[0] != '-' && g_str_has_suffix(word, ":"));
}

static void read_words(Parser *parser, const GPtrArray *words, guint first) {
    for (guint i = first; i < words->len && !ends_command(words->pdata[i]); i++) {
        const char *word = words->pdata[i];
        size_t row = 0;
        while (row < G_N_ELEMENTS(flags) && !g_str_has_prefix(word, flags[row].name))
            row++;
        if (row == G_N_ELEMENTS(flags)) {
            read_plain_word(parser, word);
            continue;
        }
        const char *value = word + strlen(flags[row].name);
        if (*value == '=')
            read_flag(parser, flags[row].flag, value + 1);
        else if (*value)
            read_flag(parser, flags[row].flag, value);
        else if (i + 1 < words->len)
            read_flag(parser, flags[row].flag, words->pdata[++i]);
    }
}

CuInvocation *cu_invocation_new(const char *program, const char *folder) {
    CuInvocation *invocation = g_rc_box_new0(CuInvocation);
    const char *name = cu_path_name(program);
    invocation->program = g_strdup(program);
    invocation->folder = g_strdup(folder);
    invocation->is_nvcc = g_str_has_prefix(name, "nvcc");
    invocation->is_bare_linker = g_str_has_suffix(name, "ld") || g_str_has_prefix(name, "ld.");
    invocation->include_folders = cu_strings_new();
    invocation->library_folders = cu_strings_new();
    invocation->inputs = cu_strings_new();
    invocation->architectures = g_array_new(FALSE, FALSE, sizeof(guint));
    return invocation;
}

CuInvocation *cu_invocation_parse(const char *text, const char *folder) {
    g_autoptr(GPtrArray) words = split_words(text);
    const char *moved_to = ".";
    for (guint i = 0; i + 1 < words->len; i++) {
        const char *word = words->pdata[i];
        word += word[0] == '[';
        if (g_str_equal(word, "cd"))
            moved_to = words->pdata[i + 1];
        if (word[0] == '-' || !cu_is_build_tool(cu_path_name(word)))
            continue;
        g_autofree char *ran_in = g_canonicalize_filename(moved_to, folder);
        Parser parser = {.invocation = cu_invocation_new(word, ran_in)};
        read_words(&parser, words, i + 1);
        parser.invocation->links = !parser.stops_early;
        if (parser.invocation->inputs->len || parser.invocation->include_folders->len)
            return parser.invocation;
        cu_invocation_unref(parser.invocation);
        return NULL;
    }
    return NULL;
}

void cu_invocation_add_flags(CuInvocation *invocation, const char *text) {
    Parser parser = {.invocation = invocation};
    read_text(&parser, text);
}

bool cu_invocation_reads(const CuInvocation *invocation, const char *name) {
    CU_EACH (const char *, input, invocation->inputs)
        if (g_str_equal(cu_path_name(input), cu_path_name(name)))
            return true;
    return false;
}

CuInvocation *cu_invocation_ref(CuInvocation *invocation) {
    return g_rc_box_acquire(invocation);
}

static void clear_invocation(void *data) {
    CuInvocation *invocation = data;
    g_free(invocation->program);
    g_free(invocation->folder);
    g_free(invocation->host_compiler);
    g_ptr_array_unref(invocation->include_folders);
    g_ptr_array_unref(invocation->library_folders);
    g_ptr_array_unref(invocation->inputs);
    g_array_unref(invocation->architectures);
}

void cu_invocation_unref(CuInvocation *invocation) {
    g_rc_box_release_full(invocation, clear_invocation);
}
