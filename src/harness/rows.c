#include "harness/rows.h"

#include "base/text.h"
#include "harness/afterwards.h"
#include "harness/summaries.h"
#include "model/parameters.h"
#include "stats/summary.h"

typedef struct {
    const char *name;   /* as in the results */
    const char *latest; /* the name of the last benchmark that asked for this one's */
    unsigned duplicates, part;
    Result *headline;
    const char *stem; /* this and the next two as in Result */
    guint64 parameters;
    const char *parameter_list, *conditions;
    bool is_stopped;
} Benchmark;

struct Rows {
    Results *results;
    const char *default_name;
    GHashTable *benchmarks; /* name to Benchmark */
    GHashTable *repeats;    /* Result to GArray of all its values, if it has several */
    GHashTable *memo;
    GPtrArray *maybe_steps; /* Result */
    Benchmark *current;
    const char *selector, *hardware;
    unsigned part;
    size_t added;
    bool has_stopped, has_possible_parameters;
    GError *error;
};

Rows *rows_new(const char *default_name) {
    Rows *rows = g_new(Rows, 1);
    *rows = (Rows){results_new(NULL),
                   default_name ? default_name : "result",
                   g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                   g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                   g_ptr_array_new()};
    return rows;
}

void rows_free(Rows *rows) {
    g_hash_table_unref(rows->benchmarks);
    g_hash_table_unref(rows->repeats);
    g_hash_table_unref(rows->memo);
    g_ptr_array_unref(rows->maybe_steps);
    results_free(rows->results);
    g_clear_error(&rows->error);
    g_free(rows);
}

GHashTable *rows_memo(Rows *rows) {
    return rows->memo;
}

/* JSON escapes can spell text that is not UTF-8. */
static const char *keep(Rows *rows, const char *text) {
    if (!text)
        return NULL;
    g_autofree char *valid = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
    return g_string_chunk_insert_const(rows->results->strings, valid ? valid : text);
}

void rows_begin(Rows *rows, const char *name, const char *selector) {
    name = name && *name ? name : rows->default_name;
    g_assert(name);
    if (strlen(name) > LIMIT_NAME_BYTES)
        rows_refuse(rows, 0, "a benchmark's name is longer than the limit of %d bytes", LIMIT_NAME_BYTES);
    if (g_hash_table_size(rows->benchmarks) >= LIMIT_ROWS)
        rows_refuse(rows, 0, "more results than the limit of %d rows", LIMIT_ROWS);
    if (rows->error)
        return;
    const char *wanted = keep(rows, name), *unique = wanted;
    Benchmark *first = g_hash_table_lookup(rows->benchmarks, wanted);
    while (first && g_hash_table_contains(rows->benchmarks, unique)) {
        g_autofree char *numbered = g_strdup_printf("%s #%u", wanted, ++first->duplicates + 1);
        first->latest = unique = keep(rows, numbered);
    }
    rows->current = g_new(Benchmark, 1);
    *rows->current = (Benchmark){unique, first ? NULL : unique, .part = rows->part,
                                 .stem = first ? wanted : NULL, .conditions = rows->hardware};
    g_hash_table_insert(rows->benchmarks, (char *)unique, rows->current);
    rows->selector = selector ? keep(rows, selector) : rows->current->stem;
}

void rows_resume(Rows *rows, const char *name, const char *selector) {
    name = name && *name ? name : rows->default_name;
    const Benchmark *first = g_hash_table_lookup(rows->benchmarks, name);
    Benchmark *latest = first && first->latest ? g_hash_table_lookup(rows->benchmarks, first->latest) : NULL;
    if (!latest || latest->part != rows->part) {
        rows_begin(rows, name, selector);
        return;
    }
    rows->current = latest;
    rows->selector = latest->headline ? latest->headline->selector : keep(rows, selector);
}

void rows_return(Rows *rows, const char *name) {
    if (rows->error)
        return;
    rows->current = g_hash_table_lookup(rows->benchmarks, name);
    rows->selector = rows->current->headline ? rows->current->headline->selector : NULL;
}

void rows_identify(Rows *rows, const char *stem, const char *parameters) {
    if (rows->error || rows->current->headline)
        return;
    rows->current->stem = stem ? keep(rows, stem) : rows->current->stem;
    if (!parameters || !*parameters)
        return;
    rows->current->parameters = parameters_digest(parameters);
    rows->current->parameter_list = keep(rows, parameters);
    rows->has_possible_parameters |= strchr(parameters, '~') != NULL;
}

static const char *with_condition(Rows *rows, const char *known, const char *key, const char *value) {
    g_autoptr(GString) list = g_string_new(known);
    parameters_add(list, key, value ? value : "", false);
    return list->len ? keep(rows, list->str) : NULL;
}

void rows_set_hardware(Rows *rows, const char *name) {
    rows->hardware = with_condition(rows, NULL, HARDWARE_KEY, name);
}

void rows_add_condition(Rows *rows, const char *key, const char *value) {
    if (!rows->error)
        rows->current->conditions = with_condition(rows, rows->current->conditions, key, value);
}

const char *rows_current_name(const Rows *rows) {
    return rows->error ? "" : rows->current->name;
}

void rows_next_part(Rows *rows) {
    rows->part++;
    rows->hardware = NULL;
}

bool rows_has(const Rows *rows, const char *metric) {
    return !rows->error && results_find(rows->results, rows->current->name, metric);
}

static void add_repeat(Rows *rows, Result *first, const Result *repeat) {
    if (first->status != STATUS_OK)
        return;
    if (!same(first->unit, repeat->unit) || (first->role == ROLE_CHECK) != (repeat->role == ROLE_CHECK)) {
        rows_refuse(rows, 0, "the %s of '%s' is given twice, in units that do not convert; rename one",
                    first->metric, first->name);
        return;
    }
    if (first->role == ROLE_CHECK) {
        first->value = fmin(first->value, repeat->value);
        return;
    }
    GArray *values = g_hash_table_lookup(rows->repeats, first);
    if (!values) {
        values = g_array_new(false, false, sizeof(Result));
        g_hash_table_insert(rows->repeats, first, g_array_append_vals(values, first, 1));
    }
    g_array_append_vals(values, repeat, 1);
}

void rows_add(Rows *rows, Result row) {
    if (++rows->added > 4 * (size_t)LIMIT_ROWS)
        rows_refuse(rows, 0, "more values than the limit of %d, repeats included", 4 * LIMIT_ROWS);
    if (rows->error || !isfinite(row.value))
        return;
    Benchmark *benchmark = rows->current;
    if (benchmark->is_stopped)
        return;
    row.name = benchmark->name;
    row.selector = rows->selector;
    row.stem = benchmark->stem;
    row.parameters = benchmark->parameters;
    row.parameter_list = benchmark->parameter_list;
    row.conditions = benchmark->conditions;
    row.unit = row.unit ? row.unit : "";
    if (!benchmark->headline && row.role == ROLE_DERIVED)
        row.role = ROLE_MEASURE;
    Result *first = results_find(rows->results, row.name, row.metric);
    if (first)
        add_repeat(rows, first, &row);
    else if (results_add(rows->results, &row, &rows->error) && !benchmark->headline)
        benchmark->headline = results_at(rows->results, rows->results->rows->len - 1);
}

void rows_add_repeat_or_step(Rows *rows, Result row) {
    enum { FEWEST_TO_HIDE_ONE = 3 };
    rows_add(rows, row);
    Result *first = rows->error ? NULL : results_find(rows->results, rows->current->name, row.metric);
    const GArray *values = first ? g_hash_table_lookup(rows->repeats, first) : NULL;
    if (values && values->len == FEWEST_TO_HIDE_ONE && isfinite(row.value))
        g_ptr_array_add(rows->maybe_steps, first);
}

void rows_watch(Rows *rows, const char *name, Result row, const char *guess) {
    Benchmark *current = rows->current;
    const char *selector = rows->selector;
    row.role = ROLE_DETAIL;
    row.guess = guess;
    rows_resume(rows, name, NULL);
    rows_add(rows, row);
    rows->current = current;
    rows->selector = selector;
}

void rows_add_headline(Rows *rows, Result row) {
    if (isfinite(row.value) && row.value >= 0)
        rows_add(rows, row);
    else
        rows_stop(rows, row, STATUS_FAILED, row.value < 0 ? "its result is negative" : "it has no result");
}

static void set_status(Rows *rows, Result *row, Status status, const char *message) {
    if (row->status == STATUS_FAILED)
        return;
    g_hash_table_remove(rows->repeats, row);
    row->status = status;
    row->message = keep(rows, message && *message ? message : status_words[status]);
    row->role = row->role == ROLE_CHECK ? ROLE_MEASURE : row->role;
    row->value = NAN;
    row->rounding = row->cpu_time = 0;
}

static void add_placeholder(Rows *rows, Result like) {
    rows_add(rows, (Result){.metric = like.metric, .unit = like.unit, .better = like.better});
}

void rows_stop(Rows *rows, Result like, Status status, const char *message) {
    if (!rows->error && !rows->current->headline)
        add_placeholder(rows, like);
    if (rows->error)
        return;
    rows->has_stopped = rows->current->is_stopped = true;
    set_status(rows, rows->current->headline, status, message);
}

void rows_stop_metric(Rows *rows, Result like, Status status, const char *message) {
    if (!rows_has(rows, like.metric))
        add_placeholder(rows, like);
    if (!rows->error && !rows->current->is_stopped)
        set_status(rows, results_find(rows->results, rows->current->name, like.metric), status, message);
}

void rows_add_gap(Rows *rows, Result like, const char *message) {
    rows_stop_metric(rows, like, STATUS_SKIPPED, message);
    Result *row = rows->error ? NULL : results_find(rows->results, rows->current->name, like.metric);
    if (row)
        row->is_gap = true;
}

void rows_add_failure(Rows *rows, const char *name, const char *message) {
    enum { SHOWN_CHARACTERS = 200 };
    g_autofree char *short_name = text_printable(name, SHOWN_CHARACTERS);
    g_autofree char *short_message = text_printable(message, SHOWN_CHARACTERS);
    rows_begin(rows, short_name, NULL);
    rows_stop_metric(rows, (Result){.metric = "status"}, STATUS_FAILED, short_message);
}

/* Past so many, issues are no longer told apart by benchmark. */
enum { MOST_ISSUES = 50 };

void rows_unread_of(Rows *rows, const char *name, const char *line) {
    enum { SHOWN_CHARACTERS = 200 };
    GArray *issues = rows->results->issues;
    name = issues->len < MOST_ISSUES ? name : NULL;
    for (size_t i = 0; i < issues->len; i++)
        if (issue_at(issues, i)->kind == ISSUE_UNREAD_LINES && same(issue_at(issues, i)->where.name, name)) {
            issue_at(issues, i)->count++;
            return;
        }
    g_autofree char *whole = g_strndup(line, strcspn(line, "\n"));
    g_autofree char *shown = text_printable(g_strstrip(whole), SHOWN_CHARACTERS);
    issues_add(issues, &(Issue){ISSUE_UNREAD_LINES, {.name = name}, shown, .count = 1});
}

void rows_unread(Rows *rows, const char *line) {
    rows_unread_of(rows, NULL, line);
}

void rows_report(Rows *rows, IssueKind kind, const char *name, const char *format, ...) {
    enum { SHOWN_CHARACTERS = 400 };
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *shown = text_printable(detail, SHOWN_CHARACTERS);
    GArray *issues = rows->results->issues;
    issues_add(issues, issues->len < MOST_ISSUES ? &(Issue){kind, {.name = name}, shown}
                                                 : &(Issue){kind, .detail = "there is more of the same"});
}

void rows_refuse(Rows *rows, unsigned line, const char *format, ...) {
    if (rows->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    rows->error = g_error_new_valist(BENCHGATE_ERROR, ERROR_GENERAL, format, arguments);
    va_end(arguments);
    if (line)
        g_prefix_error(&rows->error, "%u: ", line);
}

const char *rows_name_of(Rows *rows, const cJSON *entry, const char *key) {
    const char *name = json_string(entry, key);
    if (!name)
        rows_refuse(rows, 0, "an entry has no \"%s\"; add one to every entry, or generate the file again",
                    key);
    return name ? name : "";
}

const Results *rows_so_far(const Rows *rows) {
    return rows->results;
}

bool rows_refused(const Rows *rows) {
    return rows->error;
}

size_t rows_count(const Rows *rows) {
    return rows->results->rows->len;
}

static double median_of_field(const GArray *repeats, size_t offset) {
    g_autofree double *values = g_new(double, repeats->len);
    for (size_t i = 0; i < repeats->len; i++)
        values[i] = G_STRUCT_MEMBER(double, &g_array_index(repeats, Result, i), offset);
    return median_of(values, repeats->len);
}

static void fold(void *row, void *repeats, G_GNUC_UNUSED void *unused) {
    Result *folded = row;
    folded->value = median_of_field(repeats, offsetof(Result, value));
    folded->rounding = median_of_field(repeats, offsetof(Result, rounding));
    folded->cpu_time = median_of_field(repeats, offsetof(Result, cpu_time));
}

/* A benchmark may fail after some of its repeats were read. */
static void drop_metrics_of_stopped(Rows *rows) {
    GPtrArray *all = rows->results->rows;
    unsigned kept = 0;
    for (unsigned i = 0; i < all->len; i++) {
        Result *row = g_steal_pointer(&all->pdata[i]);
        const Benchmark *benchmark = g_hash_table_lookup(rows->benchmarks, row->name);
        if (benchmark->headline == row || !benchmark->is_stopped) {
            all->pdata[kept++] = row;
        } else {
            g_hash_table_remove(rows->results->index, row);
            g_ptr_array_remove(g_hash_table_lookup(rows->results->benchmarks, row->name), row);
            g_free(row);
        }
    }
    g_ptr_array_set_size(all, kept);
}

static void add_mean(Rows *rows, const Result *first) {
    const GArray *values = g_hash_table_lookup(rows->repeats, first);
    g_autofree char *metric = g_strconcat(first->metric, MEAN_SUFFIX, NULL);
    if (!values || rows->error || results_find(rows->results, first->name, metric))
        return;
    Result mean = *first;
    mean.metric = metric;
    mean.role = ROLE_DETAIL;
    mean.guess =
        "its values were taken for repeats, and their mean got worse although their median did not; if "
        "they are steps, give each a name";
    mean.value = 0;
    for (size_t i = 0; i < values->len; i++)
        mean.value += g_array_index(values, Result, i).value / values->len;
    if (isfinite(mean.value))
        results_add(rows->results, &mean, &rows->error);
}

static void forget_what_was_read(Results *results) {
    for (size_t i = results->issues->len; i-- > 0;) {
        const Issue *issue = issue_at(results->issues, i);
        if (issue->kind == ISSUE_UNREAD_LINES && issue->where.name && results_of(results, issue->where.name))
            g_array_remove_index(results->issues, i);
    }
}

Results *rows_finish(Rows *rows, const char *format, GError **error) {
    g_hash_table_foreach(rows->repeats, fold, NULL);
    for (size_t i = 0; i < rows->maybe_steps->len; i++)
        add_mean(rows, rows->maybe_steps->pdata[i]);
    if (rows->error) {
        g_propagate_error(error, g_steal_pointer(&rows->error));
        return NULL;
    }
    if (rows->has_stopped)
        drop_metrics_of_stopped(rows);
    if (rows->has_possible_parameters)
        settle_possible_parameters(rows->results);
    gate_failure_counts(rows->results);
    find_summaries(rows->results);
    note_assumed_units(rows->results);
    forget_what_was_read(rows->results);
    rows->results->format = format;
    return g_steal_pointer(&rows->results);
}
