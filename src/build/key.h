/* All that can be known to go into a build before it runs. What it turns out to read is in inputs.h. */
#pragma once

#include "build/build.h"
#include "build/states.h"

/* For a tree that has been set up, of which `listing` is the products_list. */
char *key_of(const Build *build, const BuildSpec *spec, const GArray *listing, States *states);

/* The variables, as NAME=VALUE, whose values must not be stored. */
GStrv secret_variables(void);
