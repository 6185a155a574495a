/* old_kernel ENOSYS|EPERM COMMAND...: runs a command without the system calls that came after Linux 3.10.
   An old kernel answers them with ENOSYS, and an old container's filter with EPERM. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <unistd.h>

/* The first call that is newer than Linux 3.10, sched_setattr. Numbers only grow. */
#if defined(__x86_64__)
enum { FIRST_NEWER_CALL = 314 };
#else
enum { FIRST_NEWER_CALL = 274 };
#endif
/* A glibc that knows these two takes the older calls only after ENOSYS, so no filter can refuse them. */
enum { CALL_CLONE3 = 435, CALL_FACCESSAT2 = 439 };

int main(int count, char **words) {
    if (count < 3)
        return 2;
    const unsigned answer = strcmp(words[1], "EPERM") == 0 ? EPERM : ENOSYS;
    /* OpenSSL does without getrandom only if the kernel says that it is old. */
    if (answer == ENOSYS)
        personality(UNAME26);
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, CALL_CLONE3, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, CALL_FACCESSAT2, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, FIRST_NEWER_CALL, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | answer),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0)
        execvp(words[2], words + 2);
    perror("old_kernel");
    return 2;
}
