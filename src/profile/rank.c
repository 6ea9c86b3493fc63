#include "profile/rank.h"

#include "base/file.h"

enum { LONGEST_FUNCTION = 3000 };

static bool is_word_character(char character) {
    return g_ascii_isalnum(character) || character == '_';
}

/* Whether `word` is in `text` as a whole identifier. Returns its end there, or NULL. */
static const char *find_identifier(const char *text, const char *word) {
    for (const char *at = text; *word && (at = strstr(at, word)); at++)
        if ((at == text || !is_word_character(at[-1])) && !is_word_character(at[strlen(word)]))
            return at + strlen(word);
    return NULL;
}

/* "lex" of "ns::Parser<char>::lex<int>" or "pkg.(*Parser).lex". */
static char *bare_name(const char *function) {
    const char *end = function + strlen(function);
    for (int depth = 0; end > function && (depth > 0 || end[-1] == '>'); end--)
        depth += (end[-1] == '>') - (end[-1] == '<');
    const char *start = end;
    while (start > function && is_word_character(start[-1]))
        start--;
    return g_strndup(start, end - start);
}

static size_t indent_of(const char *line) {
    return strspn(line, " \t");
}

static bool could_define(const char *line, const char *name) {
    const char *after = find_identifier(line, name);
    after = after ? after + indent_of(after) : NULL;
    return after && *after && strchr("(<[", *after) && !g_str_has_suffix(line, ";");
}

/* The line after the last that is indented under `first`. A parameter list may close level with it. */
static size_t indented_end(char *const *lines, size_t first) {
    size_t end = first + 1, indent = indent_of(lines[first]);
    for (size_t at = end; lines[at]; at++) {
        char start = lines[at][indent_of(lines[at])];
        if (!start || strchr("{)#", start))
            continue;
        if (indent_of(lines[at]) <= indent)
            break;
        end = at + 1;
    }
    return end;
}

/* The line after the brace that closes the first to open, or 0 if none does. */
static size_t braced_end(char *const *lines, size_t first) {
    int depth = 0;
    for (size_t at = first; lines[at] && at - first < LONGEST_FUNCTION; at++) {
        bool is_quoted = false;
        for (const char *next = lines[at]; *next && (is_quoted || !g_str_has_prefix(next, "//")); next++) {
            bool is_literal = next > lines[at] && (next[-1] == '\\' || (next[-1] == '\'' && next[1] == '\''));
            is_quoted ^= *next == '"' && !is_literal;
            if (is_quoted || is_literal)
                continue;
            depth += (*next == '{') - (*next == '}');
            if (depth <= 0 && (*next == '}' || *next == ';'))
                return at + 1;
        }
    }
    return 0;
}

static size_t block_end(char *const *lines, size_t first) {
    size_t end = find_identifier(lines[first], "def") ? 0 : braced_end(lines, first);
    return end ? end : indented_end(lines, first);
}

static GStrv trimmed_lines(const char *text) {
    GStrv lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        g_strchomp(*line);
    return lines;
}

/* The most lines from the start of `block` that stand together anywhere in `lines`. */
static size_t longest_match(char *const *lines, char *const *block, size_t length) {
    size_t longest = 0;
    for (; *lines; lines++) {
        size_t count = 0;
        while (count < length && same(lines[count], block[count]))
            count++;
        longest = MAX(longest, count);
    }
    return longest;
}

static bool holds_code(const char *line) {
    line += strspn(line, " \t{}");
    return *line && !g_str_has_prefix(line, "//") && !g_str_has_prefix(line, "/*") &&
           !g_str_has_prefix(line, "* ") && !g_str_has_prefix(line, "*/") && !g_str_has_prefix(line, "# ");
}

/* The line with the most samples after `first` and up to `end`, or 0. Given `lines`, only one that
 * `base_lines` lacks. */
static unsigned busiest_line(const SampledLine *sampled, size_t count, size_t first, size_t end, GStrv lines,
                             GStrv base_lines) {
    SampledLine busiest = {0, -1};
    for (const SampledLine *each = sampled; each < sampled + count; each++)
        if (each->line > first && each->line <= end && each->weight > busiest.weight &&
            !(lines && strv_has(base_lines, lines[each->line - 1])))
            busiest = *each;
    return busiest.line;
}

static unsigned first_code_line(char *const *lines, size_t first, size_t end) {
    for (size_t at = first; at < end; at++)
        if (holds_code(lines[at]))
            return at + 1;
    return first + 1;
}

SourcePlace source_locate(const char *base, const char *head, const char *function,
                          const SampledLine *sampled, size_t count) {
    /* Optimised code has stray lines of its neighbours', so the middle one is the safest. */
    unsigned line = sampled[(count - 1) / 2].line;
    g_auto(GStrv) lines = trimmed_lines(head), base_lines = trimmed_lines(base);
    g_autofree char *name = bare_name(function);
    size_t first = 0, end = 0;
    /* The outermost wins, since a recursive call may look like a definition. */
    for (size_t at = line <= g_strv_length(lines) ? line : 0; at-- > 0 && line - at < LONGEST_FUNCTION;)
        if (could_define(lines[at], name) && block_end(lines, at) >= line) {
            first = at;
            end = block_end(lines, at);
        }
    if (end == 0)
        return (SourcePlace){busiest_line(sampled, count, 0, G_MAXUINT, NULL, NULL)};
    size_t kept = longest_match(base_lines, lines + first, end - first);
    if (kept == end - first)
        return (SourcePlace){busiest_line(sampled, count, first, end, NULL, NULL)};
    unsigned busiest = busiest_line(sampled, count, first + kept, end, lines, base_lines);
    return (SourcePlace){busiest ? busiest : first_code_line(lines, first + kept, end), true};
}

enum { MOST_HOTSPOTS = 20, MOST_STACKS = 2000, MOST_SOURCE_BYTES = 16 << 20, SHORTEST_NAME = 3 };

/* Of the base's time, and of the largest gain. Less is within the noise of a few thousand samples. */
static const double least_gain = 0.005, least_part_of_top = 0.05;

/* An edited caller and the function that it now calls more often gain the same time, give or take noise. */
static const double edited_advantage = 1.4;

static bool is_benchmark_frame(const Frame *frame, const void *word) {
    static const char *const marks[] = {"bench", "bm_", "test_", "time_"};
    if (!find_identifier(frame->function, word))
        return false;
    g_autofree char *lower = g_ascii_strdown(frame->function, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (strstr(lower, marks[i]))
            return true;
    return false;
}

bool rank_focus(Stacks *const sides[SIDE_COUNT], const char *name, bool ran_alone) {
    g_autofree char *plain = g_strcanon(g_strdup(name), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", ' ');
    g_auto(GStrv) words = g_strsplit(plain, " ", -1);
    const char *best = NULL;
    double least = INFINITY;
    /* Of a package, a class and a method, the method holds the least. Next to nothing means that it only sets
     * the work up. Without its callers, the stacks were not unwound, and do not show what it calls either. */
    for (char **word = words; *word; word++) {
        if (strlen(*word) < SHORTEST_NAME ||
            !stacks_show_callers(sides[SIDE_BASE], is_benchmark_frame, *word) ||
            !stacks_show_callers(sides[SIDE_HEAD], is_benchmark_frame, *word))
            continue;
        double base =
            stacks_weight_where(sides[SIDE_BASE], is_benchmark_frame, *word) / sides[SIDE_BASE]->total;
        double head =
            stacks_weight_where(sides[SIDE_HEAD], is_benchmark_frame, *word) / sides[SIDE_HEAD]->total;
        if (fmin(base, head) >= 0.02 && base + head < least) {
            least = base + head;
            best = *word;
        }
    }
    for (Side side = 0; best && side < SIDE_COUNT; side++)
        stacks_keep_inside(sides[side], is_benchmark_frame, best, ran_alone);
    return best != NULL;
}

typedef struct {
    const Frame *frame; /* one of the head's, if it has any */
    GArray *lines;      /* SampledLine: where the head was sampled in it, in rising order */
    bool is_on_head, is_located;
    SourcePlace place;
    double shares[SIDE_COUNT];
} Function;

typedef struct {
    Stacks *const *sides;
    GHashTable *ambiguous; /* names that one side has in several files */
    GHashTable *functions; /* by key */
    GHashTable *of_frame;
    GHashTable *stacks; /* folded text to its Hotspot */
} Ranking;

static void function_free(gpointer function) {
    g_array_unref(((Function *)function)->lines);
    g_free(function);
}

static void find_ambiguous(Ranking *ranking, const Stacks *stacks) {
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < stacks->frames->len; i++) {
        const Frame *frame = stacks->frames->pdata[i];
        gpointer file = NULL;
        if (g_hash_table_lookup_extended(files, frame->function, NULL, &file) && !same(file, frame->file))
            g_hash_table_add(ranking->ambiguous, frame->function);
        g_hash_table_insert(files, frame->function, frame->file);
    }
}

/* By name where that is enough, so that a function that moved to another file is still the same. */
static void list_functions(Ranking *ranking, Side side) {
    const GPtrArray *frames = ranking->sides[side]->frames;
    for (size_t i = 0; i < frames->len; i++) {
        const Frame *frame = frames->pdata[i];
        const char *file = g_hash_table_contains(ranking->ambiguous, frame->function) ? frame->file : NULL;
        g_autofree char *key = g_strconcat(frame->function, "\n", file, NULL);
        Function *function = g_hash_table_lookup(ranking->functions, key);
        if (!function) {
            function = g_new0(Function, 1);
            function->lines = g_array_new(false, false, sizeof(SampledLine));
            g_hash_table_insert(ranking->functions, g_steal_pointer(&key), function);
        }
        if (!function->is_on_head || frame->file)
            function->frame = frame;
        function->is_on_head = side == SIDE_HEAD;
        g_hash_table_insert(ranking->of_frame, (Frame *)frame, function);
    }
}

static void add_sample(GArray *lines, unsigned line, double weight) {
    size_t at = 0;
    while (at < lines->len && g_array_index(lines, SampledLine, at).line < line)
        at++;
    if (at == lines->len || g_array_index(lines, SampledLine, at).line != line)
        g_array_insert_vals(lines, at, &(SampledLine){line}, 1);
    g_array_index(lines, SampledLine, at).weight += weight;
}

/* A line's samples include those of what it calls. */
static void weigh_lines(const Ranking *ranking) {
    const GArray *stacks = ranking->sides[SIDE_HEAD]->stacks;
    for (size_t i = 0; i < stacks->len; i++) {
        const Stack *stack = &g_array_index(stacks, Stack, i);
        for (size_t j = 0; j < stack->frames->len; j++) {
            const Frame *frame = stack->frames->pdata[j];
            if (frame->file)
                add_sample(((Function *)g_hash_table_lookup(ranking->of_frame, frame))->lines, frame->line,
                           stack->weight);
        }
    }
}

static bool is_edited(const Ranking *ranking, Function *function) {
    const Frame *frame = function->frame;
    if (function->is_located || !function->is_on_head || !frame->file || function->lines->len == 0)
        return function->place.is_edited;
    g_autofree char *base_path = g_build_filename(ranking->sides[SIDE_BASE]->tree, frame->file, NULL);
    g_autofree char *head_path = g_build_filename(ranking->sides[SIDE_HEAD]->tree, frame->file, NULL);
    g_autofree char *base = file_read_text(base_path, MOST_SOURCE_BYTES, NULL);
    g_autofree char *head = file_read_text(head_path, MOST_SOURCE_BYTES, NULL);
    function->place = source_locate(base ? base : "", head ? head : "", frame->function,
                                    &g_array_index(function->lines, SampledLine, 0), function->lines->len);
    function->is_located = true;
    return function->place.is_edited;
}

/* Time in a library belongs to the project's function that called it, which is where it can be mended. It
 * also counts for the nearest caller that the change edited. */
static void charge(const Ranking *ranking, Side side, const GPtrArray *frames, double share) {
    Function *own = NULL, *edited = NULL;
    for (size_t i = frames->len; i-- > 0 && !edited;) {
        Function *function = g_hash_table_lookup(ranking->of_frame, frames->pdata[i]);
        if (!own && ((const Frame *)frames->pdata[i])->is_own)
            own = function;
        edited = is_edited(ranking, function) ? function : NULL;
    }
    own = own ? own : g_hash_table_lookup(ranking->of_frame, frames->pdata[frames->len - 1]);
    own->shares[side] += share;
    if (edited && edited != own)
        edited->shares[side] += share;
}

static void fold(const Ranking *ranking, Side side, const GPtrArray *frames, double share, Profile *profile) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < frames->len; i++)
        g_string_append_printf(text, "%s%s", i ? ";" : "", ((const Frame *)frames->pdata[i])->function);
    Hotspot *stack = g_hash_table_lookup(ranking->stacks, text->str);
    if (!stack) {
        stack = hotspots_add(profile->stacks, text->str, 0, 0);
        g_hash_table_insert(ranking->stacks, stack->function, stack);
    }
    *(side == SIDE_BASE ? &stack->base : &stack->head) += share;
}

static int descending(double first, double second) {
    return (first < second) - (first > second);
}

static double gain_of(const Hotspot *hotspot) {
    return hotspot->head - hotspot->base;
}

static int compare_gains(gconstpointer a, gconstpointer b) {
    return descending(gain_of(*(Hotspot *const *)a), gain_of(*(Hotspot *const *)b));
}

static int compare_sizes(gconstpointer a, gconstpointer b) {
    const Hotspot *first = *(Hotspot *const *)a, *second = *(Hotspot *const *)b;
    return descending(first->base + first->head, second->base + second->head);
}

static double score_of(const Function *function) {
    return (function->shares[SIDE_HEAD] - function->shares[SIDE_BASE]) *
           (function->place.is_edited ? edited_advantage : 1);
}

static int compare_scores(gconstpointer a, gconstpointer b) {
    int order = descending(score_of(a), score_of(b));
    return order ? order
                 : strcmp(((const Function *)a)->frame->function, ((const Function *)b)->frame->function);
}

static void drop_small_gains(GPtrArray *hotspots) {
    size_t kept = MIN(1, hotspots->len);
    while (kept < MIN(hotspots->len, MOST_HOTSPOTS) &&
           gain_of(hotspots->pdata[kept]) >=
               fmax(least_gain, least_part_of_top * gain_of(hotspots->pdata[0])))
        kept++;
    g_ptr_array_set_size(hotspots, kept);
}

void rank_functions(Stacks *const sides[SIDE_COUNT], double ratio, Profile *profile) {
    g_autoptr(GHashTable) ambiguous = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, function_free);
    g_autoptr(GHashTable) of_frame = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) folded = g_hash_table_new(g_str_hash, g_str_equal);
    Ranking ranking = {sides, ambiguous, functions, of_frame, folded};
    for (Side side = 0; side < SIDE_COUNT; side++)
        find_ambiguous(&ranking, sides[side]);
    for (Side side = 0; side < SIDE_COUNT; side++)
        list_functions(&ranking, side);
    weigh_lines(&ranking);
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < sides[side]->stacks->len; i++) {
            const Stack *stack = &g_array_index(sides[side]->stacks, Stack, i);
            double share = stack->weight / sides[side]->total * (side == SIDE_HEAD ? ratio : 1);
            charge(&ranking, side, stack->frames, share);
            fold(&ranking, side, stack->frames, share, profile);
        }
    g_ptr_array_sort(profile->stacks, compare_sizes);
    g_ptr_array_set_size(profile->stacks, MIN(profile->stacks->len, MOST_STACKS));

    g_autoptr(GList) ranked = g_list_sort(g_hash_table_get_values(functions), compare_scores);
    for (const GList *link = ranked; link && profile->hotspots->len < MOST_HOTSPOTS; link = link->next) {
        const Function *function = link->data;
        Hotspot *hotspot = hotspots_add(profile->hotspots, function->frame->function,
                                        function->shares[SIDE_BASE], function->shares[SIDE_HEAD]);
        hotspot->file = function->is_on_head ? g_strdup(function->frame->file) : NULL;
        hotspot->line = function->place.line;
    }
    drop_small_gains(profile->hotspots);
}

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
    g_ptr_array_sort(profile->hotspots, compare_gains);
    drop_small_gains(profile->hotspots);
}
