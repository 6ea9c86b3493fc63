/* Catch2's XML reporter, versions 2 and 3. */
#include <expat.h>

#include "base/text.h"
#include "base/units.h"
#include "harness/reader.h"

typedef struct {
    Rows *rows;
    XML_Parser parser;
    GPtrArray *path; /* the names of the test case and its open sections */
    unsigned depth;
    bool in_benchmark, is_complete;
    bool names_failure; /* a benchmark of the open test case has failed */
} State;

/* Starting at the root skips any log lines, and any document type with entities to expand. */
static const char *find_root(const char *text) {
    for (const char *at = text; (at = strstr(at, "<Catch")); at++)
        if (after_prefix(at, "<Catch2TestRun ") || after_prefix(at, "<Catch name="))
            return at;
    return NULL;
}

static bool is_text(const char *text) {
    const char *root = find_root(text);
    return root && strstr(root, "<BenchmarkResults");
}

static const char *attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (same(attributes[0], name))
            return attributes[1];
    return "";
}

static bool is_scope(const char *element) {
    return same(element, "TestCase") || same(element, "Section");
}

static void begin_benchmark(State *state, const char *own) {
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t i = 0; i < state->path->len; i++)
        g_string_append_printf(name, "%s / ", (char *)state->path->pdata[i]);
    rows_begin(state->rows, g_string_append(name, own)->str, state->path->len ? state->path->pdata[0] : NULL);
    state->in_benchmark = true;
}

static void on_start(void *data, const char *element, const char **attributes) {
    State *state = data;
    double value = NAN;
    if (++state->depth > LIMIT_NESTING)
        rows_refuse(state->rows, 0, "XML is nested deeper than the limit of %d levels", LIMIT_NESTING);
    if (rows_refused(state->rows)) {
        XML_StopParser(state->parser, false);
    } else if (is_scope(element)) {
        g_ptr_array_add(state->path, g_strdup(attribute(attributes, "name")));
    } else if (same(element, "BenchmarkResults")) {
        begin_benchmark(state, attribute(attributes, "name"));
    } else if (state->in_benchmark && same(element, "mean")) {
        const char *end = number_parse(attribute(attributes, "value"), &value, NULL);
        rows_add_headline(state->rows, metric_in_unit(end && !*end ? value : NAN, 0, "ns"));
    } else if (state->in_benchmark && same(element, "failed")) {
        rows_stop(state->rows, metric_time(0), STATUS_FAILED, attribute(attributes, "message"));
        state->names_failure = true;
    } else if (same(element, "OverallResult")) {
        if (same(attribute(attributes, "success"), "false") && !state->names_failure && state->path->len)
            rows_add_failure(state->rows, state->path->pdata[0],
                             "the test case failed outside its benchmarks");
        state->names_failure = false;
    }
}

static void on_end(void *data, const char *element) {
    State *state = data;
    if (is_scope(element) && state->path->len)
        g_ptr_array_remove_index(state->path, state->path->len - 1);
    if (state->in_benchmark && same(element, "BenchmarkResults")) {
        state->names_failure |= !rows_has(state->rows, "time");
        if (!rows_has(state->rows, "time"))
            rows_stop(state->rows, metric_time(0), STATUS_FAILED, "it has no result");
        state->in_benchmark = false;
    }
    state->is_complete = --state->depth == 0;
    if (state->is_complete)
        XML_StopParser(state->parser, false);
}

/* Returns a place at or after the document's last tag. */
static const char *read_root(const char *text, const char *root, const char *end, Rows *rows) {
    enum { BLOCK = 16384 };
    g_autoptr(GPtrArray) path = g_ptr_array_new_with_free_func(g_free);
    State state = {rows, XML_ParserCreate("UTF-8"), path};
    XML_SetUserData(state.parser, &state);
    XML_SetElementHandler(state.parser, on_start, on_end);
    /* Expat copies what it is given, and other documents may follow this one. */
    const char *at = root;
    for (size_t size = BLOCK; at < end; size *= 2) {
        size_t length = MIN(size, (size_t)(end - at));
        if (XML_Parse(state.parser, at, length, at + length == end) != XML_STATUS_OK)
            break;
        at += length;
    }
    const char *stopped = root + CLAMP(XML_GetCurrentByteIndex(state.parser), 1, end - root);
    if (!state.is_complete) {
        unsigned line = 0, column = 0;
        text_locate(text, stopped, &line, &column);
        rows_refuse(rows, 0, "%u:%u: not valid XML (%s); is it cut short, or did the tests print into it?",
                    line, column, XML_ErrorString(XML_GetErrorCode(state.parser)));
    }
    XML_ParserFree(state.parser);
    return stopped;
}

static void read_text(const char *text, Rows *rows) {
    const char *end = strchr(text, '\0');
    for (const char *at = text; !rows_refused(rows) && (at = find_root(at));)
        at = read_root(text, at, end, rows);
}

static bool is_json_report(const char *text) {
    return strstr(text, "\"catch2-version\"");
}

const Format format_catch2_xml = {.name = "catch2-xml",
                                  .is_text = is_text,
                                  .read_text = read_text,
                                  .is_console = is_json_report,
                                  .advice =
                                      "Catch2's JSON reporter leaves out the benchmarks' figures; use -r xml",
                                  .harness = &harness_catch2_xml};
