/* What the gate would make of a row, foretold from rounds in which both sides ran the same code.
 *
 * Those rounds are drawn again at random, with the sides swapped by a coin and the head slowed, and fed to
 * the gate's own test. Each such run also scales the noise by as much as so few rounds could have
 * misjudged it. "Reliably" is nine runs in ten. The draws are seeded. */
#pragma once

#include "judge/paired.h"

/* More rounds than this are not simulated, which errs on the side of promising less. */
enum { FORECAST_MOST_ROUNDS = 2000 };

typedef struct {
    const Series *series;
    RowRules rules;
    double row_rate;
    Pool pool;
} Forecast;

/* It needs three rounds, and values above zero. */
bool forecast_is_possible(const Series *series);

/* The smallest slowdown, as a fraction, that reliably fails within `rounds`; INFINITY if none does. */
double forecast_least_caught(const Forecast *forecast, unsigned rounds);

/* Whether, within `rounds`, unchanged code is reliably cleared and twice the threshold reliably fails. */
bool forecast_resolves(const Forecast *forecast, unsigned rounds);
