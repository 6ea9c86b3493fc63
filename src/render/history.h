/* A history and stored baselines, for a terminal and as Markdown. */
#pragma once

#include "model/history.h"
#include "model/record.h"

typedef struct {
    unsigned series; /* an index into the history's list */
    const HistoryStep *step;
} SeriesStep;

/* Every step (SeriesStep), newest first. Those of one range of commits are together, worst first. */
GArray *history_steps_by_range(const History *history);

/* How many steps from `first` on have its range. */
size_t steps_sharing_range(const GArray *steps, size_t first);

/* What drift is measured from, and its limit; NULL if there is no drift. `Backticks` mark code. */
char *history_drift_sentence(const History *history);

/* These two are safe to print, in the sense of log_safe. `baselines` is a list of Baseline. */
char *render_history_terminal(const History *history);
char *render_baselines_terminal(const GArray *baselines);

/* A comment on `count` steps that share a range. */
char *render_steps_markdown(const History *history, const SeriesStep *steps, size_t count);

/* A job's summary: the sentence, the new `steps`, the series that have drifted, and the notes. */
char *render_refresh_markdown(const History *history, const char *sentence, const GArray *steps);
