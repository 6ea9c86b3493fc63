#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/verb.h"
#include "harness/formats.h"
#include "judge/rules.h"

static char *row_to_json(const Result *row) {
    g_autoptr(cJSON) entry = cJSON_CreateObject();
    json_add_string(entry, "name", row->name);
    json_add_string(entry, "metric", row->metric);
    json_add_string(entry, "unit", row->unit);
    json_add_string(entry, "better", better_words[row->better]);
    json_add_number(entry, "value", row->value);
    json_add_string(entry, "status", status_words[row->status]);
    json_add_string(entry, "role", role_words[row->role]);
    if (row->message)
        json_add_string(entry, "message", row->message);
    if (row->guess)
        json_add_flag(entry, "guessed", true);
    return json_print_compact(entry);
}

/* A row a line, for people and for grep. */
static char *results_to_json(const Results *results) {
    GString *json = g_string_new(NULL);
    g_string_printf(json, "{\"format\": \"%s\", \"results\": [", results->format);
    for (size_t i = 0; i < results->rows->len; i++) {
        g_autofree char *row = row_to_json(results_at(results, i));
        g_string_append(g_string_append(json, i ? ",\n  " : "\n  "), row);
    }
    return g_string_free(g_string_append(json, "\n]}\n"), false);
}

static void print_sentence(const Issue *issue) {
    g_autofree char *sentence = issue_sentence(issue);
    fprintf(stderr, "%s\n", sentence);
}

static void print_issues(const GArray *issues) {
    for (size_t i = 0; i < issues->len; i++) {
        const Issue *issue = issue_at(issues, i);
        if (issue->kind == ISSUE_UNREAD_LINES)
            fprintf(stderr, "Not read: %u line%s like `%s`.\n", issue->count, plural(issue->count),
                    issue->detail);
        else if (issue->kind == ISSUE_RESULTS_UNREAD)
            fprintf(stderr, "Not read: %s.\n", issue->detail);
        else
            print_sentence(issue);
    }
}

/* Each metric is named once, however many benchmarks have it. */
static void print_rules(const Results *results) {
    enum { MOST_RULES = 20 };
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < results->rows->len && g_hash_table_size(named) < MOST_RULES; i++) {
        const Result *row = results_at(results, i);
        if (!row->guess || row->role == ROLE_DETAIL || !g_hash_table_add(named, (char *)row->metric))
            continue;
        RowId id = result_id("", row);
        g_autofree char *advice = rule_advice(&id, row->better, row->guess);
        print_sentence(&(Issue){ISSUE_FIELD_UNGATED, id, advice});
    }
}

static bool check_patterns(const char *pattern, char *const *sections, GError **error) {
    for (; sections && *sections; sections++)
        if (!pattern_check(*sections, true, error))
            return false;
    return !pattern || pattern_check(pattern, false, error);
}

static int run(const Verb *verb, int argc, char **argv, GError **error) {
    g_autofree char *format = NULL, *pattern = NULL;
    g_auto(GStrv) sections = NULL;
    const GOptionEntry entries[] = {
        TEXT_FLAG("format", &format, "Read it as this format, whatever it looks like", "NAME"),
        TEXT_FLAG("pattern", &pattern,
                  "Read text by a regex with (?<value>), and perhaps (?<unit>), (?<name>) and (?<metric>)",
                  "REGEX"),
        {"section", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &sections,
         "A heading that prefixes the names under it; repeat it for inner headings", "REGEX"},
        {0},
    };
    if (!verb_parse(verb, (const GOptionEntry *[]){entries, NULL}, argc, argv, error))
        return EXIT_ERROR;
    if (g_strv_length(flags.words) != 1 || flags.plan.command)
        return verb_misused(verb, "give one file to read, or - for standard input", error);
    if (sections && !pattern)
        return verb_misused(verb, "--section needs --pattern", error);
    if (pattern && format && !same(format, "pattern"))
        return verb_misused(verb, "give --pattern or --format, not both", error);
    if (!check_patterns(pattern, sections, error))
        return EXIT_ERROR;
    const char *path = same(flags.words[0], "-") ? "/dev/stdin" : flags.words[0];
    g_autoptr(Results) results = results_read_file(path, &(ReadOptions){format, pattern, sections}, error);
    if (!results || !output_write("-", results_to_json(results), error))
        return EXIT_ERROR;
    print_issues(results->issues);
    print_rules(results);
    return EXIT_PASSED;
}

const Verb verb_parse_file = {"parse", "FILE", "Show what benchgate reads from a benchmark's output, as JSON",
                              "benchgate parse results.json\n"
                              "go test -bench . | benchgate parse -\n"
                              "benchgate parse log.txt --pattern 'took (?<value>[\\d.]+) (?<unit>ms)'",
                              run};
