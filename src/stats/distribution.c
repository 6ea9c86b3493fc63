#include "stats/distribution.h"

double normal_tail(double z) {
    return erfc(z / G_SQRT2) / 2;
}

/* The regularised incomplete beta function, by the continued fraction of DLMF 8.17.22 and Lentz's method. */
static double incomplete_beta(double x, double a, double b) {
    if (x <= 0 || x >= 1)
        return x >= 1;
    if (x > (a + 1) / (a + b + 2))
        return 1 - incomplete_beta(1 - x, b, a);
    double fraction = 1, numerators = 1, denominators = 0;
    for (int step = 1; step < 2000; step++) {
        int m = step / 2;
        double term = x * (step % 2 ? -(a + m) * (a + b + m) : m * (b - m)) / ((a + step - 1) * (a + step));
        denominators = 1 / (1 + term * denominators);
        numerators = 1 + term / numerators;
        fraction *= numerators * denominators;
        if (fabs(numerators * denominators - 1) < 1e-14)
            break;
    }
    return exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x)) / (a * fraction);
}

double student_tail(double t, double degrees) {
    double tail = incomplete_beta(degrees / (degrees + t * t), degrees / 2, 0.5) / 2;
    return t > 0 ? tail : 1 - tail;
}

double student_quantile(double tail, double degrees) {
    /* Callers ask for the same point row after row. */
    static _Thread_local double last_tail, last_degrees, last_point;
    if (tail == last_tail && degrees == last_degrees)
        return last_point;
    double low = 0, high = 1;
    while (student_tail(high, degrees) > tail && high < 1e100)
        high *= 2;
    for (int step = 0; step < 40; step++) {
        double middle = (low + high) / 2;
        if (student_tail(middle, degrees) > tail)
            low = middle;
        else
            high = middle;
    }
    last_tail = tail;
    last_degrees = degrees;
    return last_point = (low + high) / 2;
}
