#include <criterion/criterion.h>

#include "stats/distribution.h"
#include "stats/evalue.h"
#include "stats/summary.h"

Test(stats, tails_match_closed_forms_and_tables) {
    cr_expect_float_eq(student_tail(1, 1), 0.25, 1e-12);
    cr_expect_float_eq(student_tail(3, 2), 0.5 - 3 / (2 * sqrt(11)), 1e-12);
    cr_expect_float_eq(student_tail(-3, 2), 0.5 + 3 / (2 * sqrt(11)), 1e-12);
    cr_expect_float_eq(student_quantile(0.025, 10), 2.228139, 1e-6);
    cr_expect_float_eq(student_quantile(0.0005, 4), 8.610302, 1e-6);
    cr_expect_float_eq(normal_tail(1.959964), 0.025, 1e-8);
}

Test(stats, the_evalue_is_the_mean_of_its_products) {
    const double shifts[] = {0.03, -0.004, 0.0007, 0.4, 0.011};
    Evalue evalue;
    evalue_start(&evalue);
    for (size_t i = 0; i < G_N_ELEMENTS(shifts); i++)
        evalue_add(&evalue, shifts[i]);
    double expected = 0;
    for (int bet = 0; bet < 14; bet++) {
        double product = 1;
        for (size_t i = 0; i < G_N_ELEMENTS(shifts); i++)
            product *= 1 + (bet < 7 ? 0.5 : 0.95) * tanh(2 * pow(3, bet % 7) * shifts[i]);
        expected += product / 14;
    }
    cr_expect_float_eq(evalue.value, expected, 1e-9);
}

Test(stats, the_lower_bound_covers_and_is_tight) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned misses = 0;
    for (int run = 0; run < 200; run++) {
        double shifts[40];
        for (size_t i = 0; i < G_N_ELEMENTS(shifts); i++)
            shifts[i] = g_rand_double_range(random, 0.05, 0.15);
        double bound = evalue_lower_bound(shifts, G_N_ELEMENTS(shifts), 40);
        misses += bound > 0.1;
        cr_assert_gt(bound, 0.06);
    }
    cr_expect_leq(misses, 5);
    cr_expect(isinf(evalue_lower_bound((double[]){1, 1, 1}, 3, 40)));
}

Test(stats, paired_ranks_share_ties) {
    /* Ranks 1, 2.5, 4 against 2.5, 5, 6. */
    double statistic = paired_rank_statistic((double[]){1, 2, 3}, (double[]){2, 4, 5}, 3);
    cr_expect_float_eq(statistic, 6 / sqrt(1.5 * 1.5 + 2.5 * 2.5 + 4), 1e-12);
}

Test(stats, two_groups_need_a_real_gap) {
    double flipping[24], spread[24], centres[2];
    for (int i = 0; i < 24; i++) {
        flipping[i] = (i % 3 ? 40 : 85) + i * 0.01;
        spread[i] = 40 + 2 * i;
    }
    cr_assert(find_two_groups(flipping, 24, 1, centres));
    cr_expect(fabs(centres[0] - 40) < 1 && fabs(centres[1] - 85) < 1);
    cr_expect_not(find_two_groups(spread, 24, 1, centres));
}
