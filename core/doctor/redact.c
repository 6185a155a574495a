#include "core/doctor/redact.h"

#include "core/base/files.h"

#include <string.h>

/* Only whole words, so that a user called "al" does not change "install". */
static void replace_word(GString *text, const char *word, const char *stand_in) {
    const size_t length = word ? strlen(word) : 0;
    for (const char *at = text->str; length > 1 && (at = strstr(at, word));) {
        const gssize offset = at - text->str;
        const bool whole =
            (offset == 0 || word[0] == '/' || !g_ascii_isalnum(at[-1])) && !g_ascii_isalnum(at[length]);
        if (whole)
            g_string_insert(g_string_erase(text, offset, (gssize)length), offset, stand_in);
        at = text->str + offset + (whole ? strlen(stand_in) : 1);
    }
}

/* These are accounts and images' host names that identify nobody, and are also words of the report. */
static const char *if_personal(const char *name) {
    static const char *const common[] = {"root",  "user",      "cuda", "nvidia",
                                         "build", "localhost", "home", NULL};
    return name && !g_strv_contains(common, name) ? name : NULL;
}

char *cu_redact(const CuContext *context, const char *text) {
    GString *redacted = g_string_new(text);
    g_autofree char *real_home = cu_path_real(context->home);
    g_autofree char *short_host = g_strndup(g_get_host_name(), strcspn(g_get_host_name(), "."));
    const char *const hosts[] = {cu_context_get(context, "HOSTNAME"), g_get_host_name(), short_host};
    const char *const users[] = {cu_context_get(context, "USER"), cu_context_get(context, "LOGNAME"),
                                 cu_context_get(context, "SUDO_USER"), g_get_user_name()};
    replace_word(redacted, real_home, "~");
    replace_word(redacted, context->home, "~");
    for (size_t i = 0; i < G_N_ELEMENTS(hosts); i++)
        replace_word(redacted, if_personal(hosts[i]), "HOST");
    for (size_t i = 0; i < G_N_ELEMENTS(users); i++)
        replace_word(redacted, if_personal(users[i]), "USER");
    return g_string_free(redacted, FALSE);
}
