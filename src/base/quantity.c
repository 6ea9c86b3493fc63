#include "base/quantity.h"

typedef struct {
    double size;
    const char *label;
} Step;

static const Step time_steps[] = {{1e-12, "ps"}, {1e-9, "ns"}, {1e-6, "µs"}, {1e-3, "ms"}, {1, "s"}, {0}};
static const Step byte_steps[] = {{1, "B"},        {0x1p10, "KiB"}, {0x1p20, "MiB"},
                                  {0x1p30, "GiB"}, {0x1p40, "TiB"}, {0}};
static const Step bandwidth_steps[] = {{1, "B/s"},    {1e3, "kB/s"},  {1e6, "MB/s"},
                                       {1e9, "GB/s"}, {1e12, "TB/s"}, {0}};
static const Step count_steps[] = {{1, ""}, {1e3, "k"}, {1e6, "M"}, {1e9, "G"}, {1e12, "T"}, {0}};

static const Step *step_for(const Step *steps, double reference) {
    /* 999.6 would be printed as 1000. */
    while (steps[1].label &&
           (fabs(reference) >= 0.9995 * steps[1].size || (reference == 0 && steps->size < 1)))
        steps++;
    return steps;
}

static int decimals_for(double size) {
    if (size == 0 || size >= 99.95)
        return 0;
    if (size >= 9.995)
        return 1;
    return size >= 0.9995 ? 2 : 3;
}

static const Step *steps_for(const char *unit) {
    if (same(unit, "s"))
        return time_steps;
    if (same(unit, "B"))
        return byte_steps;
    return same(unit, "B/s") ? bandwidth_steps : count_steps;
}

static char *three_digits(double value, bool whole) {
    double size = fabs(value);
    if (size >= 1e7 || (size < 0.01 && size > 0))
        return g_strdup_printf("%.3g", value);
    return g_strdup_printf("%.*f", whole ? 0 : decimals_for(size), value);
}

char *quantity_format_like(double value, const char *unit, double reference) {
    if (isnan(value))
        return g_strdup("");
    const Step *steps = steps_for(unit);
    bool is_small_count = steps == count_steps && reference == rint(reference) && fabs(reference) < 1e6;
    const Step *step = is_small_count ? steps : step_for(steps, reference);
    bool whole = steps != time_steps && step->size == 1 && value == rint(value);
    g_autofree char *digits = three_digits(value / step->size, whole);
    if (steps != count_steps)
        return g_strdup_printf("%s %s", digits, step->label);
    return g_strdup_printf("%s%s%s%s", digits, step->label, *unit ? " " : "", unit);
}

char *quantity_format(double value, const char *unit) {
    return quantity_format_like(value, unit, value);
}

char *percent_change_format(double change) {
    if (isnan(change))
        return g_strdup("");
    if (fabs(change) > 1e6)
        return g_strdup(change > 0 ? "+∞" : "−∞");
    double size = fabs(100 * change);
    if (size < 0.05)
        return g_strdup("0.0%");
    return g_strdup_printf("%s%.*f%%", change < 0 ? "−" : "+", size < 9.95 ? 1 : 0, size);
}

char *percent_interval_format(double low, double high) {
    g_autofree char *from = percent_change_format(low), *to = percent_change_format(high);
    return g_strconcat(from, " … ", to, NULL);
}

char *percent_format(double fraction) {
    return g_strdup_printf(fraction < 1 ? "%.3g%%" : "%.0f%%", 100 * fraction);
}

char *duration_format(double seconds) {
    if (seconds < 119.5)
        return g_strdup_printf(seconds < 9.95 ? "%.1f s" : "%.0f s", seconds);
    if (seconds < 7200)
        return g_strdup_printf("%.0f min", seconds / 60);
    return g_strdup_printf("%.0f h", seconds / 3600);
}

char *duration_setting(double seconds) {
    if (seconds <= 120)
        return g_strdup_printf("%.0fs", ceil(seconds));
    return g_strdup_printf("%.0fm", ceil(seconds / 60));
}
