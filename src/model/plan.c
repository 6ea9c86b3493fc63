#include "model/plan.h"

enum { TEN_MINUTES = 600 };

static void suite_free(gpointer data) {
    Suite *suite = data;
    char *strings[] = {suite->name,    suite->setup,   suite->build,  suite->run,     suite->cleanup,
                       suite->cwd,     suite->results, suite->format, suite->pattern, suite->only,
                       suite->profile, suite->prepare, suite->serve,  suite->ready};
    GStrv lists[] = {suite->argv, suite->env, suite->sections, suite->paths, suite->size};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
    g_free(suite);
}

static void rule_free(gpointer data) {
    Rule *rule = data;
    g_free(rule->match);
    g_free(rule->metric);
    g_free(rule->was);
    g_free(rule);
}

Plan *plan_new(void) {
    Plan *plan = g_new(Plan, 1);
    *plan = (Plan){
        .threshold = 0.05,
        .false_alarm_rate = 0.01,
        .gross_change = 0.5,
        .budget = TEN_MINUTES,
        .fail_missing = true,
        .layout = true,
        .shards = 1,
        .drift_limit = 0.1,
        .approval_phrase = g_strdup("/ok to test"),
        .bot = g_strdup("github-actions[bot]"),
        .explain = true,
        .suites = g_ptr_array_new_with_free_func(suite_free),
        .rules = g_ptr_array_new_with_free_func(rule_free),
    };
    return plan;
}

void plan_free(Plan *plan) {
    if (!plan)
        return;
    char *strings[] = {plan->source, plan->pin,   plan->approval_phrase, plan->bot,
                       plan->setup,  plan->build, plan->cleanup};
    GStrv lists[] = {plan->harness, plan->share, plan->variants, plan->branches, plan->env};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
    g_ptr_array_unref(plan->suites);
    g_ptr_array_unref(plan->rules);
    g_free(plan);
}

Suite *plan_add_suite(Plan *plan) {
    Suite *suite = g_new0(Suite, 1);
    g_ptr_array_add(plan->suites, suite);
    return suite;
}

Rule *plan_add_rule(Plan *plan) {
    Rule *rule = g_new(Rule, 1);
    *rule = (Rule){.threshold = NAN, .floor = NAN};
    g_ptr_array_add(plan->rules, rule);
    return rule;
}

Suite *plan_find_suite(const Plan *plan, const char *name) {
    for (size_t i = 0; i < plan->suites->len; i++) {
        Suite *suite = plan->suites->pdata[i];
        if (same(suite->name, name))
            return suite;
    }
    return NULL;
}

bool rule_is_policy(const Rule *rule) {
    return !isnan(rule->threshold) || !isnan(rule->floor) || rule->max.unit || rule->min.unit ||
           rule->better || rule->ignore || rule->exact;
}

double plan_whole_budget(const Plan *plan) {
    double own = 0;
    bool is_shared = plan->suites->len == 0;
    for (size_t i = 0; i < plan->suites->len; i++) {
        const Suite *suite = plan->suites->pdata[i];
        own += suite->budget;
        is_shared |= suite->budget == 0;
    }
    return own + (is_shared ? plan->budget : 0);
}

double plan_timeout(const Plan *plan, const Suite *suite) {
    if (suite->timeout > 0)
        return suite->timeout;
    return plan->timeout > 0 ? plan->timeout : fmax(TEN_MINUTES, fmax(plan->budget, suite->budget));
}
