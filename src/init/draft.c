#include "init/draft.h"

#include "config/settings.h"

Draft *draft_new(const char *kind) {
    Draft draft = {kind, plan_new(), g_string_new(NULL)};
    return g_memdup2(&draft, sizeof draft);
}

void draft_free(Draft *draft) {
    if (!draft)
        return;
    plan_free(draft->plan);
    g_string_free(draft->toolchain, true);
    draft_free(draft->fallback);
    g_free(draft);
}

Suite *draft_add_suite(Draft *draft, const char *name, const char *folder, const char *run) {
    Suite *suite = plan_add_suite(draft->plan);
    suite->name = g_strdup(name);
    suite->cwd = *folder ? g_strdup(folder) : NULL;
    suite->run = g_strdup(run);
    return suite;
}

void draft_add_harness(Draft *draft, const char *folder, const char *glob) {
    g_autofree char *whole = g_build_filename(folder, glob, NULL);
    if (!draft->plan->harness || !g_strv_contains((const char *const *)draft->plan->harness, whole))
        setting_assign(setting_find(plan_settings, "harness"), draft->plan, whole, NULL);
}

void draft_absorb(Draft *draft, Draft *other) {
    while (other->plan->suites->len > 0)
        g_ptr_array_add(draft->plan->suites, g_ptr_array_steal_index(other->plan->suites, 0));
    for (char **glob = other->plan->harness; glob && *glob; glob++)
        draft_add_harness(draft, "", *glob);
    if (other->plan->build)
        replace_string(&draft->plan->build, g_steal_pointer(&other->plan->build));
    g_string_append(draft->toolchain, other->toolchain->str);
}
