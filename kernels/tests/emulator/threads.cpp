/* A block's threads as coroutines. One warp runs as far as its barriers allow before the next gets a turn,
 * and the order reverses from block to block, so that a missing barrier gives a wrong answer.
 *
 * Threads take turns by sigsetjmp, because swapcontext makes a system call each time. A fortified siglongjmp
 * refuses to change stacks. */
#undef _FORTIFY_SOURCE

#include "cuda_runtime.h"

#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <ucontext.h>

dim3 threadIdx, blockIdx;

namespace {

constexpr unsigned WARP = 32, MAX_THREADS = 1024, STACK_BYTES = 32 << 10;

enum State { RUNNABLE, AT_WARP_BARRIER, AT_BLOCK_BARRIER, FINISHED };

struct Thread {
    bool has_started;
    sigjmp_buf place;
    State state;
    double offered; /* to the rest of its warp */
    alignas(16) char stack[STACK_BYTES];
};

Thread threads[MAX_THREADS];
sigjmp_buf scheduler;
const std::function<void()> *kernel;

void require(bool condition, const char *rule) {
    if (condition)
        return;
    fprintf(stderr, "emulator: in block %u, %s\n", blockIdx.x, rule);
    abort();
}

void pause_as(State state) {
    threads[threadIdx.x].state = state;
    if (sigsetjmp(threads[threadIdx.x].place, 0) == 0)
        siglongjmp(scheduler, 1);
}

/* One coroutine serves its thread index in every block of every kernel. */
void run_thread() {
    for (;;) {
        (*kernel)();
        pause_as(FINISHED);
    }
}

void start(Thread &thread) {
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = {thread.stack, 0, STACK_BYTES};
    context.uc_link = nullptr;
    makecontext(&context, run_thread, 0);
    thread.has_started = true;
    setcontext(&context);
}

/* Lets threads pass a barrier if any has reached it, which they all must have. */
bool release(unsigned first, unsigned end, State barrier) {
    unsigned waiting = 0;
    for (unsigned i = first; i < end; i++)
        waiting += threads[i].state == barrier;
    require(waiting == 0 || waiting == end - first, "only some threads reached a barrier");
    for (unsigned i = first; i < first + waiting; i++)
        threads[i].state = RUNNABLE;
    return waiting > 0;
}

void resume(unsigned thread) {
    threadIdx.x = thread;
    if (sigsetjmp(scheduler, 0) != 0)
        return;
    if (threads[thread].has_started)
        siglongjmp(threads[thread].place, 1);
    start(threads[thread]);
}

void run_warp(unsigned first, unsigned end) {
    do {
        for (unsigned i = first; i < end; i++)
            resume(i);
    } while (release(first, end, AT_WARP_BARRIER));
}

void run_block(unsigned count, bool backwards) {
    unsigned warps = (count + WARP - 1) / WARP;
    for (unsigned i = 0; i < count; i++)
        threads[i].state = RUNNABLE;
    do {
        for (unsigned turn = 0; turn < warps; turn++) {
            unsigned first = (backwards ? warps - 1 - turn : turn) * WARP;
            run_warp(first, first + WARP < count ? first + WARP : count);
        }
    } while (release(0, count, AT_BLOCK_BARRIER));
}

/* Returns the warp's threads once each has made its offer. Read them, then pause again. */
const Thread *exchange(unsigned mask, double value) {
    require(mask == 0xffffffff, "only whole warps are emulated");
    threads[threadIdx.x].offered = value;
    pause_as(AT_WARP_BARRIER);
    return &threads[threadIdx.x / WARP * WARP];
}

} // namespace

void emulator_run_grid(unsigned blocks, unsigned block_threads, const std::function<void()> &thread) {
    require(block_threads <= MAX_THREADS, "there are too many threads");
    kernel = &thread;
    for (blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x++)
        run_block(block_threads, blockIdx.x % 2);
}

void __syncthreads() {
    pause_as(AT_BLOCK_BARRIER);
}

unsigned __ballot_sync(unsigned mask, bool vote) {
    const Thread *warp = exchange(mask, vote);
    unsigned votes = 0;
    for (unsigned lane = 0; lane < WARP; lane++)
        votes |= unsigned{warp[lane].offered != 0} << lane;
    pause_as(AT_WARP_BARRIER);
    return votes;
}

double __shfl_xor_sync(unsigned mask, double value, unsigned distance) {
    const Thread *warp = exchange(mask, value);
    double received = warp[threadIdx.x % WARP ^ distance].offered;
    pause_as(AT_WARP_BARRIER);
    return received;
}
