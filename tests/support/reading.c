#include "support/reading.h"

#include "base/file.h"

Results *read_with(const char *text, ReadOptions options) {
    g_autoptr(GError) error = NULL;
    Results *results = results_read(text, &options, &error);
    cr_assert(results, "%s\nin:\n%.2000s", error->message, text);
    return results;
}

Results *read_text(const char *text) {
    return read_with(text, (ReadOptions){0});
}

char *fixture_text(const char *path) {
    g_autofree char *full = g_build_filename(BENCHGATE_SOURCE, "tests/fixtures/formats", path, NULL);
    char *text = file_read_text(full, LIMIT_INPUT_BYTES, NULL);
    cr_assert(text, "cannot read %s", full);
    return text;
}

Results *read_fixture(const char *path) {
    g_autofree char *text = fixture_text(path);
    return read_text(text);
}

static char *list_rows(const Results *results) {
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < results->rows->len; i++)
        g_string_append_printf(list, "\n  %s: %s", results_at(results, i)->name,
                               results_at(results, i)->metric);
    return g_string_free(list, false);
}

const Result *expect_row(const Results *results, const char *name, const char *metric, double value,
                         const char *unit, Better better) {
    const Result *row = results_find(results, name, metric);
    g_autofree char *list = list_rows(results);
    cr_assert(row, "no %s of '%s' among:%s", metric, name, list);
    cr_expect_eq(row->status, STATUS_OK, "%s: %s", name, row->message);
    cr_expect(fabs(row->value - value) <= 1e-9 * fabs(value), "%s of %s is %.12g, not %.12g", metric, name,
              row->value, value);
    cr_expect(same(row->unit, unit), "%s of %s is in '%s', not '%s'", metric, name, row->unit, unit);
    cr_expect_eq(row->better, better, "%s of %s is better when %s", metric, name, better_words[row->better]);
    return row;
}

const Result *expect_time(const Results *results, const char *name, double seconds) {
    return expect_row(results, name, "time", seconds, "s", BETTER_LOWER);
}

void expect_stopped(const Results *results, const char *name, Status status, const char *part) {
    unsigned count = 0;
    for (size_t i = 0; i < results->rows->len; i++) {
        const Result *row = results_at(results, i);
        if (!same(row->name, name))
            continue;
        count++;
        cr_assert_eq(row->status, status, "%s is %s", name, status_words[row->status]);
        assert_contains(row->message, part);
    }
    g_autofree char *list = list_rows(results);
    cr_expect_eq(count, 1, "%u rows for '%s' among:%s", count, name, list);
}

void expect_refusal(const char *text, ReadOptions options, ErrorCode code, const char *part) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Results) results = results_read(text, &options, &error);
    cr_assert(!results, "it was read as %s:\n%.2000s", results ? results->format : "", text);
    cr_expect(error_is(error, code), "wrong code for: %s", error->message);
    assert_contains(error->message, part);
}

unsigned unread_lines(const Results *results) {
    unsigned count = 0;
    for (size_t i = 0; i < results->issues->len; i++)
        count += issue_at(results->issues, i)->count;
    return count;
}

const char *first_unread(const Results *results) {
    const Issue *issue = issues_find(results->issues, ISSUE_UNREAD_LINES, NULL);
    return issue ? issue->detail : NULL;
}
