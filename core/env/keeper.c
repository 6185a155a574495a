#include "core/env/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Signals of cuenv's own, which no terminal or shell sends. The first carries the signal to pass on. */
#define SIGNAL_PASS_ON SIGRTMIN
#define SIGNAL_END (SIGRTMIN + 1)

#define GRACE (2 * G_TIME_SPAN_SECOND)
#define STEP (10 * G_TIME_SPAN_MILLISECOND)

enum { STAT_BYTES = 256, SHELL_SIGNAL_BASE = 128 };

bool cu_signal_interrupts(int number) {
    return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
}

static G_NORETURN void become_command(const CuLaunch *launch, const CuKeeperSetup *setup) {
    if (setup->keeping != CU_KEEP_IN_GROUP)
        setpgid(0, 0);
    if (setup->keeping == CU_KEEP_ON_TERMINAL)
        tcsetpgrp(setup->streams[STDIN_FILENO], getpid());
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        dup2(setup->streams[stream], stream);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    GError *error = NULL;
    const int status = cu_launch_exec(launch, &error);
    /* The command's own output says why it did not start, as under a shell. */
    dprintf(STDERR_FILENO, "cuenv: %s\n", cu_text_printable(error->message));
    _exit(status);
}

/* The line in /proc is "ID (NAME) STATE PARENT ...", and a name may hold anything. */
static bool is_child(const char *id) {
    g_autofree char *path = cu_path("/proc", id, "stat");
    g_autofree char *line = g_ascii_isdigit(*id) ? cu_file_read_head(path, STAT_BYTES) : NULL;
    const char *after_name = line ? strrchr(line, ')') : NULL;
    return after_name && strlen(after_name) > strlen(") S ") &&
           strtol(after_name + strlen(") S "), NULL, 10) == getpid();
}

/* Sends NUMBER to each child that is not in SIGNALLED yet. A child's id is not reused until it is reaped. */
static void signal_children(int number, GHashTable *signalled) {
    g_autoptr(GPtrArray) ids = cu_folder_list("/proc");
    CU_EACH (const char *, id, ids)
        if (is_child(id) && (!signalled || g_hash_table_add(signalled, g_strdup(id))))
            kill((pid_t)strtol(id, NULL, 10), number);
}

/* Each generation becomes the keeper's own as its parents end. It is asked first, so that make and the
   compilers can delete their half-written files. */
static void end_descendants(void) {
    g_autoptr(GHashTable) asked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const gint64 start = g_get_monotonic_time();
    for (gint64 waited = 0; waited < 2 * GRACE; waited = g_get_monotonic_time() - start) {
        pid_t reaped = 0;
        do
            reaped = waitpid(-1, NULL, WNOHANG);
        while (reaped > 0);
        if (reaped < 0)
            return;
        if (waited < GRACE)
            signal_children(SIGTERM, asked);
        else
            signal_children(SIGKILL, NULL);
        g_usleep(STEP);
    }
}

bool cu_status_is_interruption(int status) {
    if (WIFSIGNALED(status))
        return cu_signal_interrupts(WTERMSIG(status));
    return WEXITSTATUS(status) == SHELL_SIGNAL_BASE + SIGINT;
}

static void report(int reports, int status) {
    /* It fails only if cuenv is gone, which a signal also tells. */
    G_GNUC_UNUSED const ssize_t written = write(reports, &status, sizeof status);
}

/* Whether the command has ended, and then how. */
static bool reap(pid_t command, CuKeeping keeping, int reports, int *status) {
    const int options = keeping == CU_KEEP_ON_TERMINAL ? WNOHANG | WUNTRACED : WNOHANG;
    for (pid_t child = 0; (child = waitpid(-1, status, options)) > 0;) {
        if (child == command && !WIFSTOPPED(*status))
            return true;
        if (child == command)
            report(reports, *status);
    }
    return false;
}

static void follow(pid_t command, CuKeeping keeping, int reports, const sigset_t *signals) {
    const pid_t target = keeping == CU_KEEP_IN_GROUP ? command : -command;
    bool ends_all = keeping == CU_KEEP_DETACHED;
    int status = 0;
    for (siginfo_t info = {0}; !reap(command, keeping, reports, &status);) {
        int number = sigwaitinfo(signals, &info);
        if (number == SIGNAL_END) {
            kill(target, SIGTERM);
            end_descendants();
            return;
        }
        if (number == SIGNAL_PASS_ON) {
            number = info.si_value.sival_int;
            kill(target, number);
        }
        ends_all |= cu_signal_interrupts(number);
    }
    if (ends_all || cu_status_is_interruption(status))
        end_descendants();
    /* Or the end of this session would hang up on what the command has left running. */
    if (keeping == CU_KEEP_ON_TERMINAL)
        tcsetpgrp(STDIN_FILENO, getpid());
    report(reports, status);
}

static G_NORETURN void become_keeper(const CuLaunch *launch, const CuKeeperSetup *setup, pid_t parent,
                                     int reports, const sigset_t *signals) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGNAL_END);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < G_N_ELEMENTS(setup->ours); i++)
        close(setup->ours[i]);
    if (setup->keeping != CU_KEEP_IN_GROUP)
        setsid();
    if (setup->keeping == CU_KEEP_ON_TERMINAL) {
        dup2(setup->streams[STDIN_FILENO], STDIN_FILENO);
        ioctl(STDIN_FILENO, TIOCSCTTY, 0);
    }
    const pid_t command = fork();
    if (command == 0)
        become_command(launch, setup);
    if (command < 0) {
        dprintf(setup->streams[STDERR_FILENO], "cuenv: cannot start a process: %s\n", g_strerror(errno));
        report(reports, W_EXITCODE(CU_STATUS_CANNOT_RUN, 0));
        _exit(EXIT_FAILURE);
    }
    /* Both do this, since either may run first. */
    if (setup->keeping != CU_KEEP_IN_GROUP)
        setpgid(command, command);
    follow(command, setup->keeping, reports, signals);
    _exit(EXIT_SUCCESS);
}

CuKeeper *cu_keeper_start(const CuLaunch *launch, CuKeeperSetup setup, GError **error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        cu_error_set_errno(error, "cannot start %s", *launch->command);
        return NULL;
    }
    g_auto(CuFd) reading = ends[0];
    g_auto(CuFd) writing = ends[1];
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    const pid_t parent = getpid();
    sigprocmask(SIG_SETMASK, &all, &before);
    const pid_t pid = fork();
    if (pid == 0)
        become_keeper(launch, &setup, parent, writing, &all);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (pid < 0) {
        cu_error_set_errno(error, "cannot start %s", *launch->command);
        return NULL;
    }
    CuKeeper *keeper = g_new(CuKeeper, 1);
    *keeper = (CuKeeper){pid, g_steal_fd(&reading)};
    return keeper;
}

void cu_keeper_free(CuKeeper *keeper) {
    kill(keeper->pid, SIGNAL_END);
    TEMP_FAILURE_RETRY(waitpid(keeper->pid, NULL, 0));
    cu_fd_clear(&keeper->reports);
    g_free(keeper);
}

int cu_keeper_wait(const CuKeeper *keeper) {
    int status = 0;
    const bool is_reported =
        TEMP_FAILURE_RETRY(read(keeper->reports, &status, sizeof status)) == sizeof status;
    /* Nothing else ends a keeper without a word. */
    return is_reported ? status : W_EXITCODE(0, SIGKILL);
}

void cu_keeper_signal(const CuKeeper *keeper, int number) {
    sigqueue(keeper->pid, SIGNAL_PASS_ON, (union sigval){.sival_int = number});
}
