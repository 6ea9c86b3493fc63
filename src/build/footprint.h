/* The files and servers that one side used in its warm-up. */
#pragma once

#include <time.h>

#include "sys/trace.h"

enum {
    USE_READ = 1,
    USE_WRITTEN = 2, /* during this warm-up, as the file's times tell */
    USE_CREATED = 4,
    USE_SERVED = 8, /* it is code of a server that the side connected to */
};

typedef struct {
    struct timespec started, ended;
    GHashTable *files;   /* real path to USE flags; Python's bytecode stands as its source */
    GHashTable *servers; /* address to the process that listened there */
    bool is_blind;       /* the tracer could not run */
    bool has_gaps;       /* it may have had files opened that the tracer did not see, by a server too */
    char *unseen;        /* as in Trace */
} Footprint;

Footprint *footprint_new(void);
void footprint_free(Footprint *footprint);

/* For a process that has just ended. */
void footprint_add(Footprint *footprint, const Trace *trace);

/* For a file that something else saw being opened during the warm-up. */
void footprint_add_file(Footprint *footprint, const char *path);

/* USE flags, which are 0 if the side did not use the file. */
unsigned footprint_use(const Footprint *footprint, const char *path);

/* Whether the file came to be during this warm-up, and has not been written since. */
bool footprint_made(const Footprint *footprint, const char *path);

/* Sorted. Free only the list. */
GList *footprint_paths(const Footprint *footprint);

/* The module that Python compiled to `path`, or NULL if that is no cached bytecode. */
char *bytecode_source(const char *path);

/* The time now, by the clock that dates files. What was written before this call is dated earlier. */
struct timespec file_clock(void);
bool written_since(const char *path, struct timespec time);
bool created_since(const char *path, struct timespec time);
