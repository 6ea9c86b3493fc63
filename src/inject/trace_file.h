/* A process's trace: DIR/<pid>-<unique>.trace, lines of fields separated by tabs.
 *
 *     start
 *     kernel  LAUNCHES  NANOSECONDS  NAME      one for each distinct name, sorted
 *     copy    COUNT  BYTES  NANOSECONDS
 *     memset  COUNT  BYTES  NANOSECONDS
 *     error   MESSAGE                          none or more; the totals cannot be trusted
 *     end
 *
 * A file without `end` is from a process that was not measured, never from one that ran no kernels. */
#ifndef INJECT_TRACE_FILE_H
#define INJECT_TRACE_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t count, bytes, nanoseconds;
} TransferTotal;

typedef struct {
    char *name; /* owned by the table */
    uint64_t launches, nanoseconds;
} KernelTotal;

/* Sorted by name. All zeros is an empty table. */
typedef struct {
    KernelTotal *totals;
    size_t count, capacity;
} KernelTable;

/* Running totals of a process's GPU work. Memory grows with the distinct kernels, not with the launches. */
typedef struct {
    KernelTable kernels;
    TransferTotal copies, memsets;
    uint64_t dropped;       /* records lost, by CUPTI or for want of memory here */
    uint64_t untimed;       /* records counted above that had no start or end */
    uint64_t launches_seen; /* by the driver; fewer kernel records than this is an error */
    char error[512];        /* the first failure, or empty */
} Tally;

/* Adds one of CUPTI's activity records, and ignores the kinds that the tracer did not ask for. */
void tally_add_record(Tally *tally, const void *record);

/* Both return false and set errno on failure. The first gives an absolute path, because the program may close
 * descriptors and change directory. */
bool trace_file_start(const char *folder, char path[PATH_MAX]);
bool trace_file_finish(const char *path, const Tally *tally);

#endif
