/* What the pages share. Users' text reaches a page only as JSON, which its script puts into text nodes. */
#include "render/html.h"

#include "base/text.h"

#include "assets/chart.js.inc"
#include "assets/page.css.inc"
#include "assets/page.html.inc"
#include "assets/page.js.inc"

/* How a Content-Security-Policy names the one script or style sheet that it allows. */
static char *policy_hash(const char *text) {
    guint8 digest[32];
    gsize length = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)text, -1);
    g_checksum_get_digest(checksum, digest, &length);
    return g_base64_encode(digest, length);
}

char *html_page(const Page *page, const cJSON *data) {
    g_autofree char *own_script = g_strjoinv("", (char **)page->scripts);
    g_autofree char *script = g_strconcat(page_js, chart_js, own_script, NULL),
                    *style = g_strconcat(page_css, page->style, NULL);
    g_autofree char *script_hash = policy_hash(script), *style_hash = policy_hash(style),
                    *title = g_markup_escape_text(page->title, -1), *printed = json_print_compact(data);
    /* With no "<" in it, JSON cannot end its script element or open a comment there. g_string_replace would
     * take quadratic time over a large page of C++ names. */
    g_auto(GStrv) parts = g_strsplit(printed, "<", -1);
    g_autofree char *json = g_strjoinv("\\u003c", parts);
    const char *const slots[][2] = {
        {"title", title},
        {"style", style},
        {"style-hash", style_hash},
        {"body", page->body},
        {"script", script},
        {"script-hash", script_hash},
        {"data", json},
        {"version", BENCHGATE_VERSION},
    };
    /* Odd pieces name slots. What fills one is never searched for more. */
    g_auto(GStrv) pieces = g_strsplit(page_html, "@@", -1);
    GString *out = g_string_new(NULL);
    for (size_t i = 0; pieces[i]; i++) {
        const char *piece = pieces[i];
        for (size_t slot = 0; i % 2 == 1 && slot < G_N_ELEMENTS(slots); slot++)
            if (same(pieces[i], slots[slot][0]))
                piece = slots[slot][1];
        g_string_append(out, piece);
    }
    return g_string_free(out, false);
}

void html_add_text(cJSON *object, const char *key, const char *text) {
    g_autofree char *line = text && *text ? text_printable(text, LIMIT_NAME_BYTES) : NULL;
    if (line)
        json_add_string(object, key, line);
}

void html_add_change(cJSON *object, const char *key, double change) {
    if (!isnan(change))
        json_add_number(object, key, CLAMP(change, -G_MAXFLOAT, G_MAXFLOAT));
}

static double scale_for(const double *values, size_t count) {
    double least = INFINITY;
    bool all_whole = true;
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]) && values[i] != 0) {
            least = fmin(least, fabs(values[i]));
            all_whole &= values[i] == rint(values[i]);
        }
    return all_whole ? 1 : pow(10, CLAMP(floor(log10(least)) - 4, -100, 0));
}

void html_add_values(cJSON *object, const char *key, const double *values, size_t count) {
    double scale = scale_for(values, count);
    g_autoptr(GString) list = g_string_new("[");
    for (size_t i = 0; i < count; i++) {
        double multiple = rint(values[i] / scale);
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append(list, i > 0 ? "," : "");
        g_string_append(list, isfinite(multiple) ? g_ascii_dtostr(digits, sizeof digits, multiple) : "null");
    }
    cJSON *packed = json_add_object(object, key);
    json_add_number(packed, "scale", scale);
    json_add_string(packed, "list", g_string_append_c(list, ']')->str);
}
