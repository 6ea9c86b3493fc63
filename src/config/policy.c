/* Tells plans apart, ignoring comments, order of keys and spelling. */
#include "config/config.h"

#include "config/settings.h"

static void append_policy(GString *text, const Setting *table, const void *owner) {
    for (const Setting *setting = table; setting->key; setting++) {
        g_autofree char *value = setting->per_side ? NULL : setting_value(setting, owner);
        if (value)
            g_string_append_printf(text, "%s %zu %s\n", setting->key, strlen(value), value);
    }
}

/* A rename is the head's to declare, so a rule that does nothing else is no policy. */
static char *rules_text(const Plan *plan) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < plan->rules->len; i++) {
        const Rule *rule = plan->rules->pdata[i];
        if (rule_is_policy(rule))
            append_policy(text, rule_settings, rule);
    }
    return g_string_free(text, false);
}

char *policy_hash(const Plan *plan) {
    g_autofree char *rules = rules_text(plan);
    g_autoptr(GString) text = g_string_new(rules);
    append_policy(text, plan_settings, plan);
    for (size_t i = 0; i < plan->suites->len; i++)
        append_policy(text, suite_settings, plan->suites->pdata[i]);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, text->len);
}

static void append_commands(GString *text, const Setting *table, const void *owner) {
    for (const Setting *setting = table; setting->key; setting++) {
        g_autofree char *value = setting->per_side ? setting_value(setting, owner) : NULL;
        if (value && *value)
            g_string_append_printf(text, "%s: %s\n", setting->key, value);
    }
}

char *suite_commands_text(const Plan *plan, const Suite *suite) {
    GString *text = g_string_new(NULL);
    append_commands(text, plan_settings, plan);
    append_commands(text, suite_settings, suite);
    return g_string_free(text, false);
}

static void append_key(GString *keys, const char *suite, const char *key) {
    g_string_append_printf(keys, "%s`%s%s%s`", keys->len ? ", " : "", suite, *suite ? "." : "", key);
}

static void append_differences(GString *keys, const char *suite, const Setting *table, const void *base,
                               const void *head, bool per_side) {
    for (const Setting *setting = table; setting->key; setting++) {
        g_autofree char *before = setting_value(setting, base), *after = setting_value(setting, head);
        if (setting->per_side == per_side && !same(before, after))
            append_key(keys, suite, setting->key);
    }
}

char *plans_differences(const Plan *base, const Plan *head, bool per_side) {
    GString *keys = g_string_new(NULL);
    append_differences(keys, "", plan_settings, base, head, per_side);
    for (size_t i = 0; i < base->suites->len; i++) {
        const Suite *before = base->suites->pdata[i], *after = plan_find_suite(head, before->name);
        if (after)
            append_differences(keys, before->name, suite_settings, before, after, per_side);
    }
    g_autofree char *base_rules = rules_text(base), *head_rules = rules_text(head);
    if (!per_side && !same(base_rules, head_rules))
        append_key(keys, "", "rules");
    return g_string_free(keys, keys->len == 0);
}
