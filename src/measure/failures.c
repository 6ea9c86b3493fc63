#include "measure/failures.h"

#include <sys/wait.h>

#include "sys/process.h"

enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127, BY_SIGNAL = 128 };

static bool is_false_flag(const Result *row) {
    return row->role == ROLE_CHECK && row->status == STATUS_OK && row->value == 0;
}

size_t count_false_flags(const Results *results) {
    size_t count = 0;
    for (size_t i = 0; i < results->rows->len; i++)
        count += is_false_flag(results_at(results, i));
    return count;
}

bool has_failed_row(const Results *results) {
    for (size_t i = 0; i < results->rows->len; i++)
        if (results_at(results, i)->status == STATUS_FAILED)
            return true;
    return false;
}

bool has_new_failure(const Results *results, const Results *known) {
    for (size_t i = 0; i < results->rows->len; i++) {
        const Result *row = results_at(results, i);
        const Result *before = known ? results_find(known, row->name, row->metric) : NULL;
        if (row->status == STATUS_FAILED ? !before || before->status != STATUS_FAILED
                                         : is_false_flag(row) && known && !(before && is_false_flag(before)))
            return true;
    }
    return false;
}

/* A shell reports a child's death by signal as 128 more than the signal. */
static int signal_of(int status) {
    return WIFSIGNALED(status) ? WTERMSIG(status) : MAX(0, WEXITSTATUS(status) - BY_SIGNAL);
}

bool was_killed(int status) {
    return signal_of(status) == SIGKILL;
}

static bool status_is_crash(int status) {
    int number = signal_of(status);
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE;
}

/* Some harnesses exit with their count of failures, which falls when fewer benchmarks are run or one is
 * mended. */
static bool is_same_failure(int status, int known, bool has_fewer) {
    return status == known ||
           (has_fewer && !signal_of(status) && !signal_of(known) && WEXITSTATUS(status) < WEXITSTATUS(known));
}

bool status_is_new(const Showing *now, const Showing *known) {
    return now->status != 0 && !has_new_failure(now->results, known->results) &&
           !is_same_failure(now->status, known->status, has_new_failure(known->results, now->results));
}

static const ProcessEnding *ending_at(const Trace *trace, size_t index) {
    return &g_array_index(trace->endings, ProcessEnding, index);
}

bool has_crashed(int status, const Trace *trace) {
    for (size_t i = 0; trace && i < trace->endings->len; i++)
        if (status_is_crash(ending_at(trace, i)->status))
            return true;
    return status_is_crash(status);
}

/* To these programs, status 1 is an answer. */
static bool is_an_answer(const ProcessEnding *ending) {
    static const char *const programs[] = {"grep", "egrep", "fgrep", "rg",    "diff",  "cmp",   "test",
                                           "[",    "expr",  "which", "pgrep", "pkill", "pidof", NULL};
    g_autofree char *program = g_strndup(ending->name, strcspn(ending->name, " "));
    return WIFEXITED(ending->status) && WEXITSTATUS(ending->status) == 1 &&
           g_strv_contains(programs, program);
}

static bool has_died(const ProcessEnding *ending) {
    return WIFSIGNALED(ending->status) &&
           (status_is_crash(ending->status) || signal_of(ending->status) == SIGABRT);
}

/* A command that is repeated until it works was waiting for something. */
static bool has_failed(const Trace *trace, size_t index) {
    const ProcessEnding *ending = ending_at(trace, index);
    if (has_died(ending))
        return true;
    if (ending->status == 0 || ending->flags & PROCESS_WAS_STOPPED || is_an_answer(ending) ||
        signal_asks_to_stop(signal_of(ending->status)))
        return false;
    /* The higher statuses are those of a child that could not execute a program. */
    if (ending->flags & PROCESS_IS_WORKER)
        return WIFEXITED(ending->status) && WEXITSTATUS(ending->status) < CANNOT_EXECUTE;
    if (ending->flags & PROCESS_IS_FORK)
        return ending->flags & PROCESS_IS_UNHEEDED && !(ending->flags & PROCESS_MAY_FAIL) &&
               WIFEXITED(ending->status) &&
               (WEXITSTATUS(ending->status) == CANNOT_EXECUTE || WEXITSTATUS(ending->status) == NOT_FOUND);
    for (size_t i = index + 1; !(ending->flags & PROCESS_IS_UNHEEDED) && i < trace->endings->len; i++)
        if (ending_at(trace, i)->command == ending->command && ending_at(trace, i)->status == 0)
            return false;
    return true;
}

/* Scripts try out all kinds of programs, so a failure counts if it is a crash, or of the project's own code,
 * or dropped by a shell. With nothing to compare it to, it takes two of those. */
static bool is_new_failure(const Showing *now, const ProcessEnding *ending, const Showing *known) {
    const Trace *earlier = known ? known->trace : NULL;
    unsigned flags = ending->flags;
    bool has_worked = false;
    for (size_t i = 0; earlier && i < earlier->endings->len; i++) {
        const ProcessEnding *other = ending_at(earlier, i);
        if (!same(other->name, ending->name))
            continue;
        if (is_same_failure(ending->status, other->status, has_new_failure(known->results, now->results)))
            return false;
        has_worked |= other->status == 0;
        flags |= other->flags & PROCESS_IS_OWN;
    }
    bool is_own = flags & (PROCESS_IS_OWN | PROCESS_IS_FORK), is_unheeded = flags & PROCESS_IS_UNHEEDED;
    if (has_died(ending))
        return earlier || is_unheeded;
    if (has_worked && (flags & PROCESS_IS_WORKER || !(flags & PROCESS_IS_FORK)))
        return is_own ? is_unheeded || !now->is_lenient : is_unheeded && !(flags & PROCESS_MAY_FAIL);
    /* A script ends a helper with SIGKILL as well as with SIGTERM. */
    return is_own && signal_of(ending->status) != SIGKILL && (is_unheeded || (earlier && now->status != 0));
}

char *hidden_failure(const Showing *now, const Showing *known) {
    if (!now->trace || (known && known->trace && !known->trace->is_whole) ||
        has_new_failure(now->results, known ? known->results : NULL))
        return NULL;
    for (size_t i = 0; i < now->trace->endings->len; i++) {
        const ProcessEnding *ending = ending_at(now->trace, i);
        if (!has_failed(now->trace, i) || !is_new_failure(now, ending, known))
            continue;
        g_autofree char *how = status_describe(ending->status);
        return g_strdup_printf("ran %s'%s', which %s", ending->flags & PROCESS_IS_FORK ? "a child of " : "",
                               ending->name, how);
    }
    return NULL;
}

/* A script that goes on after a failure leaves rows missing, but a timed one has none to miss. */
bool could_hide_a_failure(const Showing *showing, bool is_timed) {
    for (size_t i = 0; showing->trace && i < showing->trace->endings->len; i++) {
        unsigned flags = ending_at(showing->trace, i)->flags;
        bool is_unheeded = flags & PROCESS_IS_UNHEEDED || (is_timed && flags & PROCESS_IS_IN_SCRIPT);
        if (flags & PROCESS_IS_OWN && !(flags & PROCESS_IS_FORK) && (is_unheeded || showing->status != 0))
            return true;
    }
    return false;
}

static bool overlap(GHashTable *one, GHashTable *other) {
    GHashTableIter next;
    g_hash_table_iter_init(&next, one);
    for (gpointer key; g_hash_table_iter_next(&next, &key, NULL);)
        if (g_hash_table_contains(other, key))
            return true;
    return false;
}

bool could_collide(const Trace *one, const Trace *other) {
    if (!one || !other || !one->is_whole || !other->is_whole || one->unseen || other->unseen)
        return true;
    return overlap(one->claims, other->claims) || overlap(one->addresses, other->addresses);
}
