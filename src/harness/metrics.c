#include "harness/metrics.h"

#include "base/units.h"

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
    unit = unit ? unit : "";
    /* Most rows of a large file are in nanoseconds, and looking a unit up is slow. */
    bool is_nanoseconds = same(unit, "ns") || same(unit, "ns/op");
    Unit parsed = is_nanoseconds ? (Unit){DIMENSION_TIME, "s", 1e-9} : unit_parse(unit);
    Result row = kinds[parsed.dimension];
    row.unit = parsed.name;
    row.value = scaled(value, parsed.scale);
    row.rounding = parsed.dimension == DIMENSION_BYTES && parsed.scale == 1 ? 0 : rounding * parsed.scale;
    return row;
}

Result metric_cost(double value, double rounding, const char *unit) {
    Result row = metric_in_unit(value, rounding, unit);
    row.better = row.better == BETTER_UNKNOWN ? BETTER_LOWER : row.better;
    return row;
}

Result metric_derived_rate(double per_second, const char *unit) {
    return (Result){.metric = same(unit, "B/s") ? "throughput" : "item-rate",
                    .unit = unit,
                    .better = BETTER_HIGHER,
                    .role = ROLE_DERIVED,
                    .value = per_second};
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

/* "peakRSS_kb" gives peak, rss, kb; "MB/s" gives mb, per, s. */
static GStrv key_words(const char *key) {
    g_autoptr(GString) spaced = g_string_new(NULL);
    for (const char *at = key; *at; at++) {
        bool is_binary_prefix = *at == 'B' && at > key && at[-1] == 'i';
        if (g_ascii_isupper(*at) && at > key && g_ascii_islower(at[-1]) && !is_binary_prefix)
            g_string_append_c(spaced, ' ');
        if (*at == '/')
            g_string_append(spaced, " per ");
        else
            g_string_append_c(spaced, g_ascii_isalnum(*at) || *at & 0x80 ? g_ascii_tolower(*at) : ' ');
    }
    while (g_string_replace(spaced, "  ", " ", 0))
        continue;
    return g_strsplit(g_strstrip(spaced->str), " ", -1);
}

/* `list` has a space on each side of each word. */
static bool is_among(const char *word, const char *list) {
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at + 1, word));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static bool has_any(char *const *words, const char *list) {
    for (; *words; words++)
        if (is_among(*words, list))
            return true;
    return false;
}

static const char time_words[] = " time times timing timings duration durations latency latencies elapsed "
                                 "runtime walltime cputime wall wallclock took ";
static const char memory_words[] = " mem memory rss maxrss peakmem heap vram ";

/* The unit that the words spell, or NULL. */
static char *stated_unit(char *const *words) {
    for (char *const *word = words + !!*words; *word; word++)
        if (same(*word, "per") && word[1] && unit_parse(word[1]).dimension == DIMENSION_TIME)
            return g_strconcat(word[-1], "/", word[1], NULL);
    for (size_t i = g_strv_length((char **)words); i-- > 0;) {
        /* These are mostly a minimum, a height, a variable or a setting, unless the key ends "time_s". */
        bool is_doubtful = is_among(words[i], " min mins h hr s b day days nano micro milli hz khz mhz ");
        bool is_suffix = i > 0 && !words[i + 1];
        bool is_backed = (same(words[i], "s") && is_suffix) ||
                         (same(words[i], "b") && is_suffix && has_any(words, memory_words));
        if (unit_parse(words[i]).dimension != DIMENSION_OTHER && (!is_doubtful || is_backed))
            return g_strdup(words[i]);
    }
    return NULL;
}

/* Dates, settings, spreads and differences carry a time's words without being a cost. */
static bool is_not_a_cost(char *const *words) {
    static const char moments[] = " start started end ended begin finish finished current unix creation ";
    return has_any(words,
                   " timestamp date datetime at timeout limit budget interval threshold std stddev stdev "
                   "sd var variance deviation err iqr mad cv delta diff change ratio percent pct "
                   "percentage count num free available saved remaining ") ||
           (g_strv_length((char **)words) <= 3 && is_among(*words, moments) && !same(words[1], "to") &&
            !same(words[1], "up") && has_any(words, " time "));
}

Result metric_from_key(const char *key, double value) {
    g_auto(GStrv) words = key_words(key);
    if (!*words)
        return (Result){.metric = key, .value = value};
    g_autofree char *unit = stated_unit(words);
    bool is_memory = has_any(words, memory_words), is_cost = !is_not_a_cost(words);
    bool is_rate = has_any(words, " throughput bandwidth speedup gflops tflops flops gbps mbps ");
    bool is_time = is_cost && !is_memory && !is_rate && has_any(words, time_words);
    Result row = metric_in_unit(value, 0, !unit && is_time ? "s" : unit);
    row.metric = key;
    if (same(row.unit, unit) && row.better == BETTER_UNKNOWN)
        row.unit = "";
    else if (!is_cost)
        row.better = BETTER_UNKNOWN;
    else if (!unit && is_rate)
        row.better = BETTER_HIGHER;
    else if (!unit && (is_memory || has_any(words, " allocs allocations instructions cycles ")))
        row.better = BETTER_LOWER;
    if (row.better == BETTER_LOWER && !same(row.unit, "s") && is_memory &&
        has_any(words, " peak max maxrss peakmem rss "))
        row.role = ROLE_PEAK_MEMORY;
    if (row.better == BETTER_LOWER && !unit && !is_time && has_any(words, " allocs allocations "))
        row.role = ROLE_COUNT;
    return row;
}

bool key_is_parameter(const char *key) {
    g_auto(GStrv) words = key_words(key);
    return has_any(words, " size n length len rows cols columns elements dim dims shape batch thread threads "
                          "workers concurrency dtype type device backend impl implementation algorithm algo "
                          "variant mode input dataset param params parameter parameters arg args ") &&
           !has_any(words, " out output result compressed binary per id iter iters iterations rounds loops "
                           "reps calls runs samples ") &&
           metric_from_key(key, 1).better == BETTER_UNKNOWN;
}

guint64 parameter_digest(const char *key, const char *value) {
    /* A data frame writes 12 as 12.0 once its column has a gap. */
    size_t digits = strspn(value, G_CSET_DIGITS);
    int length = digits && same(value + digits, ".0") ? digits : strlen(value);
    g_autofree char *lower = g_ascii_strdown(key, -1),
                    *text = g_strdup_printf("%s=%.*s", lower, length, value);
    g_autofree char *hex = g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);
    return *value ? g_ascii_strtoull(hex + strlen(hex) / 2, NULL, 16) : 0;
}
