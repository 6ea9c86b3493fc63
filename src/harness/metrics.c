#include "harness/metrics.h"

#include "base/units.h"

const char guess_of_direction[] = "its name leaves open which way is better";
const char guess_of_setting[] = "it may be a setting or a count, and no measurement";

bool counts_trouble(char *const *words) {
    static const char *const troubles[] = {"error", "fail",  "fault", "miss",  "alloc",   "retri", "retry",
                                           "drop",  "stall", "pause", "evict", "timeout", "switch"};
    for (; *words; words++)
        for (size_t i = 0; i < G_N_ELEMENTS(troubles); i++)
            if (g_ascii_strncasecmp(*words, troubles[i], strlen(troubles[i])) == 0)
                return true;
    return false;
}

Better direction_of_word(const char *word) {
    static const char *const higher[] = {"higher", "bigger", "larger",   "greater",  "more",     "high",
                                         "up",     "max",    "maximize", "maximise", "increase", NULL};
    static const char *const lower[] = {"lower", "smaller",  "less",     "fewer",    "low", "down",
                                        "min",   "minimize", "minimise", "decrease", NULL};
    return g_strv_contains(higher, word)  ? BETTER_HIGHER
           : g_strv_contains(lower, word) ? BETTER_LOWER
                                          : BETTER_UNKNOWN;
}

Better direction_in_text(const char *text, char **rest) {
    const char *verb = strcasestr(text, " is better"), *start = verb;
    while (start && start > text && g_ascii_isalpha(start[-1]))
        start--;
    g_autofree char *word = verb ? g_ascii_strdown(start, verb - start) : NULL;
    Better better = word ? direction_of_word(word) : BETTER_UNKNOWN;
    if (rest)
        *rest = NULL;
    if (rest && better != BETTER_UNKNOWN) {
        while (start > text && strchr(" ,;([", start[-1]))
            start--;
        const char *end = verb + strlen(" is better");
        *rest = g_strdup_printf("%.*s%s", (int)(start - text), text, end + strspn(end, ")]"));
    }
    return better;
}

Result with_direction(Result row, Better stated) {
    if (stated != BETTER_UNKNOWN && row.role != ROLE_CHECK) {
        row.better = stated;
        row.guess = NULL;
    }
    return row;
}

Result metric_time(double seconds) {
    return (Result){.metric = "time", .unit = "s", .better = BETTER_LOWER, .value = seconds};
}

/* 1e-9 is not a double, so dividing by 1e9 is what gives 4.36e-09 rather than 4.3600000000000005e-09. */
static double scaled(double value, double scale) {
    double divisor = rint(1 / scale);
    return scale < 1 && fabs(divisor * scale - 1) < 1e-12 ? value / divisor : value * scale;
}

Result metric_times(Result one, double count) {
    one.value = scaled(count, one.value);
    return one;
}

Result metric_in_unit(double value, double rounding, const char *unit) {
    static const Result kinds[] = {
        [DIMENSION_OTHER] = {.metric = "value"},
        [DIMENSION_TIME] = {.metric = "time", .better = BETTER_LOWER},
        [DIMENSION_BYTES] = {.metric = "memory", .better = BETTER_LOWER},
        [DIMENSION_RATE] = {.metric = "throughput", .better = BETTER_HIGHER},
    };
    g_autofree char *bare = NULL;
    Better stated = direction_in_text(unit ? unit : "", &bare);
    unit = bare ? g_intern_string(bare) : unit ? unit : "";
    /* Most rows of a large file are in nanoseconds, and looking a unit up is slow. */
    bool is_nanoseconds = same(unit, "ns") || same(unit, "ns/op");
    Unit parsed = is_nanoseconds ? (Unit){DIMENSION_TIME, "s", 1e-9} : unit_parse(unit);
    Result row = kinds[parsed.dimension];
    row.unit = parsed.name;
    row.value = scaled(value, parsed.scale);
    row.rounding = parsed.dimension == DIMENSION_BYTES && parsed.scale == 1 ? 0 : rounding * parsed.scale;
    g_auto(GStrv) words = parsed.dimension == DIMENSION_RATE ? g_strsplit_set(unit, " -_", -1) : NULL;
    if (words && counts_trouble(words)) {
        row.better = BETTER_UNKNOWN;
        row.guess = guess_of_direction;
    }
    return with_direction(row, stated);
}

Result metric_cost(double value, double rounding, const char *unit) {
    Result row = metric_in_unit(value, rounding, unit);
    row.better = row.better == BETTER_UNKNOWN ? BETTER_LOWER : row.better;
    return row;
}

Result metric_derived_rate(double per_second, double rounding, const char *unit) {
    return (Result){.metric = same(unit, "B/s") ? "throughput" : "item-rate",
                    .unit = unit,
                    .better = BETTER_HIGHER,
                    .role = ROLE_DERIVED,
                    .value = per_second,
                    .rounding = rounding};
}

Result metric_count(const char *metric, double value, const char *unit) {
    return (Result){
        .metric = metric, .unit = unit, .better = BETTER_LOWER, .role = ROLE_COUNT, .value = value};
}

Result metric_peak_memory(double bytes) {
    return (Result){
        .metric = "memory", .unit = "B", .better = BETTER_LOWER, .role = ROLE_PEAK_MEMORY, .value = bytes};
}

Result metric_check(const char *metric, bool holds) {
    return (Result){.metric = metric, .better = BETTER_HIGHER, .role = ROLE_CHECK, .value = holds};
}
