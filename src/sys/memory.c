#include "sys/memory.h"

#include <unistd.h>

#include "sys/tasks.h"
#include "sys/usage.h"

/* Looks grow rarer as the command goes on, and take no more than this share of a core. */
static const double least_interval = 0.005, most_interval = 0.05, most_load = 0.02;

/* A close look costs more. It is worth most once memory has stopped growing, and may then take this share. */
static const double most_load_when_settled = 0.1;

/* A change of less than this is no reason for one. */
static const double least_gain = 1.01;

enum { MOST_NEW_TASKS = 4096 };

typedef struct {
    pid_t id;
    TaskStatus status;
} Member;

struct Gauge {
    pid_t root, newest;
    GArray *members;
    double started, due;
    double peak;
    double touched, touched_when_close; /* by touched_bytes at the last look, and at the last close one */
    double spent_closely;               /* seconds */
    bool sums_peaks;
};

Gauge *gauge_new(pid_t root) {
    Gauge *gauge = g_new(Gauge, 1);
    double now = clock_seconds();
    *gauge = (Gauge){root, root, g_array_new(false, false, sizeof(Member)), now, now + least_interval};
    g_array_append_vals(gauge->members, &(Member){root}, 1);
    return gauge;
}

static const Member *find_member(const Gauge *gauge, pid_t id) {
    for (size_t i = 0; i < gauge->members->len; i++)
        if (g_array_index(gauge->members, Member, i).id == id)
            return &g_array_index(gauge->members, Member, i);
    return NULL;
}

/* An orphan is known by its process group. */
static void find_new_members(Gauge *gauge) {
    pid_t newest = tasks_newest();
    gauge->newest = MAX(gauge->newest, newest - MOST_NEW_TASKS);
    for (int tried = 0; newest > 0 && gauge->newest != newest && tried < MOST_NEW_TASKS; tried++) {
        gauge->newest = task_id_after(gauge->newest, newest);
        Member member = {gauge->newest};
        pid_t group = getpgid(member.id);
        if (group > 0 && task_read_status(member.id, &member.status) && member.status.process == member.id &&
            (group == gauge->root || find_member(gauge, member.status.parent)) &&
            !find_member(gauge, member.id))
            g_array_append_val(gauge->members, member);
    }
}

/* Cheap to find, but it counts a page once for each process that shares it. */
static double resident_sum(Gauge *gauge) {
    double sum = 0;
    for (size_t i = gauge->members->len; i-- > 0;) {
        Member *member = &g_array_index(gauge->members, Member, i);
        if (task_read_status(member->id, &member->status))
            sum += member->status.data_bytes;
        else
            g_array_remove_index_fast(gauge->members, i);
    }
    return sum;
}

/* Between vfork and exec, a child's memory is its parent's own. */
static bool borrows_memory(const Gauge *gauge, const Member *member) {
    const Member *parent = find_member(gauge, member->status.parent);
    return parent && parent->status.resident_bytes == member->status.resident_bytes;
}

/* A process that ends meanwhile leaves its share of the pages to the others, which would count it again. */
static double proportional_sum(Gauge *gauge) {
    double sum = 0, resident = 0;
    for (size_t i = 0; i < gauge->members->len; i++) {
        const Member *member = &g_array_index(gauge->members, Member, i);
        sum += borrows_memory(gauge, member) ? 0 : task_share_bytes(member->id);
        resident += member->status.data_bytes;
    }
    return resident_sum(gauge) * least_gain >= resident ? sum : 0;
}

static double thread_seconds(void) {
    struct timespec spent;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &spent);
    return spent.tv_sec + spent.tv_nsec * 1e-9;
}

/* A page that a child copies from its parent shows only as a fault. */
static double touched_bytes(const Gauge *gauge, double resident) {
    double faults = 0;
    for (size_t i = 0; i < gauge->members->len; i++)
        faults += task_faults(g_array_index(gauge->members, Member, i).id);
    return resident + faults * sysconf(_SC_PAGESIZE);
}

static bool is_worth_a_close_look(Gauge *gauge, double elapsed) {
    double resident = gauge->members->len > 1 ? resident_sum(gauge) : 0;
    if (gauge->members->len < 2 || resident <= least_gain * gauge->peak)
        return false;
    double touched = touched_bytes(gauge, resident), step = (least_gain - 1) * gauge->peak;
    bool is_settled = fabs(touched - gauge->touched) <= step;
    gauge->touched = touched;
    return fabs(touched - gauge->touched_when_close) > step &&
           gauge->spent_closely <= elapsed * (is_settled ? most_load_when_settled : most_load);
}

void gauge_restart_with_peaks(Gauge *gauge) {
    gauge->sums_peaks = true;
    gauge->peak = 0;
}

static double sum_of_peaks(Gauge *gauge) {
    resident_sum(gauge);
    double sum = 0;
    for (size_t i = 0; i < gauge->members->len; i++) {
        const Member *member = &g_array_index(gauge->members, Member, i);
        sum += borrows_memory(gauge, member) ? 0 : member->status.peak_bytes;
    }
    return sum;
}

double gauge_sample(Gauge *gauge) {
    double now = clock_seconds(), elapsed = now - gauge->started;
    if (now < gauge->due)
        return gauge->due - now;
    double before = thread_seconds();
    find_new_members(gauge);
    if (gauge->sums_peaks)
        gauge->peak = fmax(gauge->peak, sum_of_peaks(gauge));
    bool looks_closely = !gauge->sums_peaks && is_worth_a_close_look(gauge, elapsed);
    double between = thread_seconds();
    if (looks_closely) {
        double sum = proportional_sum(gauge);
        gauge->peak = fmax(gauge->peak, sum);
        gauge->touched_when_close = sum > 0 ? gauge->touched : 0;
        gauge->spent_closely += thread_seconds() - between;
    }
    double interval =
        fmax(CLAMP(elapsed / 50, least_interval, most_interval), (between - before) / most_load);
    gauge->due = now + interval;
    return fmax(0, gauge->due - clock_seconds());
}

double gauge_finish(Gauge *gauge) {
    double peak = gauge->peak;
    g_array_unref(gauge->members);
    g_free(gauge);
    return peak;
}
