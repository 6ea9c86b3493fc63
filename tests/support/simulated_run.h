/* Whole runs with made-up timings, through the real measuring loop and the real judge. */
#pragma once

#include "model/report.h"

typedef enum {
    NOISE_NORMAL,
    NOISE_HEAVY_TAILED, /* Student's t on two degrees of freedom, slow side only */
    NOISE_TWO_SPEEDS,   /* a process is twice as slow three times in ten */
    NOISE_DRIFTING,     /* the machine slows steadily, and wanders */
    NOISE_CORRELATED,   /* most of a process's luck is shared by its benchmarks */
    NOISE_ROUNDED,      /* printed with two digits */
    NOISE_KINDS,
} Noise;
extern const char *const noise_names[NOISE_KINDS];

/* What a harness without CPU time does with the clock that stops. */
typedef enum {
    CLOCK_NOT_OFFERED, /* the mode is `turns` */
    CLOCK_USED,
    CLOCK_NEVER_READ,      /* as by a static program */
    CLOCK_READ_BUT_UNUSED, /* as by one that times with rdtsc */
} SimulatedClock;

/* Zero is a sane default for every field after `rounds`. A process takes a second for each benchmark. */
typedef struct {
    size_t benchmarks;
    unsigned rounds; /* that the budget allows */
    Noise noise;
    double deviation;    /* of one process's log time */
    double first_change; /* of the first benchmark, as a fraction */
    double others_change;
    size_t group_size;        /* benchmarks to a process when the harness has a filter; 0 when it has none */
    double false_alarm_rate;  /* in place of the default */
    bool has_cpu_time;        /* which permits lockstep */
    double parallel_share;    /* of processes that use several cores, which ends lockstep when it is seen */
    double slow_share;        /* of the head's processes, that take twice as long */
    double luck;              /* how much slower a benchmark is at its worst offset; 0 if no code moves */
    double link_noise;        /* the deviation of the log time from one link to the next at one offset */
    unsigned working_layouts; /* relinking fails after so many, unless that is 0 */
    SimulatedClock clock;
    double lockstep_deviation; /* in place of `deviation` there, unless it is 0 */
    double unseen_change;      /* of the first benchmark, in turns alone, as from waiting */
    double
        lost_cores; /* the first benchmark keeps two cores busy on the base, and so many fewer on the head */
    double threads_noise;  /* if set, it is a timed process on two cores, and this is the deviation of that
                              count */
    bool has_no_free_core; /* so in turns, two threads gain nothing */
    bool is_go;            /* its command is `go test` */
    double seconds; /* of each benchmark, in place of one; `rounds` is then left to the default budget */
} Scenario;

/* The judged report, whose `seconds` is the time spent. */
Report *simulate_run(const Scenario *scenario, GRand *random);
