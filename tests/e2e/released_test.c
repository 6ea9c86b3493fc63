/* Reports and records that a release wrote open whole, and mean what they meant to it.
 * tests/fixtures/write-released.sh makes them. */
#include "support/sandbox.h"

#define RELEASED BENCHGATE_SOURCE "/tests/fixtures/released"

/* Allows for another libm, or another order of additions. */
static const double relative_tolerance = 1e-9;

static bool is_same_value(const cJSON *expected, const cJSON *actual) {
    if (!cJSON_IsNumber(expected) || !cJSON_IsNumber(actual))
        return cJSON_Compare(expected, actual, true);
    return fabs(actual->valuedouble - expected->valuedouble) <=
           relative_tolerance * fabs(expected->valuedouble);
}

/* An object may gain fields. A list keeps its length and its order. */
static void expect_subset(const cJSON *expected, const cJSON *actual, const char *path) {
    if (!actual) {
        cr_expect_fail("%s is missing", path);
        return;
    }
    if (cJSON_IsObject(expected) && cJSON_IsObject(actual)) {
        for (const cJSON *field = expected->child; field; field = field->next) {
            g_autofree char *inner = g_strdup_printf("%s.%s", path, field->string);
            expect_subset(field, cJSON_GetObjectItemCaseSensitive(actual, field->string), inner);
        }
        return;
    }
    if (cJSON_IsArray(expected) && cJSON_IsArray(actual)) {
        int count = cJSON_GetArraySize(expected);
        cr_expect_eq(cJSON_GetArraySize(actual), count, "%s has %d entries, not %d", path,
                     cJSON_GetArraySize(actual), count);
        for (int i = 0; i < count; i++) {
            g_autofree char *inner = g_strdup_printf("%s[%d]", path, i);
            expect_subset(cJSON_GetArrayItem(expected, i), cJSON_GetArrayItem(actual, i), inner);
        }
        return;
    }
    g_autofree char *wanted = json_print_compact(expected);
    g_autofree char *found = json_print_compact(actual);
    cr_expect(is_same_value(expected, actual), "%s is %s, not %s", path, found, wanted);
}

/* Compares the last command's output with the release's: expected/NAME.json, or the report of that name if
 * the release printed it back unchanged. */
static void expect_released_output(Sandbox *sandbox, const char *name) {
    g_autofree char *printed = g_strdup_printf(RELEASED "/expected/%s.json", name);
    g_autofree char *report = g_strdup_printf(RELEASED "/reports/%s.json", name);
    g_autoptr(cJSON) expected =
        sandbox_read_json(sandbox, g_file_test(printed, G_FILE_TEST_EXISTS) ? printed : report);
    g_autoptr(cJSON) actual = json_parse(sandbox->out, NULL);
    cr_assert(actual, "the output for %s is not JSON:\n%s", name, sandbox->out);
    expect_subset(expected, actual, name);
}

Test(released, reports_keep_their_status_and_every_field) {
    const struct {
        const char *name;
        int status;
    } reports[] = {
        {"pass", 0},          {"fail", 1},        {"unsettled", 0},     {"unsettled-blocking", 1},
        {"base-broken", 0},   {"head-broken", 2}, {"nothing-gated", 0}, {"ungated-suite", 0},
        {"skipped-suite", 0}, {"drift", 1},       {"shared-name", 0},   {"shared-name-by-order", 0},
    };
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < G_N_ELEMENTS(reports); i++) {
        const char *name = reports[i].name;
        int status = sandbox_run(sandbox, "benchgate report '%s/reports/%s.json' --json -", RELEASED, name);
        cr_expect_eq(status, reports[i].status, "%s exits with %d, not %d\n%s", name, status,
                     reports[i].status, sandbox->err);
        expect_released_output(sandbox, name);
    }
}

Test(released, shards_merge_as_they_did) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    assert_exits(1, sandbox, "benchgate report '%s'/reports/shard-[12].json --json -", RELEASED);
    expect_released_output(sandbox, "shards");
}

/* The repository that the records are of, with a copy of them in $ROOT/records. */
static Sandbox *recorded_project(void) {
    Sandbox *sandbox = sandbox_new();
    assert_exits(0, sandbox, "git pull -q --tags '%s/records.bundle' main", RELEASED);
    assert_exits(0, sandbox, "cp -r '%s/records' $ROOT", RELEASED);
    return sandbox;
}

Test(released, records_keep_their_series_steps_and_drift) {
    g_autoptr(Sandbox) sandbox = recorded_project();
    assert_exits(0, sandbox, "benchgate history --store ../records --json -");
    expect_released_output(sandbox, "history");
}

Test(released, records_keep_their_baselines) {
    g_autoptr(Sandbox) sandbox = recorded_project();
    assert_exits(0, sandbox, "benchgate baseline show --store ../records --json -");
    expect_released_output(sandbox, "show");
}
