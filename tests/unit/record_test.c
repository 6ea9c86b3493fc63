#include <criterion/criterion.h>

#include "base/file.h"
#include "formats/history.h"
#include "formats/record.h"
#include "render/history.h"
#include "stats/jumps.h"
#include "stats/summary.h"
#include "trend/steps.h"

/* Never edit this file: stores hold records like it for good. */
static char *first_version(void) {
    return file_read_text(BENCHGATE_SOURCE
                          "/tests/fixtures/records/20260301T120500Z-3f786850e387-e1f2a3-9c0d1e-5eed0001.json",
                          LIMIT_INPUT_BYTES, NULL);
}

Test(record, version_one_opens) {
    g_autofree char *text = first_version();
    g_autoptr(Record) record = record_parse(text, NULL, NULL);
    cr_assert(record && record->rows->len == 3);
    cr_assert(record->shard == 2 && record->shards == 3 && record->time - record->commit_time == 300);
    g_autofree char *class = machine_class(&record->machine);
    cr_assert_str_eq(class, "AMD EPYC 7763, 4 cores, NVIDIA H100, driver 580.65");
    const RecordRow *row = record_row(record, 0);
    cr_assert(same(row->id.metric, "time") && same(row->was, "micro/parse") && row->better == BETTER_LOWER);
    cr_assert(row->value_count == 3 && record_values(record, row)[1] == 1.19e-6);
    cr_assert(row->changes[REFERENCE_PIN].log_ratio == 0.1989F &&
              row->changes[REFERENCE_PREVIOUS].rounds == 30);
    cr_assert(record_row(record, 1)->better == BETTER_HIGHER && record_row(record, 2)->role == ROLE_COUNT);
    g_autofree char *again = record_to_json(record);
    cr_assert_str_eq(again, text);
}

Test(record, any_damage_is_refused_or_harmless) {
    static const char *const scraps[] = {"", "0", "-", "null", "1e999", "1e38", "\"\"", "[", "]", "{}", ","};
    g_autofree char *text = first_version();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Plan) plan = plan_new();
    g_autoptr(Timeline) timeline = timeline_new(plan);
    for (int i = 0; i < 3000; i++) {
        g_autoptr(GString) damaged = g_string_new(text);
        int at = g_rand_int_range(random, 0, damaged->len - 8);
        g_string_erase(damaged, at, g_rand_int_range(random, 0, 8));
        g_string_insert(damaged, at, scraps[i % G_N_ELEMENTS(scraps)]);
        g_autoptr(GError) error = NULL;
        g_autoptr(Record) record = record_parse(damaged->str, NULL, &error);
        cr_assert(!record != !error);
        if (record)
            timeline_add(timeline, record);
    }
    g_autoptr(History) history = history_of_timeline(timeline, "2b66fd261ee5c6cfc8de7fa466bab600bcfe4f69");
    g_autofree char *json = history_to_json(history), *table = render_history_terminal(history);
    g_autoptr(cJSON) parsed = json_parse(json, NULL);
    cr_assert(parsed && timeline->records > 100 && strstr(table, "parse_json"));
}

Test(record, the_trimmed_mean_ignores_a_disturbed_round) {
    /* Winsorized, these are 3 3 3 4 5 6 7 8 8 8, whose squared deviations sum to 42.5. */
    Trimmed trimmed = trimmed_mean_of((double[]){1, 2, 3, 4, 5, 6, 7, 8, 9, 1000}, 10);
    cr_assert_float_eq(trimmed.mean, 5.5, 1e-12);
    cr_assert_float_eq(trimmed.error, sqrt(42.5 / 30), 1e-12);
}

Test(record, close_jumps_are_told_apart_and_a_spike_is_none) {
    double values[60];
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        values[i] = 0.003 * sin(i * i) + (i >= 20) * 0.2 - (i >= 26) * 0.4 + (i == 45);
    g_autoptr(GArray) jumps = jumps_find(values, G_N_ELEMENTS(values), &(JumpSearch){1e-6, 0.05});
    cr_assert_eq(jumps->len, 2);
    cr_assert(g_array_index(jumps, Jump, 0).at == 20 && g_array_index(jumps, Jump, 1).at == 26);
    cr_assert_float_eq(g_array_index(jumps, Jump, 1).size, -0.4, 0.01);
}
