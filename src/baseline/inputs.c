#include "baseline/inputs.h"

#include <stdint.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/paths.h"
#include "config/config.h"
#include "sys/process.h"

enum { DIGEST_DIGITS = 16, MOST_LISTED = 20000 };

/* Reading more would take longer than building the base. */
static const gint64 most_bytes_read = (gint64)4 << 30;

typedef struct {
    GChecksum *sum;
    gint64 bytes_left; /* files past this count by their size and date */
} Digest;

static bool name_matches(const char *regex, const char *name) {
    return g_regex_match_simple(regex, name, G_REGEX_RAW, 0);
}

static void add_text(Digest *digest, const char *text) {
    g_checksum_update(digest->sum, (const guchar *)(text ? text : ""), text ? (gssize)strlen(text) + 1 : 1);
}

static void add_file(Digest *digest, const char *path, const struct stat *status) {
    g_autoptr(GMappedFile) file =
        status->st_size <= digest->bytes_left ? g_mapped_file_new(path, false, NULL) : NULL;
    g_autofree char *size =
        g_strdup_printf("%jd %jd", (intmax_t)status->st_size, (intmax_t)(file ? 0 : status->st_mtime));
    add_text(digest, size);
    if (!file)
        return;
    digest->bytes_left -= status->st_size;
    g_checksum_update(digest->sum, (const guchar *)g_mapped_file_get_contents(file),
                      (gssize)g_mapped_file_get_length(file));
}

/* Links are followed, since the data is often kept elsewhere. `seen` stops their cycles. */
static void add_tree(Digest *digest, const char *path, GHashTable *seen) {
    struct stat status;
    if (stat(path, &status) != 0)
        return;
    if (S_ISREG(status.st_mode))
        add_file(digest, path, &status);
    if (!S_ISDIR(status.st_mode) ||
        !g_hash_table_add(seen,
                          g_strdup_printf("%ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino)))
        return;
    g_auto(GStrv) names = folder_list(path, NULL);
    for (char **name = names; name && *name; name++) {
        g_autofree char *child = g_build_filename(path, *name, NULL);
        add_text(digest, *name);
        if (!same(*name, ".git") && !same(*name, "__pycache__"))
            add_tree(digest, child, seen);
    }
    add_text(digest, "/");
}

static void add_shared_data(Digest *digest, const Sides *sides) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **entry = sides->policy->share; sides->repo && entry && *entry; entry++) {
        g_auto(GStrv) paths = paths_matching(sides->repo, *entry);
        for (char **path = paths; *path; path++) {
            add_text(digest, path_within(sides->repo, *path));
            add_tree(digest, *path, seen);
        }
    }
}

/* The names and sizes in a folder outside the tree, as far as `room` reaches: it may be a whole toolchain. */
static void add_listing(Digest *digest, const char *folder, unsigned *room) {
    g_auto(GStrv) names = folder_list(folder, NULL);
    for (char **name = names; name && *name && *room > 0; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        struct stat status;
        if (**name == '.' || same(*name, "__pycache__") || stat(path, &status) != 0)
            continue;
        --*room;
        g_autofree char *line =
            g_strdup_printf("%s %jd", *name, (intmax_t)(S_ISREG(status.st_mode) ? status.st_size : 0));
        add_text(digest, line);
        if (S_ISDIR(status.st_mode))
            add_listing(digest, path, room);
    }
}

/* Caches and temporary files change with every job. */
static void add_outside(Digest *digest, const char *path) {
    struct stat status;
    unsigned room = MOST_LISTED;
    if (stat(path, &status) != 0)
        return;
    if (S_ISREG(status.st_mode) && status.st_size > 0)
        add_file(digest, path, &status);
    else if (S_ISDIR(status.st_mode) &&
             !name_matches("(?i)(^|cache[^/]*|/te?mp)/*$|^/(dev|proc|sys|run)\\b", path))
        add_listing(digest, path, &room);
}

/* The `harness` files, and what the checkout's absolute links lead to. */
static bool add_committed(Digest *digest, Run *run) {
    GStrv globs = run->sides.policy->harness;
    const char *commit = run->sides.revisions[SIDE_BASE].commit;
    /* A record of a folder outside git is of the commit that sets its policy. */
    commit = commit ? commit : run->options.policy_commit;
    g_autoptr(GArray) files = commit ? git_tree_entries(run->sides.repo, NULL, commit, NULL) : NULL;
    for (size_t i = 0; files && i < files->len; i++) {
        const TreeEntry *entry = &g_array_index(files, TreeEntry, i);
        if (globs_take_entry(globs, entry)) {
            add_text(digest, entry->path);
            add_text(digest, entry->id);
        }
        g_autofree char *link =
            S_ISLNK(entry->mode) ? g_build_filename(run->sides.repo, entry->path, NULL) : NULL;
        g_autofree char *target = link ? g_file_read_link(link, NULL) : NULL;
        if (target && *target == '/')
            add_outside(digest, target);
    }
    return files || !globs;
}

/* Some variables differ from job to job, and a stored digest must not help to guess a secret. */
static bool is_input(const char *name, const char *commands) {
    if (name_matches("^(GITHUB|RUNNER|ACTIONS|BENCHGATE)_|^(OLD)?PWD$|TOKEN$|SECRET|PASS|CREDENTIAL|_KEY$",
                     name))
        return false;
    g_autofree char *escaped = g_regex_escape_string(name, -1),
                    *use = g_strconcat("\\$\\{?", escaped, "\\b", NULL);
    return name_matches(use, commands) ||
           name_matches("^(C|CXX|CPP|LD|RUST|GO|CUDA)FLAGS$|^(CC|CXX|GOGC|GOMAXPROCS|GOAMD64|LD_PRELOAD)$|"
                        "^(CMAKE_BUILD_TYPE|NODE_ENV|PYTHONOPTIMIZE)$|^CARGO_PROFILE_|_NUM_THREADS$|"
                        "^(JAVA|JAVA_TOOL|NODE)_OPT",
                        name);
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Each word may be a program on the path, or a file or folder outside the tree. What follows `>` is written,
 * not read.
 */
static void add_named_files(Digest *digest, const char *text) {
    g_autoptr(GRegex) output = g_regex_new(">+ *[^\\s;&|]+", G_REGEX_RAW, 0, NULL);
    g_autofree char *read = g_regex_replace_literal(output, text, -1, 0, " ", 0, NULL);
    g_auto(GStrv) words = g_strsplit_set(read ? read : text, " \t\n;&|<>()'\"=", -1);
    for (char **word = words; *word; word++) {
        bool is_bare = **word && !strchr(*word, '/');
        g_autofree char *path = **word == '/' ? g_strdup(*word)
                                : is_bare     ? g_find_program_in_path(*word)
                                              : NULL;
        if (path)
            add_outside(digest, path);
    }
}

static void add_commands(Digest *digest, const Plan *plan, const Suite *suite) {
    g_autofree char *commands = suite_commands_text(plan, suite);
    g_autoptr(GString) expanded = g_string_new(commands);
    add_text(digest, suite->name);
    add_text(digest, commands);
    g_auto(GStrv) env = environment_for_children();
    qsort(env, g_strv_length(env), sizeof *env, by_text);
    for (char **entry = env; *entry; entry++) {
        g_auto(GStrv) parts = g_strsplit(*entry, "=", 2);
        if (!parts[0] || !parts[1] || !is_input(parts[0], commands))
            continue;
        add_text(digest, *entry);
        g_autofree char *plain = g_strconcat("$", parts[0], NULL),
                        *braced = g_strconcat("${", parts[0], "}", NULL);
        g_string_replace(expanded, braced, parts[1], 0);
        g_string_replace(expanded, plain, parts[1], 0);
    }
    /* A build tool or script finds these without being told. */
    if (plan->build || suite->build)
        g_string_append(expanded, " cc c++ ld rustc nvcc");
    add_named_files(digest, expanded->str);
}

GHashTable *inputs_of_suites(Run *run) {
    GHashTable *digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    /* MD5 is GLib's fastest, and nobody gains by a collision. */
    g_autoptr(GChecksum) common = g_checksum_new(G_CHECKSUM_MD5);
    Digest shared = {common, most_bytes_read};
    if (run->suites->len == 0 || !add_committed(&shared, run))
        return digests;
    add_shared_data(&shared, &run->sides);
    for (size_t i = 0; i < run->suites->len; i++) {
        const SuiteRun *suite = run->suites->pdata[i];
        g_autoptr(GChecksum) sum = g_checksum_copy(common);
        add_commands(&(Digest){sum, most_bytes_read}, run->sides.plans[SIDE_BASE], suite->suites[SIDE_BASE]);
        g_hash_table_insert(digests, g_strdup(suite->name),
                            g_strndup(g_checksum_get_string(sum), DIGEST_DIGITS));
    }
    return digests;
}

char *inputs_of_shard(const char *digest, unsigned shard, unsigned shards) {
    return g_strdup_printf("%s %u/%u", digest, shard, shards);
}
