/* Compares result files that were made elsewhere. */
#pragma once

#include "config/flags.h"
#include "model/report.h"

/* Each side is a file, or a folder in which each file is one process. `config` may be NULL, and then
 * .benchgate.yml applies if the current folder or its repository has one. `suite` names the config's suite
 * whose rules and way of reading apply; NULL is its only one. */
Report *compare_files(const char *const paths[SIDE_COUNT], const char *config, const char *suite,
                      const PlanFlags *flags, GError **error);
