#include "judge/requests.h"

void requests_withhold_gains(Report *report, Span rows) {
    bool has_risen = false;
    for (size_t i = rows.first; i < rows.end; i++) {
        const Comparison *row = report_at(report, i);
        has_risen |= row->series.role == ROLE_FAILED_SHARE && row->verdict == VERDICT_REGRESSED;
    }
    for (size_t i = rows.first; has_risen && i < rows.end; i++) {
        Comparison *row = report_at(report, i);
        if (row->verdict == VERDICT_IMPROVED && !role_is_size(row->series.role))
            row->verdict = VERDICT_INCONCLUSIVE;
    }
}

bool requests_mostly_fail(const Comparison *row) {
    return row->series.role == ROLE_FAILED_SHARE && row->gated && row->head > 0.5 && !row->blocking;
}
