/* Runs the checks in order, and exits with 0 if none failed, 1 if one did, or 2 if none could run. */
#include "base/file.h"
#include "base/scratch.h"
#include "checker.h"
#include "sys/cancel.h"

/* Leaves time to clean up within eight minutes. */
enum { MOST_SECONDS = 465 };
enum { EXIT_FAILED = 1, EXIT_UNUSABLE = 2 };

/* The longest come last, so that a slow machine loses the fewest figures. */
static const struct {
    const char *name;
    void (*run)(Checker *checker);
} checks[] = {
    {"results", check_results},     {"timings", check_timings},     {"suite", check_suite},
    {"slowdown", check_slowdown},   {"sanitizer", check_sanitizer}, {"pytorch", check_pytorch},
    {"unchanged", check_unchanged},
};

typedef struct {
    const char *json_path;
    bool is_chosen[G_N_ELEMENTS(checks)];
    bool has_choice;
} Request;

static bool choose(Request *request, const char *word, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        if (same(word, checks[i].name))
            return request->has_choice = request->is_chosen[i] = true;
        g_string_append_printf(names, " %s", checks[i].name);
    }
    return fail(error, "unexpected '%s'\nusage: gpu-check [--json FILE] [CHECK...]\nThe checks are:%s", word,
                names->str);
}

static bool parse_arguments(char **words, Request *request, GError **error) {
    for (; *words; words++) {
        if (same(*words, "--json") && words[1])
            request->json_path = *++words;
        else if (!choose(request, *words, error))
            return false;
    }
    return true;
}

static bool write_json(const Checker *checker, const Request *request, bool is_complete, GError **error) {
    g_autoptr(cJSON) root = cJSON_CreateObject();
    json_add_string(root, "benchgate", BENCHGATE_VERSION);
    json_add_string(root, "gpu", checker->card.name);
    json_add_string(root, "driver", checker->card.driver);
    json_add_number(root, "seconds", clock_seconds() - (checker->deadline - MOST_SECONDS));
    json_add_flag(root, "complete", is_complete);
    cJSON_AddItemReferenceToObject(root, "figures", checker->figures);
    g_autofree char *text = json_print(root);
    return file_write(request->json_path, text, error);
}

/* The file is written before each check, so a bad path costs no time and a kill loses no finished figure. */
static bool run_checks(Checker *checker, const Request *request, GError **error) {
    printf("%s, driver %s\n", checker->card.name, checker->card.driver);
    if (checker->card.processes > 0)
        puts("Another process is using the card, so times may miss their targets.");
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        if (request->has_choice && !request->is_chosen[i])
            continue;
        if (!write_json(checker, request, false, error))
            return false;
        checker->check = checks[i].name;
        printf("\n%s\n", checker->check);
        fflush(stdout);
        checks[i].run(checker);
        if (!cancel_check(error))
            return false;
    }
    printf("\n%u passed, %u failed and %u skipped. The figures are in %s.\n", checker->grades[GRADE_PASS],
           checker->grades[GRADE_FAIL], checker->grades[GRADE_SKIPPED], request->json_path);
    return write_json(checker, request, true, error);
}

/* The scratch folder is benchgate's cache too, so that nothing is left behind. */
static bool run_in_scratch(Checker *checker, const Request *request, GError **error) {
    int lock = -1;
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    g_autofree char *scratch = self ? scratch_make(&lock, error) : NULL;
    if (!scratch)
        return false;
    g_autofree char *kit = g_path_get_dirname(self), *path = g_strjoin(":", kit, g_getenv("PATH"), NULL);
    g_setenv("PATH", path, true);
    g_setenv("XDG_CACHE_HOME", scratch, true);
    checker->kit = kit;
    checker->scratch = scratch;
    cancel_catch();
    bool has_run = run_checks(checker, request, error);
    scratch_remove(scratch, lock);
    cancel_release();
    return has_run;
}

static bool find_card(GpuState *card, GError **error) {
    if (nvml_read(card, error))
        return true;
    g_prefix_error(error, "there is no card to check: ");
    return false;
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) figures = cJSON_CreateArray();
    Request request = {"gpu-check.json"};
    Checker checker = {.deadline = clock_seconds() + MOST_SECONDS, .figures = figures};
    if (parse_arguments(argv + (argc > 0), &request, &error) && find_card(&checker.card, &error) &&
        run_in_scratch(&checker, &request, &error))
        return checker.grades[GRADE_FAIL] > 0 ? EXIT_FAILED : 0;
    fprintf(stderr, "gpu-check: %s\n", error->message);
    return EXIT_UNUSABLE;
}
