/* A project whose benchmarks report whatever a file says, so that no verdict depends on the machine. */
#pragma once

#include "support/sandbox.h"

/* The suite, for a config: it runs bench.sh, which prints each "Name nanoseconds" line of the file `times` as
 * Go would, takes a regex to select by, and appends its side and that regex to $ROOT/runs. */
#define SCRIPTED_SUITE "suites:\n  - name: micro\n    run: ./bench.sh\n"

/* A suite's key, for a test that is not about profiles: enough samples at once, where perf would take many
 * seconds to find them in a scripted benchmark. */
#define SCRIPTED_PROFILE "profile: echo main 4000"

/* Commits bench.sh, `times` ("A 100\nB 200") and the config, which may be NULL. */
Sandbox *scripted_project(const char *config);

/* Runs the gate on the working tree against HEAD with more flags, requires its status, and returns its
 * report. */
cJSON *run_gate(Sandbox *sandbox, int status, const char *flags);

/* The first row whose name ends in `name`, with this metric if one is given. */
const cJSON *find_row(const cJSON *report, const char *name, const char *metric);

/* The first issue of that kind, or NULL. */
const cJSON *find_issue(const cJSON *report, const char *kind);

#define assert_verdict(object, expected) cr_assert_str_eq(json_string(object, "verdict"), expected)
