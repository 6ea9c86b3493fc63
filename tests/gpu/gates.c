/* benchgate's verdicts on GPU code. Each side is a folder, so neither git nor a compiler is needed. */
#include <sys/wait.h>

#include "base/file.h"
#include "checker.h"

typedef struct {
    const char *config;
    const char *files;  /* those of the kit that each side gets, with spaces between */
    const char *script; /* then runs beside the folders `base` and `head` */
    double most_seconds;
} Project;

typedef struct {
    cJSON *report;
    char *comment;
    char *summary; /* the verdict, the rounds and the report's notes */
    double seconds;
} Gate;

static void gate_clear(Gate *gate) {
    cJSON_Delete(gate->report);
    g_free(gate->comment);
    g_free(gate->summary);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gate, gate_clear)

static bool has_verdict(const cJSON *object, const char *verdict) {
    return same(json_string(object, "verdict"), verdict);
}

static bool lay_out(const Checker *checker, const Project *project, GError **error) {
    const double most_seconds = 10;
    g_autofree char *config = g_shell_quote(project->config), *kit = g_shell_quote(checker->kit);
    g_autofree char *shell = g_strdup_printf("rm -rf base head report.json; mkdir base\n"
                                             "printf %%s %s >base/.benchgate.yml\n"
                                             "for file in %s; do cp %s/$file base; done\n"
                                             "cp -r base head\n%s",
                                             config, project->files, kit, project->script);
    g_auto(Completion) completion = {0};
    return checker_run(checker, shell, most_seconds, &completion, error);
}

/* Only a row that decided the verdict, or that gave no value. */
static void describe_row(GString *text, const cJSON *report, const cJSON *row) {
    const char *name = json_string(row, "name"), *message = json_string(row, "message");
    if (message)
        g_string_append_printf(text, "\n%s: %s", name, message);
    else if (json_flag(row, "blocking") || (json_flag(row, "doubtful") && !has_verdict(report, "fail")))
        g_string_append_printf(text, "\n%s %s: %s, %+.2f%%", name, json_string(row, "metric"),
                               json_string(row, "verdict"), 100 * json_number(row, "change"));
}

static char *summarise(const cJSON *report) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "the verdict is %s after %u rounds", json_string(report, "verdict"),
                    json_count(report, "rounds"));
    for (const cJSON *note = json_first(report, "notes"); cJSON_IsString(note); note = note->next)
        g_string_append_printf(text, "\n%s", note->valuestring);
    for (const cJSON *row = json_first(report, "comparisons"); row; row = row->next)
        describe_row(text, report, row);
    return g_string_free(text, false);
}

static bool run_benchgate(const Checker *checker, double most_seconds, Gate *gate, GError **error) {
    static const char shell[] =
        "benchgate run --base-dir base --head-dir head --json report.json --markdown comment.md";
    g_auto(Completion) completion = {0};
    g_autoptr(GError) problem = NULL;
    checker_run(checker, shell, most_seconds, &completion, &problem);
    const Usage *usage = &completion.usage;
    bool has_failed_gate =
        usage->ending == ENDED_ITSELF && WIFEXITED(usage->status) && WEXITSTATUS(usage->status) == 1;
    gate->seconds = usage->wall;
    return !problem || has_failed_gate || fail(error, "%s", problem->message);
}

/* False if benchgate could not judge, or measured nothing. A gate that fails is no error. */
static bool gate_run(const Checker *checker, const Project *project, Gate *gate, GError **error) {
    g_autofree char *report = g_build_filename(checker->scratch, "report.json", NULL),
                    *comment = g_build_filename(checker->scratch, "comment.md", NULL);
    if (!lay_out(checker, project, error) || !run_benchgate(checker, project->most_seconds, gate, error))
        return false;
    gate->report = json_read_file(report, error);
    gate->comment = gate->report ? file_read_text(comment, LIMIT_INPUT_BYTES, error) : NULL;
    gate->summary = gate->comment ? summarise(gate->report) : NULL;
    return gate->summary &&
           (json_count(gate->report, "rounds") > 0 || fail(error, "nothing was measured: %s", gate->summary));
}

/* Where benchgate could not judge, this adds the figure as failed. */
static bool gate_run_for(Checker *checker, const Project *project, Figure figure, Gate *gate) {
    g_autoptr(GError) error = NULL;
    if (gate_run(checker, project, gate, &error))
        return true;
    checker_add_unmeasured(checker, figure, GRADE_FAIL, error->message);
    return false;
}

static const cJSON *find_metric(const cJSON *report, const char *metric) {
    const cJSON *row = json_first(report, "comparisons");
    while (row && !same(json_string(row, "metric"), metric))
        row = row->next;
    return row;
}

/* The target is what one run of nvbench took for seven of the kernels. Like nvbench, these processes only
 * time the kernels: check_results has checked them. */
void check_suite(Checker *checker) {
    const double target_seconds = 28;
    const Project project = {"budget: 30s\n"
                             "suites:\n"
                             "- needs-gpu: true\n"
                             "  run: ./kernels --benchmark_filter=^cuda/ --benchmark_min_time=0.004 "
                             "--benchmark_check=false\n",
                             "kernels", "", 70};
    Figure figure = {"a verdict on the whole CUDA suite", "a pass in under 28 s", NAN, "s"};
    g_auto(Gate) gate = {0};
    if (!gate_run_for(checker, &project, figure, &gate))
        return;
    figure.value = gate.seconds;
    figure.grade = grade_of(has_verdict(gate.report, "pass") && gate.seconds < target_seconds);
    figure.detail = gate.summary;
    checker_add(checker, figure);
}

/* The fill is so large that its time follows its size. */
static const char fill_config[] = "threshold: 0.5%\n"
                                  "budget: 15s\n"
                                  "suites:\n"
                                  "- needs-gpu: true\n"
                                  "  run: ./sized_fill $(cat mebibytes) --benchmark_format=json\n";
enum { FILL_SECONDS = 40 };

void check_slowdown(Checker *checker) {
    /* Past this, the kernel was made slower than was meant, and catching it shows little. */
    const double most_percent = 1.5;
    const Project project = {fill_config, "sized_fill",
                             "echo 1000 >base/mebibytes; echo 1010 >head/mebibytes", FILL_SECONDS};
    Figure figure = {"a kernel with 1% more work", "fails at 0.5%, and is at most 1.5% slower", NAN,
                     "% slower"};
    g_auto(Gate) gate = {0};
    if (!gate_run_for(checker, &project, figure, &gate))
        return;
    const cJSON *row = find_metric(gate.report, "time");
    figure.value = 100 * json_number(row, "change");
    figure.grade = grade_of(json_flag(row, "blocking") && figure.value <= most_percent);
    figure.detail = gate.summary;
    checker_add(checker, figure);
}

void check_unchanged(Checker *checker) {
    const unsigned runs = 10;
    const Project project = {fill_config, "sized_fill", "echo 1000 | tee base/mebibytes >head/mebibytes",
                             FILL_SECONDS};
    Figure figure = {"the same kernel on both sides", "fails at 0.5% in none of 10 runs", 0, "failed"};
    g_autoptr(GString) detail = g_string_new(NULL);
    unsigned judged = 0, passed = 0;
    for (; judged < runs; judged++) {
        g_auto(Gate) gate = {0};
        g_autoptr(GError) error = NULL;
        if (!gate_run(checker, &project, &gate, &error)) {
            g_string_append_printf(detail, "run %u: %s\n", judged + 1, error->message);
            break;
        }
        figure.value += has_verdict(gate.report, "fail");
        if (has_verdict(gate.report, "pass"))
            passed++;
        else
            g_string_append_printf(detail, "run %u: %s\n", judged + 1, gate.summary);
    }
    g_string_append_printf(detail, "%u runs were judged, and %u passed", judged, passed);
    figure.grade = grade_of(judged == runs && figure.value == 0);
    figure.detail = detail->str;
    checker_add(checker, figure);
}

/* Counts the head's new kernels that the comment names, and lists them. The comment escapes a name, and cuts
 * a long one short. */
static unsigned count_named_kernels(const Gate *gate, GString *detail) {
    const size_t shown_bytes = 90;
    g_autoptr(GString) comment = g_string_new(gate->comment);
    g_string_replace(comment, "\\", "", 0);
    unsigned named = 0;
    for (const cJSON *row = json_first(gate->report, "comparisons"); row; row = row->next) {
        const char *metric = json_string(row, "metric");
        if (!has_verdict(row, "added") || !g_str_has_prefix(metric, "kernel "))
            continue;
        g_autofree char *start = g_strndup(metric, MIN(shown_bytes, strcspn(metric, "(")));
        bool is_named = strstr(comment->str, start);
        named += is_named;
        g_string_append_printf(detail, "\n%s: %s", is_named ? "named" : "not named", start);
    }
    return named;
}

/* Adds the figure, as skipped or failed, unless PyTorch can use the card. */
static bool has_pytorch(Checker *checker, Figure figure) {
    const double most_seconds = 60;
    static const char shell[] =
        "command -v python3 >/dev/null || { echo absent; exit; }\n"
        "python3 -c \"import importlib.util as u; "
        "print('found' if u.find_spec('torch') and __import__('torch').version.cuda else 'absent')\"";
    g_auto(Completion) completion = {0};
    g_autoptr(GError) error = NULL;
    if (!checker_run(checker, shell, most_seconds, &completion, &error))
        checker_add_unmeasured(checker, figure, GRADE_FAIL, error->message);
    else if (strstr(completion.out, "absent"))
        checker_add_unmeasured(checker, figure, GRADE_SKIPPED, "there is no python3 with PyTorch for CUDA");
    else
        return true;
    return false;
}

/* Counts are exact, so the fewest rounds settle them. */
void check_pytorch(Checker *checker) {
    const Project project = {"max-rounds: 3\n"
                             "suites:\n"
                             "- {run: python3 predict.py, format: time, needs-gpu: true, trace-gpu: true}\n",
                             "predict.py forest.py",
                             "sed -i 's/^HANDLES_MISSING = False/HANDLES_MISSING = True/' head/forest.py",
                             150};
    Figure figure = {"a forest that gains a missing-value step", "fails, and names its new kernels", NAN,
                     "named"};
    g_auto(Gate) gate = {0};
    if (!has_pytorch(checker, figure) || !gate_run_for(checker, &project, figure, &gate))
        return;
    g_autoptr(GString) detail = g_string_new(gate.summary);
    figure.value = count_named_kernels(&gate, detail);
    figure.grade =
        grade_of(json_flag(find_metric(gate.report, "kernel launches"), "blocking") && figure.value > 0);
    figure.detail = detail->str;
    checker_add(checker, figure);
}
