/* What the verbs share. Only this folder prints errors and chooses exit statuses. */
#pragma once

#include "base/common.h"
#include "gate/run.h"
#include "model/report.h"

enum { EXIT_PASSED = 0, EXIT_GATE_FAILED = 1, EXIT_ERROR = 2 };

typedef struct Verb Verb;
struct Verb {
    const char *name;
    const char *arguments; /* for the usage line */
    const char *summary;
    const char *examples; /* commands, one a line */

    /* argv[0] is the verb. Returns the exit status; if it sets `error`, main prints that and exits 2. */
    int (*run)(const Verb *verb, int argc, char **argv, GError **error);
};

typedef struct {
    GStrv words;   /* the arguments that are not flags; never NULL */
    GStrv command; /* what followed `--`, or NULL */
} Arguments;

void arguments_clear(Arguments *arguments);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, arguments_clear)

/* A row of a table of flags. As a file name, the text passes through as bytes whatever the locale. */
#define TEXT_FLAG(name, place, help, value)                                                                  \
    { name, 0, 0, G_OPTION_ARG_FILENAME, place, help, value }

/* Parses the flags of `tables`, a NULL-terminated list, and answers --help. */
bool verb_parse(const Verb *verb, const GOptionEntry *const *tables, int argc, char **argv,
                Arguments *arguments, GError **error);

/* The same for a verb that takes one table of flags and nothing else. */
bool verb_parse_flags_only(const Verb *verb, const GOptionEntry *entries, int argc, char **argv,
                           GError **error);

/* Always false: sets an error that ends by pointing at the verb's --help. */
bool verb_misused(const Verb *verb, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

extern const Verb verb_run, verb_compare, verb_ci, verb_init, verb_doctor, verb_baseline, verb_history,
    verb_bisect, verb_explain, verb_report, verb_parse_file, verb_kernels;

/* A Progress: one live line on a terminal, and otherwise a line for each step and a few more. */
void show_progress(const char *text, bool is_step);

/* Takes the live line away. */
void end_progress(void);

/* File names; "-" is standard output. */
typedef struct {
    char *json, *markdown, *html;
} Outputs;

void outputs_clear(Outputs *outputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outputs, outputs_clear)

/* The flags that fill `outputs`. Free with g_free. */
GOptionEntry *outputs_flags(Outputs *outputs);

/* Fails now, rather than after measuring, if a file cannot be written. */
bool outputs_check(const Outputs *outputs, GError **error);

/* Prints the report, writes its files, and returns the exit status. A report of an error sets `error`. */
int outputs_deliver(const Outputs *outputs, const Report *report, GError **error);

/* Whether standard output is a terminal whose user wants colour. */
bool terminal_has_colour(void);

/* The flags that say what to measure and how, for every verb that measures. */
typedef struct {
    char *revisions[SIDE_COUNT], *folders[SIDE_COUNT];
    char *config, *suite, *filter, *variant, *shard;
    PlanFlags plan;
} GateFlags;

void gate_flags_clear(GateFlags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GateFlags, gate_flags_clear)

/* Tables for verb_parse, to free with g_free: which two sides; how to read and judge; how to measure. */
GOptionEntry *side_flags(GateFlags *flags);
GOptionEntry *reading_flags(GateFlags *flags);
GOptionEntry *measuring_flags(GateFlags *flags);

/* Takes the command from `arguments`, and refuses stray words. The request points into `flags`. */
bool gate_flags_request(const Verb *verb, GateFlags *flags, Arguments *arguments, RunOptions *request,
                        GError **error);
