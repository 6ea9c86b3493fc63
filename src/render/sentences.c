/* What a report says in words, whatever the medium. `Backticks` mark code. */
#include "render/findings.h"

#include "base/quantity.h"
#include "base/text.h"
#include "render/cells.h"
#include "stats/summary.h"

static bool all_are_speeds(const Findings *findings, Section section) {
    for (size_t i = 0; i < findings->sections[section]->len; i++) {
        const Comparison *lead = findings_at(findings, section, i)->lead;
        if ((lead->verdict == VERDICT_REGRESSED || lead->verdict == VERDICT_IMPROVED) &&
            !series_is_speed(&lead->series))
            return false;
    }
    return true;
}

static void add_clause(GString *text, size_t count, size_t total, const char *what) {
    if (count > 0 && text->len > 0)
        g_string_append_printf(text, ", %zu %s", count, what);
    else if (count > 0)
        g_string_append_printf(text, "%zu of %zu benchmark%s %s", count, total, plural(total), what);
}

/* Their section also holds rows that are only worse than their baseline, and a doubtful row is in another. */
static size_t count_drifted(const Findings *findings) {
    size_t count = 0;
    for (Section section = 0; section <= SECTION_DRIFTED; section++)
        for (size_t i = 0; i < findings->sections[section]->len; i++) {
            const Finding *finding = findings_at(findings, section, i);
            bool has_drifted = false;
            for (size_t j = finding->first; j < finding->first + finding->count; j++)
                has_drifted |= report_at(findings->report, j)->baseline.drifted;
            count += has_drifted;
        }
    return count;
}

static void describe_failures(const Findings *findings, GString *text) {
    size_t counts[VERDICT_ACCEPTED + 1] = {0}, past_limit = 0;
    for (size_t i = 0; i < findings->sections[SECTION_FAILING]->len; i++) {
        const Comparison *lead = findings_at(findings, SECTION_FAILING, i)->lead;
        ++*(lead->limit.state == LIMIT_CROSSED ? &past_limit : &counts[lead->verdict]);
    }
    size_t total = findings->benchmarks;
    add_clause(text, counts[VERDICT_REGRESSED], total,
               all_are_speeds(findings, SECTION_FAILING) ? "got slower" : "got worse");
    add_clause(text, past_limit, total, text->len ? "more went past a limit" : "went past a limit");
    add_clause(text, counts[VERDICT_FAILED], total, "broke");
    add_clause(text, counts[VERDICT_REMOVED] + counts[VERDICT_SKIPPED], total, "went missing");
    if (text->len == 0 && issues_find(findings->report->issues, ISSUE_SUITE_SLOWER, NULL))
        g_string_append(text, "a suite got slower as a whole");
    if (text->len == 0)
        add_clause(text, count_drifted(findings), total, "drifted past the limit");
}

static bool has_shifted_pairs(const Report *report) {
    for (size_t i = 0; i < report->comparisons->len; i++)
        if (report_at(report, i)->caveats & CAVEAT_DUPLICATE_NAME)
            return true;
    return false;
}

static bool has_gated_measurement(const Report *report) {
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Comparison *row = report_at(report, i);
        if (row->gated && row->series.role != ROLE_CHECK && series_is_live(&row->series))
            return true;
    }
    return false;
}

static void describe_doubts(const Findings *findings, GString *text) {
    size_t doubtful = findings->sections[SECTION_DOUBTFUL]->len, total = findings->benchmarks;
    if (findings->report->failure.message)
        g_string_append(text, "inconclusive: the base could not be measured");
    else if (issues_find(findings->report->issues, ISSUE_NOTHING_TO_DO, NULL))
        g_string_append(text, "inconclusive: a timed build had nothing to do");
    else if (issues_find(findings->report->issues, ISSUE_REQUESTS_FAIL, NULL))
        g_string_append(text, "inconclusive: most requests fail");
    else if (has_shifted_pairs(findings->report))
        g_string_append(text, "inconclusive: benchmarks that share a name may be paired wrongly");
    else if (doubtful > 0 && findings_at(findings, SECTION_DOUBTFUL, 0)->lead->caveats & CAVEAT_UNTESTED)
        g_string_append_printf(text,
                               "no gross change in %zu benchmark%s, and too few runs to detect a smaller one",
                               total, plural(total));
    else if (doubtful > 0)
        add_clause(text, doubtful, total, "could not be settled");
    else if (issues_find(findings->report->issues, ISSUE_SETTING_UNMATCHED, NULL))
        g_string_append(text, "inconclusive: a setting applies to nothing");
    else if (report_is_incomplete(findings->report))
        g_string_append(text, "inconclusive: not everything was measured");
    else if (issues_find(findings->report->issues, ISSUE_FEW_ROUNDS, NULL))
        g_string_append(text, "inconclusive: too few runs");
    else if (has_gated_measurement(findings->report))
        g_string_append(text, "inconclusive: a suite gates nothing");
    else
        g_string_append(text, "inconclusive: nothing was gated");
}

static void describe_pass(const Findings *findings, GString *text) {
    size_t total = findings->benchmarks, accepted = findings->sections[SECTION_ACCEPTED]->len,
           compared = total;
    for (size_t i = 0; i < findings->sections[SECTION_LISTED]->len; i++)
        compared -= !series_is_live(
            &report_at(findings->report, findings_at(findings, SECTION_LISTED, i)->first)->series);
    if (total == 0)
        g_string_append(text, "nothing to measure");
    else if (accepted > 0)
        g_string_append_printf(text, "%zu regression%s accepted", accepted, plural(accepted));
    else if (compared == 0)
        g_string_append_printf(text, "%zu benchmark%s, with nothing to compare", total, plural(total));
    else
        g_string_append_printf(text, "no regression in %zu benchmark%s", compared, plural(compared));
    add_clause(text, compared ? total - compared : 0, total, "not compared");
    add_clause(text, count_drifted(findings), total, "drifted");
    add_clause(text, findings->sections[SECTION_IMPROVED]->len, total,
               all_are_speeds(findings, SECTION_IMPROVED) ? "got faster" : "improved");
}

char *sentence_headline(const Findings *findings) {
    GString *text = g_string_new(NULL);
    switch (findings->report->outcome) {
    case OUTCOME_FAIL:
        describe_failures(findings, text);
        break;
    case OUTCOME_INCONCLUSIVE:
        describe_doubts(findings, text);
        break;
    case OUTCOME_PASS:
        describe_pass(findings, text);
        break;
    case OUTCOME_ERROR:
        g_string_append(text, "could not judge");
        break;
    }
    if (findings->report->partial)
        g_string_append(text, " (filtered)");
    return g_string_free(text, false);
}

char *report_headline(const Report *report) {
    g_auto(Findings) findings = findings_of(report);
    return sentence_headline(&findings);
}

static void append_revision(GString *text, const Revision *revision) {
    g_autofree char *label = text_printable(revision->label ? revision->label : "", 80);
    bool has_label =
        *label && !(revision->commit && (g_str_has_prefix(revision->commit, label) || same(label, "HEAD")));
    if (same(label, "working tree")) {
        g_string_append(text, "the working tree");
        return;
    }
    if (has_label)
        g_string_append_printf(text, "`%s`%s", g_strdelimit(label, "`", '\''),
                               revision->commit ? " at " : "");
    if (revision->commit)
        g_string_append_printf(text, "`%.7s`", revision->commit);
}

G_GNUC_PRINTF(2, 3) static void append_part(GString *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_append(text, text->len ? " · " : "");
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
}

static void append_method(GString *text, const Report *report) {
    g_autoptr(GArray) noises = g_array_new(false, false, sizeof(double));
    size_t in_lockstep = 0;
    double slow_share = NAN;
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Comparison *row = report_at(report, i);
        slow_share = fmax(slow_share, row->slow_share);
        if (row->gated && row->series.paired && row->series.role == ROLE_MEASURE && !isnan(row->noise)) {
            g_array_append_val(noises, row->noise);
            in_lockstep += row->series.mode == MODE_LOCKSTEP;
        }
    }
    if (noises->len == 0)
        return;
    const char *mode = in_lockstep == noises->len ? "at once on one core" : "partly at once on one core";
    append_part(text, "both sides ran %s%u time%s, %s", noises->len > 1 ? "up to " : "", report->rounds,
                plural(report->rounds), in_lockstep ? mode : "one after the other");
    append_part(text, "%.1f%% noise between runs",
                100 * median_of((const double *)(void *)noises->data, noises->len));
    if (report->outcome == OUTCOME_PASS && !isnan(slow_share))
        append_part(text, "a slowdown that hits under %.0f%% of runs could be missed",
                    ceil(100 * slow_share));
}

static bool has_other_threshold(const Report *report) {
    for (size_t i = 0; i < report->comparisons->len; i++)
        if (report_at(report, i)->gated && report_at(report, i)->threshold != report->threshold)
            return true;
    return false;
}

char *sentence_circumstances(const Report *report) {
    GString *text = g_string_new(NULL);
    const Revision *base = &report->revisions[SIDE_BASE];
    append_revision(text, &report->revisions[SIDE_HEAD]);
    if (text->len > 0 && (base->commit || base->label)) {
        g_string_append(text,
                        report->against == AGAINST_BASELINE ? " against baselines up to " : " against ");
        append_revision(text, base);
    }
    if (report->variant) {
        g_autofree char *variant = text_printable(report->variant, 80);
        append_part(text, "variant `%s`", variant);
    }
    if (report->shards)
        append_part(text, "shard %u/%u", report->shard, report->shards);
    if (report->comparisons->len > 0) {
        g_autofree char *threshold = percent_format(report->threshold);
        append_part(text, "%sthreshold %s", has_other_threshold(report) ? "default " : "", threshold);
    }
    append_method(text, report);
    if (report->seconds > 0 && report->machine.cpu) {
        g_autofree char *duration = duration_format(report->seconds),
                        *whole = machine_class(&report->machine);
        g_autofree char *machine = text_printable(whole, 160);
        append_part(text, "%s on %s", duration, machine);
    }
    return g_string_free(text, false);
}

char *sentence_section(const Findings *findings, Section section) {
    static const char *const titles[SECTION_COUNT] = {"failing",
                                                      "not settled",
                                                      "accepted",
                                                      "worse than in earlier commits",
                                                      "past a limit on the base too",
                                                      "improved",
                                                      "changed only because code moved",
                                                      "added, removed or not run",
                                                      "unchanged"};
    size_t count = findings->sections[section]->len;
    bool all_unchanged = true;
    for (size_t i = 0; section == SECTION_QUIET && i < count; i++)
        all_unchanged &= findings_at(findings, section, i)->lead->verdict == VERDICT_UNCHANGED;
    if (!all_unchanged)
        return g_strdup_printf("%zu other%s", count, plural(count));
    return g_strdup_printf("%zu %s", count, titles[section]);
}

#define SIDES "The head is the code with the change, and the base is the code without it."

static const char *why_rows_fail(bool has_regressed, bool has_crossed) {
    if (has_regressed && has_crossed)
        return "worse by more than the threshold, or past a limit that the config sets";
    return has_regressed ? "worse by more than the threshold" : "past a limit that the config sets";
}

/* The worse end of an interval, as a change in time. */
static double worst_end(const Comparison *row, double low, double high) {
    return row->better == BETTER_HIGHER ? 1 / (1 + low) - 1 : high;
}

char *sentence_failure(const Findings *findings) {
    bool has_regressed = false, has_crossed = false, is_tested = false, has_luck = false;
    for (size_t i = 0; i < findings->sections[SECTION_FAILING]->len; i++) {
        const Comparison *row = findings_at(findings, SECTION_FAILING, i)->lead;
        has_crossed |= row->limit.state == LIMIT_CROSSED;
        has_regressed |= row->verdict == VERDICT_REGRESSED;
        is_tested |= row->verdict == VERDICT_REGRESSED && !role_is_exact(row->series.role) &&
                     !(row->caveats & CAVEAT_UNTESTED);
        has_luck |= row->verdict == VERDICT_REGRESSED && row->across.layouts > 0 &&
                    worst_end(row, row->change, row->change) <= row->threshold;
    }
    if (!has_regressed && !has_crossed)
        return NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(text, SIDES " In each red row, the head is %s.",
                    why_rows_fail(has_regressed, has_crossed));
    if (has_luck)
        g_string_append(text,
                        " Where the change shown is smaller, a lucky place in memory hides part of it, and "
                        "the figure across layouts counts.");
    else if (is_tested)
        g_string_append(text, " The true change very likely lies in the interval, so running the check again "
                              "is unlikely to help.");
    g_string_append(text, " Fix the cause, or have a maintainer accept it.");
    if (findings->sections[SECTION_DOUBTFUL]->len > 0)
        g_string_append(text, " Measuring stopped soon after the failure, so some rows are not settled. "
                              "Those do not fail the check.");
    return g_string_free(text, false);
}

char *sentence_inconclusive(const Report *report) {
    return report->outcome == OUTCOME_INCONCLUSIVE && !report->blocking
               ? g_strdup("No regression was proved, but none was ruled out. This does not block the "
                          "merge. " SIDES)
               : NULL;
}

static bool is_only_near_its_limit(const Comparison *row) {
    return row->limit.state == LIMIT_UNSURE && row->verdict != VERDICT_INCONCLUSIVE;
}

/* NULL if more time is not known to help, or would not change the outcome. */
static char *budget_to_settle(const Findings *findings) {
    const Report *report = findings->report;
    double more_seconds = 0;
    for (size_t i = 0; i < findings->sections[SECTION_DOUBTFUL]->len; i++) {
        const Comparison *row = findings_at(findings, SECTION_DOUBTFUL, i)->lead;
        more_seconds += is_only_near_its_limit(row) ? 0 : fmax(0, row->settle_seconds);
    }
    return more_seconds > 0 && !report->failure.message && report->outcome != OUTCOME_FAIL
               ? duration_setting(report->seconds + more_seconds)
               : NULL;
}

char *command_to_reproduce(const Findings *findings) {
    const char *command = findings->report->reproduce;
    g_autofree char *budget = budget_to_settle(findings);
    if (!command || !budget)
        return g_strdup(command);
    /* A flag's value may be quoted, and what follows a bare -- is the user's command. */
    g_autoptr(GRegex) flags = g_regex_new(
        "^(.*?benchgate run(?: --(?!budget )[\\w-]+ (?:'[^']*'|\\\\.|[^ '])++)*+)(?: --budget \\S+)?",
        G_REGEX_RAW, 0, NULL);
    g_autofree char *replacement = g_strconcat("\\1 --budget ", budget, NULL);
    return g_regex_replace(flags, command, -1, 0, replacement, 0, NULL);
}

char *sentence_doubt(const Findings *findings) {
    const Report *report = findings->report;
    if (findings->sections[SECTION_DOUBTFUL]->len == 0 || report->outcome == OUTCOME_FAIL)
        return NULL;
    double worst = NAN, slow_share = NAN;
    bool has_figures = false;
    bool is_untested = false, is_near_limit = false;
    for (size_t i = 0; i < findings->sections[SECTION_DOUBTFUL]->len; i++) {
        const Comparison *row = findings_at(findings, SECTION_DOUBTFUL, i)->lead;
        is_near_limit |= row->limit.state == LIMIT_UNSURE;
        if (is_only_near_its_limit(row))
            continue;
        has_figures |= !(row->caveats & (CAVEAT_REPLAYED | CAVEAT_ZERO));
        if (row->caveats & CAVEAT_LAYOUTS_UNSURE)
            worst = fmax(worst, worst_end(row, row->across.low, row->across.high));
        else if (row->caveats & (CAVEAT_FEW_ROUNDS | CAVEAT_SLOW_PROCESSES))
            slow_share = fmax(slow_share, row->slow_share);
        else
            worst = fmax(worst, worst_end(row, row->low, row->high));
        is_untested |= row->caveats & CAVEAT_UNTESTED;
    }
    if (!has_figures)
        return g_strdup(is_near_limit ? "There were too few runs to tell on which side of its limit a value "
                                        "is. A larger `budget` may settle it."
                                      : NULL);
    if (is_untested)
        return g_strdup("Each side ran too few times to tell a change from noise. Compare folders of several "
                        "files, or use `benchgate run`.");
    GString *text = g_string_new(NULL);
    g_autofree char *size = percent_change_format(worst), *budget = budget_to_settle(findings);
    if (worst > report->threshold / 2 && worst >= 0.001)
        g_string_append_printf(text, "A change for the worse of up to %s is not ruled out.",
                               size + strlen("+"));
    else if (!isnan(slow_share))
        g_string_append_printf(
            text,
            "There were too few runs to rule out that the head is much slower up to %.0f%% of the time.",
            ceil(100 * slow_share));
    else
        g_string_append(
            text,
            "A pass takes at least 14 runs of each side, and there were too few to rule out a regression.");
    if (budget)
        g_string_append_printf(text,
                               " More measuring time would probably settle it: use `--budget %s`, or raise "
                               "`budget` in the config.",
                               budget);
    return g_string_free(text, false);
}
