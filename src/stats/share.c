#include "stats/share.h"

/* A mixture of two bets, as in evalue.h. The first stakes all on seeing no worse round, and the second
 * outlives a few. */
bool share_is_ruled_out(Extremes seen, double share) {
    static const struct { double weight, stake; } bets[] = {{0.9, 1}, {0.1, 0.7}};
    double evalue = 0, ordinary = seen.rounds - seen.worse - seen.better;
    for (size_t i = 0; i < G_N_ELEMENTS(bets); i++) {
        double odds = bets[i].stake / (1 - share);
        double lost = seen.worse ? seen.worse * log1p(-bets[i].stake) : 0;
        evalue += bets[i].weight *
                  exp(lost + ordinary * log1p(odds * share) + seen.better * log1p(odds * (1 + share)));
    }
    return evalue >= 20;
}

double share_bound(Extremes seen) {
    double open = 0, ruled_out = 1;
    while (ruled_out - open > 0.001) {
        double middle = (open + ruled_out) / 2;
        *(share_is_ruled_out(seen, middle) ? &ruled_out : &open) = middle;
    }
    return ruled_out;
}

double chance_of_clean_split(double first, double second) {
    double all = first + second;
    return pow(first / all, first) * pow(second / all, second);
}
