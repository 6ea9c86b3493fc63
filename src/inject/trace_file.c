#include "trace_file.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cupti_abi.h"

/* The index of the first name that does not sort before `name`. */
static size_t find_place(const KernelTable *table, const char *name) {
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(table->totals[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool insert_at(KernelTable *table, size_t place, const char *name) {
    if (table->count == table->capacity) {
        size_t capacity = table->capacity ? 2 * table->capacity : 64;
        KernelTotal *totals = realloc(table->totals, capacity * sizeof *totals);
        if (!totals)
            return false;
        table->totals = totals;
        table->capacity = capacity;
    }
    char *copy = strdup(name);
    if (!copy)
        return false;
    KernelTotal *slot = &table->totals[place];
    memmove(slot + 1, slot, (table->count++ - place) * sizeof *slot);
    *slot = (KernelTotal){.name = copy};
    return true;
}

/* Copies the name if it is new. Returns false when memory runs out, which must not end the traced program. */
static bool kernel_table_add(KernelTable *table, const char *name, uint64_t launches, uint64_t nanoseconds) {
    size_t place = find_place(table, name);
    bool is_known = place < table->count && strcmp(table->totals[place].name, name) == 0;
    if (!is_known && !insert_at(table, place, name))
        return false;
    table->totals[place].launches += launches;
    table->totals[place].nanoseconds += nanoseconds;
    return true;
}

static void kernel_table_release(KernelTable *table) {
    for (size_t i = 0; i < table->count; i++)
        free(table->totals[i].name);
    free(table->totals);
    *table = (KernelTable){0};
}

static uint64_t duration(Tally *tally, uint64_t start, uint64_t end) {
    if (start != 0 && end >= start)
        return end - start;
    tally->untimed++;
    return 0;
}

static void add_kernel(Tally *tally, const KernelRecord *record) {
    const char *name = record->name && *record->name ? record->name : "(unnamed)";
    if (!kernel_table_add(&tally->kernels, name, 1, duration(tally, record->start, record->end)))
        tally->dropped++;
}

static void add_transfer(Tally *tally, TransferTotal *total, const TransferRecord *record) {
    total->count++;
    total->bytes += record->bytes;
    total->nanoseconds += duration(tally, record->start, record->end);
}

void tally_add_record(Tally *tally, const void *record) {
    uint32_t kind;
    memcpy(&kind, record, sizeof kind);
    if (kind == ACTIVITY_CONCURRENT_KERNEL)
        add_kernel(tally, record);
    else if (kind == ACTIVITY_COPY || kind == ACTIVITY_PEER_COPY)
        add_transfer(tally, &tally->copies, record);
    else if (kind == ACTIVITY_MEMSET)
        add_transfer(tally, &tally->memsets, record);
}

#define SUFFIX ".trace"

typedef char *(*Demangler)(const char *name, char *buffer, size_t *length, int *status);

bool trace_file_start(const char *folder, char path[PATH_MAX]) {
    char absolute[PATH_MAX];
    if (!realpath(folder, absolute))
        return false;
    /* Process ids repeat, between containers and after exec. */
    int length = snprintf(path, PATH_MAX, "%s/%d-XXXXXX" SUFFIX, absolute, (int)getpid());
    if (length >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    int descriptor = mkostemps(path, strlen(SUFFIX), O_CLOEXEC);
    if (descriptor < 0)
        return false;
    /* The reader may be another user, when the program runs in a container. */
    fchmod(descriptor, 0644);
    bool written = dprintf(descriptor, "start\n") > 0;
    return close(descriptor) == 0 && written;
}

/* Call only at exit: loading the system's C++ runtime earlier could displace a newer one of the program's. */
static Demangler find_demangler(void) {
    void *address = dlsym(RTLD_DEFAULT, "__cxa_demangle");
    void *runtime = address ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY);
    if (runtime)
        address = dlsym(runtime, "__cxa_demangle");
    Demangler demangle;
    memcpy(&demangle, &address, sizeof demangle);
    return demangle;
}

static void replace_controls(char *text) {
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == '\x7f')
            *text = '?';
}

/* The caller frees the result, which is NULL when memory runs out. */
static char *readable_name(const char *name, Demangler demangle) {
    int status;
    /* Without the prefix test, a C kernel called `f` would be read as the type `float`. */
    char *readable = demangle && strncmp(name, "_Z", 2) == 0 ? demangle(name, NULL, NULL, &status) : NULL;
    if (!readable)
        readable = strdup(name);
    if (readable)
        replace_controls(readable);
    return readable;
}

/* Different symbols can read the same, so the totals are merged again. Returns the launches left out. */
static uint64_t write_kernels(FILE *out, const KernelTable *by_symbol) {
    Demangler demangle = by_symbol->count ? find_demangler() : NULL;
    KernelTable by_name = {0};
    uint64_t lost = 0;
    for (size_t i = 0; i < by_symbol->count; i++) {
        const KernelTotal *total = &by_symbol->totals[i];
        char *name = readable_name(total->name, demangle);
        if (!name || !kernel_table_add(&by_name, name, total->launches, total->nanoseconds))
            lost += total->launches;
        free(name);
    }
    for (size_t i = 0; i < by_name.count; i++) {
        const KernelTotal *total = &by_name.totals[i];
        fprintf(out, "kernel\t%" PRIu64 "\t%" PRIu64 "\t%s\n", total->launches, total->nanoseconds,
                total->name);
    }
    kernel_table_release(&by_name);
    return lost;
}

static void write_transfers(FILE *out, const char *label, TransferTotal total) {
    fprintf(out, "%s\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\n", label, total.count, total.bytes,
            total.nanoseconds);
}

static uint64_t unrecorded_launches(const Tally *tally) {
    uint64_t known = tally->dropped;
    for (size_t i = 0; i < tally->kernels.count; i++)
        known += tally->kernels.totals[i].launches;
    return tally->launches_seen > known ? tally->launches_seen - known : 0;
}

static void write_errors(FILE *out, const Tally *tally, uint64_t dropped) {
    char error[sizeof tally->error];
    memcpy(error, tally->error, sizeof error);
    replace_controls(error);
    if (*error)
        fprintf(out, "error\t%s\n", error);
    if (dropped)
        fprintf(out, "error\t%" PRIu64 " records were dropped, so the totals are too low\n", dropped);
    uint64_t unrecorded = unrecorded_launches(tally);
    if (unrecorded)
        fprintf(out,
                "error\t%" PRIu64 " kernel launches left no record, as when torch.profiler takes CUPTI "
                "over: turn that profiler or trace-gpu off\n",
                unrecorded);
    if (tally->untimed)
        fprintf(out,
                "error\t%" PRIu64 " GPU operations have no time: synchronise the device before the program "
                "exits or resets it\n",
                tally->untimed);
}

bool trace_file_finish(const char *path, const Tally *tally) {
    FILE *out = fopen(path, "ae");
    if (!out)
        return false;
    uint64_t lost = write_kernels(out, &tally->kernels);
    write_transfers(out, "copy", tally->copies);
    write_transfers(out, "memset", tally->memsets);
    write_errors(out, tally, tally->dropped + lost);
    bool is_whole = fflush(out) == 0 && !ferror(out);
    if (is_whole)
        fputs("end\n", out);
    return fclose(out) == 0 && is_whole;
}
