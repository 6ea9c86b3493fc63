#include "render/terminal.h"

#include "base/text.h"
#include "render/cells.h"
#include "render/log.h"
#include "render/sentences.h"

enum { SHOWN_FAILING = 200, SHOWN_OTHERS = 40, HOTSPOTS = 10, FIELDS = 1 + COLUMN_COUNT };

static const struct {
    const char *mark, *colour;
} styles[SECTION_COUNT] = {{"✗", "31"}, {"?", "33"}, {"✓", "36"}, {"!", "33"},
                           {"✓", "32"}, {"·", "0"},  {" ", "2"}};

typedef struct {
    Section section;
    char *title; /* set for a line that spans the table */
    char *fields[FIELDS];
} Line;

static void line_clear(gpointer data) {
    Line *line = data;
    g_free(line->title);
    for (size_t i = 0; i < FIELDS; i++)
        g_free(line->fields[i]);
}

static void add_finding(GArray *lines, const Findings *findings, const Finding *finding) {
    g_autoptr(GPtrArray) rows = finding_rows(findings, finding);
    for (size_t i = 0; i < rows->len; i++) {
        g_auto(Cells) cells;
        cells_init(&cells, findings, rows->pdata[i], i == 0);
        Line line = {.section = section_of(rows->pdata[i])};
        line.fields[0] = g_strconcat(styles[line.section].mark, " ", i ? "  ↳" : cells.name,
                                     *cells.metric ? " " : "", cells.metric, NULL);
        for (Column column = 0; column < COLUMN_COUNT; column++)
            line.fields[1 + column] = g_steal_pointer(&cells.columns[column]);
        g_array_append_val(lines, line);
    }
}

static void add_section(GArray *lines, const Findings *findings, Section section) {
    size_t count = findings->sections[section]->len;
    size_t shown = MIN(count, section == SECTION_FAILING ? SHOWN_FAILING : SHOWN_OTHERS);
    if (count > 0 && count < findings->benchmarks && section != SECTION_FAILING)
        g_array_append_val(lines, ((Line){.title = sentence_section(findings, section)}));
    for (size_t i = 0; i < shown; i++)
        add_finding(lines, findings, findings_at(findings, section, i));
    if (shown < count)
        g_array_append_val(
            lines, ((Line){.title = g_strdup_printf("  and %zu more, which --json or --html will show",
                                                    count - shown)}));
}

static char *lay_out(const char *const *fields, const size_t *widths) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < FIELDS; i++) {
        int padding = widths[i] ? widths[i] - text_width(fields[i]) : 0;
        bool is_number = i > 0 && i - 1 < COLUMN_HISTORY;
        if (widths[i])
            g_string_append_printf(text, "%*s%s%*s  ", is_number ? padding : 0, "", fields[i],
                                   is_number ? 0 : padding, "");
    }
    return g_string_free(text, false);
}

static void append_table(GString *out, const Findings *findings, bool colour) {
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(Line));
    g_array_set_clear_func(lines, line_clear);
    for (Section section = 0; section < SECTION_COUNT; section++)
        add_section(lines, findings, section);
    const char *titles[FIELDS] = {"  Benchmark"};
    memcpy(titles + 1, column_titles, sizeof column_titles);
    size_t widths[FIELDS] = {0};
    for (size_t i = 0; i < lines->len * FIELDS; i++) {
        const char *field = g_array_index(lines, Line, i / FIELDS).fields[i % FIELDS];
        if (field && *field)
            widths[i % FIELDS] =
                MAX(widths[i % FIELDS], MAX(text_width(field), text_width(titles[i % FIELDS])));
    }
    g_autofree char *header = lay_out(titles, widths);
    log_append_line(out, header, colour ? "1" : NULL);
    for (size_t i = 0; i < lines->len; i++) {
        const Line *line = &g_array_index(lines, Line, i);
        g_autofree char *text = line->title
                                    ? g_strconcat(i && *line->title != ' ' ? "\n" : "", line->title, NULL)
                                    : lay_out((const char *const *)line->fields, widths);
        log_append_line(out, text, colour && !line->title ? styles[line->section].colour : NULL);
    }
    g_string_append_c(out, '\n');
}

static void append_profile(GString *out, const Profile *profile) {
    g_autofree char *name = text_printable(profile->name, 160);
    g_autofree char *title = g_strdup_printf(
        "Where the time went in %s, as a share of the base's time:\n    Base    Head   Gained  Function",
        name);
    log_append_line(out, title, NULL);
    for (size_t i = 0; i < MIN(profile->hotspots->len, HOTSPOTS); i++) {
        const Hotspot *hotspot = profile->hotspots->pdata[i];
        g_autofree char *function = text_printable(hotspot->function, 120), *gain = hotspot_gain(hotspot),
                        *place = hotspot_place(hotspot);
        g_autofree char *text =
            g_strdup_printf("%7.1f%% %6.1f%% %*s%s  %s  %s", 100 * hotspot->base, 100 * hotspot->head,
                            8 - (int)MIN(8, text_width(gain)), "", gain, function, place);
        log_append_line(out, text, NULL);
    }
    g_string_append_c(out, '\n');
}

char *failure_text(const Failure *failure) {
    return message_with_output(failure->message, failure->command, failure->output);
}

char *render_terminal(const Report *report, bool colour) {
    static const char *const outcome_colours[] = {"1;32", "1;33", "1;31", "1;31"};
    g_auto(Findings) findings;
    findings_init(&findings, report);
    GString *out = g_string_new(NULL);
    if (findings.benchmarks > 0)
        append_table(out, &findings, colour);
    for (size_t i = 0; i < report->profiles->len; i++)
        append_profile(out, report->profiles->pdata[i]);
    if (report->failure.message && report->outcome != OUTCOME_ERROR) {
        g_autofree char *failure = failure_text(&report->failure);
        log_append_line(out, failure, NULL);
    }
    g_autoptr(GPtrArray) notes = sentences_notes(&findings);
    for (size_t i = 0; i < notes->len; i++)
        log_append_sentence(out, notes->pdata[i], NULL);
    if (report->outcome == OUTCOME_ERROR)
        return g_string_free(out, false);
    g_autofree char *doubt = sentence_doubt(&findings), *headline = sentence_headline(&findings);
    g_autofree char *word = g_ascii_strup(outcome_words[report->outcome], -1),
                    *circumstances = sentence_circumstances(report);
    const char *reason =
        headline + (g_str_has_prefix(headline, "inconclusive: ") ? strlen("inconclusive: ") : 0);
    g_autofree char *verdict = g_strconcat(word, ": ", reason, NULL);
    log_append_sentence(out, doubt, NULL);
    log_append_sentence(out, circumstances, colour ? "2" : NULL);
    log_append_line(out, verdict, colour ? outcome_colours[report->outcome] : NULL);
    return g_string_free(out, false);
}

int report_conclusion(const Report *report, GError **error) {
    if (report->outcome == OUTCOME_ERROR) {
        g_autofree char *text = report->failure.message ? failure_text(&report->failure) : NULL;
        fail(error, "%s", text ? text : "the run could not judge");
    }
    return report_exit_status(report);
}
