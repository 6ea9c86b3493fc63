#include <criterion/criterion.h>

#include "trend/drift_start.h"
#include "trend/steps.h"

Test(drift_start, tells_releases_from_other_tags) {
    const char *const releases[] = {"v1",          "v1.2.3",         "1.4",
                                    "V2.0",        "jq-1.7.1",       "go1.22.0",
                                    "curl-8_5_0",  "parser/v0.3.0",  "@acme/ui@2.1.0",
                                    "release-3.2", "v1.0.0+build.5", "2024.10.1",
                                    "1.2.post1",   "4.1.9.Final",    "libxml2-2.9.1",
                                    "preact-10.1"};
    const char *const others[] = {"nightly",       "latest",      "v1.0.0-rc.1", "v2.0.0-beta",
                                  "1.0a1",         "go1.22rc1",   "1.0.dev3",    "nightly-2026.01.02",
                                  "20260102",      "build-1.17",  "b4021",       "v20260102",
                                  "v1.2.3-4-gabc", "v1.0-rc-1.2", "v1.0`x`",     "v1.0.0-1.2"};
    for (size_t i = 0; i < G_N_ELEMENTS(releases); i++)
        cr_expect(tag_is_release(releases[i]), "%s", releases[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        cr_expect(!tag_is_release(others[i]), "%s", others[i]);
}

/* A job with no paired change, unless `link` is a number: that is its log ratio to the commit before. */
static void add_job(Timeline *timeline, unsigned commit, const char *cpu, double value, double link) {
    g_autoptr(Record) record = record_new();
    record->commit = g_strdup_printf("%07u", commit);
    record->machine.cpu = g_strdup(cpu);
    RecordRow *row =
        record_add_row(record, &(RecordRow){{"micro", "parse", "time", "s"}, .better = BETTER_LOWER});
    if (!isnan(link)) {
        record->references[REFERENCE_PREVIOUS] = g_strdup_printf("%07u", commit - 1);
        row->changes[REFERENCE_PREVIOUS] = (PairedChange){(float)link, 0.0125F, 30};
    }
    record_add_value(record, value);
    timeline_add(timeline, record);
}

Test(drift_start, another_machine_is_no_drift_and_hides_none) {
    g_autoptr(Plan) plan = plan_new();
    for (int creeps = 0; creeps < 2; creeps++) {
        g_autoptr(Timeline) timeline = timeline_new(plan);
        for (unsigned commit = 0; commit < 18; commit++) {
            double level = creeps && commit > 5 ? pow(1.02, commit - 5) : 1;
            add_job(timeline, commit, commit < 5 ? "fast" : "slow",
                    (commit < 5 ? 1 : 1.5) * level * (1 + 0.002 * sin(commit)), NAN);
        }
        g_autoptr(History) history = history_of_timeline(timeline, NULL);
        const HistorySeries *series = history_series(history, 0);
        cr_expect_float_eq(series->drift, creeps ? 0.268 : 0, 0.01);
        cr_expect_eq(series->drifted, creeps);
        cr_expect_str_eq(series->drift_start, "0000005");
    }
}

/* Each link is as noisy as a record allows at the default threshold, and whole jobs differ by 30%. */
static unsigned count_warnings(unsigned merges, double change) {
    g_autoptr(Plan) plan = plan_new();
    GRand *random = g_rand_new_with_seed(7);
    unsigned warnings = 0;
    for (unsigned trial = 0; trial < 200; trial++) {
        g_autoptr(Timeline) timeline = timeline_new(plan);
        for (unsigned commit = 0; commit <= merges; commit++) {
            double normal = sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
            add_job(timeline, commit, "shared", pow(1 + change, commit) * g_rand_double_range(random, 1, 1.3),
                    commit ? log1p(change) + 0.0125 * normal : NAN);
        }
        g_autoptr(History) history = history_of_timeline(timeline, NULL);
        warnings += history_series(history, 0)->drifted;
    }
    g_rand_free(random);
    return warnings;
}

Test(drift_start, noisy_links_show_a_creep_and_rarely_make_one_up) {
    unsigned found = count_warnings(12, 0.02), made_up = count_warnings(90, 0);
    cr_log_info("of 200: %u creeps found, %u made up", found, made_up);
    cr_expect_geq(found, 180);
    cr_expect_leq(made_up, 2);
}
