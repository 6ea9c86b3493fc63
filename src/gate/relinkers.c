/* Gives the measuring loop the layouts of each suite. */
#include "gate/run.h"

#include "layout/layouts.h"

/* Finding what moved reads every compiled file that the sides used, so it waits for the first suspect. */
typedef struct {
    LayoutSide sides[SIDE_COUNT];
    bool head_alone;
    guint32 seed;
    bool has_looked;
    Layouts *layouts;
} SuiteLayouts;

static bool has_moved(void *self) {
    SuiteLayouts *suite = self;
    if (!suite->has_looked)
        suite->layouts = layouts_new(suite->sides, suite->head_alone, suite->seed);
    suite->has_looked = true;
    return suite->layouts != NULL;
}

static bool enter(void *self, unsigned number, bool *is_in, GError **error) {
    return layouts_enter(((SuiteLayouts *)self)->layouts, number, is_in, error);
}

static bool leave(void *self, bool *was_in, GError **error) {
    return layouts_leave(((SuiteLayouts *)self)->layouts, was_in, error);
}

static const char *doubt(void *self) {
    return layouts_doubt(((SuiteLayouts *)self)->layouts);
}

void run_add_relinkers(Run *run, const Sampling *sampling, GRand *random) {
    for (size_t i = 0; run->sides.policy->layout && !sampling->head_only && i < run->pairs->len; i++) {
        RunnerPair *pair = &g_array_index(run->pairs, RunnerPair, i);
        if (!pair->runners[SIDE_BASE] || pair->runners[SIDE_HEAD]->is_traced ||
            pair->runners[SIDE_HEAD]->sized)
            continue;
        SuiteLayouts suite = {.head_alone = sampling->relinks_head_alone, .seed = g_rand_int(random)};
        for (Side side = 0; side < SIDE_COUNT; side++) {
            const Runner *runner = pair->runners[side];
            suite.sides[side] =
                (LayoutSide){runner->build, runner->suite, runner->footprint, runner->scratch};
        }
        pair->relinker =
            (Relinker){g_memdup2(&suite, sizeof suite), has_moved, enter, leave, doubt, clock_seconds};
    }
}

void run_drop_relinkers(Run *run) {
    for (size_t i = 0; i < run->pairs->len; i++) {
        g_autofree SuiteLayouts *suite =
            g_steal_pointer(&g_array_index(run->pairs, RunnerPair, i).relinker.self);
        layouts_free(suite ? suite->layouts : NULL);
    }
}

bool run_has_seen_links(const Run *run) {
    g_autoptr(GPtrArray) links = run->builds[SIDE_HEAD] ? links_read(run->builds[SIDE_HEAD]) : NULL;
    return links && links->len > 0;
}
