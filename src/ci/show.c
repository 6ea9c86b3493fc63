#include "ci/job.h"

#include "render/cells.h"
#include "render/findings.h"
#include "render/markdown.h"
#include "render/terminal.h"

/* The runner keeps ten annotations of each level for a step. */
enum { MOST_FAILURES = 8, MOST_PROFILES = 2, MOST_HOTSPOTS = 3 };

/* Less than this share of the base's time is not worth a mark in the diff. */
static const double SMALLEST_GAIN = 0.01;

static void annotate_row(const CiJob *job, const Findings *findings, const Comparison *row) {
    g_auto(Cells) cells = cells_of(findings, row, true);
    g_autoptr(GString) message = g_string_new(cells.name);
    bool is_past_limit = row->limit.state == LIMIT_CROSSED;
    g_string_append_printf(message, "%s%s: %s", *cells.metric ? " " : "", cells.metric,
                           is_past_limit ? cells.columns[COLUMN_HEAD] : verdict_words[row->verdict]);
    g_autofree char *limit = is_past_limit ? limit_cell(row) : NULL;
    if (limit)
        g_string_append_printf(message, " is past its %s of %s", row->limit.is_min ? "min" : "max", limit);
    else if (row->verdict == VERDICT_REGRESSED)
        g_string_append_printf(message, " from %s to %s (%s)", cells.columns[COLUMN_BASE],
                               cells.columns[COLUMN_HEAD], cells.columns[COLUMN_CHANGE]);
    if (!limit && row->verdict == VERDICT_REGRESSED && row->across.layouts > 0)
        g_string_append_printf(message, "; %s", cells.columns[COLUMN_NOTE]);
    job_annotate(job, &(Annotation){"error", job->context, message->str});
}

static void annotate_hotspots(const CiJob *job, const Profile *profile) {
    for (size_t i = 0; i < MIN(profile->hotspots->len, MOST_HOTSPOTS); i++) {
        const Hotspot *hotspot = profile->hotspots->pdata[i];
        if (!hotspot->file || hotspot->head - hotspot->base < SMALLEST_GAIN)
            continue;
        g_autofree char *gain = hotspot_gain(hotspot);
        g_autofree char *message =
            g_strdup_printf("%s adds %s to the time of %s", hotspot->function, gain, profile->name);
        job_annotate(job, &(Annotation){"warning", job->context, message, hotspot->file, hotspot->line});
    }
}

static void annotate(const CiJob *job, const Report *report) {
    g_auto(Findings) findings = findings_of(report);
    size_t failures = findings.sections[SECTION_FAILING]->len;
    for (size_t i = 0; i < MIN(failures, MOST_FAILURES); i++)
        annotate_row(job, &findings, findings_at(&findings, SECTION_FAILING, i)->lead);
    g_autofree char *headline = sentence_headline(&findings);
    const char *level = report_exit_status(report) ? "error" : "warning";
    if (report->outcome != OUTCOME_PASS && (failures == 0 || failures > MOST_FAILURES))
        job_annotate(job, &(Annotation){level, job->context,
                                        report->failure.message ? report->failure.message : headline});
    /* The job that measured has marked the diff already. */
    for (size_t i = 0; job_does(job, CI_MEASURE) && i < MIN(report->profiles->len, MOST_PROFILES); i++)
        annotate_hotspots(job, report->profiles->pdata[i]);
}

void show_report(const CiJob *job, const Report *report) {
    job_output(job, "verdict", outcome_words[report->outcome]);
    g_autofree char *table = render_terminal(report, false);
    g_autofree char *summary = render_markdown(report, &(MarkdownOptions){ACTIONS_SUMMARY_BYTES, job->name});
    job_say(job, "%s", table);
    job_summarize(job, summary);
    annotate(job, report);
}
