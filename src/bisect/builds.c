#include "bisect/builds.h"

#include <sys/statvfs.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/paths.h"
#include "build/installed.h"
#include "build/overlay.h"
#include "config/policy.h"
#include "git/git.h"
#include "git/worktree.h"

/* A search comes back only to the ends of the ranges that it is inside, one for each halving. */
enum { MOST_KEPT = 12 };

typedef struct {
    char *name; /* of its folder; all have one length, as the gate's two trees do */
    Plan *plan;
    Tree tree;
} Build;

static char *path_of(const Builds *builds, const char *name, const char *part) {
    return g_build_filename(builds->folder, name, part, NULL);
}

static void build_free(Build *build) {
    tree_clear(&build->tree);
    plan_free(build->plan);
    g_free(build->name);
    g_free(build);
}

static void discard(Builds *builds, Build *build) {
    g_autofree char *folder = path_of(builds, build->name, NULL);
    g_queue_remove(&builds->kept, build);
    build_free(build);
    worktrees_remove(builds->ends->repo, folder, NULL);
}

static bool is_wanted(const Builds *builds, const Suite *suite) {
    return (!builds->request->suite || same(builds->request->suite, suite->name)) &&
           (!builds->suites || g_hash_table_contains(builds->suites, suite->name));
}

/* Until it is known which suites got worse, a later one is no reason to give up a commit's config. */
static bool lacks_suites(const Builds *builds, const Plan *plan) {
    const GPtrArray *suites = builds->ends->plans[SIDE_HEAD]->suites;
    size_t wanted = 0, lacking = 0;
    for (size_t i = 0; i < suites->len; i++) {
        const Suite *suite = suites->pdata[i];
        wanted += is_wanted(builds, suite);
        lacking += is_wanted(builds, suite) && !plan_find_suite(plan, suite->name);
    }
    return lacking > 0 && (builds->suites || lacking == wanted);
}

static Plan *plan_for(const Builds *builds, const char *commit, bool *borrows, GError **error) {
    GateRequest request = *builds->request;
    request.revisions[SIDE_BASE] = commit;
    request.revisions[SIDE_HEAD] = builds->ends->commits[SIDE_HEAD];
    request.policy_revision = NULL;
    request.variant = NULL;
    g_autoptr(Report) scrap = report_new();
    g_auto(Sides) sides = {0};
    if (!sides_resolve(&sides, &request, scrap, error))
        return NULL;
    *borrows = sides.base_borrows || lacks_suites(builds, sides.plans[SIDE_BASE]);
    return g_steal_pointer(&sides.plans[*borrows ? SIDE_HEAD : SIDE_BASE]);
}

static void append_commands(GString *recipe, const char *setup, const char *build, char *const *env) {
    g_string_append_printf(recipe, "%s\n%s\n", setup ? setup : "", build ? build : "");
    for (; env && *env; env++)
        g_string_append_printf(recipe, "%s\n", *env);
}

/* All that goes into a build besides its commit. A tree is not `portable` if it is tied to its side or to
 * something that its setup started; then there is only ever one for each side. */
static char *recipe_of(const Builds *builds, const Plan *plan, bool *portable) {
    GString *recipe = g_string_new(builds->lays_harness ? builds->ends->commits[SIDE_HEAD] : "");
    g_string_append_printf(recipe, "\n%s\n", builds->request->variant ? builds->request->variant : "");
    append_commands(recipe, plan->setup, plan->build, plan->env);
    *portable = !plan->cleanup;
    for (size_t i = 0; i < plan->suites->len; i++) {
        const Suite *suite = plan->suites->pdata[i];
        g_string_append_printf(recipe, "%s\n%s\n", suite->run, suite->cwd ? suite->cwd : "");
        append_commands(recipe, suite->setup, suite->build, suite->env);
        *portable &= !suite->cleanup;
    }
    *portable &= !strstr(recipe->str, "BENCHGATE_SIDE");
    return g_string_free(recipe, false);
}

static bool lay_harness(const Builds *builds, const char *tree, GError **error) {
    const Sides *ends = builds->ends;
    g_autofree char *source = path_of(builds, "harness", NULL),
                    *stamp = path_of(builds, "harness.commit", NULL);
    g_autofree char *checked_out = file_read_text(stamp, LIMIT_CONFIG_BYTES, NULL);
    if (!same(checked_out, ends->commits[SIDE_HEAD]) &&
        !(path_remove(stamp, error) && worktrees_remove(ends->repo, source, error) &&
          worktree_add(ends->repo, ends->commits[SIDE_HEAD], source, error) &&
          file_write(stamp, ends->commits[SIDE_HEAD], error)))
        return false;
    bool alters = false;
    g_auto(GStrv) files = harness_differences(ends->policy->harness, tree, source, &alters, error);
    for (char **file = files; file && *file; file++)
        if (!path_mirror(source, tree, *file, false, error))
            return false;
    return files != NULL;
}

/* The gate reads the config of a built tree from the tree. */
static bool lay_config(const Builds *builds, const char *tree, GError **error) {
    const Sides *ends = builds->ends;
    g_autofree char *text = ends->config_path ? git_read_file(ends->repo, ends->commits[SIDE_HEAD],
                                                              ends->config_path, LIMIT_CONFIG_BYTES, NULL)
                                              : NULL;
    g_autofree char *path = g_build_filename(tree, ends->config_path, NULL);
    return !text || (path_remove(path, error) && file_write(path, text, error));
}

static bool run_commands(const Builds *builds, Tree *tree, GError **error) {
    for (int is_build = 0; is_build < 2; is_build++)
        for (size_t i = 0; i <= tree->plan->suites->len; i++) {
            const Suite *suite = i ? tree->plan->suites->pdata[i - 1] : NULL;
            if ((!suite || is_wanted(builds, suite)) &&
                !(is_build ? tree_build : tree_setup)(tree, suite, NULL, error))
                return false;
        }
    return true;
}

/* A program that each build writes to one place would be the newest build's on both sides. */
static bool check_apart(Builds *builds, const Tree *tree, GError **error) {
    g_autoptr(GStrvBuilder) programs = g_strv_builder_new();
    for (size_t i = 0; i < tree->plan->suites->len; i++) {
        g_auto(GStrv) own = outside_programs(tree, tree->plan->suites->pdata[i]);
        g_strv_builder_addv(programs, (const char **)own);
    }
    g_auto(GStrv) earlier = g_steal_pointer(&builds->outside_programs);
    builds->outside_programs = g_strv_builder_end(programs);
    g_autofree char *program = overwritten_program(earlier, builds->outside_programs);
    if (program)
        return fail(error,
                    "every commit's build writes '%s', so all would run the same code; build "
                    "inside the tree, or put $BENCHGATE_SIDE in the path",
                    program);
    return true;
}

static double free_bytes(const Builds *builds) {
    struct statvfs status;
    return statvfs(builds->folder, &status) == 0 ? (double)status.f_bavail * status.f_frsize : INFINITY;
}

/* The build in hand and the one before it are the pair that is about to be measured. */
static void make_room(Builds *builds) {
    while (builds->kept.length > 2 &&
           (builds->kept.length > MOST_KEPT || free_bytes(builds) < 3 * builds->largest))
        discard(builds, g_queue_peek_tail(&builds->kept));
}

static bool make(Builds *builds, Build *build, const char *commit, bool borrows, GError **error) {
    const Sides *ends = builds->ends;
    const char *tree = build->tree.path;
    g_autofree char *folder = path_of(builds, build->name, NULL);
    progress_say(builds->request->progress, true, "Building %.7s", commit);
    make_room(builds);
    double was_free = free_bytes(builds);
    builds->built++;
    if (!worktrees_remove(ends->repo, folder, error) || !folder_make(folder, error) ||
        !worktree_add(ends->repo, commit, tree, error) ||
        (builds->lays_harness && !lay_harness(builds, tree, error)) ||
        (borrows && !lay_config(builds, tree, error)) ||
        !overlay_shares(ends->repo, ends->policy->share, tree, error) ||
        !run_commands(builds, &build->tree, error))
        return false;
    builds->largest = fmax(builds->largest, was_free - free_bytes(builds));
    return true;
}

/* What is written beside a finished build: the hash of its commit and recipe, and the suites built. */
static char *stamp_for(const Builds *builds, const Plan *plan, const char *commit, const char *recipe) {
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, recipe, -1);
    GString *stamp = g_string_new(commit);
    g_string_append(stamp, hash);
    for (size_t i = 0; i < plan->suites->len; i++) {
        const Suite *suite = plan->suites->pdata[i];
        if (is_wanted(builds, suite) && (suite->setup || suite->build))
            g_string_append_printf(stamp, "\n%s", suite->name);
    }
    return g_string_free(stamp, false);
}

static bool stamp_covers(const char *path, const char *needed) {
    g_autofree char *text = file_read_text(path, LIMIT_CONFIG_BYTES, NULL);
    g_auto(GStrv) have = g_strsplit(text ? text : "", "\n", -1), need = g_strsplit(needed, "\n", -1);
    for (char **line = need; *line; line++)
        if (!g_strv_contains((const char *const *)have, *line))
            return false;
    return true;
}

static int compare_name(gconstpointer build, gconstpointer name) {
    return strcmp(((const Build *)build)->name, name);
}

const char *builds_get(Builds *builds, const char *commit, Side side, GError **error) {
    bool borrows = false, portable = false;
    g_autoptr(Plan) plan = plan_for(builds, commit, &borrows, error);
    if (!plan || !folder_make(builds->folder, error))
        return NULL;
    g_autofree char *recipe = recipe_of(builds, plan, &portable),
                    *needed = stamp_for(builds, plan, commit, recipe);
    g_autofree char *name =
        portable ? g_strdup_printf("%.12s", commit) : g_strdup_printf("current-%s", side_words[side]);
    g_autofree char *stamp = path_of(builds, name, "built"), *tree = path_of(builds, name, "tree");
    g_autofree char *scratch = path_of(builds, name, "scratch");
    bool is_built = stamp_covers(stamp, needed);

    GList *link = g_queue_find_custom(&builds->kept, name, compare_name);
    if (link && is_built) {
        g_queue_unlink(&builds->kept, link);
        g_queue_push_head_link(&builds->kept, link);
        return ((Build *)link->data)->tree.path;
    }
    if (link)
        discard(builds, link->data);
    /* A side may write a program of its own again, so there only the first two builds can tell. */
    bool checks_apart = portable || builds->built < SIDE_COUNT;
    Build *build = g_new(Build, 1);
    *build = (Build){g_steal_pointer(&name), g_steal_pointer(&plan)};
    tree_init(&build->tree, side, tree, scratch, build->plan);
    build->tree.checkout = builds->ends->repo;
    build->tree.variant = builds->request->variant;
    g_queue_push_head(&builds->kept, build);
    if ((portable && is_built) ||
        (make(builds, build, commit, borrows, error) &&
         (!checks_apart || check_apart(builds, &build->tree, error)) && file_write(stamp, needed, error)))
        return build->tree.path;
    discard(builds, build);
    return NULL;
}

void builds_close(Builds *builds, bool keeps) {
    g_queue_clear_full(&builds->kept, (GDestroyNotify)build_free);
    g_clear_pointer(&builds->outside_programs, g_strfreev);
    if (!keeps)
        worktrees_remove(builds->ends->repo, builds->folder, NULL);
}

bool builds_differ_in_method(const Builds *builds, const char *before, const char *commit) {
    bool borrows = false;
    g_autoptr(Plan) first = plan_for(builds, before, &borrows, NULL),
                    second = plan_for(builds, commit, &borrows, NULL);
    g_autofree char *keys = first && second ? plans_differences(first, second, true) : NULL;
    g_auto(GStrv) files =
        builds->lays_harness ? NULL : git_changed_files(builds->ends->repo, before, commit, NULL, NULL);
    for (char **file = files; file && *file; file++)
        if (globs_match_path(builds->ends->policy->harness, *file))
            return true;
    return keys != NULL;
}
