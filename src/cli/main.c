#include <signal.h>

#include "base/scratch.h"
#include "base/text.h"
#include "cli/verb.h"
#include "render/terminal.h"

static const Verb *const verbs[] = {
    &verb_run,    &verb_compare, &verb_ci,     &verb_init,       &verb_doctor,  &verb_baseline, &verb_history,
    &verb_bisect, &verb_explain, &verb_report, &verb_parse_file, &verb_kernels, NULL,
};

static void print_help(FILE *stream) {
    fputs("benchgate runs your benchmarks with and without a change, and fails if the change is slower.\n\n"
          "Usage: benchgate VERB [OPTION...]\n\n",
          stream);
    for (const Verb *const *verb = verbs; *verb; verb++)
        fprintf(stream, "  %-10s%s\n", (*verb)->name, (*verb)->summary);
    fputs("\n'benchgate VERB --help' gives a verb's flags and examples.\n"
          "Exit status: 0 pass or inconclusive, 1 the gate failed, 2 could not judge.\n",
          stream);
}

static int run_verb(int argc, char **argv, GError **error) {
    const char *names[G_N_ELEMENTS(verbs)] = {0};
    for (size_t i = 0; verbs[i]; i++) {
        if (same(verbs[i]->name, argv[0]))
            return verbs[i]->run(verbs[i], argc, argv, error);
        names[i] = verbs[i]->name;
    }
    const char *closest = text_closest(argv[0], names);
    if (closest)
        fail(error, "unknown verb '%s' (did you mean '%s'?)", argv[0], closest);
    else
        fail(error, "unknown verb '%s'; see 'benchgate --help'", argv[0]);
    return EXIT_ERROR;
}

int main(int argc, char **argv) {
    /* A closed pipe must not end the run before it has cleaned up. */
    signal(SIGPIPE, SIG_IGN);
    if (argc < 2) {
        print_help(stderr);
        return EXIT_ERROR;
    }
    if (same(argv[1], "--version")) {
        puts("benchgate " BENCHGATE_VERSION);
        return EXIT_PASSED;
    }
    bool wants_help = same(argv[1], "--help") || same(argv[1], "-h") || same(argv[1], "help");
    if (wants_help && argc == 2) {
        print_help(stdout);
        return EXIT_PASSED;
    }
    scratch_sweep();
    g_autoptr(GError) error = NULL;
    int status = wants_help ? run_verb(2, (char *[]){argv[2], "--help", NULL}, &error)
                            : run_verb(argc - 1, argv + 1, &error);
    end_progress();
    if (!error)
        return status;
    g_autofree char *message = log_safe(error->message);
    fprintf(stderr, "benchgate: %s\n", message);
    return EXIT_ERROR;
}
