#include "harness/formats.h"

#include "base/file.h"
#include "base/text.h"
#include "harness/documents.h"
#include "harness/mixtures.h"
#include "harness/readers/csv.h"

/* The format of a text that several harnesses wrote. Giving it back as an option detects them again. */
static const char mixed[] = "mixed";

/* One attempt on a text. */
typedef struct {
    const char *text;
    const Format *wanted; /* NULL for any */
    const Format *found;  /* the first that claimed some of it */
    Rows *rows;
    Documents documents;
    GString *outside; /* the text before `copied`, with only the line breaks of claimed documents; or NULL */
    const char *copied;
    guint64 all_found; /* a bit for each format, by its place in the table */
    bool has_other_json, is_mixed;
    const char *unsearched; /* the text in which no documents were looked for */
} Reading;

static void reading_clear(Reading *reading) {
    rows_free(reading->rows);
    documents_clear(&reading->documents);
    if (reading->outside)
        g_string_free(reading->outside, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

static void note_found(Reading *reading, const Format *format) {
    reading->found = reading->found ? reading->found : format;
    reading->is_mixed |= reading->found != format;
    for (size_t i = 0; formats[i]; i++)
        reading->all_found |= (guint64)(formats[i] == format) << i;
}

static const Format *claimant(const Reading *reading, const cJSON *document) {
    for (const Format *const *format = formats; *format; format++) {
        bool is_allowed = reading->wanted ? *format == reading->wanted : *format != &format_json;
        if (is_allowed && (*format)->is_document && (*format)->is_document(document))
            return *format;
    }
    return NULL;
}

/* Returns whether a format claimed it, or any element of it: `jq --slurp` joins documents in an array. */
static bool read_document(Reading *reading, const cJSON *document) {
    const Format *format = claimant(reading, document);
    if (!format) {
        bool is_claimed = false;
        for (const cJSON *element = cJSON_IsArray(document) ? document->child : NULL; element;
             element = element->next)
            is_claimed |= element->child && read_document(reading, element);
        return is_claimed;
    }
    note_found(reading, format);
    if (format != &format_json)
        rows_next_part(reading->rows);
    format->read_document(document, reading->rows);
    return true;
}

/* So that the text readers neither search a large document nor find results in its strings. */
static void blank_document(Reading *reading) {
    const Documents *documents = &reading->documents;
    const char *from = reading->outside ? reading->copied : reading->text;
    reading->outside = reading->outside ? reading->outside : g_string_new(NULL);
    g_string_append_len(reading->outside, from, documents->start - from);
    for (const char *at = documents->start; (at = memchr(at, '\n', documents->cursor - at)); at++)
        g_string_append_c(reading->outside, '\n');
    reading->copied = documents->cursor;
}

static void read_documents(Reading *reading) {
    /* A program may print millions of JSON lines of its own; a harness's are within the
     * first few thousand. */
    enum { MOST_UNCLAIMED = 50000 };
    documents_clear(&reading->documents);
    reading->documents = (Documents){reading->text, reading->text};
    for (size_t unclaimed = 0; !rows_refused(reading->rows);) {
        g_autoptr(cJSON) document = documents_next(&reading->documents);
        if (!document)
            break;
        if (read_document(reading, document)) {
            blank_document(reading);
            continue;
        }
        reading->has_other_json = true;
        if (!reading->found && !reading->wanted && ++unclaimed > MOST_UNCLAIMED) {
            reading->unsearched = reading->documents.cursor;
            break;
        }
    }
    for (const Format *const *format = formats; *format; format++)
        if ((*format)->end_documents)
            (*format)->end_documents(reading->rows);
}

static void read_text(Reading *reading, const char *text) {
    /* JSON that a script wrote, rather than a harness, is often converted from the text before it. */
    bool is_converted = reading->found && !reading->found->harness;
    const Format *last_read = NULL;
    for (const Format *const *next = formats; *next; next++) {
        const Format *format = *next, *found = reading->found;
        bool was_read = last_read && last_read->read_text == format->read_text;
        if (!format->read_text || was_read || (found && same(format->restates, found->name)))
            continue;
        if (reading->wanted ? format != reading->wanted : !format->is_text(text))
            continue;
        last_read = format;
        if (!found || !(is_converted || format->has_figures)) {
            rows_next_part(reading->rows);
            format->read_text(text, reading->rows);
        } else if (!mixture_read_text(format, text, is_converted && !format->has_figures, reading->rows)) {
            continue;
        }
        note_found(reading, format);
    }
}

/* Harnesses with no reader, by two pieces of text that each prints. */
static const struct {
    const char *name, *first, *second;
} others[] = {
    {"Python's timeit", ", best of ", "sec per loop"},
    {"Divan", "│ slowest", "│ iters"},
    {"nanobench", "err% |", "| benchmark"},
    {"mitata before version 1", "time (avg) ", "(min … max)"},
    {"Haskell's criterion", " R²", "benchmarking "},
};

static const char *other_harness(const char *text) {
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (strstr(text, others[i].first) && strstr(text, others[i].second))
            return others[i].name;
    return NULL;
}

/* False, with advice, for output that holds no readable results although a harness printed it. Such a process
 * must not be timed, because it runs for a set time whatever the code does. */
static bool check_not_console(const char *text, GError **error) {
    for (const Format *const *format = formats; *format; format++)
        if ((*format)->is_console && (*format)->is_console(text))
            return fail(error, "%s", (*format)->advice);
    const char *other = other_harness(text);
    return !other || fail(error,
                          "this is the output of %s, which benchgate has no reader for; read its figures "
                          "with a pattern, or print them as JSON",
                          other);
}

/* What else the text holds beside the results that were found. */
static void read_the_rest(Reading *reading, const char *outside) {
    if (reading->has_other_json && mixture_read_json(outside, reading->rows))
        note_found(reading, &format_json);
    if (reading->documents.lost)
        rows_unread(reading->rows, reading->documents.lost);
    const char *rest = reading->has_other_json ? reading->unsearched : outside;
    if (find_telltale(rest, strchr(rest, '\0')))
        rows_report(
            reading->rows, ISSUE_RESULTS_UNREAD, NULL,
            "a harness's JSON is mixed with other text and cannot be read; write it to a file of its own");
    /* A script's table or JSON may have been made from any console output. */
    for (size_t i = 0; formats[i]; i++)
        if (reading->all_found & 1ULL << i && !formats[i]->harness)
            return;
    for (size_t i = 0; formats[i]; i++)
        if (!(reading->all_found & 1ULL << i) && !formats[i]->read_text && formats[i]->is_console &&
            formats[i]->is_console(outside))
            rows_report(reading->rows, ISSUE_RESULTS_UNREAD, NULL, "%s", formats[i]->advice);
    const char *other = other_harness(outside);
    if (other)
        rows_report(reading->rows, ISSUE_RESULTS_UNREAD, NULL,
                    "it holds the output of %s, which benchgate has no reader for", other);
}

static void explain_emptiness(const Reading *reading, GError **error) {
    const Format *format = reading->wanted ? reading->wanted : reading->found;
    if (!reading->text[strspn(reading->text, " \t\n")])
        fail_as(error, format ? ERROR_GENERAL : ERROR_NO_RESULTS,
                "it is empty; check that the benchmarks ran and where they write their results");
    else if (strspn(reading->text, "[") > LIMIT_NESTING)
        fail(error, "1:1: JSON is nested deeper than the limit of %d levels", LIMIT_NESTING);
    else if (!check_not_console(reading->text, error))
        return;
    else if (csv_lacks_names(reading->text))
        fail_as(error, format ? ERROR_GENERAL : ERROR_NO_RESULTS,
                "1: the table has no column of names; add one with the header 'name'");
    else if (format)
        fail(error, "no %s results are in it; check the format, and that some benchmark ran", format->name);
    else
        fail_as(error, ERROR_NO_RESULTS,
                "no benchmark results in a known format; print JSON, or read the text with a pattern");
}

static Results *finish(Reading *reading, GError **error) {
    Documents *documents = &reading->documents;
    bool is_any_json = reading->wanted == &format_json;
    bool needs_all_json = is_any_json || (!rows_count(reading->rows) && !rows_refused(reading->rows));
    bool lacks_its_end = documents->is_cut_short && reading->found && reading->found->read_document;
    if (documents->damage && (documents->damaged_a_harness || needs_all_json || lacks_its_end)) {
        bool is_a_harness = documents->damaged_a_harness || reading->wanted || reading->found;
        if (is_a_harness || check_not_console(reading->text, error))
            fail_as(error, is_a_harness ? ERROR_GENERAL : ERROR_NO_RESULTS, "%s%s",
                    documents->damage->message,
                    error_is(documents->damage, ERROR_CUT_SHORT)
                        ? ""
                        : "; if other output runs into it, write the results to a file of their own");
        return NULL;
    }
    if (reading->found && (rows_count(reading->rows) || rows_refused(reading->rows)))
        return rows_finish(reading->rows, reading->is_mixed ? mixed : reading->found->name, error);
    explain_emptiness(reading, error);
    return NULL;
}

/* JSON that no harness wrote may be a program's ordinary output, so its faults do not forbid timing it. */
static Results *read_as_any_json(Reading *reading, GError **error) {
    enum { MOST_GUESSED_BYTES = 32 << 20 };
    if (!check_not_console(reading->text, error))
        return NULL;
    if (strlen(reading->text) > MOST_GUESSED_BYTES) {
        fail_as(error, ERROR_NO_RESULTS,
                "this is over %d MiB of JSON from no known harness; if it holds results, set the format to "
                "'json'",
                MOST_GUESSED_BYTES >> 20);
        return NULL;
    }
    reading->wanted = &format_json;
    read_documents(reading);
    g_autoptr(GError) problem = NULL;
    Results *results = finish(reading, &problem);
    if (!results)
        fail_as(error, ERROR_NO_RESULTS, "%s", problem->message);
    return results;
}

static bool refuse_format(const char *name, GError **error) {
    const char *closest = text_closest(name, format_names());
    g_autofree char *all = g_strjoinv(", ", (char **)format_names());
    if (closest)
        return fail(error, "unknown format '%s' (did you mean '%s'?)", name, closest);
    return fail(error, "unknown format '%s'; the formats are %s", name, all);
}

Results *results_read(const char *text, const ReadOptions *options, GError **error) {
    if (options->pattern || same(options->format, "pattern"))
        return pattern_read(text, options, error);
    g_auto(Reading) reading = {text, format_find(options->format), .rows = rows_new(options->name),
                               .unsearched = ""};
    if (options->format && !reading.wanted && !same(options->format, mixed)) {
        refuse_format(options->format, error);
        return NULL;
    }
    if (!reading.wanted || reading.wanted->read_document)
        read_documents(&reading);
    const char *outside = reading.outside ? g_string_append(reading.outside, reading.copied)->str : text;
    bool insists_on_json = reading.wanted && reading.found && !reading.found->harness;
    if (!insists_on_json && !reading.documents.damaged_a_harness)
        read_text(&reading, outside);
    if (reading.found && !reading.wanted)
        read_the_rest(&reading, outside);
    if (!reading.found && !reading.wanted && reading.has_other_json && !reading.documents.damaged_a_harness)
        return read_as_any_json(&reading, error);
    return finish(&reading, error);
}

Results *results_read_file(const char *path, const ReadOptions *options, GError **error) {
    g_autofree char *text = file_read_text(path, LIMIT_INPUT_BYTES, error);
    Results *results = text ? results_read(text, options, error) : NULL;
    if (text && !results && error)
        g_prefix_error(error, g_ascii_isdigit(*(*error)->message) ? "%s:" : "%s: ", path);
    return results;
}
