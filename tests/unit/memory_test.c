/* The peak memory of a command of several processes. */
#include <criterion/criterion.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sys/memory.h"

enum { BLOCK_BYTES = 32 << 20, WORKERS = 3 };

/* Each process says when it holds its memory, and keeps that until it is killed. */
G_NORETURN static void hold_memory(bool copies, int ready) {
    setpgid(0, 0);
    char *block = mmap(NULL, BLOCK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(block, 1, BLOCK_BYTES);
    for (int i = 1; i < WORKERS && fork() != 0; i++) {
    }
    if (copies)
        memset(block, 2, BLOCK_BYTES);
    while (write(ready, "", 1) == 1)
        pause();
    _exit(1);
}

static double peak_of_workers(bool copies) {
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    pid_t root = fork();
    if (root == 0)
        hold_memory(copies, ends[1]);
    Gauge *gauge = gauge_new(root);
    char byte = 0;
    for (int i = 0; i < WORKERS; i++)
        cr_assert_eq(read(ends[0], &byte, 1), 1);
    for (int i = 0; i < 3; i++)
        g_usleep(1 + G_USEC_PER_SEC * gauge_sample(gauge));
    kill(-root, SIGKILL);
    waitpid(root, NULL, 0);
    close(ends[0]);
    close(ends[1]);
    return gauge_finish(gauge);
}

Test(memory, processes_add_up_and_a_shared_page_counts_once) {
    double shared = peak_of_workers(false), copied = peak_of_workers(true);
    cr_expect_geq(shared, BLOCK_BYTES);
    cr_expect_float_eq(copied - shared, (WORKERS - 1.0) * BLOCK_BYTES, BLOCK_BYTES / 4.0);
}
