/* Answers every shell's completion from the table of commands. No answer means file names. */
#include "core/base/text.h"
#include "tui/cli/output.h"

#include <string.h>

static void add_specs(CuCall *call, GPtrArray *choices, const char *start) {
    g_autoptr(CuInventory) inventory = cu_inventory_load_examined(call->context);
    CU_EACH (const CuToolkit *, toolkit, inventory->toolkits) {
        if (toolkit->version.count && toolkit->trust != CU_TRUST_LOCAL)
            cu_strings_add(choices, "%s", cu_version_text(cu_version_series(toolkit->version)).text);
        /* Whole versions and ids only once they are begun, to keep the first list short. */
        if (toolkit->version.count > 2 && strchr(start, '.') != strrchr(start, '.'))
            cu_strings_add(choices, "%s", cu_version_text(toolkit->version).text);
        if (*start)
            cu_strings_add(choices, "%s", toolkit->id);
    }
    GHashTableIter aliases;
    g_hash_table_iter_init(&aliases, call->context->settings->aliases);
    for (void *name = NULL; g_hash_table_iter_next(&aliases, &name, NULL);)
        g_ptr_array_add(choices, g_strdup(name));
    cu_strings_add(choices, "latest");
    cu_strings_add(choices, "auto");
}

/* PATTERN is a word of a usage line, such as [SPEC|none]. */
static void add_pattern(CuCall *call, GPtrArray *choices, const char *pattern, const char *start) {
    g_auto(GStrv) words = g_strsplit_set(pattern, "[]|.,", -1);
    for (char **word = words; *word; word++) {
        if (g_str_equal(*word, "SPEC"))
            add_specs(call, choices, start);
        else if (g_ascii_islower(**word))
            g_ptr_array_add(choices, g_strdup(*word));
    }
}

static const CuOption *option_with_value(const CuCommand *command, const char *word) {
    for (const CuOption *option = command->options; option && option->name; option++)
        if (option->value && g_str_has_prefix(word, "--") && g_str_equal(word + 2, option->name))
            return option;
    return NULL;
}

/* The pattern for the last of WORDS, which start with the command's name, or NULL. */
static char *find_pattern(const CuCommand *command, const char *const *words, guint count) {
    guint position = 0;
    for (guint i = 1; i + 1 < count; i++) {
        const CuOption *option = option_with_value(command, words[i]);
        if (g_str_equal(words[i], "--"))
            return NULL;
        if (option && i + 2 == count)
            return g_strdup(option->value);
        if (option)
            i++;
        else if (*words[i] != '-')
            position++;
    }
    g_auto(GStrv) patterns = g_strsplit(command->arguments, " ", -1);
    if (*patterns && position < command->most)
        return g_strdup(patterns[MIN(position, g_strv_length(patterns) - 1)]);
    return NULL;
}

static void add_choices(CuCall *call, GPtrArray *choices, const char *const *words, guint count) {
    const char *start = words[count - 1];
    const CuCommand *command = count > 1 ? cu_command_find(*words + strspn(*words, "-"), NULL) : NULL;
    if (count == 1 || (command && g_str_equal(command->name, "help"))) {
        g_autoptr(GPtrArray) names = cu_command_names();
        CU_EACH (const char *, name, names)
            g_ptr_array_add(choices, g_strdup(name));
        if (*start == '-')
            cu_strings_add(choices, "--select");
    } else if (command && *start == '-') {
        for (const CuOption *option = command->options; option && option->name; option++)
            cu_strings_add(choices, "--%s", option->name);
    } else if (command) {
        g_autofree char *pattern = find_pattern(command, words, count);
        add_pattern(call, choices, pattern ? pattern : "", start);
    }
    if (*start == '-')
        cu_strings_add(choices, "--help");
}

static CuExit run(CuCall *call, GError **error G_GNUC_UNUSED) {
    g_autoptr(GPtrArray) choices = cu_strings_new();
    const char *start = cu_call_argument(call, call->arguments->len - 1);
    const char *previous = NULL;
    add_choices(call, choices, (const char *const *)call->arguments->pdata, call->arguments->len);
    cu_strings_sort(choices);
    CU_EACH (const char *, choice, choices) {
        if (g_str_has_prefix(choice, start) && g_strcmp0(choice, previous) != 0)
            cu_output_line("%s", choice);
        previous = choice;
    }
    return CU_EXIT_DONE;
}

const CuCommand cu_command_complete = {
    .name = "complete", .arguments = "-- WORD...", .least = 1, .most = CU_ANY_NUMBER, .run = run};
