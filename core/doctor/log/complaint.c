#include "core/doctor/log/complaint.h"

#include "core/base/text.h"

#include <string.h>

/* About five words. Further apart, the two are rarely about each other. */
enum { WIDEST_GAP = 30 };

/* So cuda.py, cuda:0, use_gpu and /usr/local/cuda are other words. */
static bool is_whole_word(const char *line, const char *start, const char *end) {
    const bool joins_before = start > line && (g_ascii_isalnum(start[-1]) || strchr("_./\\-", start[-1]));
    const bool joins_after =
        g_ascii_isalnum(*end) || (*end && strchr("_./\\:-", *end) && g_ascii_isalnum(end[1]));
    return !joins_before && !joins_after;
}

static bool has_subject_near(const char *line, const char *start, const char *end,
                             const char *const *subjects) {
    for (; *subjects; subjects++) {
        for (const char *at = line; (at = strstr(at, *subjects)); at++) {
            const char *after = at + strlen(*subjects);
            if (start - after <= WIDEST_GAP && at - end <= WIDEST_GAP && is_whole_word(line, at, after))
                return true;
        }
    }
    return false;
}

/* A traceback and a compiler quote source lines, whose complaints were not made. */
static bool is_source_code(const char *line) {
    static const char *const patterns[] = {
        "*raise+*(*", "*print*(*", "*warn*([\"'f]*", "*assert+*,+[\"'f]*", "*+#+*", "*+|+*", NULL};
    return cu_text_matches(line, patterns);
}

CuCauseId cu_complaint_read(const char *line) {
    g_autofree char *text = g_strdelimit(g_ascii_strdown(line, -1), " ", '+');
    for (const CuComplaint *row = cu_complaints; row->subjects; row++) {
        for (const char *const *complaint = row->complaints; *complaint; complaint++) {
            const char *at = strstr(text, *complaint);
            if (at && has_subject_near(text, at, at + strlen(*complaint), row->subjects))
                return is_source_code(text) ? CU_CAUSE_COUNT : row->cause;
        }
    }
    return CU_CAUSE_COUNT;
}
