#include "tui/cli/output.h"
#include "tui/render/table.h"

enum { NAME_COLUMNS = 11 };

static void render_group(CuPage *page, const CuCommandGroup *group) {
    cu_page_gap(page);
    cu_page_line(page, CU_ROLE_STRONG, "%s", group->title);
    for (const CuCommand *const *command = group->commands; *command; command++) {
        if (!(*command)->summary)
            continue;
        cu_page_add(page, CU_ROLE_ACCENT, "  %-*s", NAME_COLUMNS, (*command)->name);
        cu_page_line(page, CU_ROLE_PLAIN, "%s", (*command)->summary);
    }
}

static void render_overview(CuPage *page) {
    cu_page_line(page, CU_ROLE_PLAIN, "cuenv finds, compares, switches, installs and checks CUDA toolkits.");
    cu_page_gap(page);
    cu_page_line(page, CU_ROLE_STRONG, "Usage: cuenv [COMMAND] [OPTION...]");
    cu_page_line(page, CU_ROLE_PLAIN,
                 "With no command it opens the screen, or lists when there is no terminal.");
    for (const CuCommandGroup *const *group = cu_command_groups; *group; group++)
        render_group(page, *group);
    cu_page_gap(page);
    cu_page_line(
        page, CU_ROLE_PLAIN,
        "SPEC is a version (12, 12.6, 12.6.3, cu126), an id from `cuenv list`, a path, latest or auto.");
    cu_page_line(page, CU_ROLE_PLAIN,
                 "`cuenv --select SPEC` is `cuenv select SPEC`. `cuenv COMMAND --help` gives an example.");
}

static void render_command(CuPage *page, const CuCommand *command) {
    cu_page_line(page, CU_ROLE_STRONG, "Usage: cuenv %s %s", command->name, command->arguments);
    cu_page_line(page, CU_ROLE_PLAIN, "%s.",
                 command->summary ? command->summary : "Run by cuenv's own scripts");
    g_autoptr(CuTable) table = cu_table_new();
    cu_table_column(table, CU_COLUMN_FIXED, "Options:");
    cu_table_column(table, CU_COLUMN_PROSE, "");
    for (const CuOption *option = command->options; option && option->name; option++) {
        cu_table_cell(table, CU_ROLE_ACCENT, "  --%s %s", option->name, option->value ? option->value : "");
        cu_table_cell(table, CU_ROLE_PLAIN, "%s", option->help);
    }
    cu_page_gap(page);
    if (command->options)
        cu_page_table(page, table);
    if (!command->example)
        return;
    cu_page_gap(page);
    cu_page_line(page, CU_ROLE_DIM, "Example:");
    cu_page_add(page, CU_ROLE_PLAIN, "  %s", command->example);
}

static CuExit help(CuCall *call, GError **error) {
    const char *name = cu_call_has(call, "help") ? call->command->name : cu_call_argument(call, 0);
    const CuCommand *command = name ? cu_command_find(name, error) : NULL;
    g_autoptr(CuPage) page = cu_output_page();
    if (name && !command)
        return CU_EXIT_FAILED;
    if (command)
        render_command(page, command);
    else
        render_overview(page);
    cu_output_print(call, page);
    return CU_EXIT_DONE;
}

static CuExit version(CuCall *call G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    cu_output_line("cuenv " PACKAGE_VERSION);
    return CU_EXIT_DONE;
}

const CuCommand cu_command_help = {
    .name = "help",
    .arguments = "[COMMAND]",
    .summary = "Show the commands, or one command's options",
    .example = "cuenv help select",
    .most = 1,
    .run = help,
    .without_settings = true,
};

const CuCommand cu_command_version = {
    .name = "version",
    .arguments = "",
    .summary = "Print cuenv's version",
    .example = "cuenv --version",
    .run = version,
    .without_settings = true,
};
