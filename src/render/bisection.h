/* A bisection in each medium. */
#pragma once

#include "model/bisection.h"
#include "render/markdown.h"

/* Safe to print, in the sense of log_safe. The failure of an error is left to the caller. */
char *render_bisection_terminal(const Bisection *bisection, bool colour);

char *render_bisection_markdown(const Bisection *bisection, const MarkdownOptions *options);
