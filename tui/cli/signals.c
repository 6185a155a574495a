#include "tui/cli/signals.h"

#include <stdio.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHELL_SIGNAL_BASE = 128 };

int cu_signals_watch(const int *numbers, sigset_t *before) {
    sigset_t watched;
    sigemptyset(&watched);
    for (struct sigaction action; *numbers; numbers++)
        if (sigaction(*numbers, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&watched, *numbers);
    sigprocmask(SIG_BLOCK, &watched, before);
    return signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
}

void cu_exit_like(int wait_status) {
    fflush(NULL);
    if (!WIFSIGNALED(wait_status))
        _exit(WEXITSTATUS(wait_status));
    const int number = WTERMSIG(wait_status);
    sigset_t none;
    sigemptyset(&none);
    /* A core dump of cuenv would replace the command's. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    raise(number);
    _exit(SHELL_SIGNAL_BASE + number);
}
