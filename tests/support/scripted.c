#include "support/scripted.h"

Sandbox *scripted_project(const char *config) {
    Sandbox *sandbox = sandbox_new();
    sandbox_setenv(sandbox, "BENCHGATE_SEED", "1");
    sandbox_write(sandbox, "bench.sh",
                  "#!/bin/sh\necho \"$BENCHGATE_SIDE $1\" >>\"$ROOT/runs\"\n"
                  "awk -v only=\"$1\" '\"Benchmark\" $1 ~ only {\n"
                  "  if ($2 == \"FAIL\") { print \"--- FAIL: Benchmark\" $1; failed = 1 }\n"
                  "  else printf \"Benchmark%s 1 %.3f ns/op\\n\", $1, $2 }\n"
                  "  END { exit failed }' times\n");
    sandbox_write(sandbox, "times", "A 100\nB 200\n");
    if (config)
        sandbox_write(sandbox, ".benchgate.yml", config);
    sandbox_commit(sandbox, "base");
    return sandbox;
}

cJSON *run_gate(Sandbox *sandbox, int status, const char *flags) {
    assert_exits(status, sandbox, "benchgate run --json ../report.json --markdown ../comment.md %s", flags);
    return sandbox_read_json(sandbox, "../report.json");
}

const cJSON *find_row(const cJSON *report, const char *name, const char *metric) {
    const cJSON *rows = json_array(report, "comparisons"), *row = NULL;
    cJSON_ArrayForEach(row, rows)
        if (g_str_has_suffix(json_string(row, "name"), name) &&
            (!metric || same(json_string(row, "metric"), metric)))
            return row;
    cr_assert_fail("no row '%s' in %s", name, json_print(report));
    return NULL;
}

const cJSON *find_issue(const cJSON *report, const char *kind) {
    const cJSON *issues = json_array(report, "issues"), *issue = NULL;
    cJSON_ArrayForEach(issue, issues)
        if (same(json_string(issue, "kind"), kind))
            return issue;
    return NULL;
}
