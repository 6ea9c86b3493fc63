/* Vitest's --outputJson, the "testResults" of its older JSON reporter, and results from tinybench, which
 * Vitest runs. Times are in milliseconds. */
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

static bool is_document(const cJSON *document) {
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

static void read_document(const cJSON *document, Rows *rows) {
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
    .advice =
        "this is the console table of Vitest or tinybench; run 'vitest bench' directly, or pass --outputJson "
        "FILE and name that file in the suite's 'results', or print tinybench's results as JSON",
    .harness = &harness_vitest,
};
