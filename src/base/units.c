#include "base/units.h"

typedef struct {
    const char *spellings; /* between spaces, lower case, singular */
    double scale;
} Spelling;

static const Spelling times[] = {
    {" ps picosecond ", 1e-12},
    {" ns nsec nanosecond nano ", 1e-9},
    {" us µs μs usec microsecond micro ", 1e-6},
    {" ms msec millisecond milli ", 1e-3},
    {" s sec second ", 1},
    {" min minute ", 60},
    {" h hr hour ", 3600},
    {" day ", 86400},
    {0},
};

static const Spelling sizes[] = {
    {" b byte ", 1},
    {" kb kbyte kilobyte ", 1e3},
    {" mb mbyte megabyte ", 1e6},
    {" gb gbyte gigabyte ", 1e9},
    {" tb tbyte terabyte ", 1e12},
    {" kib kibibyte ", 0x1p10},
    {" mib mebibyte ", 0x1p20},
    {" gib gibibyte ", 0x1p30},
    {" tib tebibyte ", 0x1p40},
    {0},
};

/* In bytes. They are known only in a rate. */
static const Spelling bits[] = {
    {" bit ", 1. / 8},           {" kbit kilobit ", 1e3 / 8},  {" mbit megabit ", 1e6 / 8},
    {" gbit gigabit ", 1e9 / 8}, {" tbit terabit ", 1e12 / 8}, {0}};

static const Spelling operations[] = {{" 1 op operation iter iteration it i call run loop invocation ", 1},
                                      {" kop ", 1e3},
                                      {" mop ", 1e6},
                                      {0}};
static const Spelling items[] = {
    {" item elem element ", 1}, {" kelem k ", 1e3}, {" melem m ", 1e6}, {" gelem g ", 1e9}, {0}};
static const Spelling frequencies[] = {
    {" hz fps qps rps tps ips iops ", 1}, {" khz ", 1e3}, {" mhz ", 1e6}, {0}};

/* Words that say which figure a value is, as in "median ms", and leave its unit alone. */
static const Spelling statistics[] = {
    {" mean median avg average min max best total p50 p75 p90 p95 p99 wall real cpu time peak ", 1}, {0}};

/* The scale of `word` or of its singular, or 0. */
static double scale_of(const Spelling *table, const char *word) {
    int length = strlen(word);
    bool may_be_plural = length > 2 && word[length - 1] == 's';
    char whole[32], singular[32];
    if (length == 0 || length > 20 || strchr(word, ' '))
        return 0;
    snprintf(whole, sizeof whole, " %s ", word);
    snprintf(singular, sizeof singular, " %.*s ", length - may_be_plural, word);
    for (; table->spellings; table++)
        if (strstr(table->spellings, whole) || strstr(table->spellings, singular))
            return table->scale;
    return 0;
}

/* As in GFLOP/s. Only before a known word, since "messages" are not millions of anything. */
static double prefix_scale(const char *amount) {
    static const Spelling counted[] = {
        {" flop op iter item req request msg pixel token event row packet ", 1}, {0}};
    static const char prefixes[] = "kmgt";
    const char *prefix = *amount ? strchr(prefixes, *amount) : NULL;
    return prefix && scale_of(counted, amount + 1) ? pow(1000, prefix - prefixes + 1) : 1;
}

/* Whether it is a prefix in upper case before a "b" in lower case, as in "Mb". All in one case, it is bytes.
 */
static bool is_spelt_as_bits(const char *amount) {
    size_t length = strlen(amount);
    return length > 1 && length <= 3 && g_ascii_isupper(*amount) && amount[length - 1] == 'b';
}

static Unit rate_unit(const char *spelt, double seconds) {
    g_autofree char *amount = g_ascii_strdown(spelt, -1);
    double scale = 0;
    if ((scale = scale_of(sizes, amount)))
        return (Unit){DIMENSION_RATE, "B/s", scale / (is_spelt_as_bits(spelt) ? 8 : 1) / seconds};
    if ((scale = scale_of(bits, amount)))
        return (Unit){DIMENSION_RATE, "B/s", scale / seconds};
    if ((scale = scale_of(items, amount)))
        return (Unit){DIMENSION_RATE, "items/s", scale / seconds};
    scale = scale_of(operations, amount);
    return (Unit){DIMENSION_RATE, scale || !*amount ? "ops/s" : "items/s",
                  (scale ? scale : prefix_scale(amount)) / seconds};
}

/* A rate in one word: "Hz", "Mbps", "MBps" or "TFLOPS". `lower` is `word` in lower case. */
static Unit word_rate(const char *word, const char *lower) {
    size_t prefix = *lower && strchr("kmgt", *lower);
    double scale = scale_of(frequencies, lower);
    if (scale)
        return (Unit){DIMENSION_RATE, "ops/s", scale};
    if (same(lower + prefix, "flops"))
        return (Unit){DIMENSION_RATE, "items/s", prefix_scale(lower)};
    if (!same(lower + prefix, "bps"))
        return (Unit){DIMENSION_OTHER};
    g_autofree char *amount = g_strndup(lower, prefix + 1);
    return (Unit){DIMENSION_RATE, "B/s", scale_of(sizes, amount) / (word[prefix] == 'B' ? 1 : 8)};
}

/* The seconds in what a unit is divided by: "s", "cpu second" or "s/core". 0 if that holds no time. */
static double seconds_in(const char *divisors) {
    g_auto(GStrv) words = g_strsplit_set(divisors, " /-", -1);
    for (char **word = words; *word; word++)
        if (scale_of(times, *word))
            return scale_of(times, *word);
    return 0;
}

/* It changes `text`, and gives no name to a unit that it does not know. */
static Unit parse_bare(char *text) {
    char *slash = strchr(text, '/'), *word = strcasestr(text, " per ");
    g_autofree char *per = NULL;
    if (slash || word) {
        per = g_strstrip(g_ascii_strdown(slash ? slash + 1 : word + strlen(" per "), -1));
        *(slash ? slash : word) = '\0';
    }
    g_autofree char *amount = g_ascii_strdown(g_strstrip(text), -1);
    double scale = 0;
    if (per && (scale = seconds_in(per)))
        return scale_of(times, amount) ? (Unit){DIMENSION_OTHER} : rate_unit(text, scale);
    if ((scale = scale_of(times, amount)))
        return (Unit){DIMENSION_TIME, "s", scale};
    if ((scale = scale_of(sizes, amount)))
        return (Unit){DIMENSION_BYTES, "B", scale};
    return per ? (Unit){DIMENSION_OTHER} : word_rate(text, amount);
}

/* "median ms", "ops/s (avg)" and "[MB]" give just the unit. "min" is a minute unless it stands beside one. */
static char *without_statistics(const char *text) {
    g_auto(GStrv) words = g_strsplit_set(text, " ()[],", -1);
    g_autoptr(GString) rest = g_string_new(NULL);
    bool has_minute = false;
    for (char **word = words; *word; word++) {
        g_autofree char *lower = g_ascii_strdown(*word, -1);
        bool is_divisor = g_str_has_suffix(rest->str, "/ ") || g_str_has_suffix(rest->str, "per ");
        has_minute |= same(lower, "min");
        if (**word && (is_divisor || !scale_of(statistics, lower)))
            g_string_append_printf(rest, "%s ", *word);
    }
    return g_strdup(rest->len == 0 && has_minute ? "min" : rest->str);
}

Unit unit_parse(const char *text) {
    g_autofree char *bare = strpbrk(text, " ([") ? without_statistics(text) : g_strdup(text);
    Unit unit = parse_bare(bare);
    return unit.name ? unit : (Unit){DIMENSION_OTHER, text, 1};
}

bool unit_is_speed(const char *name) {
    return name && (same(name, "s") || g_str_has_suffix(name, "/s"));
}

const char *number_parse(const char *text, double *value, double *rounding) {
    static const char digits[] = "0123456789";
    const char *at = text + (*text == '-' || *text == '+');
    size_t whole = strspn(at, digits), decimals = at[whole] == '.' ? strspn(at + whole + 1, digits) : 0;
    if (whole + decimals == 0 || g_ascii_strncasecmp(at, "0x", 2) == 0)
        return NULL;
    char *end = NULL;
    *value = g_ascii_strtod(text, &end);
    const char *exponent = at + whole + (at[whole] == '.') + decimals;
    double power = exponent < end ? g_ascii_strtod(exponent + 1, NULL) : 0;
    if (rounding)
        *rounding = 0.5 * pow(10, fmin(power - decimals, 300));
    return isfinite(*value) ? end : NULL;
}

bool duration_parse(const char *text, double *seconds) {
    *seconds = 0;
    do {
        double count = 0;
        if (!(text = number_parse(text, &count, NULL)) || count < 0)
            return false;
        size_t length = strcspn(text, "0123456789.");
        g_autofree char *word = g_strstrip(g_ascii_strdown(text, length));
        double scale = same(word, "m") ? 60 : scale_of(times, word);
        if (!scale)
            return false;
        *seconds += count * scale;
        text += length;
    } while (*text);
    return isfinite(*seconds);
}
