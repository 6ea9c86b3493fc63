#include "model/words.h"

const char *const side_words[] = {"base", "head", NULL};
const char *const better_words[] = {"unknown", "lower", "higher", NULL};
const char *const status_words[] = {"ok", "failed", "skipped", "absent", NULL};
const char *const role_words[] = {
    "measure",    "count",      "derived",           "check",        "peak-memory", "process-cpu",
    "detail",     "percentile", "sparse-percentile", "failed-share", "file-size",   "total-size",
    "server-cpu", NULL};
const char *const limit_words[] = {"unset", "within", "unsure", "crossed", "already-past", "accepted", NULL};
const char *const mode_words[] = {"auto", "turns", "lockstep", NULL};
const char *const against_words[] = {"base", "baseline", NULL};
const char *const verdict_words[] = {"inconclusive", "regressed", "improved", "unchanged", "added",
                                     "removed",      "failed",    "skipped",  "accepted",  NULL};
const char *const outcome_words[] = {"pass", "inconclusive", "fail", "error", NULL};
const char *const caveat_words[] = {
    "untested",       "two-speeds", "rounded",        "renamed",   "ignored", "traded",
    "namesake",       "few-rounds", "slow-processes", "replayed",  "zero",    "guess-moved",
    "doubt-accepted", "moved",      "layouts-unsure", "more-work", NULL};

int word_index(const char *const *words, const char *word) {
    for (int i = 0; words[i]; i++)
        if (same(words[i], word))
            return i;
    return -1;
}
