#include "render/terminal.h"

#include "base/text.h"
#include "render/cells.h"
#include "render/findings.h"
#include "render/grid.h"

enum { SHOWN_FAILING = 200, SHOWN_OTHERS = 40, HOTSPOTS = 10 };

/* The name, and then each Column. */
static const char alignment[] = "lrrrrrrll";
G_STATIC_ASSERT(sizeof alignment - 1 == 1 + COLUMN_COUNT);

static const struct {
    const char *mark, *colour;
} styles[SECTION_COUNT] = {{"✗", "31"}, {"?", "33"}, {"✓", "36"}, {"!", "33"}, {"!", "33"},
                           {"✓", "32"}, {"~", "0"},  {"·", "0"},  {" ", "2"}};

static const char *skip_spaces(const char *text) {
    while (g_unichar_isspace(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    return text;
}

char *log_safe(const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *printable = text_printable(*line, G_MAXSIZE);
        GString *safe = g_string_new(printable);
        /* The runner obeys "::" at the start of a line, and "##[" anywhere. */
        const char *start = skip_spaces(printable);
        if (g_str_has_prefix(start, "::"))
            g_string_insert_c(safe, start - printable, '\\');
        g_string_replace(safe, "##[", "##\\[", 0);
        replace_string(line, g_string_free(safe, false));
    }
    return g_strjoinv("\n", lines);
}

void log_append_line(GString *out, const char *text, const char *colour) {
    g_autofree char *safe = log_safe(text);
    g_string_append_printf(out, colour ? "\x1b[%sm%s\x1b[0m\n" : "%s%s\n", colour ? colour : "",
                           g_strchomp(safe));
}

void log_append_sentence(GString *out, const char *sentence, const char *colour) {
    g_autoptr(GString) plain = g_string_new(sentence);
    g_string_replace(plain, "`", "", 0);
    if (plain->len > 0)
        log_append_line(out, plain->str, colour);
}

static size_t shown_findings(const Findings *findings, Section section) {
    return MIN(findings->sections[section]->len, section == SECTION_FAILING ? SHOWN_FAILING : SHOWN_OTHERS);
}

static void add_finding(Grid *grid, const Findings *findings, const Finding *finding, bool *is_filled) {
    g_autoptr(GPtrArray) rows = finding_rows(findings, finding);
    for (size_t i = 0; i < rows->len; i++) {
        g_auto(Cells) cells = cells_of(findings, rows->pdata[i], i == 0);
        grid_add(grid, g_strconcat(styles[section_of(rows->pdata[i])].mark, " ", i ? "  ↳" : cells.name,
                                   *cells.metric ? " " : "", cells.metric, NULL));
        for (Column column = 0; column < COLUMN_COUNT; column++) {
            is_filled[column] |= *cells.columns[column] != '\0';
            grid_add(grid, g_steal_pointer(&cells.columns[column]));
        }
    }
}

/* Every section's rows, so that their columns line up. A column with nothing under its title is left out. */
static Grid findings_grid(const Findings *findings) {
    const char *titles[1 + COLUMN_COUNT] = {"  Benchmark"};
    memcpy(titles + 1, column_titles, sizeof column_titles);
    Grid grid = grid_start(alignment, titles);
    bool is_filled[COLUMN_COUNT] = {0};
    for (Section section = 0; section < SECTION_COUNT; section++)
        for (size_t i = 0; i < shown_findings(findings, section); i++)
            add_finding(&grid, findings, findings_at(findings, section, i), is_filled);
    for (Column column = 0; column < COLUMN_COUNT; column++)
        if (!is_filled[column])
            grid.widths[1 + column] = 0;
    return grid;
}

static void append_table(GString *out, const Findings *findings, bool colour) {
    g_auto(Grid) grid = findings_grid(findings);
    g_autofree char *header = grid_line(&grid, 0);
    log_append_line(out, header, colour ? "1" : NULL);
    size_t next_row = 1;
    for (Section section = 0; section < SECTION_COUNT; section++) {
        size_t count = findings->sections[section]->len, shown = shown_findings(findings, section);
        if (count > 0 && count < findings->benchmarks && section != SECTION_FAILING) {
            g_autofree char *title = sentence_section(findings, section);
            g_string_append(out, next_row > 1 ? "\n" : "");
            log_append_line(out, title, NULL);
        }
        for (size_t i = 0; i < shown; i++) {
            g_autoptr(GPtrArray) rows = finding_rows(findings, findings_at(findings, section, i));
            for (size_t j = 0; j < rows->len; j++) {
                g_autofree char *line = grid_line(&grid, next_row++);
                log_append_line(out, line, colour ? styles[section_of(rows->pdata[j])].colour : NULL);
            }
        }
        if (shown < count)
            g_string_append_printf(out, "  and %zu more, which --json or --html will show\n", count - shown);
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
    g_auto(Findings) findings = findings_of(report);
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
