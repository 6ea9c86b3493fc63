#include "harness/keys.h"

#include "base/units.h"
#include "harness/metrics.h"

static const char time_words[] = " time times timing timings duration durations latency latencies elapsed "
                                 "runtime walltime cputime wall wallclock took ";
static const char memory_words[] = " mem memory rss maxrss peakmem heap vram ";
static const char count_words[] = " allocs allocations instructions cycles ";
static const char rate_words[] = " throughput goodput bandwidth speedup gflops tflops flops gbps mbps ";

/* What rates count. The short ones also stand for one such thing, whose time a key may give. */
static const char things[] = " ops operations iters iterations requests reqs queries tokens toks rows items "
                             "elements samples images imgs frames messages msgs events records packets lines "
                             "docs documents transactions txns calls words nodes ";
static const char short_things[] = " op it iter req tok img msg txn tx trans elem kbit mbit gbit ";

static const char parameter_words[] = " size n length len rows cols columns elements dim dims shape batch "
                                      "thread threads workers concurrency dtype type device backend impl "
                                      "implementation algorithm algo variant mode input dataset param params "
                                      "parameter parameters arg args ";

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

char *key_normalised(const char *key) {
    g_auto(GStrv) words = key_words(key);
    return g_strjoinv("_", words);
}

bool word_is_among(const char *word, const char *list) {
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at + 1, word));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static bool has_any(char *const *words, const char *list) {
    for (; *words; words++)
        if (word_is_among(*words, list))
            return true;
    return false;
}

/* In a key, "gflops" and "mbps" are taken as words, since their case is lost. "ips" may be addresses. */
static Dimension dimension_of(const char *word) {
    bool is_word = g_str_has_suffix(word, "flops") || g_str_has_suffix(word, "bps") || same(word, "ips");
    return is_word ? DIMENSION_OTHER : unit_parse(word).dimension;
}

static bool is_plural(const char *word) {
    size_t length = strlen(word);
    return length > 3 && word[length - 1] == 's' && !strchr("sui", word[length - 2]) &&
           !word_is_among(word, count_words);
}

typedef enum { RATE_NO, RATE_PERHAPS, RATE_YES } RateReading;

static RateReading perhaps_if(bool condition) {
    return condition ? RATE_PERHAPS : RATE_NO;
}

/* Whether `*amount` and the unit of time after it mean "per": "ops_sec" does, and "load_sec" does not. */
static RateReading read_as_rate(char *const *words, char *const *amount) {
    if (has_any(words, time_words))
        return RATE_NO;
    bool has_rate_word = has_any(words, rate_words) || has_any(words, " rate speed bw ");
    bool is_second = word_is_among(amount[1], " s sec second ");
    bool is_alone = amount == words, follows_number = !is_alone && g_ascii_isdigit(*amount[-1]);
    bool is_size = dimension_of(*amount) == DIMENSION_BYTES && !same(*amount, "b");
    bool is_thing = word_is_among(*amount, things);
    bool is_amount = is_size || is_thing || word_is_among(*amount, short_things);
    if (word_is_among(amount[1], " min mins h hr day days "))
        return perhaps_if(is_amount && has_rate_word && !amount[2]);
    /* "rows_per_cpu_second" is a rate, and "cost_per_row_s" is a time. */
    if (has_any(words, " per "))
        return perhaps_if(is_second &&
                          (word_is_among(*words, things) || dimension_of(*words) == DIMENSION_BYTES));
    bool needs_no_rate_word = is_second && (is_size || (is_thing && is_alone));
    if (!follows_number && ((is_amount && has_rate_word) || needs_no_rate_word))
        return RATE_YES;
    if (is_second)
        return perhaps_if(is_amount || has_rate_word || (is_alone && is_plural(*amount)));
    return perhaps_if((is_size && !follows_number) || same(*amount, "ops") ||
                      word_is_among(*amount, rate_words));
}

/* The rate that the words spell, or NULL. */
static char *stated_rate(char *const *words, bool *is_open) {
    for (char *const *word = words + 1; *word; word++) {
        if (same(*word, "per") && word[1] && dimension_of(word[1]) == DIMENSION_TIME)
            return g_strconcat(word[-1], "/", word[1], NULL);
        RateReading reading = dimension_of(*word) == DIMENSION_TIME ? read_as_rate(words, word - 1) : RATE_NO;
        *is_open |= reading == RATE_PERHAPS;
        if (reading == RATE_YES)
            return g_strconcat(word[-1], "/", *word, NULL);
    }
    return NULL;
}

/* Any other unit among the words, or NULL. */
static char *stated_unit(char *const *words) {
    for (size_t i = g_strv_length((char **)words); i-- > 0;) {
        /* These are mostly a minimum, a height, a variable or a setting, unless the key ends "time_s". */
        bool is_doubtful =
            word_is_among(words[i], " min mins h hr s b day days nano micro milli hz khz mhz ");
        bool is_suffix = i > 0 && !words[i + 1];
        bool is_backed = (same(words[i], "s") && (is_suffix || same(words[i + 1], "per"))) ||
                         (same(words[i], "b") && is_suffix && has_any(words, memory_words));
        Dimension dimension = dimension_of(words[i]);
        /* "ms_per_mb" is no size, and "latency_100_qps" is no rate. */
        bool is_about_the_work =
            i > 0 &&
            (same(words[i - 1], "per") ||
             (dimension == DIMENSION_RATE && g_ascii_isdigit(*words[i - 1]) && has_any(words, time_words)));
        if (dimension != DIMENSION_OTHER && (!is_doubtful || is_backed) && !is_about_the_work)
            return g_strdup(words[i]);
    }
    return NULL;
}

/* The last word that is no unit: what the key is the name of. */
static const char *subject_of(char *const *words) {
    for (size_t i = g_strv_length((char **)words); i-- > 0;)
        if (dimension_of(words[i]) == DIMENSION_OTHER)
            return words[i];
    return "";
}

/* Words that make a key a date, a setting or a spread when they are its subject, as in "connect_timeout_ms".
 * Elsewhere they may name what was timed, as in "timestamp_parse_ms" or "std_sort_ms". */
static const char other_subjects[] = " timestamp datetime date at timeout limit budget interval threshold "
                                     "tolerance deadline std sd var cv err ratio percent pct percentage ";

/* Dates, settings and spreads carry a time's words without being a cost. */
static bool is_not_a_cost(char *const *words) {
    static const char moments[] = " start started end ended begin finish finished current unix creation ";
    const char *subject = "";
    for (char *const *word = words; *word; word++)
        if (dimension_of(*word) == DIMENSION_OTHER && !word_is_among(*word, time_words))
            subject = *word;
    return has_any(words, " stddev stdev variance deviation iqr mad ") ||
           word_is_among(subject, other_subjects) || (same(subject, "dev") && has_any(words, " std ")) ||
           (*words && g_strv_length((char **)words) <= 3 && word_is_among(*words, moments) &&
            !same(words[1], "to") && !same(words[1], "up") && has_any(words, " time "));
}

static const char gains[] = " free freed available saved savings remaining reclaimed headroom ";

/* "delta_ms" is no cost, but "delta_encode_ms" is. */
static bool may_be_no_cost(char *const *words) {
    return has_any(words, other_subjects) || has_any(words, gains) ||
           has_any(words, " delta diff change count num ");
}

/* "target_rps", "warmup_s" and "input_bytes" say what was asked for or how much work there was. */
static bool may_be_a_setting(char *const *words, const char *unit) {
    const char *subject = subject_of(words);
    if (same(*words, "target") || has_any(words, " requested configured expected allowed ttl sla slo ") ||
        word_is_among(subject, " warmup period resolution precision ") ||
        (subject == *words && word_is_among(subject, " sleep window ")))
        return true;
    return same(unit, "B") && !has_any(words, memory_words) &&
           has_any(words, " input payload block chunk batch page buffer dataset processed capacity received "
                          "transferred ");
}

/* Cycles may be a processor's, or how often a loop went round. */
static bool may_count_loops(char *const *words) {
    return has_any(words, " cycles ") &&
           !has_any(words, " cpu clock core tsc rdtsc gpu per estimated mean median avg min max ");
}

/* "error_rate", "failed_pct" and "dropped_frames". */
static bool may_tell_of_failures(char *const *words) {
    if (has_any(words, " error failure fail "))
        return has_any(words, " rate ratio pct percent percentage share fraction ");
    return has_any(words, " errors failures failed timeouts dropped rejected mismatches ");
}

static bool is_quantity_word(const char *word) {
    return word && (word_is_among(word, memory_words) || word_is_among(word, time_words) ||
                    word_is_among(word, " bytes space disk ram size storage "));
}

/* The gain must be said of the quantity itself, which it is not in "lock-free queue" or "load saved model".
 */
bool name_may_be_a_gain(const char *name, const char *unit) {
    g_auto(GStrv) words = key_words(name);
    const char *list = same(unit, "B") ? gains : " saved savings remaining headroom uptime ";
    for (size_t i = 0; words[i]; i++) {
        const char *before = i ? words[i - 1] : NULL;
        bool is_gain = word_is_among(words[i], list) || (same(unit, "B") && same(words[i], "processed"));
        if (is_gain && !same(before, "lock") &&
            (is_quantity_word(before) || is_quantity_word(words[i + 1]) || !words[1]))
            return true;
    }
    return false;
}

/* Whether it gives work for each unit of a cost other than time, as "instructions_per_cycle" does. */
static bool is_efficiency(char *const *words) {
    for (char *const *word = words + 1; *word && word[1]; word++)
        if (same(*word, "per") && word_is_among(word[1], " cycle clock watt joule dollar "))
            return true;
    return false;
}

static Result left_open(const char *key, double value) {
    return (Result){.metric = key, .unit = "", .value = value, .guess = guess_of_direction};
}

/* For a key that names a cost, by its unit or its words. */
static Result as_cost(Result row, char *const *words, bool has_unit) {
    bool is_time = same(row.unit, "s");
    row.better = BETTER_LOWER;
    if (!is_time && has_any(words, memory_words) && has_any(words, " peak max maxrss peakmem rss "))
        row.role = ROLE_PEAK_MEMORY;
    if (!has_unit && !is_time && has_any(words, " allocs allocations "))
        row.role = ROLE_COUNT;
    return row;
}

/* What the unit and the words say, where nothing among them casts doubt on that. A row that is left open has
 * no unit, and so has its value as `given`. */
static Result as_measurement(Result row, double given, char *const *words, bool has_unit, bool is_open) {
    if (g_str_has_suffix(row.unit, "/s"))
        return row.guess || !counts_trouble(words) ? row : left_open(row.metric, given);
    bool is_time = same(row.unit, "s"), is_memory = has_any(words, memory_words);
    if (!is_open && !is_time &&
        (has_any(words, rate_words) || (is_efficiency(words) && !is_memory && !counts_trouble(words))))
        return (Result){.metric = row.metric, .unit = "", .better = BETTER_HIGHER, .value = row.value};
    bool has_cost_word = has_any(words, time_words) || is_memory || has_any(words, count_words);
    if (!is_open && !has_unit && !has_cost_word)
        return row;
    /* "score_ms" is the time that scoring takes, but "time_score" is a score. */
    bool is_turned =
        word_is_among(subject_of(words), " efficiency utilization score gain savings improvement "
                                         "headroom factor rate speed processed ") &&
        (has_cost_word || !is_time);
    return is_open || is_turned ? left_open(row.metric, given) : as_cost(row, words, has_unit);
}

static Result read_key(const char *key, double value) {
    g_auto(GStrv) words = key_words(key);
    if (!*words)
        return (Result){.value = value};
    bool is_open = !words[1] && has_any(words, " ipc ips kops mops ");
    g_autofree char *unit = stated_rate(words, &is_open);
    unit = unit ? g_steal_pointer(&unit) : stated_unit(words);
    if (unit && dimension_of(unit) == DIMENSION_OTHER)
        return (Result){.unit = "", .value = value};
    bool is_excluded = is_not_a_cost(words);
    bool lacks_unit = !unit && !is_excluded && has_any(words, time_words) && !has_any(words, memory_words) &&
                      !has_any(words, rate_words);
    Result row = metric_in_unit(value, 0, lacks_unit ? "s" : unit);
    row.is_unit_assumed = lacks_unit;
    if (!unit && !lacks_unit && may_tell_of_failures(words) && !key_counts_failures(key))
        return (Result){.unit = "", .better = BETTER_LOWER, .value = value, .guess = "it may count failures"};
    if (is_excluded) {
        row.better = BETTER_UNKNOWN;
        row.guess = NULL;
        return row;
    }
    Result meant = as_measurement(row, value, words, unit, is_open);
    if (may_be_no_cost(words)) {
        row.guess = meant.better != BETTER_UNKNOWN || meant.guess ? guess_of_direction : NULL;
        row.better = BETTER_UNKNOWN;
        return row;
    }
    if (meant.better != BETTER_UNKNOWN &&
        (may_be_a_setting(words, meant.unit) || (!unit && may_count_loops(words))))
        meant.guess = guess_of_setting;
    return meant;
}

Result metric_from_key(const char *key, double value) {
    g_autofree char *bare = NULL;
    Better stated = direction_in_text(key, &bare);
    Result row = read_key(bare ? bare : key, value);
    /* In brackets a unit keeps its case, which tells "Mb/s" from "MB/s". */
    Result bracketed = metric_in_unit(value, 0, strpbrk(bare ? bare : key, "(["));
    if (row.better == BETTER_HIGHER && !row.guess && same(bracketed.unit, "B/s"))
        row = bracketed;
    row.metric = key;
    return with_direction(row, stated);
}

bool key_is_passing(const char *key) {
    g_auto(GStrv) words = key_words(key);
    return has_any(words,
                   " seed pid time timestamp ts date datetime uuid id run host hostname port commit sha "
                   "rev revision version branch tmp temp tmpdir cwd dir ");
}

KeyKind key_kind(const char *key) {
    g_auto(GStrv) words = key_words(key);
    Result meaning = metric_from_key(key, 1);
    bool is_amount_of_data = same(meaning.unit, "B") && !has_any(words, memory_words);
    if ((meaning.guess && !is_amount_of_data) ||
        has_any(words, " better out output result compressed binary per id iter iters iterations "
                       "rounds loops reps calls runs samples "))
        return KEY_RESULT;
    if (meaning.better == BETTER_UNKNOWN && has_any(words, parameter_words))
        return KEY_PARAMETER;
    bool is_other =
        is_not_a_cost(words) || key_is_passing(key) || key_counts_failures(key) ||
        has_any(words, " name value mean median avg min max unit units metric measure status error "
                       "message range extra hash checksum ");
    return !is_other && (meaning.better == BETTER_UNKNOWN || is_amount_of_data) ? KEY_POSSIBLE : KEY_RESULT;
}

bool key_is_plain_parameter(const char *key) {
    g_auto(GStrv) words = key_words(key);
    for (char **word = words; *word; word++)
        if (!word_is_among(*word, parameter_words) &&
            !word_is_among(*word,
                           " num count problem matrix array data seq sequence payload block chunk items "))
            return false;
    return has_any(words, parameter_words);
}

bool key_counts_failures(const char *key) {
    static const char many[] = " errors failures failed timeouts non2xx 5xx ", one[] = " error failure fail ";
    static const char counters[] = " count num n number total of ";
    if (!strcasestr(key, "error") && !strcasestr(key, "fail") && !strcasestr(key, "timeouts") &&
        !strcasestr(key, "xx"))
        return false;
    g_auto(GStrv) words = key_words(key);
    for (char **word = words; *word; word++)
        if (!word_is_among(*word, many) && !word_is_among(*word, one) && !word_is_among(*word, counters) &&
            !word_is_among(*word, things) &&
            !word_is_among(*word, " tests checks runs benchmarks responses http "))
            return false;
    return has_any(words, many) || has_any(words, " count ");
}

bool key_holds_settings(const char *key) {
    g_autofree char *whole = key_normalised(key);
    return word_is_among(whole,
                         " config configuration settings options params parameters args meta metadata env "
                         "environment machine machine_info system host context limits thresholds ");
}

bool key_may_be_zero(const char *key) {
    g_auto(GStrv) words = key_words(key);
    return has_any(words,
                   " gc pause pauses wait waiting waited sleep delay idle stall stalls blocked steal sys "
                   "overhead offset skew jitter warmup config settings options params ");
}

bool key_names_a_span(const char *key) {
    static const char *const signs[] = {"elapsed", "duration", "wall", "took", "latency", "cpu", "total"};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (strcasestr(key, signs[i]))
            return true;
    return strlen(key) < 4 || g_ascii_strcasecmp(key + strlen(key) - 4, "time") != 0;
}
