/* benchgate's own cost: for each process that it starts, and for the statistics of a large suite. */
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "baseline/gate.h"
#include "judge/judge.h"
#include "judge/outcome.h"
#include "measure/schedule.h"
#include "sys/process.h"

enum { PROCESS_ROUNDS = 1000, ROWS = 5000, ROUNDS = 100 };

static double bare_seconds_a_process(void) {
    double started = clock_seconds();
    for (int i = 0; i < 2 * PROCESS_ROUNDS; i++) {
        pid_t pid = 0;
        if (posix_spawn(&pid, "/bin/true", NULL, NULL, (char *[]){"true", NULL}, environ) == 0)
            waitpid(pid, NULL, 0);
    }
    return (clock_seconds() - started) / (2 * PROCESS_ROUNDS);
}

static double gated_seconds_a_process(void) {
    g_mkdir_with_parents("base", 0777);
    g_mkdir_with_parents("head", 0777);
    PlanFlags flags = {
        .format = "time", .mode = "turns", .max_rounds = "1000", .command = (char *[]){"/bin/true", NULL}};
    g_autoptr(Report) report = gate_run(&(RunOptions){.folders = {"base", "head"}, .flags = &flags},
                                        &(GateOptions){.min_rounds = PROCESS_ROUNDS});
    return report->seconds / (2 * report->rounds);
}

/* A look at every row after every round, and then the verdicts with their intervals. */
static double statistics_seconds(void) {
    g_autoptr(Report) report = report_new();
    g_autoptr(Plan) plan = plan_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree SequentialTest *tests = g_new(SequentialTest, ROWS);
    for (size_t row = 0; row < ROWS; row++) {
        g_autofree char *name = g_strdup_printf("case%zu", row);
        Series *series = &report_add(report, "", &(Result){name, "time", "s", BETTER_LOWER})->series;
        series->status[SIDE_BASE] = series->status[SIDE_HEAD] = STATUS_OK;
        series->paired = true;
        sequential_start(&tests[row], series, judge_row_rules(report, row, plan),
                         plan->false_alarm_rate / ROWS);
    }
    double started = clock_seconds();
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < 2 * ROWS; i++)
            series_add(&report_at(report, i / 2)->series, i % 2,
                       (Sample){g_rand_double_range(random, 1, 1.3)});
        item_status_of(tests, ROWS, plan, 0);
    }
    judge_report(report, plan);
    report_decide(report);
    return clock_seconds() - started;
}

int main(void) {
    double gated = gated_seconds_a_process(), bare = bare_seconds_a_process();
    printf("A process takes %.2f ms under benchgate and %.2f ms bare, so benchgate adds %.2f ms.\n",
           1e3 * gated, 1e3 * bare, 1e3 * (gated - bare));
    printf("The statistics of %d rows of %d rounds take %.2f s.\n", ROWS, ROUNDS, statistics_seconds());
    return 0;
}
