#include "harness/consoles.h"

#include "harness/reader.h"

/* Harnesses with no reader, by two pieces of text that each prints. */
static const struct {
    const char *name, *first, *second;
} others[] = {
    {"Python's timeit", ", best of ", "sec per loop"},
    {"Divan", "│ slowest", "│ iters"},
    {"nanobench", "err% |", "| benchmark"},
    {"mitata", "(min … max)", "p75"},
    {"benchmark-ips", "Warming up -----", " i/100ms"},
    {"Haskell's criterion", " R²", "benchmarking "},
    {"BenchmarkTools.jl", "BenchmarkTools.Trial", "samples with"},
};

bool check_not_console(const char *text, GError **error) {
    for (const Format *const *format = formats; *format; format++)
        if ((*format)->is_console && (*format)->is_console(text))
            return fail(error, "%s", (*format)->advice);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (strstr(text, others[i].first) && strstr(text, others[i].second))
            return fail(error,
                        "this is the output of %s, which has no reader; read its figures with a pattern, or "
                        "print them as JSON",
                        others[i].name);
    return true;
}
