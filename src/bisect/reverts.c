/* A commit is to blame only while its slowdown is there. One that is reverted, next to another of the same
 * size, leaves a stretch whose ends are alike; so the text of the commits says where else to look. */
#include "bisect/state.h"

#include "base/text.h"
#include "git/undoing.h"

/* Each costs up to two builds. */
enum { MOST_SUSPECTS = 3 };

static CommitRange *step_at(const Search *search, size_t index) {
    return &g_array_index(search->steps, CommitRange, index);
}

/* Rows mostly share their culprits, so git is asked once for each. */
static const GArray *undoings_of(BisectState *state, char *const *line, const Search *search,
                                 const CommitRange *step) {
    g_autofree char *key = g_strconcat(line[0], line[step->low], line[step->high], line[search->last], NULL);
    GArray *found = g_hash_table_lookup(state->undoings, key);
    if (!found) {
        found = git_find_undoings(state->ends.repo, line, step->low, step->high);
        g_array_set_size(found, MIN(found->len, MOST_SUSPECTS));
        g_hash_table_insert(state->undoings, g_steal_pointer(&key), found);
    }
    return found;
}

bool reverts_suspect(BisectState *state, char *const *line, Search *search) {
    bool is_new = false;
    for (size_t i = 0; i < search->steps->len; i++) {
        const GArray *found = step_at(search, i)->kind == STEP_FIX
                                  ? NULL
                                  : undoings_of(state, line, search, step_at(search, i));
        for (size_t j = 0; found && j < found->len; j++)
            is_new |= search_suspect(search, g_array_index(found, Undoing, j).commit);
    }
    return is_new;
}

/* The first step of that sort that holds any commit from `first` to `last`, or NULL. */
static CommitRange *step_among(const Search *search, size_t first, size_t last, bool is_fix) {
    for (size_t i = 0; i < search->steps->len; i++) {
        CommitRange *step = step_at(search, i);
        if ((step->kind == STEP_FIX) == is_fix && step->high >= first && step->low < last)
            return step;
    }
    return NULL;
}

static double size_of(const CommitRange *step, Side side) {
    return typical_value(&step->pair->series, side);
}

/* The commit by which fixes that edit the step's own lines have won all of it back, or 0. */
static size_t mended_by(const Search *search, const CommitRange *step, const GArray *found) {
    double ratio = step->pair->centre, amount = fabs(size_of(step, SIDE_HEAD) - size_of(step, SIDE_BASE));
    size_t last = 0;
    for (size_t i = 0; i < found->len; i++) {
        size_t commit = g_array_index(found, Undoing, i).commit;
        const CommitRange *fix = step_among(search, commit, commit, true);
        if (!fix || fix->high != commit)
            continue;
        ratio += fix->pair->centre;
        amount -= fabs(size_of(fix, SIDE_HEAD) - size_of(fix, SIDE_BASE));
        last = MAX(last, commit);
    }
    /* Another step between the two changes the fix's ratio, or else its amount. These are estimates, so what
     * is left has to be well under the threshold. */
    double limit = step->pair->limit / 2;
    bool is_gone = ratio <= limit || amount <= expm1(limit) * size_of(step, SIDE_BASE);
    return is_gone ? last : 0;
}

static size_t reverted_by(const GArray *found) {
    for (size_t i = 0; i < found->len; i++)
        if (g_array_index(found, Undoing, i).is_revert)
            return g_array_index(found, Undoing, i).commit;
    return 0;
}

/* Whether nothing but the revert itself can explain why the row is still worse. */
static bool keeps_it_slow(const Search *search, const CommitRange *step, size_t revert) {
    if (search->doubts->len > 0 || search->is_skipped[revert] || search->is_skipped[revert - 1] ||
        step_among(search, revert, revert, false))
        return false;
    size_t others = 0;
    for (size_t i = 0; i < search->steps->len; i++)
        others += step_at(search, i) != step && step_at(search, i)->kind != STEP_FIX;
    return others == 0 || !step_among(search, step->high + 1, revert, true);
}

void reverts_settle(BisectState *state, char *const *line, Search *search) {
    for (size_t i = 0; i < search->steps->len; i++) {
        CommitRange *step = step_at(search, i);
        if (step->kind == STEP_FIX || step->pair != search_pair(search, step->low, step->high))
            continue;
        const GArray *found = undoings_of(state, line, search, step);
        size_t mend = mended_by(search, step, found),
               revert = step->kind == STEP_CULPRIT ? reverted_by(found) : 0;
        if (!mend && !revert)
            continue;
        if (mend || !keeps_it_slow(search, step, revert)) {
            notes_add(state->result->notes,
                      "A slowdown that came with `%.7s` is not listed, since `%.7s` undid it.",
                      line[step->high], line[mend ? mend : revert]);
            g_array_remove_index(search->steps, i--);
            continue;
        }
        notes_add(state->result->notes,
                  "`%.7s` reverts `%.7s` without winning its time back, so it, or a commit between the two, "
                  "is slow "
                  "too. The figures are those of the reverted commit.",
                  line[revert], line[step->high]);
        *step = (CommitRange){revert - 1, revert, STEP_CULPRIT, step->pair};
    }
}
