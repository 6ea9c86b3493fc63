#include "harness/rows.h"

#include "base/text.h"
#include "stats/summary.h"

typedef struct {
    const char *name;   /* as in the results */
    const char *latest; /* the name of the last benchmark that asked for this one's */
    unsigned duplicates, part;
    Result *headline;
    const char *stem; /* this and the next as in Result */
    guint64 parameters;
} Benchmark;

struct Rows {
    Results *results;
    const char *default_name;
    GHashTable *benchmarks; /* name to Benchmark */
    GHashTable *repeats;    /* Result to GArray of all its values, if it has several */
    GHashTable *memo;
    Benchmark *current;
    const char *selector;
    unsigned part;
    size_t added;
    bool has_stopped;
    GError *error;
};

Rows *rows_new(const char *default_name) {
    Rows *rows = g_new(Rows, 1);
    *rows = (Rows){results_new(NULL), default_name ? default_name : "result",
                   g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                   g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return rows;
}

void rows_free(Rows *rows) {
    g_hash_table_unref(rows->benchmarks);
    g_hash_table_unref(rows->repeats);
    g_hash_table_unref(rows->memo);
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
    *rows->current =
        (Benchmark){unique, first ? NULL : unique, .part = rows->part, .stem = first ? wanted : NULL};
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

void rows_identify(Rows *rows, const char *stem, guint64 parameters) {
    if (rows->error || rows->current->headline)
        return;
    rows->current->stem = stem ? keep(rows, stem) : rows->current->stem;
    rows->current->parameters = parameters;
}

const char *rows_current_name(const Rows *rows) {
    return rows->error ? "" : rows->current->name;
}

void rows_next_part(Rows *rows) {
    rows->part++;
}

bool rows_has(const Rows *rows, const char *metric) {
    return !rows->error && results_find(rows->results, rows->current->name, metric);
}

static void add_repeat(Rows *rows, Result *first, const Result *repeat) {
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
    if (benchmark->headline && benchmark->headline->status != STATUS_OK)
        return;
    row.name = benchmark->name;
    row.selector = rows->selector;
    row.stem = benchmark->stem;
    row.parameters = benchmark->parameters;
    row.unit = row.unit ? row.unit : "";
    if (!benchmark->headline && row.role == ROLE_DERIVED)
        row.role = ROLE_MEASURE;
    Result *first = results_find(rows->results, row.name, row.metric);
    if (first)
        add_repeat(rows, first, &row);
    else if (results_add(rows->results, &row, &rows->error) && !benchmark->headline)
        benchmark->headline = results_at(rows->results, rows->results->rows->len - 1);
}

void rows_add_headline(Rows *rows, Result row) {
    if (isfinite(row.value) && row.value >= 0)
        rows_add(rows, row);
    else
        rows_stop(rows, row, STATUS_FAILED, row.value < 0 ? "its result is negative" : "it has no result");
}

void rows_stop(Rows *rows, Result like, Status status, const char *message) {
    if (!rows->error && !rows->current->headline)
        rows_add(rows, (Result){.metric = like.metric, .unit = like.unit, .better = like.better});
    Result *headline = rows->error ? NULL : rows->current->headline;
    if (!headline || headline->status == STATUS_FAILED)
        return;
    g_hash_table_remove(rows->repeats, headline);
    rows->has_stopped = true;
    headline->status = status;
    headline->message = keep(rows, message && *message ? message : status_words[status]);
    headline->value = NAN;
    headline->rounding = headline->cpu_time = 0;
}

void rows_unread(Rows *rows, const char *line) {
    enum { SHOWN_CHARACTERS = 200 };
    if (rows->results->unread_lines++ > 0)
        return;
    g_autofree char *whole = g_strndup(line, strcspn(line, "\n"));
    g_autofree char *shown = text_printable(g_strstrip(whole), SHOWN_CHARACTERS);
    rows->results->first_unread = keep(rows, shown);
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
        rows_refuse(rows, 0, "an entry has no \"%s\"; give each one, or write the file again", key);
    return name ? name : "";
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
        if (benchmark->headline == row || benchmark->headline->status == STATUS_OK) {
            all->pdata[kept++] = row;
        } else {
            g_hash_table_remove(rows->results->index, row);
            g_ptr_array_remove(g_hash_table_lookup(rows->results->benchmarks, row->name), row);
            g_free(row);
        }
    }
    g_ptr_array_set_size(all, kept);
}

Results *rows_finish(Rows *rows, const char *format, GError **error) {
    if (rows->error) {
        g_propagate_error(error, g_steal_pointer(&rows->error));
        return NULL;
    }
    g_hash_table_foreach(rows->repeats, fold, NULL);
    if (rows->has_stopped)
        drop_metrics_of_stopped(rows);
    rows->results->format = format;
    return g_steal_pointer(&rows->results);
}
