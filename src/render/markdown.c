#include "render/markdown.h"

#include "base/text.h"
#include "render/cells.h"
#include "render/findings.h"
#include "render/markup.h"

enum { OPEN_FINDINGS = 10, HOTSPOTS = 5, PROFILES = 3, TABLE_HEADING_BYTES = 160 };

static void append_line(GString *out, const Cells *cells, const bool *columns) {
    static const char *const icons[SECTION_COUNT] = {"🔴",    "🟡", "☑️", "🟠", "🟠",
                                                     "🟢", "",     "",       ""};
    g_autoptr(GString) name = g_string_new(NULL);
    markup_code(name, cells->name, true);
    if (*cells->metric)
        markup_text(g_string_append(name, *cells->name ? " " : "↳ "), cells->metric);
    TableCell row[2 + COLUMN_COUNT] = {{icons[section_of(cells->row)]}, {name->str, CELL_MARKDOWN}};
    for (Column column = 0; column < COLUMN_COUNT; column++)
        row[2 + column].text = columns[column] ? cells->columns[column] : NULL;
    if (cells->row->blocking && *cells->columns[COLUMN_CHANGE])
        row[2 + COLUMN_CHANGE].style = CELL_BOLD;
    markup_table_row(out, row, G_N_ELEMENTS(row));
}

/* The lines of the findings that fit in `room` bytes, and how many findings that is. */
static size_t gather_lines(const Findings *findings, Section section, size_t room, GArray *lines) {
    const bool every_column[COLUMN_COUNT] = {true, true, true, true, true, true, true, true};
    g_autoptr(GString) sized = g_string_new(NULL);
    size_t shown = 0;
    for (; shown < findings->sections[section]->len; shown++) {
        g_autoptr(GPtrArray) rows = finding_rows(findings, findings_at(findings, section, shown));
        size_t before = lines->len;
        for (size_t i = 0; i < rows->len && sized->len <= room; i++) {
            Cells line = cells_of(findings, rows->pdata[i], i == 0);
            g_array_append_val(lines, line);
            append_line(sized, &line, every_column);
        }
        if (sized->len > room) {
            /* A first finding too long to fit is shown in part. */
            g_array_set_size(lines, shown > 0 ? before : lines->len - 1);
            return shown > 0 ? shown : lines->len > 0;
        }
    }
    return shown;
}

static void append_table(GString *out, const Findings *findings, Section section, size_t room) {
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(Cells));
    g_array_set_clear_func(lines, (GDestroyNotify)cells_clear);
    size_t left_out = findings->sections[section]->len - gather_lines(findings, section, room, lines);
    bool columns[COLUMN_COUNT] = {[COLUMN_BASE] = true, [COLUMN_HEAD] = true, [COLUMN_CHANGE] = true};
    g_autoptr(GString) titles = g_string_new("| | Benchmark |"), rule = g_string_new("|-|:-|");
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        for (size_t i = 0; i < lines->len; i++)
            columns[column] |= *g_array_index(lines, Cells, i).columns[column] != '\0';
        if (columns[column]) {
            g_string_append_printf(titles, " %s |", column_titles[column]);
            g_string_append(rule, column >= COLUMN_HISTORY ? ":-|" : "-:|");
        }
    }
    if (lines->len > 0)
        g_string_append_printf(out, "%s\n%s\n", titles->str, rule->str);
    for (size_t i = 0; i < lines->len; i++)
        append_line(out, &g_array_index(lines, Cells, i), columns);
    g_string_append_c(out, '\n');
    if (left_out > 0)
        g_string_append_printf(out, "%zu more did not fit here; the JSON report has them all.\n\n", left_out);
}

static void append_paragraph(GString *out, const char *sentence) {
    if (!sentence || !*sentence)
        return;
    markup_sentence(out, sentence);
    g_string_append(out, "\n\n");
}

static void append_acceptance(GString *out, const Report *report) {
    g_autofree char *who = text_printable(report->accepted_by, 80);
    g_autofree char *why = text_printable(report->accepted_reason ? report->accepted_reason : "", 300);
    g_string_append(out, "Accepted by ");
    markup_code(out, who, false);
    g_string_append(out, *why ? ": " : "");
    markup_text(out, why);
    g_string_append(out, "\n\n");
}

static void append_section(GString *out, const Findings *findings, Section section, size_t room) {
    size_t count = findings->sections[section]->len;
    if (count == 0)
        return;
    g_autofree char *title = sentence_section(findings, section), *doubt = sentence_doubt(findings);
    bool is_folded = section == SECTION_QUIET || (section != SECTION_FAILING && count > OPEN_FINDINGS);
    if (section == SECTION_DOUBTFUL && is_folded)
        append_paragraph(out, doubt);
    if (section != SECTION_FAILING)
        g_string_append_printf(out, is_folded ? "<details><summary>%s</summary>\n\n" : "**%s**\n\n", title);
    append_table(out, findings, section, room);
    if (is_folded)
        g_string_append(out, "</details>\n\n");
    else if (section == SECTION_DOUBTFUL)
        append_paragraph(out, doubt);
    g_autofree char *failure = section == SECTION_FAILING ? sentence_failure(findings) : NULL;
    append_paragraph(out, failure);
    if (section == SECTION_ACCEPTED && findings->report->accepted_by)
        append_acceptance(out, findings->report);
}

/* What the sections from `first` on take if none of their rows is shown. */
static size_t bytes_without_rows(const Findings *findings, Section first) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (Section section = first; section < SECTION_COUNT; section++)
        append_section(text, findings, section, 0);
    return text->len;
}

static void append_profile(GString *out, const Profile *profile) {
    if (profile->hotspots->len == 0)
        return;
    g_autofree char *name = text_printable(profile->name, 160);
    g_string_append(out, "**Where the time went** in ");
    markup_code(out, name, false);
    g_string_append(out, ", as a share of the base's time:\n\n| Function | Base | Head | Gained | Where "
                         "|\n|:-|-:|-:|-:|:-|\n");
    for (size_t i = 0; i < MIN(profile->hotspots->len, HOTSPOTS); i++) {
        const Hotspot *hotspot = profile->hotspots->pdata[i];
        if (i > 0 && hotspot->head - hotspot->base < 0.005)
            break;
        g_autofree char *function = text_printable(hotspot->function, 120), *gain = hotspot_gain(hotspot),
                        *place = hotspot_place(hotspot);
        g_autofree char *base = g_strdup_printf("%.6g%%", rint(100 * hotspot->base));
        g_autofree char *head = g_strdup_printf("%.6g%%", rint(100 * hotspot->head));
        const TableCell row[] = {{function, CELL_CODE}, {base}, {head}, {gain}, {place, CELL_CODE}};
        markup_table_row(out, row, G_N_ELEMENTS(row));
    }
    g_string_append_c(out, '\n');
}

static void append_failure(GString *out, const Failure *failure, size_t room) {
    g_autofree char *message = text_printable(failure->message, MIN(1000, room / 8 + 2));
    markup_text(out, message);
    g_string_append(out, "\n\n");
    g_autofree char *command = failure->command ? text_printable(failure->command, 500) : NULL;
    for (unsigned lines = 20; lines > 0 && (command || failure->output); lines /= 2) {
        g_autofree char *tail = text_tail(failure->output ? failure->output : "", lines);
        const char *separator = *tail ? "\n" : "";
        g_autofree char *log = command ? g_strconcat("$ ", command, separator, tail, NULL) : g_strdup(tail);
        if (strlen(log) <= room) {
            markup_block(out, log);
            return;
        }
    }
}

static void append_heading(GString *out, const Findings *findings, const MarkdownOptions *options) {
    static const char *const icons[] = {"✅", "🟡", "❌", "💥"};
    const Report *report = findings->report;
    g_autofree char *headline = sentence_headline(findings), *circumstances = sentence_circumstances(report);
    g_string_append_printf(out, "### %s benchgate", icons[shown_outcome(report)]);
    if (options->name) {
        g_string_append_c(out, '/');
        markup_text(out, options->name);
    }
    g_string_append_printf(out, ": %s\n\n", headline);
    g_autofree char *meaning = sentence_inconclusive(report);
    append_paragraph(out, circumstances);
    append_paragraph(out, meaning);
}

static void append_ending(GString *out, const Findings *findings, const MarkdownOptions *options,
                          size_t room) {
    const Report *report = findings->report;
    g_autoptr(GPtrArray) notes = sentences_notes(findings);
    for (size_t i = 0; i < notes->len && out->len < room; i++) {
        g_string_append(out, "- ");
        markup_sentence(out, notes->pdata[i]);
        g_string_append_c(out, '\n');
    }
    g_string_append(out, notes->len ? "\n" : "");
    g_autofree char *command = command_to_reproduce(findings);
    if (command && report->outcome != OUTCOME_PASS && strlen(command) < MIN(room, 2000)) {
        g_string_append(out, "To reproduce: ");
        markup_code(out, command, false);
        g_string_append(out, "\n\n");
    }
    if (options->footer)
        g_string_append_printf(out, "%s\n", options->footer);
}

char *render_markdown(const Report *report, const MarkdownOptions *options) {
    size_t limit = options->max_bytes ? options->max_bytes : G_MAXSIZE / 2;
    g_auto(Findings) findings = findings_of(report);
    GString *out = g_string_new(NULL);
    g_autoptr(GString) ending = g_string_new(NULL), profiles = g_string_new(NULL);
    append_heading(out, &findings, options);
    if (report->failure.message)
        append_failure(out, &report->failure, limit / 8);
    append_ending(ending, &findings, options, limit / 8);
    for (size_t i = 0; i < MIN(report->profiles->len, PROFILES); i++)
        append_profile(profiles, report->profiles->pdata[i]);
    if (profiles->len > limit / 8)
        g_string_truncate(profiles, 0);

    size_t reserved = ending->len + profiles->len + TABLE_HEADING_BYTES;
    for (Section section = 0; section < SECTION_COUNT; section++) {
        size_t taken = out->len + reserved + bytes_without_rows(&findings, section);
        append_section(out, &findings, section, limit - MIN(limit, taken));
        if (section == SECTION_FAILING)
            g_string_append(out, profiles->str);
    }
    g_string_append(out, ending->str);
    g_string_truncate(out, strlen(g_strchomp(out->str)));
    return g_string_free(g_string_append_c(out, '\n'), false);
}
