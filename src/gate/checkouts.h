/* Result files may come from two places, and a benchmark may be named after a file's absolute path or a GPU's
 * number. */
#pragma once

#include "model/result.h"

/* If the names that only one side has differ just in the folder that they start from, gives those of the base
 * the head's folder. Both lists hold Results, and those of `base` may be replaced. */
bool checkouts_unify(GPtrArray *base, const GPtrArray *head, GError **error);

/* The same for nvbench's results, if each side ran on one GPU. */
bool devices_unify(GPtrArray *base, const GPtrArray *head, GError **error);
