#include "build/isolation.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/glob.h"
#include "base/paths.h"
#include "build/remake.h"

/* A larger file is a download or a data set, and would take long to make again. */
enum { MOST_CACHE_BYTES = 64 << 20 };

typedef enum { PLACE_OWN, PLACE_OTHER, PLACE_CHECKOUT, PLACE_OUTSIDE } Place;

static size_t depth_in(const char *folder, const char *path) {
    return folder && path_within(folder, path) ? strlen(folder) : 0;
}

static size_t depth_in_side(const Build *build, const char *path) {
    return build ? MAX(depth_in(build->path, path), depth_in(build->scratch, path)) : 0;
}

/* The user's tools and dependencies may live in the checkout, and both sides may use those. */
static bool is_lent(const SidesSeen *seen, const char *checkout, const char *path) {
    const char *relative = path_within(checkout, path);
    for (const char *slash = relative; (slash = strchr(slash, '/')); slash++) {
        g_autofree char *folder = g_strndup(path, slash - path);
        if (*basename(folder) == '.' || folder_holds_dependencies(folder))
            return true;
    }
    return globs_match_path(seen->policy->share, relative);
}

/* One folder may be inside another, and a side may be the checkout itself. */
static Place place_of(const SidesSeen *seen, Side side, const char *path) {
    const char *checkout = seen->builds[side]->checkout;
    size_t own = depth_in_side(seen->builds[side], path), other = depth_in_side(seen->builds[!side], path);
    size_t in_checkout = depth_in(checkout, path);
    if (in_checkout > 0 && in_checkout >= MAX(own, other) && is_lent(seen, checkout, path))
        return PLACE_OUTSIDE;
    if (own > 0 && own >= MAX(other, in_checkout))
        return PLACE_OWN;
    if (other > in_checkout)
        return PLACE_OTHER;
    return in_checkout > 0 ? PLACE_CHECKOUT : PLACE_OUTSIDE;
}

/* From the other's tree a side may take data of which it has no other version. From the checkout it may take
 * any data, and a script that it lacks or has the very same: a driver, given by its path. A server's script
 * is never a mere driver, since what it goes on to load is not seen. */
static bool is_foreign(const SidesSeen *seen, Side side, const char *path, Place place) {
    const Build *build = seen->builds[side];
    const Build *other = place == PLACE_OTHER ? seen->builds[!side] : NULL;
    const char *relative = path_within(other ? other->path : build->checkout, path);
    g_autofree char *own = g_build_filename(build->path, relative, NULL);
    bool has_own = relative && access(own, F_OK) == 0, is_same = has_own && files_equal(own, path);
    if (!file_is_code(path))
        return place == PLACE_OTHER && has_own && !is_same && !footprint_use(seen->footprints[side], own);
    bool is_served = footprint_use(seen->footprints[side], path) & USE_SERVED;
    if (is_served && relative && globs_match_path(seen->policy->harness, relative))
        return false;
    if (is_served && seen->builds[SIDE_BASE] && (has_own || place == PLACE_OTHER))
        return !is_same || !file_is_elf(path);
    return place == PLACE_OTHER || (has_own ? !is_same : file_is_compiled(path));
}

static bool fail_foreign(const SidesSeen *seen, Side side, const char *path, GError **error) {
    if (footprint_use(seen->footprints[side], path) & USE_SERVED)
        return fail(
            error,
            "the %s connects to a server that runs '%s', which is not in its own tree, so both sides could "
            "be measuring the same code; start it with 'serve', so that each side has its own, or list a "
            "stand-in server under 'harness'",
            side_words[side], path);
    return fail(error,
                "the %s loads '%s', which is not in its own tree, so both sides could be running the same "
                "code; use paths relative to the tree, and install each side separately, as in 'setup: "
                "python -m venv .venv && .venv/bin/pip install .'",
                side_words[side], path);
}

/* What each process writes for itself before it reads it, such as a temporary file, is not shared. */
static bool is_rewritten(const SidesSeen *seen, const char *path) {
    return footprint_use(seen->footprints[SIDE_BASE], path) &
           footprint_use(seen->footprints[SIDE_HEAD], path) & USE_WRITTEN;
}

/* For a file that the head used. A base that fills a cache may never read it. */
static bool is_common(const SidesSeen *seen, const char *path) {
    const Footprint *base = seen->footprints[SIDE_BASE];
    return (footprint_use(base, path) || footprint_made(base, path)) &&
           place_of(seen, SIDE_BASE, path) >= PLACE_CHECKOUT &&
           place_of(seen, SIDE_HEAD, path) >= PLACE_CHECKOUT;
}

static bool check_file(const SidesSeen *seen, Side side, const char *path, GError **error) {
    Place place = place_of(seen, side, path);
    if ((place == PLACE_OTHER || place == PLACE_CHECKOUT) && is_foreign(seen, side, path, place))
        return fail_foreign(seen, side, path, error);
    if (!seen->builds[SIDE_BASE]) {
        g_autofree char *own =
            place == PLACE_OUTSIDE ? origin_of_module(seen->builds[side], seen->suites[side], path) : NULL;
        return !own || files_equal(own, path) || footprint_use(seen->footprints[side], own) ||
               written_since(path, seen->builds[side]->started) || fail_foreign(seen, side, path, error);
    }
    g_autofree char *why = NULL;
    if (place == PLACE_OWN && path_within(seen->builds[side]->path, path))
        why = origin_in_other_side(seen, side, path);
    else if (side == SIDE_HEAD && is_common(seen, path) && !is_rewritten(seen, path))
        why = origin_in_project(seen, path);
    return !why || fail_shared_file(error, path, why);
}

static bool has_own_server(const SidesSeen *seen, Side side) {
    g_autoptr(GList) addresses = g_hash_table_get_keys(seen->footprints[side]->servers);
    for (const GList *address = addresses; address; address = address->next)
        if (!g_hash_table_contains(seen->footprints[!side]->servers, address->data))
            return true;
    return false;
}

static bool names_its_side(const SidesSeen *seen, Side side) {
    const Suite *suite = seen->suites[side];
    char *const *lists[] = {(char *[]){suite->run, suite->serve, NULL}, suite->env,
                            seen->builds[side]->plan->env};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (char *const *text = lists[i]; text && *text; text++)
            if (strstr(*text, "BENCHGATE_SIDE") || strstr(*text, "BENCHGATE_TREE"))
                return true;
    return false;
}

/* The positive evidence: the side used something that only it has. `program` gets code that it ran in place
 * of that, unless all of it was the system's. */
static bool used_something_own(const SidesSeen *seen, Side side, const char **program) {
    const Footprint *footprint = seen->footprints[side];
    g_autoptr(GList) paths = footprint_paths(footprint);
    for (const GList *link = paths; link; link = link->next) {
        const char *path = link->data;
        bool is_alone = !footprint_use(seen->footprints[!side], path);
        bool is_output = footprint_use(footprint, path) & USE_WRITTEN;
        bool is_fresh = written_since(path, seen->builds[side]->started);
        if (!is_output && (path_within(seen->builds[side]->path, path) || (is_alone && is_fresh)))
            return true;
        if (!*program && (is_fresh || !path_is_systems(path)) && file_is_code(path))
            *program = path;
    }
    return has_own_server(seen, side);
}

static bool same_recipe(const SidesSeen *seen) {
    const Plan *base = seen->builds[SIDE_BASE]->plan, *head = seen->builds[SIDE_HEAD]->plan;
    return same(base->setup, head->setup) && same(base->build, head->build) &&
           same(seen->suites[SIDE_BASE]->setup, seen->suites[SIDE_HEAD]->setup) &&
           same(seen->suites[SIDE_BASE]->build, seen->suites[SIDE_HEAD]->build);
}

static bool check_evidence(const SidesSeen *seen, Side side, GArray *issues, GError **error) {
    const Footprint *footprint = seen->footprints[side];
    const char *source = same_recipe(seen) ? source_passed_over(seen, side) : NULL;
    if (source)
        return fail(
            error,
            "the %s's build never read '%s', although the %s's build did, and the sides ran the same code; "
            "if you use a build cache, it must be keyed by the sources, or have $BENCHGATE_SIDE in its path",
            side_words[side], source, side_words[!side]);
    source = source_from_checkout(seen);
    if (source)
        return fail(error,
                    "both sides' builds read '%s' in your checkout, and neither read its own copy, so they "
                    "would run the same code; use paths relative to the tree, or $BENCHGATE_TREE",
                    source);
    /* The tracer would have seen it if one of the side's own processes had done that. */
    source = footprint->has_gaps && !has_own_server(seen, side)
                 ? source_opened(seen, !side, OPENED_FOR_OTHER_SIDE)
                 : NULL;
    if (source)
        return fail(
            error,
            "a server or another helper of the %s read the %s's '%s', so both sides could be measuring the "
            "same code; start it with 'serve', so that each side has its own",
            side_words[side], side_words[!side], source);
    const char *program = NULL;
    if (used_something_own(seen, side, &program) || names_its_side(seen, side))
        return true;
    if (program && !footprint->unseen)
        return fail(
            error,
            "the %s runs '%s' and reads nothing of its own tree, so the change cannot have been measured; "
            "build in the tree with 'build', and run what is built there",
            side_words[side], program);
    /* Commands that differ are themselves what is compared. */
    if (!footprint->unseen && !same(seen->suites[SIDE_BASE]->run, seen->suites[SIDE_HEAD]->run))
        return true;
    g_autofree char *detail =
        footprint->unseen ? g_strdup_printf("what `%s` does cannot be traced, and nothing else read its tree",
                                            footprint->unseen)
                          : g_strdup("its command read nothing in its tree");
    issues_add(issues, &(Issue){ISSUE_ISOLATION_UNCHECKED, .detail = detail, .side = side});
    return true;
}

static void note_same_program(const SidesSeen *seen, GArray *issues) {
    g_autofree char *base = suite_program(seen->builds[SIDE_BASE], seen->suites[SIDE_BASE]);
    g_autofree char *head = suite_program(seen->builds[SIDE_HEAD], seen->suites[SIDE_HEAD]);
    const char *relative = head ? path_within(seen->builds[SIDE_HEAD]->path, head) : NULL;
    if (base && relative && file_is_elf(base) && files_equal(base, head))
        issues_add(issues, &(Issue){ISSUE_SAME_PROGRAM, .detail = relative});
}

bool isolation_check(const SidesSeen *seen, GArray *issues, GError **error) {
    bool is_paired = seen->builds[SIDE_BASE] != NULL;
    for (Side side = is_paired ? SIDE_BASE : SIDE_HEAD; side < SIDE_COUNT; side++) {
        g_autoptr(GList) paths = footprint_paths(seen->footprints[side]);
        for (const GList *path = paths; path; path = path->next)
            if (!check_file(seen, side, path->data, error))
                return false;
    }
    for (Side side = is_paired ? SIDE_BASE : SIDE_HEAD; side < SIDE_COUNT; side++) {
        if (seen->footprints[side]->is_blind)
            issues_add(
                issues,
                &(Issue){ISSUE_ISOLATION_UNCHECKED, .side = side,
                         .detail = "benchgate is not allowed to use ptrace here, or is being traced itself"});
        else if (is_paired && !check_evidence(seen, side, issues, error))
            return false;
    }
    if (is_paired)
        note_same_program(seen, issues);
    return true;
}

/* Caches that name their entries by a digest, as Go's does, are made for several writers at once. */
static bool is_named_by_digest(const char *path) {
    enum { SHA256_DIGITS = 64 };
    return strspn(basename(path), "0123456789abcdef") >= SHA256_DIGITS;
}

bool isolation_needs_turns(const SidesSeen *seen) {
    g_autoptr(GList) paths = footprint_paths(seen->footprints[SIDE_HEAD]);
    for (const GList *path = paths; path; path = path->next)
        if (is_rewritten(seen, path->data) && is_common(seen, path->data) && !is_named_by_digest(path->data))
            return true;
    return false;
}

/* The folder above the file's, and the length of its path. Entries of one cache agree in those. */
static char *shape_of(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path), *above = g_path_get_dirname(folder);
    return g_strdup_printf("%zu %s", strlen(path), above);
}

/* A cache in which the head made entries of its own tells the sides apart. */
GStrv isolation_possible_caches(const SidesSeen *seen) {
    const Footprint *base = seen->footprints[SIDE_BASE], *head = seen->footprints[SIDE_HEAD];
    g_autoptr(GList) paths = footprint_paths(head);
    g_autoptr(GHashTable) keyed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const GList *path = paths; path; path = path->next)
        if (footprint_use(head, path->data) & USE_CREATED && !footprint_use(base, path->data))
            g_hash_table_add(keyed, shape_of(path->data));
    g_autoptr(GStrvBuilder) caches = g_strv_builder_new();
    bool has_any = false;
    for (const GList *path = paths; path; path = path->next) {
        g_autofree char *shape = shape_of(path->data);
        struct stat status;
        if (footprint_use(head, path->data) != USE_READ || !footprint_made(base, path->data) ||
            place_of(seen, SIDE_HEAD, path->data) != PLACE_OUTSIDE || g_hash_table_contains(keyed, shape) ||
            stat(path->data, &status) != 0 || status.st_size == 0 || status.st_size > MOST_CACHE_BYTES)
            continue;
        g_strv_builder_add(caches, path->data);
        has_any = true;
    }
    return has_any && side_used_a_difference(seen, SIDE_BASE) ? g_strv_builder_end(caches)
                                                              : g_new0(char *, 1);
}

/* A name that holds a hash is of an entry in a cache that is keyed by its sources. */
static bool could_be_built_data(const SidesSeen *seen, Side side, const char *path) {
    struct stat status;
    return !g_regex_match_simple("[0-9a-f]{16}", path, 0, 0) && stat(path, &status) == 0 &&
           status.st_size <= MOST_CACHE_BYTES && source_opened(seen, side, OPENED_IN_BUILD);
}

/* A download that is kept is not written twice, and a setup is where others' code is compiled and installed.
 */
static bool is_overwritten(const SidesSeen *seen, Side side, const char *path) {
    const Build *build = seen->builds[side];
    if (!written_since(path, seen->builds[!side]->ended) || !written_since(path, build->started) ||
        written_since(path, build->ended) || !is_common(seen, path))
        return false;
    bool is_from_setup = !written_since(path, build->building);
    if (is_from_setup ? path_is_in_installation(path) || file_is_compiled(path) : !file_is_code(path))
        return false;
    return source_opened(seen, side, is_from_setup ? OPENED_IN_SETUP : OPENED_IN_BUILD) &&
           !side_used_a_difference(seen, side);
}

GStrv isolation_overwritten(const SidesSeen *seen, Side side) {
    g_autoptr(GList) paths = footprint_paths(seen->footprints[SIDE_HEAD]);
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    for (const GList *link = paths; link; link = link->next)
        if (is_overwritten(seen, side, link->data))
            g_strv_builder_add(files, link->data);
    return g_strv_builder_end(files);
}

GStrv isolation_possible_products(const SidesSeen *seen, Side side) {
    const Build *build = seen->builds[side];
    g_autoptr(GList) paths = footprint_paths(seen->footprints[SIDE_HEAD]);
    g_autoptr(GStrvBuilder) products = g_strv_builder_new();
    for (const GList *link = paths; link; link = link->next) {
        const char *path = link->data;
        if (!written_since(path, build->building) || written_since(path, build->ended) ||
            !is_common(seen, path) || path_is_in_installation(path) || is_overwritten(seen, side, path))
            continue;
        if (file_is_code(path) ? inventory_changes(seen->inventory)->len > 0
                               : could_be_built_data(seen, side, path))
            g_strv_builder_add(products, path);
    }
    return g_strv_builder_end(products);
}
