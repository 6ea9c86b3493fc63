/* The first process of each suite on each side, and what it shows about the two. */
#include "gate/stage.h"

#include "base/paths.h"
#include "build/installed.h"
#include "measure/warm_up.h"

/* The selectors of the wanted benchmarks of this suite, if all are known. */
static GPtrArray *known_selectors(const GateRequest *request, const Entry *entry) {
    if (!request->benchmarks || !request->selectors)
        return NULL;
    g_autoptr(GPtrArray) selectors = g_ptr_array_new();
    g_autofree char *prefix = g_strconcat(entry->name, *entry->name ? "/" : "", NULL);
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(request->benchmarks), (GCompareFunc)strcmp);
    for (const GList *path = paths; path; path = path->next) {
        char *selector = g_hash_table_lookup(request->selectors, path->data);
        if (!selector)
            return NULL;
        if (g_str_has_prefix(path->data, prefix))
            g_ptr_array_add(selectors, selector);
    }
    return selectors->len ? g_steal_pointer(&selectors) : NULL;
}

static Runner *runner_for(const Stage *stage, const Entry *entry, Side side, const char *kind) {
    g_autofree char *label = g_strdup_printf("%s%td", kind, entry - lineup_at(stage->lineup, 0));
    return runner_new(&stage->trees[side], entry->suites[side], entry->policy,
                      plan_timeout(stage->sides->policy, entry->policy), label);
}

static bool warm_runner(Stage *stage, Entry *entry, Side side, bool plain, GError **error) {
    g_autoptr(GPtrArray) selectors = known_selectors(stage->request, entry);
    const Tree *other = stage->trees[!side].path ? &stage->trees[!side] : NULL;
    WarmUp warm_up = {side == SIDE_HEAD ? entry->runners[SIDE_BASE] : NULL, other,
                      stage->sides->policy->share, selectors, plain};
    entry_withdraw(entry, side);
    Runner *runner = entry->runners[side] = runner_for(stage, entry, side, "suite");
    if (!runner_warm_up(runner, &warm_up, error))
        return false;
    if (!entry->policy->trace_gpu)
        return true;
    Runner *tracer = entry->tracers[side] = runner_for(stage, entry, side, "trace");
    tracer->is_traced = true;
    tracer->is_timed = false;
    tracer->is_fixed_work = !runner->harness || !runner->harness->calibrates;
    if (!tracer->is_fixed_work)
        issues_add(stage->report->issues, &(Issue){ISSUE_GPU_UNGATED, {entry->name}, runner->harness->name});
    return runner_warm_up(tracer, &(WarmUp){.other = other, .share = warm_up.share, .plain = true}, error);
}

static bool warm_entry(Stage *stage, Entry *entry, Side side, bool plain, GError **error) {
    g_autoptr(GError) problem = NULL;
    progress_say(stage->request->progress, true, "Warming up %s%son the %s", entry->name,
                 *entry->name ? " " : "", side_words[side]);
    warm_runner(stage, entry, side, plain, &problem);
    return stage_absorb(stage, side, entry, &problem, error);
}

bool stage_warm_up(Stage *stage, Side side, GError **error) {
    for (size_t i = 0; i < stage->lineup->len; i++) {
        Entry *entry = lineup_at(stage->lineup, i);
        if (side == SIDE_BASE && entry->base_error)
            continue;
        if (!warm_entry(stage, entry, side, false, error))
            return false;
        /* A short run on one side and a long one on the other would not compare like with like. */
        const Runner *base = entry->runners[SIDE_BASE], *head = entry->runners[SIDE_HEAD];
        if (side == SIDE_BASE || !base || base->asks == head->asks)
            continue;
        if (!warm_entry(stage, entry, base->asks ? SIDE_BASE : SIDE_HEAD, true, error))
            return false;
    }
    return true;
}

static bool check_programs(const Stage *stage, const Entry *entry, GError **error) {
    const Tree *base = &stage->trees[SIDE_BASE], *head = &stage->trees[SIDE_HEAD];
    g_auto(GStrv) now = outside_programs(base, entry->suites[SIDE_BASE]);
    g_autofree char *program = overwritten_program(entry->outside_programs, now);
    if (program)
        return fail(error,
                    "both sides' builds write '%s', so both would run the same code; build inside the "
                    "tree, or put $BENCHGATE_SIDE in the path",
                    program);
    g_autofree char *first = suite_program(base, entry->suites[SIDE_BASE]),
                    *second = suite_program(head, entry->suites[SIDE_HEAD]);
    const char *relative = second ? path_within(head->path, second) : NULL;
    if (first && relative && file_is_elf(first) && files_equal(first, second))
        issues_add(stage->report->issues, &(Issue){ISSUE_SAME_PROGRAM, .detail = relative});
    return true;
}

bool stage_check_apart(const Stage *stage, GError **error) {
    for (size_t i = 0; i < stage->lineup->len; i++) {
        const Entry *entry = lineup_at(stage->lineup, i);
        if (!entry->runners[SIDE_BASE])
            continue;
        g_autofree char *module = module_of_both_sides(&stage->trees[SIDE_BASE], &stage->trees[SIDE_HEAD],
                                                       entry->suites[SIDE_HEAD]);
        if (module)
            return fail(error,
                        "both sides load '%s', so they run the same code; install each side apart, as in "
                        "'setup: python -m venv .venv && .venv/bin/pip install .'",
                        module);
        if (!check_programs(stage, entry, error))
            return false;
    }
    return true;
}
