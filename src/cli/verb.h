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

/* What the command line said, of the things that several verbs take. It lasts as long as the process. */
typedef struct {
    GStrv words;    /* the arguments that are not flags; never NULL */
    PlanFlags plan; /* with what followed `--` */
    RunOptions run;
    const char *shard, *store;
    const char *json, *markdown, *html; /* file names; "-" is standard output */
} Flags;
extern Flags flags;

/* A row of a table of flags. As a file name, the text passes through as bytes whatever the locale. */
#define TEXT_FLAG(name, place, help, value)                                                                  \
    { name, 0, 0, G_OPTION_ARG_FILENAME, place, help, value }

/* Tables that fill `flags`. */
extern const GOptionEntry side_flags[], config_flags[], reading_flags[], build_flags[], measuring_flags[],
    output_flags[];

/* The tables of a verb that measures. */
#define GATE_FLAGS config_flags, reading_flags, build_flags, measuring_flags

/* Parses the flags of `tables`, a NULL-terminated list, and answers --help. */
bool verb_parse(const Verb *verb, const GOptionEntry *const *tables, int argc, char **argv, GError **error);

/* The same for a verb that takes one table of flags and nothing else. */
bool verb_parse_flags_only(const Verb *verb, const GOptionEntry *entries, int argc, char **argv,
                           GError **error);

/* The same for a verb that takes flags and a command. It completes `flags.run` and checks the outputs. */
bool verb_parse_run(const Verb *verb, const GOptionEntry *const *tables, int argc, char **argv,
                    GError **error);

/* Sets an error that ends by pointing at the verb's --help, and returns EXIT_ERROR. */
int verb_misused(const Verb *verb, const char *problem, GError **error);

extern const Verb verb_run, verb_compare, verb_ci, verb_init, verb_doctor, verb_baseline, verb_history,
    verb_bisect, verb_explain, verb_report, verb_parse_file, verb_kernels;

/* A Progress: one live line on a terminal, and otherwise a line for each step and a few more. */
void show_progress(const char *text, bool is_step);

/* Takes the live line away. */
void end_progress(void);

/* Fails now, rather than after measuring, if a file of `flags` cannot be written. */
bool outputs_check(GError **error);

/* Whether output_print goes to a terminal whose user wants colour. */
bool output_has_colour(void);

/* These free `text`. It is printed on standard output, or on standard error if a file has taken that. */
void output_print(char *text);
bool output_write(const char *path, char *text, GError **error);

/* Prints the report, writes its files, and returns the exit status. A report of an error sets `error`. */
int output_report(const Report *report, GError **error);
