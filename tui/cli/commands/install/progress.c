#include "tui/cli/commands/install/progress.h"

#include "core/base/text.h"
#include "tui/cli/output.h"
#include "tui/render/install.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum { LOG_SECONDS = 5, ANSWER_BYTES = 64, USUAL_COLUMNS = 80 };

static int terminal_columns(void) {
    struct winsize size = {0};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_COLUMNS;
}

/* A terminal's line is rewritten in place. A log gets a line every few seconds, and one on waiting. */
static void show_progress(CuProgress progress, gint64 *next_line) {
    g_autofree char *text = cu_progress_text(progress);
    const int width = terminal_columns() - 1;
    if (isatty(STDERR_FILENO)) {
        const int length = (int)(cu_text_fit(text, width) - text);
        fprintf(stderr, "\r%*s\r%.*s", width, "", length, text);
    } else if (progress.phase == CU_PHASE_WAITING || g_get_monotonic_time() >= *next_line) {
        *next_line = g_get_monotonic_time() + LOG_SECONDS * G_TIME_SPAN_SECOND;
        cu_say("%s", text);
    }
}

static bool follow(CuTask *task, GError **error) {
    gint64 next_line = g_get_monotonic_time() + G_TIME_SPAN_SECOND;
    bool is_shown = false;
    while (!cu_task_is_over(task) && task->state != CU_TASK_ASKING) {
        const CuProgress before = task->progress;
        cu_task_read(task);
        if (task->state != CU_TASK_WORKING || task->result || task->error ||
            (is_shown && before.phase == CU_PHASE_WAITING && task->progress.phase == CU_PHASE_WAITING))
            continue;
        show_progress(task->progress, &next_line);
        is_shown = true;
    }
    if (is_shown && isatty(STDERR_FILENO))
        fprintf(stderr, "\r%*s\r", terminal_columns() - 1, "");
    if (task->error)
        g_propagate_error(error, g_steal_pointer(&task->error));
    return task->state != CU_TASK_FAILED;
}

CuTask *cu_drive_start(const CuCall *call, const CuRequest *request, GError **error) {
    g_autoptr(CuTask) task = cu_task_start(call->context, *request);
    return follow(task, error) ? g_steal_pointer(&task) : NULL;
}

bool cu_drive_finish(CuTask *task, GError **error) {
    cu_task_confirm(task);
    return follow(task, error);
}

bool cu_drive_confirm(const CuCall *call, const CuInstallPlan *plan, const char *verb, GError **error) {
    if (cu_install_plan_download_bytes(plan) == 0)
        return true;
    g_autoptr(CuPage) page = cu_page_new(isatty(STDERR_FILENO) ? terminal_columns() : 0);
    cu_render_install_plan(page, call->context, plan, true);
    cu_page_print(page, stderr, false);
    if (cu_call_has(call, "yes"))
        return true;
    if (!isatty(STDIN_FILENO))
        return cu_fail(error, "nothing was fetched: there is no terminal to ask on. To accept the licence "
                              "and go on, add --yes");
    char answer[ANSWER_BYTES] = "";
    fprintf(stderr, "\nAccept the licence and %s? [y/N] ", verb);
    const char *word = fgets(answer, sizeof answer, stdin) ? g_strstrip(answer) : "";
    return g_ascii_strcasecmp(word, "y") == 0 || g_ascii_strcasecmp(word, "yes") == 0 ||
           cu_fail(error, "nothing was fetched");
}
