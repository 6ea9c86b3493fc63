/* Text for a terminal or a job's log. */
#pragma once

#include "base/common.h"
#include "model/diagnosis.h"
#include "model/report.h"

/* Safe to print, in the sense of log_safe. */
char *render_terminal(const Report *report, bool colour);

/* The failure's message, then its command and output, indented. Not yet safe to print. */
char *failure_text(const Failure *failure);

/* The exit status; and for a report that could not judge, the error to print. */
int report_conclusion(const Report *report, GError **error);

/* `text` with its line breaks, but with nothing that a terminal or an Actions runner would obey. */
char *log_safe(const char *text);

/* Appends safe text and a line break. `colour` is an SGR code such as "1;31", or NULL. */
void log_append_line(GString *out, const char *text, const char *colour);

/* The same without the `backticks`, and nothing for an empty or NULL sentence. */
void log_append_sentence(GString *out, const char *sentence, const char *colour);

/* Safe to print, in the sense of log_safe. */
char *render_diagnosis(const Diagnosis *diagnosis);
