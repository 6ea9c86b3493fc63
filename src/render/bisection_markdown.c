#include "render/bisection.h"

#include "base/text.h"
#include "render/bisection_text.h"
#include "render/markup.h"

static const char *const step_icons[] = {
    [STEP_CULPRIT] = "🔴",    [STEP_BROKEN] = "🟠", [STEP_NOISY] = "🟠",
    [STEP_GRADUAL] = "🟠", [STEP_FIX] = "🟢",
};

/* A bare whole id is what GitHub turns into a link. */
static void add_table_line(GString *out, const Step *step, bool is_first) {
    g_auto(StepText) text = step_text(step);
    g_autoptr(GString) commits = g_string_new(NULL);
    if (is_first && strchr(text.place, '.'))
        g_string_printf(commits, "after %s, up to %s<br>", step->before, step->commit);
    else if (is_first)
        g_string_printf(commits, "%s ", step->commit);
    markup_text(commits, is_first ? text.about : "");
    const char *icon = is_first ? step_icons[step->kind] : "";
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
