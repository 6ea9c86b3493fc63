#include "measure/idle_builds.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/paths.h"
#include "build/sides_seen.h"

/* These decide what is out of date. */
static const char build_tools[] = "/(g?make|ninja|samu|cmake|meson|scons|cargo|go|zig|bazel(isk)?|buck2|"
                                  "gradlew?|mvnw?|sbt|msbuild|dune|cabal|stack|"
                                  "swift-build|xmake)$|/node_modules/(\\.pnpm/.*/)?(typescript/(bin|lib)/"
                                  "_?tsc|(webpack-cli|turbo|nx|parcel)/)";

static const char bundlers[] = "/node_modules/(\\.pnpm/.*/)?(webpack|rollup|rolldown|parcel|next|@rspack)/";

static bool any_matches(GHashTable *paths, const char *pattern) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GList) list = g_hash_table_get_keys(paths);
    for (const GList *path = list; path; path = path->next)
        if (g_regex_match(regex, path->data, 0, NULL))
            return true;
    return false;
}

bool warm_up_builds(const Runner *runner) {
    const Trace *trace = runner->first_trace;
    return runner->is_timed && !runner->service && trace &&
           (any_matches(trace->files, build_tools) || any_matches(trace->files, bundlers));
}

static bool is_own(const Runner *runner, const char *path) {
    return path_within(runner->build->path, path) && !path_is_in_installation(path);
}

/* A program that is gone was made for the occasion, as by `go run`. A bundler reads scripts without running
 * them. */
static bool runs_own_code(const Runner *runner, const Trace *trace) {
    g_autoptr(GList) programs = g_hash_table_get_keys(trace->programs),
                     files = g_hash_table_get_keys(trace->files);
    for (const GList *link = programs; link; link = link->next) {
        const char *path = link->data;
        bool is_made = !g_file_test(path, G_FILE_TEST_EXISTS) || written_since(path, runner->build->started);
        if (is_own(runner, path) || (is_made && !path_is_in_installation(path)))
            return true;
    }
    bool reads_scripts =
        any_matches(trace->files, bundlers) || any_matches(trace->files, "/(_?tsc|turbo|nx)(\\.js)?$");
    g_autoptr(GRegex) code = g_regex_new(reads_scripts ? "\\.(pyc?|rb|pl|php|lua|jl|R)$"
                                                       : "\\.(pyc?|rb|pl|php|lua|jl|R|[cm]?js|class|wasm)$",
                                         G_REGEX_RAW, 0, NULL);
    for (const GList *link = files; link; link = link->next)
        if (is_own(runner, link->data) && g_regex_match(code, link->data, 0, NULL))
            return true;
    return false;
}

/* A build tool reads the notes that it keeps on what it has made, which are no product. */
static bool uses_a_product(const Runner *runner, const Trace *trace) {
    g_autoptr(GRegex) notes = g_regex_new(
        "/\\.[^/]*$|/(\\.fingerprint|\\.deps|CMakeFiles)/|\\.(d|mk|ninja|cmake|tsbuildinfo)$|/Makefile$",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GList) files = g_hash_table_get_keys(trace->files);
    for (const GList *link = files; link; link = link->next) {
        const char *path = link->data;
        bool is_note = g_regex_match(notes, path, 0, NULL);
        bool is_gone = g_hash_table_contains(trace->programs, path) && !g_file_test(path, G_FILE_TEST_EXISTS);
        if (is_gone || (!is_note && created_since(path, runner->build->building)))
            return true;
    }
    return false;
}

/* Where the command itself sends its output. */
static bool is_log(const Runner *runner, const char *path) {
    g_autofree char *name = g_regex_escape_string(basename(path), -1),
                    *pattern = g_strconcat("(>|\\btee(\\s+-a)?\\s)\\s*(\\S*/)?", name, "\\b", NULL);
    return g_str_has_suffix(path, ".log") ||
           g_regex_match_simple(pattern, runner->suite->run, G_REGEX_RAW, 0);
}

/* A tool may touch a program that is up to date, and keeps its own notes in hidden files. */
static bool is_fresh_output(const Runner *runner, const char *path, struct timespec started) {
    struct stat status;
    if (lstat(path, &status) != 0 || *basename(path) == '.')
        return false;
    if (S_ISREG(status.st_mode))
        return status.st_size > 0 && written_since(path, started) && !is_log(runner, path) &&
               (created_since(path, started) || !file_is_elf(path));
    g_auto(GStrv) names =
        S_ISDIR(status.st_mode) && !folder_holds_dependencies(path) ? folder_list(path, NULL) : NULL;
    for (char **name = names; name && *name; name++) {
        g_autofree char *child = g_build_filename(path, *name, NULL);
        if (is_fresh_output(runner, child, started))
            return true;
    }
    return false;
}

static bool wrote_anything(const Runner *runner, const Trace *trace, struct timespec started) {
    g_autoptr(GList) claims = g_hash_table_get_keys(trace->claims);
    for (const GList *claim = claims; claim; claim = claim->next)
        if (g_file_test(claim->data, G_FILE_TEST_IS_REGULAR) && is_fresh_output(runner, claim->data, started))
            return true;
    return is_fresh_output(runner, runner->build->path, started);
}

/* A target may exist to run a program of the system's on the project's data. */
static bool has_other_work(const Execution *second) {
    const Trace *trace = second->trace;
    return trace->busiest && trace->busiest_seconds > second->usage.cpu / 2 &&
           !g_regex_match_simple(build_tools, trace->busiest, G_REGEX_RAW, 0) &&
           !g_regex_match_simple("/(node|java|dotnet|git)$", trace->busiest, G_REGEX_RAW, 0);
}

/* Go keeps what it compiles outside the tree, so removing the program leaves it only the link. */
static bool is_cached_by_go(const Trace *trace) {
    return !trace->has_gaps && any_matches(trace->programs, "/pkg/tool/.*/link$") &&
           !any_matches(trace->claims, "/b\\d+/_pkg_\\.a$");
}

/* Temporary files, and the entries that a run adds to a cache, have other names each time. */
static bool reads_other_files(const Trace *trace, const Trace *other) {
    g_autoptr(GList) files = g_hash_table_get_keys(trace->files);
    for (const GList *file = files; file; file = file->next)
        if (!g_hash_table_contains(other->files, file->data) &&
            !g_hash_table_contains(trace->claims, file->data) && g_file_test(file->data, G_FILE_TEST_EXISTS))
            return true;
    return false;
}

static bool reads_a_file_from_between(const Trace *trace, struct timespec from, struct timespec to) {
    g_autoptr(GList) files = g_hash_table_get_keys(trace->files);
    for (const GList *file = files; file; file = file->next)
        if ((created_since(file->data, from) && !created_since(file->data, to)) ||
            (written_since(file->data, from) && !written_since(file->data, to)))
            return true;
    return false;
}

/* A cold or busy machine can double the CPU time of the very same work. So less time means less work only if
 * the second run was seen to take another course, or to use something that the first one left. */
static bool did_less_work(const Runner *runner, const Execution *second, struct timespec started) {
    const Trace *before = runner->first_trace, *after = second->trace;
    return second->usage.cpu < runner->first_usage.cpu / 2 &&
           (after->endings->len < before->endings->len || reads_other_files(after, before) ||
            reads_other_files(before, after) ||
            reads_a_file_from_between(after, runner->footprint->started, started));
}

const char *idle_build_sign(const Runner *runner, const Execution *second, struct timespec started) {
    const Trace *trace = second->trace;
    if (!trace || !trace->is_whole)
        return NULL;
    bool runs_code = runs_own_code(runner, trace);
    bool only_builds = !runs_code && any_matches(trace->files, build_tools);
    if (only_builds && !has_other_work(second) && !wrote_anything(runner, trace, started))
        return "its second run wrote no file";
    if (only_builds && is_cached_by_go(trace))
        return "Go took every package from its cache, which `go build -a` or `go clean -cache` would prevent";
    return did_less_work(runner, second, started) && !(runs_code && uses_a_product(runner, trace))
               ? "its second run did less than half the work of its first"
               : NULL;
}
