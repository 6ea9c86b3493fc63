/* Runs with the clock preloaded, on one core beside a process that never rests. No check depends on how fast
 * the machine is. */
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "clock.h"

enum { WAIT_MS = 30, WAIT_NS = WAIT_MS * 1000000 };

static int failures;

static void expect(bool holds, const char *what, int64_t ns) {
    if (!holds)
        fprintf(stderr, "%s: %.3f ms\n", what, ns * 1e-6);
    failures += !holds;
}

static int64_t now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return ns_of(time);
}

static int64_t real_now(void) {
    struct timespec time;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
    return ns_of(time);
}

static void *work(void *ns) {
    for (int64_t end = now(CLOCK_THREAD_CPUTIME_ID) + *(int64_t *)ns; now(CLOCK_THREAD_CPUTIME_ID) < end;) {
    }
    return NULL;
}

/* The main thread does the work itself, or waits for so many others. */
static void check_work(const char *what, clockid_t clock, int threads) {
    int64_t each = 5 * WAIT_NS, start = now(clock), real = real_now(), cpu = now(CLOCK_PROCESS_CPUTIME_ID);
    pthread_t workers[2];
    for (int i = 0; i < threads; i++)
        pthread_create(&workers[i], NULL, work, &each);
    for (int i = 0; i < threads; i++)
        pthread_join(workers[i], NULL);
    if (threads == 0)
        work(&each);
    cpu = now(CLOCK_PROCESS_CPUTIME_ID) - cpu;
    int64_t taken = now(clock) - start, queued = real_now() - real - cpu;
    /* What others waited is known only up to a bound, which a very busy machine can pass. */
    int64_t most = cpu + cpu / 10 + (threads && queued > 3 * cpu ? queued - 3 * cpu : 0);
    expect(queued > cpu / 4, "the core was not shared", queued);
    expect(taken > cpu - cpu / 10 && taken < most, what, taken);
}

static struct timespec deadline(clockid_t clock) {
    return timespec_of(now(clock) + WAIT_NS);
}

static void sleep_for(void) {
    usleep(WAIT_NS / 1000);
}

static void sleep_until(void) {
    struct timespec end = deadline(CLOCK_MONOTONIC);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
}

static void wait_on_semaphore(void) {
    sem_t never;
    sem_init(&never, 0, 0);
    struct timespec end = deadline(CLOCK_REALTIME);
    expect(sem_timedwait(&never, &end) < 0 && errno == ETIMEDOUT, "the semaphore did not time out", 0);
}

static void wait_on_condition(clockid_t clock) {
    pthread_condattr_t attributes;
    pthread_cond_t never;
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, clock);
    pthread_cond_init(&never, &attributes);
    pthread_mutex_lock(&lock);
    struct timespec end = deadline(clock);
    while (pthread_cond_timedwait(&never, &lock, &end) == 0) {
    }
    pthread_mutex_unlock(&lock);
}

static void wait_on_both_conditions(void) {
    wait_on_condition(CLOCK_MONOTONIC);
    int64_t start = now(CLOCK_MONOTONIC);
    wait_on_condition(CLOCK_REALTIME);
    expect(now(CLOCK_MONOTONIC) - start >= WAIT_NS, "a condition by the calendar",
           now(CLOCK_MONOTONIC) - start);
}

static void wait_on_futex(void) {
    struct timespec end = deadline(CLOCK_MONOTONIC);
    syscall(SYS_futex, &(int){0}, FUTEX_WAIT_BITSET_PRIVATE, 0, &end, NULL, FUTEX_BITSET_MATCH_ANY);
}

static void wait_in_poll(void) {
    poll(NULL, 0, WAIT_MS);
}

static void wait_in_select(void) {
    select(0, NULL, NULL, NULL, &(struct timeval){0, WAIT_NS / 1000});
}

static void wait_in_epoll(void) {
    int set = epoll_create1(0);
    epoll_wait(set, &(struct epoll_event){0}, 1, WAIT_MS);
    close(set);
}

static void wait_on_timer(void) {
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    timerfd_settime(timer, TFD_TIMER_ABSTIME,
                    &(struct itimerspec){.it_value = timespec_of(now(CLOCK_MONOTONIC) + 2 * WAIT_NS)}, NULL);
    expect(read(timer, &(uint64_t){0}, sizeof(uint64_t)) > 0, "the timer did not fire", 0);
    close(timer);
}

/* By now the clock is well behind the real one, so a deadline that was not moved has passed. */
static void check_waits(void) {
    static const struct {
        const char *what;
        void (*wait)(void);
    } waits[] = {{"usleep", sleep_for},
                 {"clock_nanosleep", sleep_until},
                 {"a semaphore", wait_on_semaphore},
                 {"a futex", wait_on_futex},
                 {"a condition", wait_on_both_conditions},
                 {"poll", wait_in_poll},
                 {"select", wait_in_select},
                 {"epoll", wait_in_epoll},
                 {"a timer", wait_on_timer}};
    for (size_t i = 0; i < sizeof waits / sizeof *waits; i++) {
        int64_t start = now(CLOCK_MONOTONIC);
        waits[i].wait();
        int64_t taken = now(CLOCK_MONOTONIC) - start;
        expect(taken >= WAIT_NS, waits[i].what, taken);
    }
}

static void check_coverage(void) {
    int64_t covered = 0;
    const char *path = getenv(CLOCK_VARIABLE);
    int file = open(path ? path : "", O_RDONLY);
    expect(read(file, &covered, sizeof covered) > 0 && covered > now(CLOCK_PROCESS_CPUTIME_ID) / 2,
           "coverage", covered);
    close(file);
}

int main(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    pid_t neighbour = fork();
    if (neighbour == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        work(&(int64_t){60L * NS_PER_SECOND});
        _exit(0);
    }
    check_work("work by the monotonic clock", CLOCK_MONOTONIC, 0);
    check_work("work by the calendar", CLOCK_REALTIME, 0);
    check_work("work of two threads", CLOCK_MONOTONIC_RAW, 2);
    check_waits();
    check_coverage();
    kill(neighbour, SIGKILL);
    return failures > 0;
}
