#include "cli/verb.h"
#include "doctor/doctor.h"
#include "render/terminal.h"

static int run(const Verb *verb, int argc, char **argv, GError **error) {
    gboolean no_try = false;
    const GOptionEntry own[] = {
        TEXT_FLAG("head", &flags.run.revisions[SIDE_HEAD], "The commit to run against itself; default HEAD",
                  "REV"),
        {"no-try", 0, 0, G_OPTION_ARG_NONE, &no_try, "Check only the config and the workflows"},
        {0},
    };
    if (!verb_parse_run(verb, (const GOptionEntry *[]){own, GATE_FLAGS, NULL}, argc, argv, error))
        return EXIT_ERROR;
    g_auto(Diagnosis) diagnosis = {0};
    if (!doctor_run(&flags.run, !no_try, &diagnosis, error))
        return EXIT_ERROR;
    output_print(render_diagnosis(&diagnosis));
    return diagnosis.problems->len > 0 ? EXIT_GATE_FAILED : EXIT_PASSED;
}

const Verb verb_doctor = {
    "doctor",
    "[-- COMMAND...]",
    "Compare a commit with itself, to show what this machine can detect and what is set up wrongly",
    "benchgate doctor\n"
    "benchgate doctor --budget 2m --threshold 2%",
    run,
};
