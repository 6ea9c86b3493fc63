#include "build/inputs.h"

#include <unistd.h>

#include "base/file.h"
#include "base/paths.h"
#include "build/footprint.h"
#include "build/products.h"

struct Inputs {
    const Build *build;
    const GArray *before;
    States *states;
    GPtrArray *states_before; /* of its files, in the same order */
    GHashTable *set_up;       /* the paths of those that `setup` wrote */
    Footprint *footprint;
    GHashTable *claims; /* as in Trace */
    char *server;       /* the address of one that the commands used, or NULL */
};

/* A variable's path is its name after a `$`. To read an LFS pointer would count as a use of it. */
static char *input_state(const Build *build, const char *path, States *states) {
    if (*path == '$') {
        g_auto(GStrv) env = build_environment(build, NULL);
        const char *value = g_environ_getenv(env, path + 1);
        return g_compute_checksum_for_string(G_CHECKSUM_SHA256, value ? value : "", -1);
    }
    return stubs_hold(build->stubs, path) ? g_strdup("pointer") : state_of(states, path);
}

Inputs *inputs_begin(const Build *build, const GArray *before, States *states) {
    Inputs *inputs = g_new(Inputs, 1);
    *inputs = (Inputs){build,
                       before,
                       states,
                       g_ptr_array_new_with_free_func(g_free),
                       g_hash_table_new(g_str_hash, g_str_equal),
                       footprint_new(),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (size_t i = 0; i < before->len; i++) {
        const Item *item = item_at(before, i);
        g_autofree char *source = bytecode_source(item->path);
        bool counts = item->kind == ITEM_FILE && path_within(build->path, item->path) && !source;
        g_ptr_array_add(inputs->states_before, counts ? input_state(build, item->path, states) : NULL);
        if (counts && written_since(item->path, build->started))
            g_hash_table_add(inputs->set_up, item->path);
    }
    return inputs;
}

void inputs_free(Inputs *inputs) {
    g_ptr_array_unref(inputs->states_before);
    g_hash_table_unref(inputs->set_up);
    g_hash_table_unref(inputs->claims);
    footprint_free(inputs->footprint);
    g_free(inputs->server);
    g_free(inputs);
}

/* The C library asks these for users' names, and logs to them. */
static bool is_systems_service(const char *address) {
    return g_regex_match_simple("^socket .*(/nscd/|/run/systemd/|/sss/|/dev/log)", address, G_REGEX_RAW, 0);
}

void inputs_add(Inputs *inputs, const Trace *trace) {
    footprint_add(inputs->footprint, trace);
    g_autoptr(GList) claims = g_hash_table_get_keys(trace->claims);
    for (const GList *claim = claims; claim; claim = claim->next)
        g_hash_table_add(inputs->claims, g_strdup(claim->data));
    g_autoptr(GList) addresses = g_hash_table_get_keys(trace->addresses);
    for (const GList *address = addresses; address; address = address->next)
        if (!is_systems_service(address->data))
            replace_string(&inputs->server, g_strdup(address->data));
}

static bool check_trace(const Inputs *inputs, GError **error) {
    const Footprint *footprint = inputs->footprint;
    g_autofree char *resolver = realpath("/etc/resolv.conf", NULL);
    if (footprint->is_blind)
        return fail(error, "benchgate is not allowed to use ptrace here");
    if (footprint->unseen)
        return fail(error, "what '%s' does cannot be traced", footprint->unseen);
    if (resolver && footprint_use(footprint, resolver))
        return fail(error, "it looked up a host, and a download may change; download in 'setup'");
    if (inputs->server)
        return fail(error, "it used the server at %s, whose work cannot be traced", inputs->server);
    return !stubs_were_opened(inputs->build->stubs) || fail(error, "it opened an LFS pointer");
}

static void add_input(const Inputs *inputs, GArray *items, ItemKind kind, const char *path) {
    g_autofree char *state = input_state(inputs->build, path, inputs->states);
    items_add(items, kind, path, state, NULL);
}

/* The key leaves out the variables that describe a job, but a script may choose its flags by one of them. */
static void add_job_variables(const Inputs *inputs, const char *path, GArray *items) {
    static const char *const prefixes[] = {"GITHUB_", "RUNNER_"};
    g_autofree char *text = NULL;
    if (file_is_compiled(path) || !(text = file_read_text(path, LIMIT_CONFIG_BYTES, NULL)))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        for (const char *at = text; (at = strstr(at, prefixes[i])); at++) {
            g_autofree char *name = g_strdup_printf("$%.*s", (int)strspn(at, G_CSET_A_2_Z "_"), at);
            add_input(inputs, items, ITEM_NEEDED, name);
        }
}

/* What `setup` makes often differs each time, so it counts only if the build had a use for it. */
static void add_own(const Inputs *inputs, GArray *items) {
    for (size_t i = 0; i < inputs->before->len; i++) {
        const Item *item = item_at(inputs->before, i);
        const char *state = inputs->states_before->pdata[i];
        bool is_read = footprint_use(inputs->footprint, item->path);
        if (state && (is_read || inputs->footprint->has_gaps || item_has_changed(inputs->build, item) ||
                      !g_hash_table_contains(inputs->set_up, item->path)))
            items_add(items, is_read ? ITEM_READ : ITEM_NEEDED, item->path, state,
                      &(struct stat){.st_mode = item->mode, .st_mtim = item->modified});
        if (state && is_read)
            add_job_variables(inputs, item->path, items);
    }
}

/* What the build wrote is its log or its cache, and so is a file that is named by a hash. Git's files change
 * with every checkout, and the commit stands for them. */
static bool is_outer_input(const Inputs *inputs, const char *path) {
    return footprint_use(inputs->footprint, path) == USE_READ && !path_within(inputs->build->path, path) &&
           !path_within(inputs->build->scratch, path) && !g_hash_table_contains(inputs->claims, path) &&
           !strstr(path, ".git/") && access(path, F_OK) == 0 &&
           !g_regex_match_simple("/[0-9a-v]{30,}(-[a-z]|[A-Z])?$", path, G_REGEX_RAW, 0);
}

/* All kinds of things come and go in these. */
static bool is_busy_folder(const Inputs *inputs, const char *folder) {
    return files_are_one(folder, g_get_home_dir()) || files_are_one(folder, g_get_tmp_dir()) ||
           same(folder, inputs->build->checkout) || same(folder, "/etc") ||
           written_since(folder, inputs->build->building);
}

/* The trace has only real paths. A link beside one of their folders may have led to it, as `current` does. */
static void add_links(const Inputs *inputs, const char *folder, GHashTable *reached, GArray *items) {
    g_auto(GStrv) names = folder_list(folder, NULL);
    for (char **name = names; name && *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        g_autofree char *real = g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? realpath(path, NULL) : NULL;
        if (real && g_hash_table_contains(reached, real))
            add_input(inputs, items, ITEM_NEEDED, path);
    }
}

/* A file's folder counts too, since the build may have looked there for one that was missing. */
static void add_outer(const Inputs *inputs, GArray *items) {
    g_autoptr(GHashTable) reached = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) parents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GList) paths = footprint_paths(inputs->footprint);
    for (const GList *path = paths; path; path = path->next) {
        if (!is_outer_input(inputs, path->data))
            continue;
        add_input(inputs, items, ITEM_READ, path->data);
        g_autofree char *parent = g_path_get_dirname(path->data);
        if (g_hash_table_add(parents, g_strdup(parent)) && !is_busy_folder(inputs, parent))
            add_input(inputs, items, ITEM_NEEDED, parent);
        for (char *above = g_strdup(path->data); g_hash_table_add(reached, above);)
            above = g_path_get_dirname(above);
    }
    g_autoptr(GList) places = g_hash_table_get_keys(reached);
    for (const GList *place = places; place; place = place->next)
        if (g_file_test(place->data, G_FILE_TEST_IS_DIR))
            add_links(inputs, place->data, reached, items);
}

bool inputs_end(const Inputs *inputs, GArray *items, GError **error) {
    if (!check_trace(inputs, error))
        return false;
    add_own(inputs, items);
    add_outer(inputs, items);
    return true;
}

const char *inputs_first_changed(const Build *build, const GArray *items, States *states) {
    for (size_t i = 0; i < items->len; i++) {
        const Item *item = item_at(items, i);
        g_autofree char *state = item_is_input(item) ? input_state(build, item->path, states) : NULL;
        if (state && !same(state, item->state))
            return item->path;
    }
    return NULL;
}
