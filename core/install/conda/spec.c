#include "core/install/conda/spec.h"

#include <string.h>

enum { DEEPEST_NESTING = 16 };

typedef enum { RANK_DEV, RANK_WORD, RANK_NUMBER, RANK_POST } Rank;

/* A run of digits, without leading zeros, or of other characters. No characters at all is the number 0. */
typedef struct {
    Rank rank;
    const char *text;
    size_t length;
} Run;

static bool ends_segment(char character) {
    return !character || strchr("._-+", character);
}

/* A segment that starts with a letter has a 0 in front, so its FIRST run takes nothing. */
static Run take_run(const char **at, bool first) {
    Run run = {RANK_NUMBER, *at, 0};
    if (first || g_ascii_isdigit(**at) || ends_segment(**at)) {
        run.text += strspn(run.text, "0");
        run.length = strspn(run.text, "0123456789");
    } else {
        run.length = strcspn(run.text, "0123456789._-+");
        run.rank = RANK_WORD;
        if (run.length == strlen("dev") && g_ascii_strncasecmp(run.text, "dev", run.length) == 0)
            run.rank = RANK_DEV;
        if (run.length == strlen("post") && g_ascii_strncasecmp(run.text, "post", run.length) == 0)
            run.rank = RANK_POST;
    }
    *at = run.text + run.length;
    return run;
}

static int compare_runs(Run left, Run right) {
    const int by_length = (left.length > right.length) - (left.length < right.length);
    if (left.rank != right.rank)
        return (int)left.rank - (int)right.rank;
    if (left.rank == RANK_NUMBER && by_length)
        return by_length;
    const int by_text = g_ascii_strncasecmp(left.text, right.text, MIN(left.length, right.length));
    return by_text ? by_text : by_length;
}

static bool ends_part(const char *at) {
    return !*at || *at == '+';
}

/* Compares up to the local part. With PREFIX, only as far as RIGHT goes. */
static int compare_part(const char *left, const char *right, bool prefix) {
    while (!ends_part(right) || (!prefix && !ends_part(left))) {
        for (bool first = true; first || !ends_segment(*left) || !ends_segment(*right); first = false) {
            if (prefix && !first && ends_part(right))
                return 0;
            const Run left_run = take_run(&left, first);
            const int order = compare_runs(left_run, take_run(&right, first));
            if (order)
                return order;
        }
        left += !ends_part(left);
        right += !ends_part(right);
    }
    return 0;
}

static guint64 take_epoch(const char **version) {
    const char *mark = strchr(*version, '!');
    const guint64 epoch = mark ? g_ascii_strtoull(*version, NULL, 10) : 0;
    *version = mark ? mark + 1 : *version;
    return epoch;
}

static const char *local_part(const char *version) {
    const char *mark = strchr(version, '+');
    return mark ? mark + 1 : "";
}

static int compare(const char *left, const char *right, bool prefix) {
    const guint64 left_epoch = take_epoch(&left);
    const guint64 right_epoch = take_epoch(&right);
    if (left_epoch != right_epoch)
        return left_epoch < right_epoch ? -1 : 1;
    const int order = compare_part(left, right, prefix);
    return order ? order : compare_part(local_part(left), local_part(right), prefix);
}

int cu_conda_compare(const char *left, const char *right) {
    return compare(left, right, false);
}

static bool is_compatible(const char *version, char *bound) {
    char *dot = strrchr(bound, '.');
    if (!dot || compare(version, bound, false) < 0)
        return false;
    *dot = '\0';
    return compare(version, bound, true) == 0;
}

static bool term_matches(char *term, const char *version) {
    char *bound = term + strspn(term, "<>=!~");
    g_autofree char *sign = g_strndup(term, (size_t)(bound - term));
    const bool starred = g_str_has_suffix(bound, "*");
    for (size_t end = strlen(bound); starred && end && strchr(".*", bound[end - 1]); end--)
        bound[end - 1] = '\0';
    if (g_str_equal(sign, "~="))
        return is_compatible(version, bound);
    if (*sign == '<' || *sign == '>') {
        const int order = compare(version, bound, false);
        return order == 0 ? sign[1] == '=' : (order < 0) == (*sign == '<');
    }
    return (compare(version, bound, starred || g_str_equal(sign, "=")) == 0) != (*sign == '!');
}

static bool any_matches(const char **at, const char *version, int depth);

static bool one_matches(const char **at, const char *version, int depth) {
    if (**at == '(' && depth < DEEPEST_NESTING) {
        ++*at;
        const bool matches = any_matches(at, version, depth + 1);
        *at += **at == ')';
        return matches;
    }
    g_autofree char *term = g_strndup(*at, strcspn(*at, ",|)"));
    *at += strlen(term);
    return term_matches(term, version);
}

/* "," binds tighter than "|". */
static bool any_matches(const char **at, const char *version, int depth) {
    bool any = false;
    bool all = one_matches(at, version, depth);
    while (**at == ',' || **at == '|') {
        if (*(*at)++ == '|') {
            any |= all;
            all = true;
        }
        all &= one_matches(at, version, depth);
    }
    return any || all;
}

static size_t name_length(const char *spec) {
    return strcspn(spec, " <>=!~[");
}

char *cu_conda_spec_name(const char *spec) {
    return g_strndup(spec, name_length(spec));
}

/* Copies the version's part of a spec without its spaces, and gives what follows: the build. */
static const char *take_versions(const char *at, GString *versions) {
    for (; *at; at++) {
        const bool joined = !versions->len || strchr("<>=!~,|(", versions->str[versions->len - 1]);
        if ((*at == ' ' || *at == '=') && !joined && !strchr(",|) ", at[1]))
            return at + 1;
        if (*at != ' ')
            g_string_append_c(versions, *at);
    }
    return at;
}

bool cu_conda_spec_matches(const char *spec, const char *version, const char *build) {
    g_autoptr(GString) versions = g_string_new(NULL);
    const char *builds = take_versions(spec + name_length(spec), versions);
    /* name=1.8 is a prefix, but name=1.8=build is exact. */
    const char *at = versions->str + (*builds && versions->str[0] == '=' && versions->str[1] != '=');
    if (*at && !any_matches(&at, version, 0))
        return false;
    return !*builds || (*builds == '^' ? g_regex_match_simple(builds, build, 0, 0)
                                       : g_pattern_match_simple(builds, build));
}
