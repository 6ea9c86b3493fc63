/* Pages that are one file each: they need no server and ask for nothing outside themselves. */
#pragma once

#include "base/json.h"
#include "model/history.h"
#include "model/report.h"

char *render_report_html(const Report *report);

/* It links to commits only where the repository's address is http or https. */
char *render_history_html(const History *history);

/* All but `title` are trusted assets. */
typedef struct {
    const char *title;
    const char *body, *style;
    const char *const *scripts; /* ends in NULL; they share one scope with page.js and chart.js */
} Page;

/* The whole document. Its scripts find `data` under that name. */
char *html_page(const Page *page, const cJSON *data);

/* Adds `text` as one printable line, or nothing if it is NULL or empty. */
void html_add_text(cJSON *object, const char *key, const char *text);

/* Adds a fraction, or nothing for NAN. JSON has no infinity, so that becomes a number that prints as one. */
void html_add_change(cJSON *object, const char *key, double change);

/* Adds numbers for the script's unpack(): whole multiples of a scale, with five digits or more, and null for
 * NAN. That is under half the size of the doubles, and whole numbers stay exact. The list is JSON inside a
 * string, so that a page parses only what it draws. */
void html_add_values(cJSON *object, const char *key, const double *values, size_t count);
