/* The JSON reporter of Vitest 5, the --outputJson and the JSON reporter of earlier versions, and results from
 * tinybench, which Vitest runs. Times are in milliseconds. */
#include "harness/outcomes.h"
#include "harness/reader.h"

/* A task holds its figures, or has them under "result"; from tinybench 3 the times are under "latency". */
static const cJSON *times_of(const cJSON *task) {
    const cJSON *result = json_object(task, "result") ? json_object(task, "result") : task;
    return json_object(result, "latency") ? json_object(result, "latency") : result;
}

static bool is_task(const cJSON *task) {
    return json_get(times_of(task), "mean") && json_get(times_of(task), "rme");
}

/* Outside a list, it takes more to tell a task from a script's own figures. */
static bool is_whole_task(const cJSON *task) {
    return is_task(task) && (json_get(task, "totalTime") || json_get(json_get(task, "result"), "totalTime"));
}

static bool has_tasks(const cJSON *tasks) {
    const cJSON *task = NULL;
    cJSON_ArrayForEach(task, tasks)
        if (cJSON_IsArray(tasks) ? is_task(task) : is_whole_task(task))
            return true;
    return false;
}

/* Version 5 reports benchmarks as it does tests, and as Jest does. A file that did not load has only a name.
 */
static bool is_test_report(const cJSON *document) {
    for (const cJSON *file = json_first(document, "testResults"); file; file = file->next) {
        const char *path = json_string(file, "name");
        if (json_array(file, "assertionResults") && path && strstr(path, ".bench"))
            return true;
        for (const cJSON *test = json_first(file, "assertionResults"); test; test = test->next)
            if (json_first(test, "benchmarks"))
                return true;
    }
    return false;
}

static bool is_document(const cJSON *document) {
    if (is_test_report(document))
        return true;
    const cJSON *files = json_array(document, "files"), *suites = json_object(document, "testResults"),
                *suite = NULL;
    if (files)
        return files->child ? json_array(files->child, "groups") != NULL : !document->child->next;
    cJSON_ArrayForEach(suite, suites)
        if (has_tasks(suite))
            return true;
    return is_whole_task(document) || has_tasks(document);
}

static void read_task(const cJSON *task, const char *suite, Rows *rows) {
    const char *own = json_string(task, "name") ? json_string(task, "name") : task->string;
    g_autofree char *name = suite ? g_strconcat(suite, " > ", own, NULL) : g_strdup(own);
    g_autofree char *message = NULL;
    Status status = object_status(json_object(task, "result") ? json_object(task, "result") : task, &message);
    rows_begin(rows, name, NULL);
    if (status != STATUS_OK)
        rows_stop(rows, metric_time(0), status, message);
    rows_add_headline(rows, metric_in_unit(json_number(times_of(task), "mean"), 0, "ms"));
}

/* A list, or an object keyed by name, which may hold other things too. */
static void read_tasks(const cJSON *tasks, const char *suite, Rows *rows) {
    const cJSON *task = NULL;
    cJSON_ArrayForEach(task, tasks)
        if (cJSON_IsArray(tasks) || is_task(task) || json_get(times_of(task), "error"))
            read_task(task, suite, rows);
}

/* -t matches the names of the suites and the benchmark, without the file's, joined by spaces. */
static void read_group(const cJSON *group, Rows *rows) {
    const char *group_name = rows_name_of(rows, group, "fullName");
    for (const cJSON *benchmark = json_first(group, "benchmarks"); benchmark; benchmark = benchmark->next) {
        g_autofree char *name = g_strconcat(group_name, " > ", rows_name_of(rows, benchmark, "name"), NULL);
        g_auto(GStrv) parts = g_strsplit(name, " > ", -1);
        g_autofree char *selector = g_strjoinv(" ", parts + 1);
        rows_begin(rows, name, selector);
        rows_add_headline(rows, metric_in_unit(json_number(benchmark, "mean"), 0, "ms"));
    }
}

static void add_failure(Rows *rows, const char *name, const char *message) {
    g_autofree char *first_line = message ? g_strndup(message, strcspn(message, "\n")) : g_strdup("");
    rows_add_failure(rows, name, first_line);
}

/* A skipped test gives no row, since those that -t leaves out look the same. */
static void read_test(const cJSON *test, const char *file, Rows *rows) {
    const char *title = rows_name_of(rows, test, "title");
    g_autoptr(GString) path = g_string_new(NULL);
    for (const cJSON *suite = json_first(test, "ancestorTitles"); suite; suite = suite->next)
        g_string_append_printf(path, "%s > ", cJSON_IsString(suite) ? suite->valuestring : "");
    g_string_append(path, title);
    g_autofree char *own = g_strconcat(file, " > ", path->str, NULL);
    for (const cJSON *benchmark = json_first(test, "benchmarks"); benchmark; benchmark = benchmark->next)
        for (const cJSON *task = json_first(benchmark, "tasks"); task; task = task->next) {
            /* It was loaded from a file, to be compared with. */
            if (json_flag(task, "fromStore"))
                continue;
            const char *task_name = rows_name_of(rows, task, "name");
            g_autofree char *name =
                same(task_name, title) ? g_strdup(own) : g_strconcat(own, " > ", task_name, NULL);
            rows_begin(rows, name, path->str);
            rows_add_headline(rows, metric_in_unit(json_number(times_of(task), "mean"), 0, "ms"));
        }
    if (!same(json_string(test, "status"), "failed"))
        return;
    g_autofree char *failure = g_strconcat(own, " [failed]", NULL);
    add_failure(rows, failure, cJSON_GetStringValue(json_first(test, "failureMessages")));
}

static void read_test_file(const cJSON *file, Rows *rows) {
    const char *path = path_in_name(rows_name_of(rows, file, "name")),
               *message = json_string(file, "message");
    for (const cJSON *test = json_first(file, "assertionResults"); test; test = test->next)
        read_test(test, path, rows);
    if (same(json_string(file, "status"), "failed") && message && *message)
        add_failure(rows, path, message);
}

static void read_document(const cJSON *document, Rows *rows) {
    if (is_test_report(document)) {
        for (const cJSON *file = json_first(document, "testResults"); file; file = file->next)
            read_test_file(file, rows);
        return;
    }
    const cJSON *files = json_array(document, "files"), *suites = json_object(document, "testResults"),
                *item = NULL;
    cJSON_ArrayForEach(item, files)
        for (const cJSON *group = json_first(item, "groups"); group; group = group->next)
            read_group(group, rows);
    cJSON_ArrayForEach(item, suites)
        read_tasks(item, item->string, rows);
    if (is_whole_task(document))
        read_task(document, NULL, rows);
    else if (!files && !suites)
        read_tasks(document, NULL, rows);
}

static bool is_table_header(char *line) {
    return (after_prefix(line, "name ") && strstr(line, " hz ") && strstr(line, " rme ")) ||
           strstr(line, "Task name") || strstr(line, "Task Name");
}

static bool is_console(const char *text) {
    return any_line(text, " samples", is_table_header) || any_line(text, " Samples", is_table_header);
}

const Format format_vitest = {
    .name = "vitest",
    .is_document = is_document,
    .read_document = read_document,
    .telltale = "\"rme\"",
    .is_console = is_console,
    .advice = "this is the console table of Vitest or tinybench; run 'vitest bench' directly, or pass "
              "--reporter=json (--outputJson FILE before version 5, with that file as the suite's "
              "'results'), or print tinybench's results as JSON",
    .harness = &harness_vitest,
};
