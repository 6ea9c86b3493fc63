#include "support/simulated_job.h"

#include "baseline/record.h"

char *simulated_commit(unsigned number) {
    return g_compute_checksum_for_data(G_CHECKSUM_SHA1, (const guchar *)&number, sizeof number);
}

double draw_normal(GRand *random) {
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

PairedChange simulate_change(const SimulatedRunner *runner, size_t series, double before, double after) {
    Series rounds;
    series_init(&rounds, &(RowId){"", "", "time", "s"}, BETTER_UNKNOWN, ROLE_MEASURE);
    rounds.paired = true;
    rounds.status[SIDE_BASE] = rounds.status[SIDE_HEAD] = STATUS_OK;
    for (unsigned round = 0, total = runner->change_rounds; round < total; round++) {
        Side first = g_rand_boolean(runner->random) ? SIDE_BASE : SIDE_HEAD;
        for (Side turn = 0; turn < SIDE_COUNT; turn++) {
            Side side = (first + turn) % SIDE_COUNT;
            series_add(&rounds, side,
                       (Sample){(side == SIDE_BASE ? before : after) * runner->draw(series, runner->data)});
        }
        if (round + 1 == PAIRED_ROUNDS && total == PAIRED_ROUNDS)
            total = paired_rounds_needed(&rounds, 0.05);
    }
    PairedChange paired = paired_change_of(&rounds);
    series_clear(&rounds);
    return paired;
}

Record *simulate_job(const SimulatedRunner *runner, unsigned commit, const double *costs,
                     const double *before) {
    Record *record = record_new();
    record->commit = simulated_commit(commit);
    record->subject = g_strdup_printf("Change %u", commit);
    record->time = record->commit_time = 1700000000 + 3600L * commit;
    record->job = g_strdup_printf("%08x", g_rand_int(runner->random));
    record->machine.cpu = g_strdup(runner->cpu);
    record->references[REFERENCE_PREVIOUS] =
        before && runner->change_rounds ? simulated_commit(commit - 1) : NULL;
    for (size_t i = 0; i < runner->series; i++) {
        g_autofree char *name = g_strdup_printf("b%zu", i);
        RecordRow *row =
            record_add_row(record, &(RecordRow){{"micro", name, "time", "s"}, .better = BETTER_LOWER});
        if (before)
            row->changes[REFERENCE_PREVIOUS] = simulate_change(runner, i, before[i], costs[i]);
        for (unsigned round = 0; round < RECORD_ROUNDS; round++)
            record_add_value(record, costs[i] * runner->draw(i, runner->data));
    }
    return record;
}
