#include "model/bisection.h"

const char *const step_kind_words[] = {"culprit", "broken", "noisy", "gradual", "fix", NULL};

static void step_free(gpointer data) {
    Step *step = data;
    row_id_clear(&step->id);
    g_free(step->before);
    g_free(step->commit);
    g_free(step->subject);
    g_free(step);
}

static void skip_free(gpointer data) {
    Skip *skip = data;
    g_free(skip->commit);
    g_free(skip->reason);
    g_free(skip);
}

Bisection *bisection_new(void) {
    Bisection *bisection = g_new(Bisection, 1);
    *bisection = (Bisection){
        .threshold = NAN,
        .steps = g_ptr_array_new_with_free_func(step_free),
        .skips = g_ptr_array_new_with_free_func(skip_free),
        .notes = g_ptr_array_new_with_free_func(g_free),
    };
    return bisection;
}

void bisection_free(Bisection *bisection) {
    if (!bisection)
        return;
    for (Side side = 0; side < SIDE_COUNT; side++)
        revision_clear(&bisection->revisions[side]);
    failure_clear(&bisection->failure);
    g_ptr_array_unref(bisection->steps);
    g_ptr_array_unref(bisection->skips);
    g_ptr_array_unref(bisection->notes);
    g_free(bisection);
}

Step *bisection_add_step(Bisection *bisection) {
    Step *step = g_new0(Step, 1);
    g_ptr_array_add(bisection->steps, step);
    return step;
}

void bisection_add_skip(Bisection *bisection, const char *commit, const char *reason) {
    Skip *skip = g_new(Skip, 1);
    *skip = (Skip){g_strdup(commit), g_strdup(reason)};
    g_ptr_array_add(bisection->skips, skip);
}
