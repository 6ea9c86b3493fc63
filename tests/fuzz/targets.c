#include "targets.h"

#include "base/text.h"
#include "config/config.h"
#include "formats/report.h"
#include "harness/formats.h"
#include "harness/reader.h"
#include "render/markdown.h"
#include "render/terminal.h"

static void check_row(const Results *results, const Result *row) {
    g_assert_true(*row->name && g_utf8_validate(row->name, -1, NULL));
    g_assert_true(results_find(results, row->name, row->metric) == row);
    g_assert_true(row->status == STATUS_OK ? isfinite(row->value) : row->message != NULL);
    g_assert_true(isfinite(row->rounding) && row->rounding >= 0 && isfinite(row->cpu_time));
    g_assert_true(row->role != ROLE_CHECK || row->value == 0 || row->value == 1);
}

/* Between them, the benchmarks list every row and nothing else. */
static void check_benchmarks(const Results *results) {
    size_t listed = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, results->benchmarks);
    for (gpointer name, value; g_hash_table_iter_next(&iterator, &name, &value);) {
        const GPtrArray *metrics = value;
        g_assert_true(metrics->len > 0);
        for (size_t i = 0; i < metrics->len; i++, listed++)
            g_assert_true(results_find(results, name, ((Result *)metrics->pdata[i])->metric) ==
                          metrics->pdata[i]);
    }
    g_assert_true(listed == results->rows->len);
}

static void read_results(const char *text, ReadOptions options) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Results) results = results_read(text, &options, &error);
    g_assert_true(!results != !error);
    g_assert_true(!results || results->rows->len > 0);
    for (size_t i = 0; results && i < results->rows->len; i++)
        check_row(results, results_at(results, i));
    if (results)
        check_benchmarks(results);
}

static void fuzz_any(const char *text) {
    read_results(text, (ReadOptions){0});
}

/* The first line is the pattern and the second a section. */
static void fuzz_pattern(const char *text) {
    g_auto(GStrv) parts = g_strsplit(text, "\n", 3);
    if (g_strv_length(parts) == 3)
        read_results(parts[2], (ReadOptions){.pattern = parts[0], .sections = (char *[]){parts[1], NULL}});
}

static void fuzz_command(const char *text) {
    g_autoptr(GPtrArray) selectors = g_ptr_array_new();
    g_ptr_array_add(selectors, (char *)text + strlen(text) / 2);
    harness_for_command(text);
    for (const Format *const *format = formats; *format; format++)
        for (int form = 0; (*format)->harness && form < 3; form++) {
            HarnessRequest request = {text, form ? selectors : NULL, "/results", "/scratch", form == 2};
            g_autofree char *command = harness_ask((*format)->harness, &request).command;
            g_assert_nonnull(command);
        }
}

static void fuzz_config(const char *text) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Plan) plan = config_parse(CONFIG_NAME, text, &error);
    g_assert_true(!plan != !error);
}

/* A report that is accepted gets rendered, so that is fuzzed too. */
static void fuzz_report(const char *text) {
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) json = json_parse(text, &error);
    g_autoptr(Report) report = json ? report_from_json(json, &error) : NULL;
    g_assert_true(!report != !error);
    if (!report)
        return;
    g_free(render_markdown(report, &(MarkdownOptions){.max_bytes = 2000}));
    g_free(render_terminal(report, true));
    g_free(report_to_json(report));
}

static const struct {
    const char *name;
    void (*run)(const char *text);
} others[] = {{"any", fuzz_any},
              {"pattern", fuzz_pattern},
              {"command", fuzz_command},
              {"config", fuzz_config},
              {"report", fuzz_report}};

GStrv fuzz_target_names(void) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const Format *const *format = formats; *format; format++)
        g_strv_builder_add(names, (*format)->name);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        g_strv_builder_add(names, others[i].name);
    return g_strv_builder_end(names);
}

void fuzz_one(const char *target, const char *bytes, size_t length) {
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    g_autofree char *text = text_clean(bytes, length);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (same(target, others[i].name)) {
            others[i].run(text);
            return;
        }
    g_assert_nonnull(format_find(target));
    read_results(text, (ReadOptions){.format = target});
}
