/* Gives the measuring loop the layouts of each suite whose code moved. */
#include "gate/run.h"

#include "layout/layouts.h"

static bool enter(void *self, unsigned number, bool *is_in, GError **error) {
    return layouts_enter(self, number, is_in, error);
}

static bool leave(void *self, bool *was_in, GError **error) {
    return layouts_leave(self, was_in, error);
}

static const char *doubt(void *self) {
    return layouts_doubt(self);
}

void run_add_relinkers(Run *run, const Sampling *sampling, GRand *random) {
    for (size_t i = 0; run->sides.policy->layout && !sampling->head_only && i < run->pairs->len; i++) {
        RunnerPair *pair = &g_array_index(run->pairs, RunnerPair, i);
        if (!pair->runners[SIDE_BASE] || pair->runners[SIDE_HEAD]->is_traced)
            continue;
        LayoutSide sides[SIDE_COUNT];
        for (Side side = 0; side < SIDE_COUNT; side++) {
            const Runner *runner = pair->runners[side];
            sides[side] = (LayoutSide){runner->build, runner->suite, runner->footprint, runner->scratch};
        }
        Layouts *layouts = layouts_new(sides, sampling->relinks_head_alone, g_rand_int(random));
        pair->relinker = (Relinker){layouts, enter, leave, doubt, clock_seconds};
    }
}

void run_drop_relinkers(Run *run) {
    for (size_t i = 0; i < run->pairs->len; i++)
        layouts_free(g_steal_pointer(&g_array_index(run->pairs, RunnerPair, i).relinker.self));
}

bool run_has_seen_links(const Run *run) {
    g_autoptr(GPtrArray) links = run->builds[SIDE_HEAD] ? links_read(run->builds[SIDE_HEAD]) : NULL;
    return links && links->len > 0;
}
