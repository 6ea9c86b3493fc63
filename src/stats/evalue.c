#include "stats/evalue.h"

#include "stats/summary.h"

static const double stakes[EVALUE_STAKES] = {0.5, 0.95};

/* Slopes are 2, 6, 18, ... 1458, which suit noise from 50% down to 0.07%. */
static const double first_slope = 2;

/* Capping a bet's wealth only lowers E, so the bound still holds. */
static const double most_wealth = 1e200;

void evalue_start(Evalue *evalue) {
    for (int stake = 0; stake < EVALUE_STAKES; stake++)
        for (int slope = 0; slope < EVALUE_SLOPES; slope++)
            evalue->wealth[stake][slope] = 1;
    evalue->value = evalue->peak = 1;
}

void evalue_add(Evalue *evalue, double observation) {
    double payoff = tanh(first_slope * observation), total = 0;
    for (int slope = 0; slope < EVALUE_SLOPES; slope++) {
        for (int stake = 0; stake < EVALUE_STAKES; stake++) {
            double wealth = evalue->wealth[stake][slope] * (1 + stakes[stake] * payoff);
            total += evalue->wealth[stake][slope] = MIN(wealth, most_wealth);
        }
        /* tanh(3x) from tanh(x). */
        payoff = payoff * (3 + payoff * payoff) / (1 + 3 * payoff * payoff);
    }
    evalue->value = total / (EVALUE_STAKES * EVALUE_SLOPES);
    evalue->peak = MAX(evalue->peak, evalue->value);
}

double evalue_beyond(const double *observations, size_t count, double direction, double bound) {
    Evalue evalue;
    evalue_start(&evalue);
    for (size_t i = 0; i < count; i++)
        evalue_add(&evalue, direction * observations[i] - bound);
    return evalue.value;
}

static bool rejects(const double *observations, size_t count, double centre, double level) {
    return evalue_beyond(observations, count, 1, centre) >= level;
}

double evalue_lower_bound(const double *observations, size_t count, double level) {
    double median = median_of(observations, count);
    double reach = fmax(robust_deviation_of(observations, count) * 4 / sqrt(count), 1e-4);
    double high = median + reach, low = median - reach;
    while (!rejects(observations, count, low, level)) {
        if (reach > 30)
            return -INFINITY;
        high = low;
        low = median - (reach *= 2);
    }
    /* E falls as the centre rises. Seven halvings leave less error than the printed digits show. */
    for (int step = 0; step < 7; step++) {
        double middle = (low + high) / 2;
        if (rejects(observations, count, middle, level))
            low = middle;
        else
            high = middle;
    }
    return low;
}
