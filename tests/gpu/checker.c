#include "checker.h"

#include "base/text.h"

static const char *const grade_words[GRADE_COUNT] = {"pass", "fail", "skipped"};

void checker_add(Checker *checker, Figure figure) {
    g_autofree char *value =
        isnan(figure.value) ? g_strdup("-") : g_strdup_printf("%.4g %s", figure.value, figure.unit);
    printf("%-8s %-44s %-12s target: %s\n", grade_words[figure.grade], figure.name, value, figure.target);
    g_auto(GStrv) lines = g_strsplit(figure.detail ? figure.detail : "", "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            printf("%11s%s\n", "", *line);
    fflush(stdout);

    cJSON *object = json_add_object(checker->figures, NULL);
    json_add_string(object, "check", checker->check);
    json_add_string(object, "name", figure.name);
    json_add_number(object, "value", figure.value);
    json_add_string(object, "unit", figure.unit);
    json_add_string(object, "target", figure.target);
    json_add_string(object, "result", grade_words[figure.grade]);
    json_add_string(object, "detail", figure.detail);
    checker->grades[figure.grade]++;
}

void checker_add_unmeasured(Checker *checker, Figure figure, Grade grade, const char *why) {
    checker_add(checker, (Figure){figure.name, figure.target, NAN, figure.unit, grade, why});
}

bool checker_run(const Checker *checker, const char *shell, double seconds, Completion *completion,
                 GError **error) {
    double left = checker->deadline - clock_seconds();
    if (left <= 0)
        return fail(error, "no time was left; run this check alone, with 'gpu-check %s'", checker->check);
    Command command = {.shell = shell, .dir = checker->scratch, .timeout = fmin(seconds, left)};
    if (!process_run(&command, completion, error))
        return false;
    if (completion_succeeded(completion))
        return true;
    g_autofree char *ending = completion_describe(completion), *tail = completion_tail(completion);
    return fail(error, "'%s' %s\n%s", shell, ending, tail);
}
