/* Makes sleeps and timeouts end by the clock that stops. The kernel knows only the real clock, so a deadline
 * is moved by the lag, and the wait is taken up again if the lag grew meanwhile. */
#include "clock.h"

#include <errno.h>
#include <linux/futex.h>
#include <mqueue.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <threads.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

/* What is not a time is passed on, for libc to refuse. */
static bool is_time(const struct timespec *volatile time) {
    return clock_stops(CLOCK_MONOTONIC) && time && time->tv_sec >= 0 && time->tv_nsec >= 0 &&
           time->tv_nsec < NS_PER_SECOND;
}

static const struct timespec *moved(const struct timespec *deadline, struct timespec *real) {
    if (!is_time(deadline))
        return deadline;
    *real = timespec_of(ns_of(*deadline) + clock_lag());
    return real;
}

static bool is_ahead(clockid_t clock, const struct timespec *deadline) {
    return is_time(deadline) && clock_read(clock) < ns_of(*deadline);
}

/* The body of a function that waits until `deadline` by `clock`. `call` waits until `until`, and
 * `has_timed_out` judges its `result`. */
#define WAIT_UNTIL(clock, call, has_timed_out)                                                               \
    for (;;) {                                                                                               \
        struct timespec real;                                                                                \
        const struct timespec *until = clock_stops(clock) ? moved(deadline, &real) : deadline;               \
        __auto_type result = call;                                                                           \
        if (!(has_timed_out) || !clock_stops(clock) || !is_ahead(clock, deadline))                           \
            return result;                                                                                   \
    }

#define FAILED_BY_TIMEOUT (result < 0 && errno == ETIMEDOUT)

#define TIMED_LOCKS(Lock, timed, clocked, has_timed_out)                                                     \
    EXPORTED int timed(Lock lock, const struct timespec *deadline){                                          \
        WAIT_UNTIL(CLOCK_REALTIME, REAL(timed)(lock, until), has_timed_out)} EXPORTED int                    \
    clocked(Lock lock, clockid_t clock, const struct timespec *deadline) {                                   \
        WAIT_UNTIL(clock, REAL(clocked)(lock, clock, until), has_timed_out)                                  \
    }

TIMED_LOCKS(sem_t *, sem_timedwait, sem_clockwait, FAILED_BY_TIMEOUT)
TIMED_LOCKS(pthread_mutex_t *, pthread_mutex_timedlock, pthread_mutex_clocklock, result == ETIMEDOUT)
TIMED_LOCKS(pthread_rwlock_t *, pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock, result == ETIMEDOUT)
TIMED_LOCKS(pthread_rwlock_t *, pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock, result == ETIMEDOUT)

EXPORTED int mtx_timedlock(mtx_t *lock, const struct timespec *deadline){
    WAIT_UNTIL(CLOCK_REALTIME, REAL(mtx_timedlock)(lock, until), result == thrd_timedout)}

EXPORTED int pthread_timedjoin_np(pthread_t thread, void **value, const struct timespec *deadline){
    WAIT_UNTIL(CLOCK_REALTIME, REAL(pthread_timedjoin_np)(thread, value, until), result == ETIMEDOUT)}

EXPORTED int pthread_clockjoin_np(pthread_t thread, void **value, clockid_t clock,
                                  const struct timespec *deadline){
    WAIT_UNTIL(clock, REAL(pthread_clockjoin_np)(thread, value, clock, until), result == ETIMEDOUT)}

EXPORTED int mq_timedsend(mqd_t queue, const char *text, size_t length, unsigned priority,
                          const struct timespec *deadline){
    WAIT_UNTIL(CLOCK_REALTIME, REAL(mq_timedsend)(queue, text, length, priority, until), FAILED_BY_TIMEOUT)}

EXPORTED ssize_t mq_timedreceive(mqd_t queue, char *text, size_t length, unsigned *priority,
                                 const struct timespec *deadline){
    WAIT_UNTIL(CLOCK_REALTIME, REAL(mq_timedreceive)(queue, text, length, priority, until),
               FAILED_BY_TIMEOUT)}

/* Waiting again on a condition could miss its signal, so an early end is given as a spurious wake-up. */
EXPORTED int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *lock, clockid_t clock,
                                    const struct timespec *deadline) {
    struct timespec real;
    int result = REAL(pthread_cond_clockwait)(condition, lock, clock, moved(deadline, &real));
    return result == ETIMEDOUT && is_ahead(clock, deadline) ? 0 : result;
}

/* A condition does not tell its clock, but no machine has been up since 2001. */
EXPORTED int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *lock,
                                    const struct timespec *deadline) {
    struct timespec real;
    int result = REAL(pthread_cond_timedwait)(condition, lock, moved(deadline, &real));
    bool is_early = result == ETIMEDOUT &&
                    is_ahead(deadline->tv_sec < 1000000000 ? CLOCK_MONOTONIC : CLOCK_REALTIME, deadline);
    return is_early ? 0 : result;
}

EXPORTED int cnd_timedwait(cnd_t *condition, mtx_t *lock, const struct timespec *deadline) {
    struct timespec real;
    int result = REAL(cnd_timedwait)(condition, lock, moved(deadline, &real));
    return result == thrd_timedout && is_ahead(CLOCK_REALTIME, deadline) ? thrd_success : result;
}

static int sleep_until(clockid_t clock, const struct timespec *deadline) {
    WAIT_UNTIL(clock, REAL(clock_nanosleep)(clock, TIMER_ABSTIME, until, NULL), result == 0)
}

static struct timespec time_until(int64_t end) {
    int64_t left = end - clock_read(CLOCK_MONOTONIC);
    return timespec_of(left > 0 ? left : 0);
}

EXPORTED int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left) {
    if (flags & TIMER_ABSTIME)
        return sleep_until(clock, time);
    if (!clock_stops(clock) || !is_time(time))
        return REAL(clock_nanosleep)(clock, flags, time, left);
    struct timespec deadline = timespec_of(clock_read(CLOCK_MONOTONIC) + ns_of(*time));
    int result = sleep_until(CLOCK_MONOTONIC, &deadline);
    if (result == EINTR && left)
        *left = time_until(ns_of(deadline));
    return result;
}

EXPORTED int nanosleep(const struct timespec *time, struct timespec *left) {
    int result = clock_nanosleep(CLOCK_MONOTONIC, 0, time, left);
    if (result)
        errno = result;
    return result ? -1 : 0;
}

EXPORTED int usleep(useconds_t microseconds) {
    struct timespec time = timespec_of(microseconds * (int64_t)1000);
    return nanosleep(&time, NULL);
}

EXPORTED unsigned sleep(unsigned seconds) {
    struct timespec left = {0};
    nanosleep(&(struct timespec){seconds, 0}, &left);
    return left.tv_sec;
}

EXPORTED int thrd_sleep(const struct timespec *time, struct timespec *left) {
    int result = clock_nanosleep(CLOCK_MONOTONIC, 0, time, left);
    return result == 0 ? 0 : (result == EINTR ? -1 : -2);
}

/* The body of a function that waits for `length`, which may be NULL. `call` waits for `left`. */
#define WAIT_FOR(length, call, has_timed_out)                                                                \
    const struct timespec *left = length;                                                                    \
    int64_t end = is_time(left) && ns_of(*left) > 0 ? clock_read(CLOCK_MONOTONIC) + ns_of(*left) : 0;        \
    for (struct timespec rest;; left = &rest) {                                                              \
        __auto_type result = call;                                                                           \
        if (!end || !(has_timed_out) || ns_of(rest = time_until(end)) == 0)                                  \
            return result;                                                                                   \
    }

#define MILLISECONDS(count)                                                                                  \
    ((count) < 0 ? NULL : &(struct timespec){(count) / 1000, (count) % 1000 * 1000000L})

static int in_milliseconds(const struct timespec *time) {
    return time ? (ns_of(*time) + 999999) / 1000000 : -1;
}

EXPORTED int poll(struct pollfd *files, nfds_t count, int timeout){
    WAIT_FOR(MILLISECONDS(timeout), REAL(poll)(files, count, in_milliseconds(left)), result == 0)}

EXPORTED int ppoll(struct pollfd *files, nfds_t count, const struct timespec *timeout, const sigset_t *mask){
    WAIT_FOR(timeout, REAL(ppoll)(files, count, left, mask), result == 0)}

EXPORTED int sigtimedwait(const sigset_t *signals, siginfo_t *found, const struct timespec *timeout){
    WAIT_FOR(timeout, REAL(sigtimedwait)(signals, found, left), result < 0 && errno == EAGAIN)}

EXPORTED int epoll_pwait(int set, struct epoll_event *events, int count, int timeout, const sigset_t *mask){
    WAIT_FOR(MILLISECONDS(timeout), REAL(epoll_pwait)(set, events, count, in_milliseconds(left), mask),
             result == 0)}

EXPORTED int epoll_wait(int set, struct epoll_event *events, int count, int timeout) {
    return epoll_pwait(set, events, count, timeout, NULL);
}

/* A timeout empties the sets, so the rest of it is slept. What happens meanwhile is seen by the next call. */
EXPORTED int select(int count, fd_set *readable, fd_set *writable, fd_set *failed, struct timeval *timeout) {
    struct timespec length = {timeout ? timeout->tv_sec : 0, timeout ? timeout->tv_usec * 1000 : 0};
    if (!is_time(&length) || ns_of(length) == 0)
        return REAL(select)(count, readable, writable, failed, timeout);
    struct timespec deadline = timespec_of(clock_read(CLOCK_MONOTONIC) + ns_of(length));
    int result = REAL(select)(count, readable, writable, failed, timeout);
    if (result == 0 && is_ahead(CLOCK_MONOTONIC, &deadline))
        sleep_until(CLOCK_MONOTONIC, &deadline);
    return result;
}

/* A time of zero disarms a timer. */
static const struct itimerspec *moved_timer(bool is_absolute, const struct itimerspec *setting,
                                            struct itimerspec *real) {
    if (!is_absolute || !is_time(&setting->it_value) || ns_of(setting->it_value) == 0)
        return setting;
    real->it_interval = setting->it_interval;
    moved(&setting->it_value, &real->it_value);
    return real;
}

EXPORTED int timerfd_settime(int timer, int flags, const struct itimerspec *setting, struct itimerspec *old) {
    struct itimerspec real;
    return REAL(timerfd_settime)(timer, flags, moved_timer(flags & TFD_TIMER_ABSTIME, setting, &real), old);
}

EXPORTED int timer_settime(timer_t timer, int flags, const struct itimerspec *setting,
                           struct itimerspec *old) {
    struct itimerspec real;
    return REAL(timer_settime)(timer, flags, moved_timer(flags & TIMER_ABSTIME, setting, &real), old);
}

enum { SYSTEM_CALL_ARGUMENTS = 6 };

static long call_futex(const long *words, const struct timespec *time) {
    return REAL(syscall)(SYS_futex, words[0], words[1], words[2], time, words[4], words[5]);
}

/* Rust's and C++'s libraries wait on a futex themselves. */
EXPORTED long syscall(long number, ...) {
    long words[SYSTEM_CALL_ARGUMENTS];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < SYSTEM_CALL_ARGUMENTS; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    int operation = number == SYS_futex ? (int)words[1] & FUTEX_CMD_MASK : -1;
    const struct timespec *deadline = (const void *)words[3]; /* NOLINT(performance-no-int-to-ptr) */
    if (operation == FUTEX_WAIT_BITSET) {
        clockid_t clock = words[1] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
        WAIT_UNTIL(clock, call_futex(words, until), FAILED_BY_TIMEOUT)
    }
    if (operation == FUTEX_WAIT) {
        WAIT_FOR(deadline, call_futex(words, left), FAILED_BY_TIMEOUT)
    }
    return REAL(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
