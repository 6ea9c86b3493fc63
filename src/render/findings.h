/* A report's benchmarks, grouped and ordered as every medium shows them. */
#pragma once

#include "model/report.h"

/* In the order shown. */
typedef enum {
    SECTION_FAILING,
    SECTION_DOUBTFUL,
    SECTION_ACCEPTED,
    SECTION_DRIFTED,    /* fine against the base, but not against stored baselines */
    SECTION_PAST_LIMIT, /* as the base is */
    SECTION_IMPROVED,
    SECTION_MOVED,  /* slower or faster as built, and neither across layouts */
    SECTION_LISTED, /* added, removed, skipped or failed, with no effect on the gate */
    SECTION_QUIET,
    SECTION_COUNT,
} Section;

/* One benchmark: `count` rows of the report from `first`. */
typedef struct {
    size_t first, count;
    Section section;
    const Comparison *lead; /* the row that put it in its section */
} Finding;

typedef struct {
    const Report *report;
    GArray *sections[SECTION_COUNT]; /* Finding, worst first */
    size_t benchmarks;
    bool names_suites; /* there are several */
} Findings;

Findings findings_of(const Report *report);
void findings_clear(Findings *findings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Findings, findings_clear)

static inline const Finding *findings_at(const Findings *findings, Section section, size_t index) {
    return &g_array_index(findings->sections[section], Finding, index);
}

Section section_of(const Comparison *row);

/* The outcome to show, in which doubt that fails the gate is a failure. */
Outcome shown_outcome(const Report *report);

/* The rows of a finding that are worth a line, in order. Free the array, not the rows. */
GPtrArray *finding_rows(const Findings *findings, const Finding *finding);

/* "2 of 48 benchmarks got slower". It holds nothing of the user's. */
char *sentence_headline(const Findings *findings);
char *report_headline(const Report *report);

/* What was compared, at what threshold, how and where. */
char *sentence_circumstances(const Report *report);

/* A title for any section but the failing one, such as "3 not settled". */
char *sentence_section(const Findings *findings, Section section);

/* What the failing rows mean and how sure they are, for a reader who is new to the gate; or NULL. */
char *sentence_failure(const Findings *findings);

/* The same for an inconclusive run that does not fail the gate. */
char *sentence_inconclusive(const Report *report);

/* What the doubtful rows could hide and what would settle them, or NULL if there are none or the gate fails
 * anyway. */
char *sentence_doubt(const Findings *findings);

/* The report's own command, with the budget that sentence_doubt suggests; or NULL if it has none. */
char *command_to_reproduce(const Findings *findings);

/* The report's notes, after those that its rows call for. */
GPtrArray *sentences_notes(const Findings *findings);
