/* A bisection as JSON. What is read may come from a fork, so nothing in it is taken on trust: every commit
 * must be a whole id, and the caller checks that `revisions` are the ones that it asked for. */
#pragma once

#include "model/bisection.h"

char *bisection_to_json(const Bisection *bisection);
Bisection *bisection_parse(const char *text, GError **error);
