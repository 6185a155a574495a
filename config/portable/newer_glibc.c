/* The functions that Debian's static libraries call and glibc 2.17 lacks. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

enum { CALL_CLOSE_RANGE = 436 };

/* GLib has another way, which it takes after ENOSYS. Old container filters answer EPERM instead. */
int close_range(unsigned first, unsigned last, int flags) {
    const int result = (int)syscall(CALL_CLOSE_RANGE, first, last, flags);
    if (result != 0 && errno == EPERM)
        errno = ENOSYS;
    return result;
}

/* On a 64-bit processor it is fcntl under another name. */
int fcntl64(int fd, int command, ...) {
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    return fcntl(fd, command, argument);
}
