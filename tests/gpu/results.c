/* Whether the CUDA kernels are right: their results, and what compute-sanitizer says of them. */
#include "base/text.h"
#include "checker.h"

enum { RESULTS_SECONDS = 40, SANITIZER_SECONDS = 30 };

static const char *trouble_with(const cJSON *row) {
    if (json_string(row, "error_message"))
        return json_string(row, "error_message");
    return json_string(row, "skip_message") ? json_string(row, "skip_message") : "the result is wrong";
}

/* A row that was skipped or not checked counts as wrong. */
static void count_right_rows(Checker *checker, const char *name, const char *shell) {
    Figure figure = {name, "every row is right", 0, "rows"};
    g_auto(Completion) completion = {0};
    g_autoptr(GError) error = NULL;
    checker_run(checker, shell, RESULTS_SECONDS, &completion, &error);
    g_autoptr(cJSON) document = completion.out ? json_parse(completion.out, NULL) : NULL;
    g_autoptr(GString) detail = g_string_new(NULL);
    for (const cJSON *row = json_first(document, "benchmarks"); row; row = row->next) {
        if (json_flag(row, "is_correct"))
            figure.value++;
        else
            g_string_append_printf(detail, "%s: %s\n", json_string(row, "name"), trouble_with(row));
    }
    if (detail->len == 0 && (error || figure.value == 0))
        g_string_append(detail, error ? error->message : "it printed no rows");
    figure.grade = grade_of(detail->len == 0);
    figure.detail = detail->len ? detail->str : NULL;
    checker_add(checker, figure);
}

void check_results(Checker *checker) {
    count_right_rows(checker, "the suite's kernels", "kernels --benchmark_filter=^cuda/ --min_gpu_clock=0");
    count_right_rows(checker, "the kernels at awkward sizes", "test_shapes cuda");
}

static char *find_sanitizer(void) {
    const char *toolkit = g_getenv("CUDA_HOME") ? g_getenv("CUDA_HOME") : "/usr/local/cuda";
    g_autofree char *in_toolkit = g_build_filename(toolkit, "bin", "compute-sanitizer", NULL);
    char *on_path = g_find_program_in_path("compute-sanitizer");
    return on_path ? on_path : g_find_program_in_path(in_toolkit);
}

/* The count in "ERROR SUMMARY: 2 errors" or "RACECHECK SUMMARY: 2 hazards displayed"; NAN with no summary. */
static double count_findings(const char *log) {
    const char *summary = strstr(log, " SUMMARY: ");
    return summary ? g_ascii_strtod(summary + strlen(" SUMMARY: "), NULL) : NAN;
}

/* The tool may make a launch wait at any time. With every launch waiting, the timer never holds the stream.
 */
static void sanitize(Checker *checker, const char *sanitizer, const char *tool) {
    g_autofree char *program = text_shell_word(sanitizer),
                    *name = g_strconcat("compute-sanitizer ", tool, NULL);
    g_autofree char *shell = g_strdup_printf(
        "CUDA_LAUNCH_BLOCKING=1 %s --tool %s --error-exitcode 1 \"$(command -v test_shapes)\" cuda", program,
        tool);
    Figure figure = {name, "no finding", NAN, "findings"};
    g_auto(Completion) completion = {0};
    g_autoptr(GError) error = NULL;
    bool succeeded = checker_run(checker, shell, SANITIZER_SECONDS, &completion, &error);
    g_autofree char *log = g_strconcat(completion.out ? completion.out : "", completion.err, NULL);
    if (strstr(log, "Device not supported")) {
        checker_add_unmeasured(checker, figure, GRADE_SKIPPED,
                               "compute-sanitizer does not support this device");
        return;
    }
    /* The first finding says more than the end of the log. */
    const char *first = strstr(log, "\n========= ");
    g_autofree char *start = first ? g_utf8_make_valid(first, MIN(strlen(first), 1500)) : NULL;
    figure.value = count_findings(log);
    figure.grade = grade_of(succeeded && figure.value == 0);
    if (figure.value > 0)
        figure.detail = start;
    else if (figure.grade == GRADE_FAIL)
        figure.detail = error ? error->message : "it printed no summary";
    checker_add(checker, figure);
}

void check_sanitizer(Checker *checker) {
    static const char *const tools[] = {"memcheck", "racecheck", "initcheck", "synccheck"};
    g_autofree char *sanitizer = find_sanitizer();
    if (!sanitizer)
        checker_add_unmeasured(checker, (Figure){"compute-sanitizer", "no finding", NAN, "findings"},
                               GRADE_SKIPPED, "it is neither on the path nor in $CUDA_HOME/bin");
    for (size_t i = 0; sanitizer && i < G_N_ELEMENTS(tools); i++)
        sanitize(checker, sanitizer, tools[i]);
}
