/* Preloaded, this sets a process's wall clock a day back while the file $CLOCK_STEP exists. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *now) {
    static int (*real)(clockid_t, struct timespec *);
    if (!real) real = dlsym(RTLD_NEXT, "clock_gettime");
    int result = real(clock, now), before = errno;
    if (clock == CLOCK_REALTIME && access(getenv("CLOCK_STEP"), F_OK) == 0) now->tv_sec -= 86400;
    errno = before;
    return result;
}
