#include "cli/verb.h"
#include "doctor/doctor.h"
#include "render/terminal.h"

static int run(const Verb *verb, int argc, char **argv, GError **error) {
    g_auto(GateFlags) flags = {0};
    g_auto(Arguments) arguments = {0};
    gboolean no_try = false;
    const GOptionEntry own[] = {
        TEXT_FLAG("head", &flags.revisions[SIDE_HEAD], "The commit to run against itself; default HEAD",
                  "REV"),
        {"no-try", 0, 0, G_OPTION_ARG_NONE, &no_try, "Check only the config and the workflows"},
        {0},
    };
    g_autofree GOptionEntry *reading = reading_flags(&flags), *measuring = measuring_flags(&flags);
    RunOptions request;
    g_auto(Diagnosis) diagnosis = {0};
    bool has_run = verb_parse(verb, (const GOptionEntry *[]){own, reading, measuring, NULL}, argc, argv,
                              &arguments, error) &&
                   gate_flags_request(verb, &flags, &arguments, &request, error) &&
                   doctor_run(&request, !no_try, &diagnosis, error);
    end_progress();
    if (!has_run)
        return EXIT_ERROR;
    g_autofree char *text = render_diagnosis(&diagnosis);
    fputs(text, stdout);
    return diagnosis.problems->len > 0 ? EXIT_GATE_FAILED : EXIT_PASSED;
}

const Verb verb_doctor = {
    "doctor",
    "[-- COMMAND...]",
    "Run the suite against itself: say what this machine can detect, and what is wrong",
    "benchgate doctor\n"
    "benchgate doctor --budget 2m --threshold 2%",
    run,
};
