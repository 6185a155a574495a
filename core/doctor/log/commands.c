#include "core/doctor/log/commands.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <string.h>

/* More than the jobs of a parallel build, which may all print their commands before one fails. */
enum { KEPT = 64, LONGEST_COMMAND = 256 * 1024 };

typedef struct {
    GString *text; /* empty once it has been parsed */
    const char *folder;
    CuInvocation *parsed;
} Slot;

struct CuCommands {
    Slot slots[KEPT];
    guint64 count;
};

CuCommands *cu_commands_new(void) {
    CuCommands *commands = g_new0(CuCommands, 1);
    for (size_t i = 0; i < KEPT; i++)
        commands->slots[i].text = g_string_new(NULL);
    return commands;
}

void cu_commands_free(CuCommands *commands) {
    for (size_t i = 0; i < KEPT; i++) {
        g_string_free(commands->slots[i].text, TRUE);
        g_clear_pointer(&commands->slots[i].parsed, cu_invocation_unref);
    }
    g_free(commands);
}

void cu_commands_add(CuCommands *commands, const char *line, size_t length, const char *folder) {
    if (length > LONGEST_COMMAND)
        return;
    Slot *slot = &commands->slots[commands->count++ % KEPT];
    g_clear_pointer(&slot->parsed, cu_invocation_unref);
    g_string_append_len(g_string_truncate(slot->text, 0), line, (gssize)length);
    slot->folder = folder;
}

static CuInvocation *parse(Slot *slot) {
    if (slot->text->len)
        slot->parsed = cu_invocation_parse(slot->text->str, slot->folder);
    g_string_truncate(slot->text, 0);
    return slot->parsed;
}

/* kernel.cu, kernel.o and kernel.cu.o are one file at different stages. */
static bool reads_stem(const CuInvocation *invocation, const char *file) {
    const char *name = cu_path_name(file);
    const size_t length = strcspn(name, ".") + 1;
    CU_EACH (const char *, input, invocation->inputs)
        if (strncmp(cu_path_name(input), name, length) == 0)
            return true;
    return false;
}

CuInvocation *cu_commands_find(CuCommands *commands, CuCommandRole role, const char *file) {
    CuInvocation *latest = NULL;
    for (guint64 age = 1; age <= MIN(commands->count, KEPT); age++) {
        CuInvocation *command = parse(&commands->slots[(commands->count - age) % KEPT]);
        if (!command || !(role == CU_COMMAND_LINKS ? command->links : command->compiles))
            continue;
        if (!*file || reads_stem(command, file))
            return cu_invocation_ref(command);
        latest = latest ? latest : command;
    }
    return latest ? cu_invocation_ref(latest) : NULL;
}
