/* The kernel table of a suite with `trace-gpu`, as a profile. */
#include "profile/rank.h"

static bool is_gpu_work(const Series *series, const char *suite) {
    return same(series->id.suite, suite) && same(series->id.name, GPU_WORK_NAME) &&
           same(series->id.unit, "s");
}

const Comparison *gpu_time_row(const Report *report, const char *suite) {
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Comparison *row = report_at(report, i);
        if (is_gpu_work(&row->series, suite) && same(row->series.id.metric, "time"))
            return row->base > 0 && row->head > 0 ? row : NULL;
    }
    return NULL;
}

static void add_share(Profile *profile, const char *name, double base, double head) {
    g_autofree char *frame = g_strdelimit(g_strdup(name), ";", ',');
    g_autofree char *stack = g_strconcat("GPU;", frame, NULL);
    hotspots_add(profile->hotspots, name, base, head);
    hotspots_add(profile->stacks, stack, base, head);
}

void rank_kernels(const Report *report, const char *suite, double ratio, Profile *profile) {
    const Comparison *total = gpu_time_row(report, suite);
    double head_total = isnan(ratio) ? total->head / total->base : ratio, base_left = 1,
           head_left = head_total;
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Comparison *row = report_at(report, i);
        if (!is_gpu_work(&row->series, suite) || !g_str_has_prefix(row->series.id.metric, GPU_KERNEL_PREFIX))
            continue;
        /* A kernel that a side never ran has no figure there, which fmax reads as zero. */
        double base = fmax(row->base, 0) / total->base, head = fmax(row->head, 0) / total->head * head_total;
        add_share(profile, row->series.id.metric + strlen(GPU_KERNEL_PREFIX), base, head);
        base_left -= base;
        head_left -= head;
    }
    add_share(profile, "[copies and fills]", fmax(base_left, 0), fmax(head_left, 0));
    rank_hotspots(profile->hotspots);
}
