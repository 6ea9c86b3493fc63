/* The clock itself. It advances by the CPU time of the whole process, and by the time in which the process
 * had nothing to run. All threads share it, so their times compare. */
#include "clock.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    /* Readings that follow each other sooner make no system call. */
    SHORTEST_STOP = 100000,
    /* Less than this is the work of interrupts, or of the reading itself. */
    SMALLEST_GAP = 10000,
    /* How long other threads waited for the core is not known. It is taken to be at most so many times their
       CPU time. */
    OTHERS_WAIT = 3,
    MOST_YIELDS = 20,
    CLOCK_COUNT = CLOCK_TAI + 1,
};

typedef struct {
    int64_t own, children;
} CpuTime;

typedef struct {
    bool is_known;
    int64_t cpu, queued;
    long waits;
} ThreadTime;

static struct {
    _Atomic int64_t *coverage; /* NULL while the clock is off */
    atomic_flag is_locked;
    int64_t lag;
    int64_t read_at, checked_at; /* by the real clock */
    CpuTime cpu;                 /* at `checked_at` */
    int64_t covered;             /* this process's part of `coverage` */
    int64_t starts[CLOCK_COUNT]; /* of each clock, when the monotonic one read 0 */
} state;

#define THREAD_LOCAL static _Thread_local __attribute__((tls_model("initial-exec")))
THREAD_LOCAL ThreadTime thread_time; /* when this thread last looked */
THREAD_LOCAL bool is_reading;

/* Before glibc 2.36, dlsym gives the oldest version of the functions of conditions. */
void *find_real(const char *name) {
    void *newer = strcmp(name, "pthread_cond_timedwait") == 0 ? dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2") : NULL;
    return newer ? newer : dlsym(RTLD_NEXT, name);
}

static int64_t real_time(clockid_t clock) {
    struct timespec now = {0};
    REAL(clock_gettime)(clock, &now);
    return ns_of(now);
}

static CpuTime read_cpu_time(void) {
    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    struct timeval sum;
    timeradd(&children.ru_utime, &children.ru_stime, &sum);
    return (CpuTime){real_time(CLOCK_PROCESS_CPUTIME_ID),
                     ns_of((struct timespec){sum.tv_sec, sum.tv_usec * 1000})};
}

/* The file is opened each time, because a program may close any descriptor. */
static ThreadTime read_thread_time(void) {
    char line[80] = "", *rest = line;
    int cancelling;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
    int file = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    ThreadTime time = {.is_known = file >= 0 && read(file, line, sizeof line - 1) > 0};
    if (file >= 0)
        close(file);
    pthread_setcancelstate(cancelling, NULL);
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    time.waits = usage.ru_nvcsw;
    time.cpu = strtoll(line, &rest, 10);
    time.queued = strtoll(rest, NULL, 10);
    return time;
}

static int64_t least(int64_t one, int64_t other) {
    return one < other ? one : other;
}

/* How much of `gap`, in which the process did not run, it spent waiting for a core. It used `cpu` meanwhile.
 */
static int64_t time_queued(int64_t gap, int64_t cpu) {
    ThreadTime before = thread_time, now = thread_time = read_thread_time();
    if (before.is_known && now.waits == before.waits)
        return gap;
    int64_t others = cpu - least(cpu, now.cpu - before.cpu);
    return least(gap, now.queued - before.queued + OTHERS_WAIT * others);
}

/* Adds to the lag what the process has waited since the last reading, and the time that finding out takes. */
static void catch_up(int64_t now) {
    CpuTime cpu = read_cpu_time();
    int64_t used = cpu.own - state.cpu.own + cpu.children - state.cpu.children;
    int64_t gap = least(now - state.checked_at - used, now - state.read_at);
    if (gap > SMALLEST_GAP)
        state.lag += time_queued(gap, used);
    state.checked_at = real_time(CLOCK_MONOTONIC);
    if (state.checked_at - now > SHORTEST_STOP) {
        /* The thread lost the core meanwhile, and that wait must not be taken off twice. */
        thread_time = read_thread_time();
        state.checked_at = real_time(CLOCK_MONOTONIC);
    }
    state.lag += state.checked_at - now;
    state.read_at = state.checked_at;
    state.cpu = cpu;
}

/* A signal may interrupt the holder of the lock, or stop it for long. Then the last reading is given again.
 */
static bool lock(void) {
    for (int yields = 0; atomic_flag_test_and_set_explicit(&state.is_locked, memory_order_acquire);
         yields++) {
        if (yields == MOST_YIELDS)
            return false;
        sched_yield();
    }
    return true;
}

static int64_t read_monotonic(void) {
    static _Atomic int64_t latest;
    if (is_reading)
        return latest;
    is_reading = true;
    if (lock()) {
        int64_t now = real_time(CLOCK_MONOTONIC);
        if (now - state.read_at > SHORTEST_STOP) {
            int problem = errno;
            catch_up(now);
            errno = problem;
        } else {
            state.read_at = now;
        }
        atomic_store_explicit(&latest, state.read_at - state.lag, memory_order_relaxed);
        atomic_flag_clear_explicit(&state.is_locked, memory_order_release);
    }
    is_reading = false;
    return latest;
}

bool clock_stops(clockid_t clock) {
    return state.coverage && clock >= 0 && clock < CLOCK_COUNT && clock != CLOCK_PROCESS_CPUTIME_ID &&
           clock != CLOCK_THREAD_CPUTIME_ID && state.starts[clock] != INT64_MIN;
}

int64_t clock_read(clockid_t clock) {
    return state.starts[clock] + read_monotonic();
}

int64_t clock_lag(void) {
    read_monotonic();
    return state.lag;
}

/* For the program's own readings, which show that the clock took effect. */
static struct timespec read_for_program(clockid_t clock) {
    struct timespec now = timespec_of(clock_read(clock));
    int64_t cpu = state.cpu.own;
    if (cpu != state.covered)
        *state.coverage += cpu - __atomic_exchange_n(&state.covered, cpu, __ATOMIC_RELAXED);
    return now;
}

static int64_t find_start(clockid_t clock) {
    struct timespec now;
    clockid_t precise = clock == CLOCK_REALTIME_COARSE ? CLOCK_REALTIME : clock;
    if (clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_COARSE)
        return 0;
    for (int tries = 0;; tries++) {
        int64_t before = real_time(CLOCK_MONOTONIC);
        if (REAL(clock_gettime)(precise, &now) != 0)
            return INT64_MIN;
        if (real_time(CLOCK_MONOTONIC) - before < SMALLEST_GAP || tries == MOST_YIELDS)
            return ns_of(now) - before;
    }
}

static void start_process(void) {
    atomic_flag_clear(&state.is_locked);
    thread_time = read_thread_time();
    state.cpu = read_cpu_time();
    state.covered = 0;
    state.read_at = state.checked_at = real_time(CLOCK_MONOTONIC);
}

__attribute__((constructor)) static void start(void) {
    const char *path = getenv(CLOCK_VARIABLE);
    int problem = errno, file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file >= 0) {
        void *coverage = mmap(NULL, sizeof(int64_t), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        close(file);
        for (clockid_t clock = 0; clock < CLOCK_COUNT; clock++)
            state.starts[clock] = find_start(clock);
        start_process();
        if (coverage != MAP_FAILED && thread_time.is_known && pthread_atfork(NULL, NULL, start_process) == 0)
            state.coverage = coverage;
    }
    errno = problem;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORTED int clock_gettime(clockid_t clock, struct timespec *now) {
    if (!clock_stops(clock))
        return REAL(clock_gettime)(clock, now);
    *now = read_for_program(clock);
    return 0;
}

EXPORTED int gettimeofday(struct timeval *restrict now, void *restrict zone) {
    if (!clock_stops(CLOCK_REALTIME) || zone)
        REAL(gettimeofday)(now, zone);
    struct timeval *volatile wanted = now; /* it is declared never to be null, and sometimes is */
    if (clock_stops(CLOCK_REALTIME) && wanted) {
        struct timespec precise = read_for_program(CLOCK_REALTIME);
        TIMESPEC_TO_TIMEVAL(wanted, &precise);
    }
    return 0;
}

EXPORTED int timespec_get(struct timespec *now, int base) {
    return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, now) == 0 ? base : 0;
}

EXPORTED time_t time(time_t *place) {
    time_t now = clock_stops(CLOCK_REALTIME) ? clock_read(CLOCK_REALTIME) / NS_PER_SECOND : REAL(time)(NULL);
    if (place)
        *place = now;
    return now;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
