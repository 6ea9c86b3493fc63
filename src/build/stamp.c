#include "build/stamp.h"

static void append_text(GString *recipe, const char *text) {
    g_string_append_printf(recipe, "%zu %s\n", text ? strlen(text) : 0, text ? text : "");
}

static void append_list(GString *recipe, char *const *list) {
    for (; list && *list; list++)
        append_text(recipe, *list);
    g_string_append_c(recipe, '\n');
}

static void append_plan(GString *recipe, const Plan *plan) {
    append_text(recipe, plan->setup);
    append_text(recipe, plan->build);
    append_list(recipe, plan->env);
}

static void append_suite(GString *recipe, const Suite *suite) {
    append_text(recipe, suite->setup);
    append_text(recipe, suite->build);
    append_text(recipe, suite->cwd);
    append_list(recipe, suite->env);
}

/* A tree is tied to its side if its commands name that, and to this run if its setup starts something. */
bool build_is_portable(const Plan *plan) {
    g_autoptr(GString) recipe = g_string_new(NULL);
    bool has_cleanup = plan->cleanup != NULL;
    append_plan(recipe, plan);
    for (size_t i = 0; i < plan->suites->len; i++) {
        const Suite *suite = plan->suites->pdata[i];
        append_suite(recipe, suite);
        append_text(recipe, suite->run);
        append_text(recipe, suite->serve);
        append_text(recipe, suite->prepare);
        has_cleanup |= suite->cleanup != NULL;
    }
    return !has_cleanup && !strstr(recipe->str, "BENCHGATE_SIDE");
}

static void add_stamp_line(GString *stamp, GString *recipe) {
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, recipe->str, recipe->len);
    g_string_append_printf(stamp, "%s\n", hash);
    g_string_truncate(recipe, 0);
}

/* A folder of the user's is never changed, so its links would be of no use. */
bool spec_watches_links(const BuildSpec *spec) {
    return spec->plan && spec->policy && spec->policy->layout && !spec->folder;
}

/* One line for the tree and the plan, and one for each suite that has commands of its own. */
char *stamp_of(const BuildSpec *spec) {
    GString *stamp = g_string_new(NULL);
    g_autoptr(GString) recipe = g_string_new(NULL);
    append_text(recipe, spec->folder ? spec->folder : spec->commit);
    append_list(recipe, spec->changes);
    append_text(recipe, spec->harness ? spec->harness->stamp : NULL);
    append_list(recipe, spec->harness ? spec->policy->harness : NULL);
    append_list(recipe, spec->policy ? spec->policy->share : NULL);
    append_text(recipe, spec->variant);
    append_text(recipe, spec_watches_links(spec) ? "links" : NULL);
    if (spec->plan)
        append_plan(recipe, spec->plan);
    add_stamp_line(stamp, recipe);
    for (size_t i = 0; spec->suites && i < spec->suites->len; i++) {
        const Suite *suite = spec->suites->pdata[i];
        if (!suite->setup && !suite->build && !suite->cleanup)
            continue;
        append_suite(recipe, suite);
        add_stamp_line(stamp, recipe);
    }
    return g_string_free(stamp, false);
}

bool stamp_covers(const char *stamp, const BuildSpec *spec) {
    g_autofree char *needed = stamp_of(spec);
    g_auto(GStrv) lines = g_strsplit(needed, "\n", -1);
    for (char **line = lines; stamp && *line; line++)
        if (!strstr(stamp, *line))
            return false;
    return stamp != NULL;
}
