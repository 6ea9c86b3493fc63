#include "measure/service.h"

#include "measure/effort.h"
#include "measure/execution.h"
#include "measure/served.h"
#include "sys/server.h"

/* A command that is neither timed nor a load generator may do more of its work against a faster server. */
static bool add_server_rows(const Served *served, Effort effort, Results *results, GError **error) {
    const Runner *runner = served->runner;
    if (!results || runner->service->is_unseen)
        return true;
    Result cpu = {SERVER_NAME,
                  effort.requests > 0 ? "cpu-per-request" : "cpu",
                  "s",
                  BETTER_LOWER,
                  .role = ROLE_SERVER_CPU,
                  .value = effort.seconds / fmax(effort.requests, 1)};
    Result memory = {
        SERVER_NAME, "memory", "B", BETTER_LOWER, .role = ROLE_PEAK_MEMORY, .value = served->peak_bytes};
    return ((effort.requests == 0 && !runner->is_timed) || results_add(results, &cpu, error)) &&
           results_add(results, &memory, error);
}

/* A command that makes its requests elsewhere would measure the same on both sides. */
static bool check_port_is_used(const Served *served, const Trace *trace, GError **error) {
    g_autofree char *number = g_strdup_printf("%u", served->port);
    g_autoptr(GList) addresses = g_hash_table_get_keys(trace->addresses);
    bool has_other_port = false;
    for (const GList *address = addresses; address; address = address->next) {
        if (strstr(address->data, number))
            return true;
        has_other_port |= g_str_has_prefix(address->data, "port ") && !same(address->data, "port 53");
    }
    if (!trace->is_whole || trace->unseen || (trace->has_gaps && !has_other_port))
        return true;
    const Runner *runner = served->runner;
    g_autofree char *subject = runner_describe(runner);
    return fail_run(error, RUN_ERROR_FAILED, (RunDetails){runner->build->side, runner->suite->run},
                    "%s never connected to its server; send the requests to 127.0.0.1:$PORT", subject);
}

/* The server's death explains whatever else went wrong, and its client may notice it first. */
static bool check_server(Served *served, Execution *execution, GError **error) {
    GError *problem = NULL;
    return served_check(served, execution->error ? 1 : 0, &problem) ||
           execution_fail(execution, problem, error);
}

static Effort effort_since(const ServerClock *before, const Served *served) {
    return (Effort){server_cpu_seconds(served->process) - before->seconds,
                    .main_seconds = server_busiest_since(before)};
}

static bool run_command(const Round *round, Side side, Served *served, Execution *execution, Effort *effort,
                        GError **error) {
    g_auto(Launch) launch = {0};
    execution_clear(execution);
    if (!execution_prepare(round, side, served->port, &launch, execution, error))
        return false;
    if (!execution->error) {
        g_auto(ServerClock) before = server_clock_read(served->process);
        if (!process_run(&launch.command, &launch.completion, error))
            return false;
        *effort = effort_since(&before, served);
        execution_collect(&launch, round->runners[side], execution);
        effort->requests = count_requests(execution->results);
    }
    return check_server(served, execution, error);
}

static bool start_server(const Round *round, Side side, Served *served, Execution *execution,
                         GError **error) {
    GError *problem = NULL;
    return served_start(served, round, side, &problem) || execution_fail(execution, problem, error);
}

static bool stop_server(Served *served, Effort effort, Execution *execution, GError **error) {
    GError *problem = NULL;
    return (served_stop(served, &problem) && add_server_rows(served, effort, execution->results, &problem)) ||
           execution_fail(execution, problem, error);
}

/* Nothing of it is counted, so its server is not warmed. What the server uses counts as used by the command.
 */
static bool run_watched(const Round *round, Side side, Served *served, Execution *execution, GError **error) {
    Effort effort = {0};
    GError *problem = NULL;
    served->runner->service->is_unseen = !server_owns_port(served->process, served->port);
    if (!run_command(round, side, served, execution, &effort, error))
        return false;
    if (!served->process)
        return true;
    if (execution->results && !check_port_is_used(served, execution->trace, &problem))
        return execution_fail(execution, problem, error);
    if (!stop_server(served, effort, execution, error))
        return false;
    if (execution->trace)
        trace_absorb(execution->trace, served->completion.trace);
    return true;
}

bool service_run_alone(const Round *round, Side side, Execution *execution, GError **error) {
    enum { RUNS = 2 };
    g_auto(Served) served = {0};
    if (!start_server(round, side, &served, execution, error))
        return false;
    if (!execution->error && served.runner->watch == WATCH_ALL)
        return run_watched(round, side, &served, execution, error);
    Effort effort = {0};
    for (int run = 0; run < RUNS && !execution->error; run++)
        if (!run_command(round, side, &served, execution, &effort, error))
            return false;
    return execution->error || stop_server(&served, effort, execution, error);
}

/* Both servers of one round. */
typedef struct {
    const Round *round;
    RoundResult *result;
    Served served[SIDE_COUNT];
    Efforts efforts[SIDE_COUNT];
} Pair;

static void pair_clear(Pair *pair) {
    for (Side side = 0; side < SIDE_COUNT; side++)
        served_clear(&pair->served[side]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pair, pair_clear)

static bool has_failed(const RoundResult *result) {
    return result->sides[SIDE_BASE].error || result->sides[SIDE_HEAD].error;
}

static Side side_in_turn(const Pair *pair, int turn) {
    return turn == 0 ? pair->round->first : !pair->round->first;
}

static bool start_both(Pair *pair, GError **error) {
    for (int turn = 0; turn < SIDE_COUNT && !has_failed(pair->result); turn++) {
        Side side = side_in_turn(pair, turn);
        if (!start_server(pair->round, side, &pair->served[side], &pair->result->sides[side], error))
            return false;
    }
    return true;
}

/* Keeps only the errors, and the efforts as those `together`. */
static bool run_at_once(Pair *pair, const cpu_set_t *cores, GError **error) {
    g_auto(RoundResult) result = {0};
    g_auto(ServerClock) base = server_clock_read(pair->served[SIDE_BASE].process),
                        head = server_clock_read(pair->served[SIDE_HEAD].process);
    const unsigned ports[] = {pair->served[SIDE_BASE].port, pair->served[SIDE_HEAD].port};
    if (!executions_run_together(pair->round, ports, cores, &result, error))
        return false;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Execution *execution = &pair->result->sides[side];
        pair->efforts[side].together = effort_since(side == SIDE_BASE ? &base : &head, &pair->served[side]);
        pair->efforts[side].together.requests = count_requests(result.sides[side].results);
        if (result.sides[side].error) {
            execution->usage = result.sides[side].usage;
            execution_fail(execution, g_steal_pointer(&result.sides[side].error), NULL);
        }
        if (!check_server(&pair->served[side], execution, error))
            return false;
    }
    return true;
}

static bool warm_both(Pair *pair, GError **error) {
    cpu_set_t all;
    sched_getaffinity(0, sizeof all, &all);
    bool has_run = run_at_once(pair, &all, error);
    for (Side side = 0; side < SIDE_COUNT; side++)
        pair->efforts[side] = (Efforts){.warming = pair->efforts[side].together};
    return has_run;
}

static bool run_each(Pair *pair, GError **error) {
    for (int turn = 0; turn < SIDE_COUNT && !has_failed(pair->result); turn++) {
        Side side = side_in_turn(pair, turn);
        server_pause(pair->served[!side].process, true);
        bool has_run = run_command(pair->round, side, &pair->served[side], &pair->result->sides[side],
                                   &pair->efforts[side].alone, error);
        server_pause(pair->served[!side].process, false);
        if (!has_run)
            return false;
    }
    return true;
}

/* The commands get the other cores. What `prepare` asks of a server would be counted here, so then the CPU
 * time is that of the turns. */
static bool share_a_core(Pair *pair, GError **error) {
    const Runner *head = pair->round->runners[SIDE_HEAD];
    bool has_cpu_row =
        !head->service->is_unseen && (head->is_timed || pair->efforts[SIDE_HEAD].alone.requests > 0);
    if (!has_cpu_row || head->suite->prepare || pair->round->runners[SIDE_BASE]->suite->prepare)
        return true;
    cpu_set_t one, others;
    CPU_ZERO(&one);
    CPU_SET(MAX(0, sched_getcpu()), &one);
    sched_getaffinity(0, sizeof others, &others);
    if (CPU_COUNT(&others) > 1)
        CPU_XOR(&others, &others, &one);
    for (Side side = 0; side < SIDE_COUNT; side++)
        server_pin(pair->served[side].process, &one);
    if (!run_at_once(pair, &others, error))
        return false;
    if (!has_failed(pair->result))
        efforts_reduce_noise(
            &head->service->corrections, pair->efforts,
            (Results *[]){pair->result->sides[SIDE_BASE].results, pair->result->sides[SIDE_HEAD].results});
    return true;
}

static bool stop_both(Pair *pair, GError **error) {
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Efforts *efforts = &pair->efforts[side];
        if (!stop_server(&pair->served[side],
                         efforts->together.seconds > 0 ? efforts->together : efforts->alone,
                         &pair->result->sides[side], error))
            return false;
    }
    return true;
}

static bool run_pair(const Round *round, RoundResult *result, GError **error) {
    static bool (*const steps[])(Pair *, GError **) = {start_both, warm_both, run_each, share_a_core,
                                                       stop_both};
    g_auto(Pair) pair = {round, result};
    for (size_t i = 0; i < G_N_ELEMENTS(steps) && !has_failed(result); i++)
        if (!steps[i](&pair, error))
            return false;
    /* Half a round has no figures of the servers. */
    for (Side side = 0; has_failed(result) && side < SIDE_COUNT; side++)
        g_clear_pointer(&result->sides[side].results, results_free);
    return true;
}

bool services_can_run_together(const Round *round) {
    const Runner *base = round->runners[SIDE_BASE], *head = round->runners[SIDE_HEAD];
    return base && head && base->service && head->service && !head->service->is_apart;
}

/* Each worked alone in its warm-up, so running at once is to blame if the first two tries both fail. */
bool services_run_together(const Round *round, RoundResult *result, GError **error) {
    Service *service = round->runners[SIDE_HEAD]->service;
    if (!run_pair(round, result, error))
        return false;
    if (!has_failed(result) || service->has_run_together) {
        service->has_run_together = true;
        return true;
    }
    g_auto(RoundResult) again = {0};
    if (!run_pair(round, &again, error))
        return false;
    service->has_run_together = !has_failed(&again);
    if (service->has_run_together)
        return true;
    service->is_apart = true;
    service->why_apart = "they failed when run at the same time";
    round_result_clear(result);
    return true;
}

void services_choose(Runner *const runners[SIDE_COUNT], const Plan *policy) {
    const Runner *base = runners[SIDE_BASE], *head = runners[SIDE_HEAD];
    if (!base || !head->service)
        return;
    bool is_wanted = runner_mode(head, policy) != MODE_TURNS && !head->policy->needs_gpu;
    bool shares = runner_shares_a_file(head) || works_elsewhere(base) || works_elsewhere(head) ||
                  could_collide(base->first_trace, head->first_trace);
    head->service->is_apart = !is_wanted || shares;
    if (is_wanted && shares)
        head->service->why_apart = "they may share a file, a port, another server or a GPU";
}

void service_add_issues(const Runner *head, GArray *issues) {
    if (head->service && head->service->is_unseen)
        issues_add(issues, &(Issue){ISSUE_SERVER_UNSEEN, {head->suite->name}});
    else if (head->service && head->service->why_apart)
        issues_add(issues, &(Issue){ISSUE_SERVERS_APART, {head->suite->name}, head->service->why_apart});
}
