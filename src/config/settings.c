#include "config/settings.h"

#include "base/quantity.h"
#include "base/text.h"
#include "base/units.h"
#include "harness/formats.h"

static const char *const pass_or_fail[] = {"pass", "fail", NULL};
static const char *const warn_or_fail[] = {"warn", "fail", NULL};
static const char *const keep_or_fresh[] = {"keep", "fresh", NULL};
static const char *const always_or_on_change[] = {"always", "on-change", NULL};
static const char *const error_or_skip[] = {"error", "skip", NULL};

#define PLAN(field) offsetof(Plan, field)
const Setting plan_settings[] = {
    {"threshold", SETTING_PERCENT, PLAN(threshold), "The slowdown that fails the gate.", .max = 1000},
    {"false-alarm-rate", SETTING_PERCENT, PLAN(false_alarm_rate),
     "How often a harmless change may fail, for the whole run.", .min = 1e-8, .max = 0.5},
    {"gross-change", SETTING_PERCENT, PLAN(gross_change),
     "The slowdown that fails when there are too few processes for a test.", .max = 1000},
    {"budget", SETTING_DURATION, PLAN(budget), "Measuring time, builds and the warm-up apart."},
    {"timeout", SETTING_DURATION, PLAN(timeout), "How long one benchmark process may take."},
    {"max-rounds", SETTING_COUNT, PLAN(max_rounds), "Stop after this many rounds.", .min = 3, .max = 1e6},
    {"mode", SETTING_CHOICE, PLAN(mode), "Run the sides in turns, in lockstep on one core, or as suits them.",
     mode_words},
    {"layout", SETTING_FLAG, PLAN(layout), "Link again to tell a slowdown from code that only moved."},
    {"base-build", SETTING_EITHER, PLAN(builds_afresh),
     "Keep the base's build for later runs, or make it afresh in each.", keep_or_fresh},
    {"on-inconclusive", SETTING_EITHER, PLAN(fail_inconclusive), "What an unsettled run does.", pass_or_fail},
    {"on-missing", SETTING_EITHER, PLAN(fail_missing), "What a benchmark that the head drops or skips does.",
     pass_or_fail},
    {"on-no-gpu", SETTING_EITHER, PLAN(skip_without_gpu), "What a suite that needs a GPU does without one.",
     error_or_skip},
    {"setup", SETTING_COMMAND, PLAN(setup), "Runs once a side, before the build.", .per_side = true},
    {"build", SETTING_COMMAND, PLAN(build), "Runs once a side.", .per_side = true},
    {"cleanup", SETTING_COMMAND, PLAN(cleanup), "Runs once a side at the end, even after an error.",
     .per_side = true},
    {"env", SETTING_ENV, PLAN(env), "Variables for every command.", .per_side = true},
    {"harness", SETTING_LIST, PLAN(harness), "Globs of files whose head version runs on both sides."},
    {"share", SETTING_PATHS, PLAN(share), "Untracked inputs, linked into both sides."},
    {"variants", SETTING_LIST, PLAN(variants), "The matrix's variants, which must all report."},
    {"shards", SETTING_COUNT, PLAN(shards), "How many jobs share the benchmarks in CI.", .min = 1,
     .max = 256},
    {"against", SETTING_CHOICE, PLAN(against), "Measure the base, or trust stored baselines.", against_words},
    {"branches", SETTING_LIST, PLAN(branches), "Globs of branches that get baselines, besides the default."},
    {"pin", SETTING_TEXT, PLAN(pin),
     "The tag or commit that drift is measured from, in place of the last release."},
    {"drift-limit", SETTING_PERCENT, PLAN(drift_limit), "The drift that is reported.", .max = 1000},
    {"on-drift", SETTING_EITHER, PLAN(fail_drift), "What drift past its limit does.", warn_or_fail},
    {"approval-phrase", SETTING_TEXT, PLAN(approval_phrase), "The comment that approves a run."},
    {"bot", SETTING_TEXT, PLAN(bot), "The login that the gate's comments come from."},
    {"comment", SETTING_EITHER, PLAN(comments_on_change), "Whether a plain pass starts a comment.",
     always_or_on_change},
    {"explain", SETTING_FLAG, PLAN(explain), "Profile the worst regression in CI."},
    {"suites", SETTING_SUITES, PLAN(suites), "What to run."},
    {"rules", SETTING_RULES, PLAN(rules), "Exceptions by benchmark and metric; later ones win."},
    {0},
};

#define SUITE(field) offsetof(Suite, field)
const Setting suite_settings[] = {
    {"name", SETTING_TEXT, SUITE(name), "Prefixes its benchmarks' names; a lone suite may omit it."},
    {"serve", SETTING_COMMAND, SUITE(serve),
     "Starts a server on $PORT for 'run', and stays in the foreground.", .per_side = true},
    {"ready", SETTING_READY, SUITE(ready),
     "A path that answers, or a command that succeeds, once the server is up.", .per_side = true},
    {"prepare", SETTING_COMMAND, SUITE(prepare), "Runs before each process of 'run', and is not timed.",
     .per_side = true},
    {"run", SETTING_COMMAND, SUITE(run), "The benchmark command, or a glob of executables.",
     .per_side = true},
    {"size", SETTING_PATHS, SUITE(size), "Globs of the files whose sizes are gated."},
    {"setup", SETTING_COMMAND, SUITE(setup), "Runs once a side, before the builds.", .per_side = true},
    {"build", SETTING_COMMAND, SUITE(build), "Runs once a side, after the top-level build.",
     .per_side = true},
    {"cleanup", SETTING_COMMAND, SUITE(cleanup), "Runs once a side at the end.", .per_side = true},
    {"env", SETTING_ENV, SUITE(env), "Variables for this suite's commands.", .per_side = true},
    {"cwd", SETTING_PATH, SUITE(cwd), "Where this suite's commands run.", .per_side = true},
    {"results", SETTING_TEXT, SUITE(results), "The file to read instead of the output; it may be a glob.",
     .per_side = true},
    {"format", SETTING_FORMAT, SUITE(format), "How results are read; 'time' times the process.",
     .per_side = true},
    {"pattern", SETTING_PATTERN, SUITE(pattern),
     "A regex with (?<value>), and perhaps (?<unit>) and (?<name>).", .per_side = true},
    {"sections", SETTING_SECTIONS, SUITE(sections), "Regexes for headings, outermost first.",
     .per_side = true},
    {"only", SETTING_SELECTOR, SUITE(only), "Flags that select benchmarks by {regex}."},
    {"profile", SETTING_COMMAND, SUITE(profile),
     "A profiler's command, which runs {command} and writes folded stacks to {output}."},
    {"budget", SETTING_DURATION, SUITE(budget),
     "Measuring time for this suite, in place of a share of the top-level budget."},
    {"timeout", SETTING_DURATION, SUITE(timeout), "How long one process of this suite may take."},
    {"mode", SETTING_CHOICE, SUITE(mode), "Overrides the top-level mode.", mode_words},
    {"paths", SETTING_LIST, SUITE(paths), "Skip the suite unless a file matching these globs changed."},
    {"needs-gpu", SETTING_FLAG, SUITE(needs_gpu), "The suite must have an NVIDIA GPU."},
    {"trace-gpu", SETTING_FLAG, SUITE(trace_gpu), "Add kernel launches, GPU time and bytes copied."},
    {0},
};

#define RULE(field) offsetof(Rule, field)
const Setting rule_settings[] = {
    {"match", SETTING_TEXT, RULE(match), "A glob over suite/name, the name alone, or the suite."},
    {"metric", SETTING_TEXT, RULE(metric), "A glob over metrics."},
    {"threshold", SETTING_PERCENT, RULE(threshold), "Overrides the top-level threshold.", .max = 1000},
    {"floor", SETTING_FLOOR, RULE(floor), "Differences under this amount are none, as in 2ms or 1MiB."},
    {"max", SETTING_LIMIT, RULE(max), "The most that the value may be, as in 20ms or 250kB."},
    {"min", SETTING_LIMIT, RULE(min), "The least that the value may be, as in 5000/s."},
    {"better", SETTING_CHOICE, RULE(better), "Which way is good.", better_words},
    {"ignore", SETTING_SWITCH, RULE(ignore), "Show the row, but never fail on it."},
    {"exact", SETTING_SWITCH, RULE(exact), "The value is a count with no noise."},
    {"was", SETTING_TEXT, RULE(was), "The benchmark's former name."},
    {0},
};

const Setting *setting_find(const Setting *table, const char *key) {
    for (; table->key; table++)
        if (same(table->key, key))
            return table;
    return NULL;
}

bool setting_is_list(const Setting *setting) {
    return setting->kind >= SETTING_LIST && setting->kind <= SETTING_ENV;
}

static bool parse_word(const char *const *words, const char *text, int *index, GError **error) {
    g_autofree char *lower = g_ascii_strdown(text, -1);
    if ((*index = word_index(words, lower)) >= 0)
        return true;
    const char *closest = text_closest(text, words);
    if (closest)
        return fail(error, "unknown value '%s' (did you mean '%s'?)", text, closest);
    g_autofree char *all = g_strjoinv(", ", (char **)words);
    return fail(error, "unknown value '%s'; use one of: %s", text, all);
}

static bool parse_flag(const char *text, bool *flag, GError **error) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", NULL};
    int index = 0;
    bool known = parse_word(words, text, &index, error);
    *flag = index % 2;
    return known;
}

static bool parse_percent(const Setting *setting, const char *text, double *fraction, GError **error) {
    double percent = 0;
    const char *end = number_parse(text, &percent, NULL);
    if (end && !*end && percent != 0)
        return fail(error, "'%s' could mean %g%% or %g%%; write it with a %% sign", text, percent,
                    100 * percent);
    if (!end || (*end && !same(end + strspn(end, " "), "%")))
        return fail(error, "'%s' is not a percentage; write it as in 5%% or 2.5%%", text);
    *fraction = percent / 100;
    if (*fraction >= setting->min && *fraction <= setting->max)
        return true;
    g_autofree char *least = percent_format(setting->min), *most = percent_format(setting->max);
    return fail(error, "%s is out of range; use %s to %s", text, least, most);
}

static bool parse_floor(const char *text, Rule *rule, GError **error) {
    const char *end = number_parse(text, &rule->floor, NULL);
    Unit unit = unit_parse(end ? end : "");
    if (!end || rule->floor < 0 || (*end && unit.dimension == DIMENSION_OTHER))
        return fail(error, "'%s' is not an amount; write it as in 2ms, 1MiB or 10", text);
    rule->floor *= unit.scale;
    rule->floor_unit = *end ? unit.name : "";
    return true;
}

static bool parse_limit(const char *text, Limit *limit, GError **error) {
    static const char *const units[] = {"ns", "us",  "ms", "s",   "B",  "kB", "KiB",
                                        "MB", "MiB", "GB", "GiB", "/s", NULL};
    const char *end = number_parse(text, &limit->value, NULL), *word = end ? end + strspn(end, " ") : "";
    Unit unit = same(word, "%") ? (Unit){DIMENSION_OTHER, "%", 0.01}
                : *word         ? unit_parse(word)
                                : (Unit){DIMENSION_OTHER, "", 1};
    bool is_known = !*word || same(word, "%") || unit.dimension != DIMENSION_OTHER;
    /* A lone k, m or g could be of bytes, of minutes or of a count. */
    const char *closest = is_known || strlen(word) < 2 ? NULL : text_closest(word, units);
    if (closest)
        return fail(error, "unknown unit '%s' (did you mean '%s'?)", word, closest);
    if (!end || !is_known || limit->value < 0 || strchr(",.", *word ? *word : ' '))
        return fail(error, "'%s' is not an amount; write it as in 20ms, 250kB, 5000/s, 1%% or 10", text);
    limit->value *= unit.scale;
    limit->unit = unit.name;
    return true;
}

/* One word is a path, unless it is plainly a script. */
static bool check_ready(const char *text, GError **error) {
    const char *scheme = strstr(text, "://"), *path = scheme ? strchr(scheme + strlen("://"), '/') : NULL;
    if (*text == '/' || g_str_has_prefix(text, "./") || strpbrk(text, " \n"))
        return true;
    return fail(error, "'%s' is neither a path nor a command (did you mean '%s%s'?)", text, path ? "" : "/",
                path     ? path
                : scheme ? ""
                         : text);
}

static bool parse_count(const Setting *setting, const char *text, unsigned *count, GError **error) {
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(text, 10, setting->min, setting->max, &number, NULL))
        return fail(error, "'%s' is not a whole number from %.0f to %.0f", text, setting->min, setting->max);
    *count = number;
    return true;
}

static bool check_format(const char *text, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "time");
    g_strv_builder_addv(builder, (const char **)format_names());
    g_auto(GStrv) names = g_strv_builder_end(builder);
    int index = 0;
    return parse_word((const char *const *)names, text, &index, error);
}

static bool check_path(const char *text, GError **error) {
    g_auto(GStrv) segments = g_strsplit(text, "/", -1);
    if (g_path_is_absolute(text) || strv_has(segments, ".."))
        return fail(error, "'%s' leaves the project; give a path from the repository's root", text);
    return true;
}

static bool check_text(const Setting *setting, const char *text, GError **error) {
    if (!text[strspn(text, " \t\n")])
        return fail(error, "needs a value");
    switch (setting->kind) {
    case SETTING_PATH:
    case SETTING_PATHS:
        return check_path(text, error);
    case SETTING_READY:
        return check_ready(text, error);
    case SETTING_FORMAT:
        return check_format(text, error);
    case SETTING_PATTERN:
    case SETTING_SECTIONS:
        return pattern_check(text, setting->kind == SETTING_SECTIONS, error);
    case SETTING_SELECTOR:
        return strstr(text, "{regex}") ||
               fail(error, "the flags must contain {regex}, as in --benchmark_filter={regex}");
    default:
        return true;
    }
}

static void append(GStrv *list, const char *text) {
    size_t count = *list ? g_strv_length(*list) : 0;
    *list = g_renew(char *, *list, count + 2);
    (*list)[count] = g_strdup(text);
    (*list)[count + 1] = NULL;
}

bool setting_assign(const Setting *setting, void *owner, const char *text, GError **error) {
    void *field = (char *)owner + setting->offset;
    bool flag = false;
    int index = 0;
    if (!check_text(setting, text, error))
        return false;
    switch (setting->kind) {
    case SETTING_PERCENT:
        return parse_percent(setting, text, field, error);
    case SETTING_DURATION:
        return (duration_parse(text, field) && *(double *)field > 0) ||
               fail(error, "'%s' is not a length of time; write it as in 30s, 10m or 1h", text);
    case SETTING_FLOOR:
        return parse_floor(text, owner, error);
    case SETTING_LIMIT:
        return parse_limit(text, field, error);
    case SETTING_COUNT:
        return parse_count(setting, text, field, error);
    case SETTING_FLAG:
        return parse_flag(text, field, error);
    case SETTING_SWITCH:
        if (!parse_flag(text, &flag, error))
            return false;
        *(Switch *)field = flag ? SWITCH_ON : SWITCH_OFF;
        return true;
    case SETTING_CHOICE:
        return parse_word(setting->words, text, field, error);
    case SETTING_EITHER:
        if (!parse_word(setting->words, text, &index, error))
            return false;
        *(bool *)field = index;
        return true;
    default:
        if (setting_is_list(setting))
            append(field, text);
        else
            replace_string(field,
                           setting->kind == SETTING_FORMAT ? g_ascii_strdown(text, -1) : g_strdup(text));
        return true;
    }
}

char *setting_value(const Setting *setting, const void *owner) {
    const void *field = (const char *)owner + setting->offset;
    switch (setting->kind) {
    case SETTING_PERCENT:
    case SETTING_DURATION:
        return g_strdup_printf("%.12g", *(const double *)field);
    case SETTING_FLOOR: {
        const Rule *rule = owner;
        return g_strdup_printf("%.12g%s", rule->floor, rule->floor_unit ? rule->floor_unit : "");
    }
    case SETTING_LIMIT: {
        const Limit *limit = field;
        return limit->unit ? g_strdup_printf("%.12g%s", limit->value, limit->unit) : g_strdup("");
    }
    case SETTING_COUNT:
    case SETTING_SWITCH:
    case SETTING_CHOICE:
        return g_strdup_printf("%u", *(const unsigned *)field);
    case SETTING_FLAG:
    case SETTING_EITHER:
        return g_strdup_printf("%d", *(const bool *)field);
    case SETTING_SUITES:
    case SETTING_RULES:
        return g_strdup("");
    default:
        if (!*(const void *const *)field)
            return g_strdup("");
        return setting_is_list(setting) ? g_strjoinv("\n", *(const GStrv *)field)
                                        : g_strdup(*(char *const *)field);
    }
}
