#include <criterion/criterion.h>

#include "measure/mode.h"

static const Usage busy = {.wall = 0.1, .cpu = 0.1, .waits = 1, .activity = {100, 0, 100}};
static const Usage sleepy = {.wall = 0.106, .cpu = 0.1, .waits = 2, .activity = {106, 6, 100, 0.006}};
static const Usage threaded = {.wall = 0.05, .cpu = 0.1, .waits = 3, .activity = {50, 0, 2}};

static void play(ModeChoice *choice, RoundFacts facts, int rounds) {
    for (int round = 0; round < rounds; round++)
        if (mode_next(choice) == ROUND_PROBED)
            mode_after_probe(choice, &facts);
        else if (mode_next(choice) == ROUND_IN_LOCKSTEP)
            mode_after_lockstep(choice, &facts);
}

static Mode mode_after(RoundFacts facts, int rounds) {
    ModeChoice choice;
    mode_start(&choice, MODE_AUTO, log(1.05));
    play(&choice, facts, rounds);
    return choice.mode;
}

Test(mode, plain_computation_goes_to_lockstep) {
    cr_expect_eq(mode_after((RoundFacts){{busy, busy}, 1}, 1), MODE_LOCKSTEP);
    cr_expect_eq(mode_after((RoundFacts){{busy, busy}, 1}, 50), MODE_LOCKSTEP);
    cr_expect_eq(mode_after((RoundFacts){{sleepy, sleepy}, 1}, 3), MODE_LOCKSTEP);
}

Test(mode, what_lockstep_cannot_see_stays_in_turns) {
    cr_expect_eq(mode_after((RoundFacts){{busy, sleepy}, 1}, 3), MODE_TURNS);
    cr_expect_eq(mode_after((RoundFacts){{threaded, busy}, 1}, 1), MODE_TURNS);
    Usage syncing = {.wall = 0.101, .cpu = 0.1, .waits = 60, .activity = {101, 1, 100, 0.001}};
    cr_expect_eq(mode_after((RoundFacts){{busy, syncing}, 1}, 3), MODE_TURNS);
    cr_expect_eq(mode_after((RoundFacts){{busy, busy}, 1, .worst_log_ratio = 0.6}, 3), MODE_TURNS);
    cr_expect_eq(mode_after((RoundFacts){{{.wall = 0.001}, {.wall = 0.001}}, 1}, 3), MODE_TURNS);
}

Test(mode, a_sleep_in_one_benchmark_of_several_is_seen) {
    Usage dozing = {.wall = 0.101, .cpu = 0.1, .waits = 2, .activity = {1000, 10, 990, 0.001}};
    cr_expect_eq(mode_after((RoundFacts){{busy, dozing}, 1}, 3), MODE_LOCKSTEP);
    cr_expect_eq(mode_after((RoundFacts){{busy, dozing}, 5}, 3), MODE_TURNS);
}

Test(mode, one_stall_of_the_disk_does_not_cost_lockstep) {
    const RoundFacts stalled = {
        {busy, {.wall = 0.2, .cpu = 0.1, .activity = {200, 100, 100, .on_disk = 100}}}, 2};
    ModeChoice choice;
    mode_start(&choice, MODE_AUTO, log(1.05));
    choice.timing = TIMING_CLOCK;
    play(&choice, stalled, 1);
    ModeChoice on_disk = choice;
    play(&choice, (RoundFacts){{busy, busy}, 2}, 1);
    cr_expect_eq(choice.mode, MODE_LOCKSTEP);
    play(&on_disk, (RoundFacts){{busy, busy}, 1}, 1);
    play(&on_disk, stalled, 1);
    cr_expect_eq(on_disk.mode, MODE_TURNS);
}

Test(mode, a_warm_up_that_compiles_does_not_vouch_for_a_serial_clock) {
    ModeChoice choice;
    mode_start(&choice, MODE_AUTO, log(1.05));
    choice.timing = TIMING_CLOCK;
    choice.is_serial_clock = true;
    mode_after_warm_up(&choice, &(RoundFacts){{busy, busy}, 1});
    cr_expect_eq(mode_next(&choice), ROUND_PROBED);
}

Test(mode, a_recheck_ends_lockstep_for_good) {
    ModeChoice choice;
    mode_start(&choice, MODE_AUTO, log(1.05));
    play(&choice, (RoundFacts){{busy, busy}, 1}, 2);
    play(&choice, (RoundFacts){{busy, sleepy}, 1}, 10);
    cr_expect(choice.mode == MODE_TURNS && choice.why_stopped);
    play(&choice, (RoundFacts){{busy, busy}, 1}, 10);
    cr_expect_eq(choice.mode, MODE_TURNS);
}

Test(mode, new_waits_in_lockstep_bring_the_recheck_forward) {
    ModeChoice choice;
    mode_start(&choice, MODE_AUTO, log(1.05));
    play(&choice, (RoundFacts){{busy, busy}, 1}, 1);
    play(&choice, (RoundFacts){{busy, {.waits = 40}}, 1}, 1);
    cr_expect_eq(mode_next(&choice), ROUND_PROBED);
}
