#include <criterion/criterion.h>

#include "measure/effort.h"

static Results *load_of(double requests) {
    const Result rows[] = {
        {"requests", "throughput", "req/s", .value = requests},
        {"requests", "p50", "s", .value = 10 / requests},
        {"requests", "p99", "s", .value = 50 / requests},
        {"requests", "failed", .role = ROLE_FAILED_SHARE, .requests = requests},
    };
    Results *results = results_new("wrk");
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        results_add(results, &rows[i], NULL);
    return results;
}

/* A server whose main thread does all its work for half a second on the shared core. */
static Efforts efforts_of(Effort alone, double work) {
    return (Efforts){alone, alone, {0.5, 500 / work, 0.5}};
}

/* Each turn lasts a second, and the base serves 1,000 requests in it. */
Test(effort, only_the_speed_of_the_machine_is_taken_out) {
    const struct {
        const char *what;
        double base_seconds;
        Effort head;
        double work,
            expected; /* the head's CPU time a request on one core, and its throughput, over the base's */
    } cases[] = {
        {"a slow spell", 1, {1, 800, 1}, 1, 1},
        {"more work", 1, {1, 800, 1}, 1.25, 0.8},
        {"more work in a fast spell", 1, {1, 1000, 1}, 1.25, 0.8},
        {"a short wait in a slow spell", 1, {0.9, 720, 0.9}, 1, 0.9},
        {"a long wait", 1, {0.5, 400, 0.5}, 1, 0.4},
        {"contention between threads", 2, {2, 800, 1}, 1, 0.8},
        {"a lost thread", 2, {1, 500, 1}, 1, 0.5},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Results) base = load_of(1000), head = load_of(cases[i].head.requests);
        Efforts efforts[] = {efforts_of((Effort){cases[i].base_seconds, 1000, 1}, 1),
                             efforts_of(cases[i].head, cases[i].work)};
        efforts_reduce_noise(&(Corrections){0}, efforts, (Results *[]){base, head});
        cr_expect_float_eq(results_at(head, 0)->value / results_at(base, 0)->value, cases[i].expected, 1e-9,
                           "%s", cases[i].what);
        cr_expect_float_eq(results_at(base, 1)->value / results_at(head, 1)->value, cases[i].expected, 1e-9,
                           "%s", cases[i].what);
        cr_expect_float_eq(results_at(head, 0)->value * results_at(base, 0)->value,
                           1000 * cases[i].head.requests, 1e-3);
        cr_expect_eq(results_at(head, 2)->value, 50 / cases[i].head.requests);
    }
}

Test(effort, a_cost_that_only_the_turns_show_is_soon_left_in) {
    Corrections corrections = {0};
    double ratio = NAN;
    for (int round = 0; round < 6; round++) {
        double requests = round % 2 ? 480 : 520;
        g_autoptr(Results) base = load_of(1000), head = load_of(requests);
        Efforts efforts[] = {efforts_of((Effort){1, 1000, 1}, 1), efforts_of((Effort){1, requests, 1}, 1)};
        efforts_reduce_noise(&corrections, efforts, (Results *[]){base, head});
        ratio = results_at(head, 0)->value / results_at(base, 0)->value;
    }
    cr_expect_float_eq(ratio, 0.48, 1e-9);
}

Test(effort, a_burst_of_another_thread_counts_alike_in_any_run) {
    g_autoptr(Results) base = load_of(1000), head = load_of(1000);
    Efforts efforts[] = {efforts_of((Effort){1, 1000, 1}, 1), efforts_of((Effort){1, 1000, 1}, 1)};
    efforts[SIDE_BASE].alone.seconds += 0.25;
    efforts[SIDE_HEAD].together.seconds += 0.25;
    efforts_reduce_noise(&(Corrections){0}, efforts, (Results *[]){base, head});
    for (Side side = 0; side < SIDE_COUNT; side++)
        cr_expect_float_eq(efforts[side].together.seconds, 0.55, 1e-9);
}
