#include "render/bisection_text.h"

#include "base/quantity.h"
#include "base/text.h"

enum { SHOWN_SKIPS = 5, SHOWN_NOTES = 20 };

static const char *const range_remarks[] = {
    [STEP_BROKEN] = "those before the last cannot be measured",
    [STEP_NOISY] = "noise kept them from being told apart",
    [STEP_GRADUAL] = "no one of them is past the threshold",
    [STEP_FIX] = "they made it better",
};

StepText step_text(const Step *step) {
    g_autofree char *path = benchmark_path(step->id.suite, step->id.name), *name = text_printable(path, 120);
    g_autofree char *metric = text_printable(step->id.metric, 60), *unit = text_printable(step->id.unit, 20);
    g_autofree char *low = percent_change_format(step->low), *high = percent_change_format(step->high);
    bool is_one = step->kind == STEP_CULPRIT || (step->kind == STEP_FIX && step->commits == 1);
    double reference = fmin(step->base, step->head) > 0 ? fmin(step->base, step->head) : step->head;
    return (StepText){
        is_one ? g_strndup(step->commit, 7) : g_strdup_printf("%.7s..%.7s", step->before, step->commit),
        is_one ? text_printable(step->subject, 100)
               : g_strdup_printf("%u commit%s: %s", step->commits, plural(step->commits),
                                 range_remarks[step->kind]),
        same(metric, "time") ? g_strdup(name) : g_strconcat(name, " ", metric, NULL),
        quantity_format_like(step->base, unit, reference),
        quantity_format_like(step->head, unit, reference),
        percent_change_format(step->change),
        *low && *high && !same(low, high) ? percent_interval_format(step->low, step->high) : g_strdup(""),
    };
}

void step_text_clear(StepText *text) {
    char *strings[] = {text->place, text->about,  text->row,     text->before,
                       text->after, text->change, text->interval};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
}

bool step_continues(const Bisection *bisection, size_t index) {
    const Step *step = bisection->steps->pdata[index],
               *previous = index ? bisection->steps->pdata[index - 1] : NULL;
    return previous && previous->kind == step->kind && same(previous->commit, step->commit) &&
           same(previous->before, step->before);
}

char *bisection_headline(const Bisection *bisection) {
    static const char *const plain[] = {"the bad commit is no worse than where the range starts",
                                        "the bad commit could not be shown to be worse", NULL,
                                        "the bisection could not finish"};
    if (plain[bisection->outcome])
        return g_strdup(plain[bisection->outcome]);
    g_autoptr(GHashTable) culprits = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) ranges = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < bisection->steps->len; i++) {
        const Step *step = bisection->steps->pdata[i];
        if (step->kind != STEP_FIX)
            g_hash_table_add(step->kind == STEP_CULPRIT ? culprits : ranges, step->commit);
    }
    unsigned named = g_hash_table_size(culprits), left = g_hash_table_size(ranges);
    GString *headline = g_string_new(NULL);
    if (named || !left)
        g_string_append_printf(headline, "%u commit%s%s", named, plural(named), left ? " and " : "");
    if (left)
        g_string_append_printf(headline, "%u range%s of commits", left, plural(left));
    return g_string_free(g_string_append(headline, " made it worse"), false);
}

GPtrArray *bisection_remarks(const Bisection *bisection) {
    GPtrArray *remarks = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *threshold = percent_format(bisection->threshold),
                    *time = duration_format(bisection->seconds);
    const char *good = bisection->revisions[SIDE_BASE].commit, *bad = bisection->revisions[SIDE_HEAD].commit;
    if (good && bad && bisection->commits)
        g_ptr_array_add(remarks, g_strdup_printf("%u commit%s in `%.7s..%.7s` · threshold %s · %u built · %s",
                                                 bisection->commits, plural(bisection->commits), good, bad,
                                                 threshold, bisection->built, time));
    for (size_t i = 0; i < MIN(bisection->skips->len, SHOWN_SKIPS); i++) {
        const Skip *skip = bisection->skips->pdata[i];
        g_autofree char *reason = text_printable(skip->reason, 200);
        g_ptr_array_add(remarks, g_strdup_printf("Skipped `%.7s`: %s.", skip->commit, reason));
    }
    if (bisection->skips->len > SHOWN_SKIPS)
        g_ptr_array_add(remarks, g_strdup_printf("Skipped %u more.", bisection->skips->len - SHOWN_SKIPS));
    for (size_t i = 0; i < bisection->steps->len && remarks->len < SHOWN_NOTES; i++) {
        const Step *step = bisection->steps->pdata[i];
        if (step->kind == STEP_CULPRIT && step->is_merge && !step_continues(bisection, i))
            g_ptr_array_add(remarks,
                            g_strdup_printf("`%.7s` is a merge. `--enter-merges` searches its branch, "
                                            "and names the merge only if the branch alone is not worse.",
                                            step->commit));
    }
    for (size_t i = 0; i < MIN(bisection->notes->len, SHOWN_NOTES); i++)
        g_ptr_array_add(remarks, text_printable(bisection->notes->pdata[i], 400));
    return remarks;
}
