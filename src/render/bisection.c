#include "render/bisection.h"

#include "base/quantity.h"
#include "base/text.h"
#include "render/markup.h"
#include "render/terminal.h"

/* One step as plain, printable text. */
typedef struct {
    char *place, *about, *row, *before, *after, *change, *interval;
} StepText;

static void step_text_clear(StepText *text) {
    char *strings[] = {text->place, text->about,  text->row,     text->before,
                       text->after, text->change, text->interval};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StepText, step_text_clear)

enum { SHOWN_SKIPS = 5, SHOWN_NOTES = 20 };

static const struct {
    const char *mark, *colour, *icon;
    const char *remark; /* on a range of commits */
} kinds[] = {
    [STEP_CULPRIT] = {"✗", "31", "🔴"},
    [STEP_BROKEN] = {"?", "33", "🟠", "those before the last cannot be measured"},
    [STEP_NOISY] = {"?", "33", "🟠", "noise kept them from being told apart"},
    [STEP_GRADUAL] = {"?", "33", "🟠", "no single commit is past the threshold"},
    [STEP_FIX] = {"✓", "32", "🟢", "they made it better"},
};

static StepText step_text(const Step *step) {
    g_autofree char *path = row_id_path(&step->id), *name = text_printable(path, 120);
    g_autofree char *metric = text_printable(step->id.metric, 60), *unit = text_printable(step->id.unit, 20);
    g_autofree char *low = percent_change_format(step->low), *high = percent_change_format(step->high);
    bool is_one = step->kind == STEP_CULPRIT || (step->kind == STEP_FIX && step->commits == 1);
    double reference = fmin(step->base, step->head) > 0 ? fmin(step->base, step->head) : step->head;
    return (StepText){
        is_one ? g_strndup(step->commit, 7) : g_strdup_printf("%.7s..%.7s", step->before, step->commit),
        is_one ? text_printable(step->subject, 100)
               : g_strdup_printf("%u commit%s: %s", step->commits, plural(step->commits),
                                 kinds[step->kind].remark),
        same(metric, "time") ? g_strdup(name) : g_strconcat(name, " ", metric, NULL),
        quantity_format_like(step->base, unit, reference),
        quantity_format_like(step->head, unit, reference),
        percent_change_format(step->change),
        *low && *high && !same(low, high) ? percent_interval_format(step->low, step->high) : g_strdup(""),
    };
}

/* Whether step `index` is another row of the same commits as the step before it. */
static bool step_continues(const Bisection *bisection, size_t index) {
    const Step *step = bisection->steps->pdata[index],
               *previous = index ? bisection->steps->pdata[index - 1] : NULL;
    return previous && previous->kind == step->kind && same(previous->commit, step->commit) &&
           same(previous->before, step->before);
}

/* "2 commits made it worse". It holds nothing of the user's. */
static char *bisection_headline(const Bisection *bisection) {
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

/* Sentences with `backticks`: what was searched comes first. */
static GPtrArray *bisection_remarks(const Bisection *bisection) {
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

static void append_step(GString *out, const Step *step, bool is_first, bool colour) {
    g_auto(StepText) text = step_text(step);
    g_autofree char *title = g_strdup_printf("%s %s  %s", kinds[step->kind].mark, text.place, text.about);
    g_autofree char *figures =
        g_strdup_printf("    %s  %s → %s  %s  (%s%s%u rounds)", text.row, text.before, text.after,
                        text.change, text.interval, *text.interval ? ", " : "", step->rounds);
    if (is_first)
        log_append_line(out, title, colour ? kinds[step->kind].colour : NULL);
    log_append_line(out, figures, NULL);
}

char *render_bisection_terminal(const Bisection *bisection, bool colour) {
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < bisection->steps->len; i++)
        append_step(out, bisection->steps->pdata[i], !step_continues(bisection, i), colour);
    g_string_append(out, out->len ? "\n" : "");

    /* What was searched comes last here, beside the headline. */
    g_autoptr(GPtrArray) remarks = bisection_remarks(bisection);
    for (size_t i = 0; i < remarks->len; i++)
        log_append_sentence(out, remarks->pdata[(i + 1) % remarks->len], NULL);
    if (bisection->outcome != OUTCOME_ERROR) {
        g_autofree char *headline = bisection_headline(bisection);
        *headline = g_ascii_toupper(*headline);
        log_append_line(out, headline, colour ? "1" : NULL);
    }
    return g_string_free(out, false);
}

/* A bare whole id is what GitHub turns into a link. */
static void add_table_line(GString *out, const Step *step, bool is_first) {
    g_auto(StepText) text = step_text(step);
    g_autoptr(GString) commits = g_string_new(NULL);
    if (is_first && strchr(text.place, '.'))
        g_string_printf(commits, "after %s, up to %s<br>", step->before, step->commit);
    else if (is_first)
        g_string_printf(commits, "%s ", step->commit);
    markup_text(commits, is_first ? text.about : "");
    const char *icon = is_first ? kinds[step->kind].icon : "";
    const TableCell row[] = {{icon},
                             {commits->str, CELL_MARKDOWN},
                             {text.row, CELL_CODE},
                             {text.before},
                             {text.after},
                             {text.change},
                             {text.interval}};
    markup_table_row(out, row, G_N_ELEMENTS(row));
}

static void add_table(GString *out, const Bisection *bisection, size_t limit) {
    enum { LAST_LINE_BYTES = 60 };
    if (bisection->steps->len > 0)
        g_string_append(out, "| | Commit | Benchmark | Before | After | Change | 95% interval |\n"
                             "|-|:-|:-|-:|-:|-:|-:|\n");
    for (size_t i = 0; i < bisection->steps->len; i++) {
        size_t length = out->len;
        add_table_line(out, bisection->steps->pdata[i], !step_continues(bisection, i));
        if (out->len + LAST_LINE_BYTES > limit) {
            g_string_append_printf(g_string_truncate(out, length), "| | and %zu more | | | | | |\n",
                                   bisection->steps->len - i);
            break;
        }
    }
    g_string_append(out, bisection->steps->len ? "\n" : "");
}

static void add_failure(GString *out, const Failure *failure, size_t room) {
    g_autofree char *message = text_printable(failure->message, MIN(1000, room / 16 + 2));
    markup_text(out, message);
    g_string_append(out, "\n\n");
    g_autofree char *tail = failure->output ? text_tail(failure->output, 20) : NULL;
    if (tail && *tail && strlen(tail) < room / 4)
        markup_block(out, tail);
}

char *render_bisection_markdown(const Bisection *bisection, const MarkdownOptions *options) {
    static const char *const icons[] = {"✅", "🟡", "🔎", "💥"};
    size_t limit = options->max_bytes ? options->max_bytes : G_MAXSIZE / 2;
    g_autofree char *headline = bisection_headline(bisection);
    GString *out = g_string_new(NULL);
    g_string_printf(out, "### %s benchgate%s", icons[bisection->outcome], options->name ? "/" : "");
    markup_text(out, options->name ? options->name : "");
    g_string_append_printf(out, " bisect: %s\n\n", headline);
    if (bisection->failure.message)
        add_failure(out, &bisection->failure, limit / 2);

    g_autoptr(GPtrArray) remarks = bisection_remarks(bisection);
    g_autoptr(GString) ending = g_string_new(NULL);
    for (size_t i = 0; i < remarks->len; i++) {
        size_t length = ending->len;
        markup_sentence(g_string_append(ending, "- "), remarks->pdata[i]);
        if (g_string_append_c(ending, '\n')->len > limit / 4)
            g_string_truncate(ending, length);
    }
    if (options->footer)
        g_string_append_printf(ending, "\n%s\n", options->footer);
    add_table(out, bisection, limit - MIN(limit, ending->len));
    return g_string_free(g_string_append(out, ending->str), false);
}
