#include "measure/sizes.h"

#include <stdint.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/file.h"
#include "base/glob.h"
#include "measure/execution.h"
#include "measure/hashed_names.h"

#define TOTAL_NAME "total"

typedef struct {
    const char *root;
    char *const *globs;
    GHashTable *seen; /* by device and inode, so that a link neither counts twice nor leads in a circle */
    GPtrArray *paths; /* from the root */
} Search;

static bool could_match_in(char *const *globs, const char *folder) {
    for (; *globs; globs++)
        if (glob_reaches_into(*globs, folder))
            return true;
    return false;
}

static void search_folder(Search *search, const char *folder) {
    g_autofree char *whole = g_build_filename(search->root, folder, NULL);
    g_auto(GStrv) names = folder_list(whole, NULL);
    for (char **name = names; name && *name && search->paths->len <= LIMIT_SIZED_FILES; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL), *file = g_build_filename(whole, *name, NULL);
        struct stat status;
        if (same(*name, ".git") || stat(file, &status) != 0)
            continue;
        bool is_wanted = S_ISDIR(status.st_mode) ? could_match_in(search->globs, path)
                                                 : S_ISREG(status.st_mode) && globs_match_path(search->globs, path);
        if (!is_wanted || !g_hash_table_add(search->seen, g_strdup_printf("%ju %ju", (uintmax_t)status.st_dev,
                                                                          (uintmax_t)status.st_ino)))
            continue;
        if (S_ISDIR(status.st_mode))
            search_folder(search, path);
        else
            g_ptr_array_add(search->paths, g_steal_pointer(&path));
    }
}

static GPtrArray *find_files(const char *root, char *const *globs) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Search search = {root, globs, seen, g_ptr_array_new_with_free_func(g_free)};
    search_folder(&search, "");
    return search.paths;
}

const char *sizes_dead_glob(const char *folder, char *const *globs) {
    for (; *globs; globs++) {
        g_autoptr(GPtrArray) paths = **globs == '!' ? NULL : find_files(folder, (char *[]){*globs, NULL});
        if (paths && paths->len == 0)
            return *globs;
    }
    return NULL;
}

typedef struct {
    double plain, gzip;
} Bytes;

/* At gzip's default level, which is what most servers and bundlers use. */
static bool measure_file(const char *path, Bytes *bytes, GError **error) {
    enum { GZIP_WINDOW = 16 + MAX_WBITS, MEMORY_LEVEL = 8, BLOCK_BYTES = 1 << 16 };
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    z_stream stream = {0};
    if (!file)
        return false;
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        return fail(error, "cannot start zlib");
    size_t length = g_mapped_file_get_length(file);
    stream.next_in = (Bytef *)g_mapped_file_get_contents(file);
    for (int state = Z_OK; state == Z_OK;) {
        Bytef block[BLOCK_BYTES];
        size_t left = length - stream.total_in;
        stream.avail_in = MIN(left, G_MAXINT);
        stream.next_out = block;
        stream.avail_out = sizeof block;
        state = deflate(&stream, stream.avail_in == left ? Z_FINISH : Z_NO_FLUSH);
    }
    *bytes = (Bytes){length, stream.total_out};
    deflateEnd(&stream);
    return true;
}

static bool add_bytes(Results *results, const char *name, const char *path, Bytes bytes, GError **error) {
    Result *plain = results_find(results, name, "size"), *gzip = results_find(results, name, "gzip");
    if (plain && gzip) {
        plain->value += bytes.plain;
        gzip->value += bytes.gzip;
        plain->selector = gzip->selector = NULL;
        return true;
    }
    Result row = {name, "size", "B", BETTER_LOWER, .role = path ? ROLE_FILE_SIZE : ROLE_TOTAL_SIZE,
                  .value = bytes.plain, .selector = path};
    if (!results_add(results, &row, error))
        return false;
    row.metric = "gzip";
    row.value = bytes.gzip;
    return results_add(results, &row, error);
}

static bool add_file(const Runner *runner, const char *path, Execution *execution, GError **error) {
    g_autofree char *whole = g_build_filename(runner->dir, path, NULL), *valid = g_utf8_make_valid(path, -1);
    g_autofree char *name = same(path, TOTAL_NAME) ? g_strdup("./" TOTAL_NAME) : path_without_hashes(valid);
    char *real = realpath(whole, NULL);
    if (real)
        g_hash_table_add(execution->trace->files, real);
    Bytes bytes = {0};
    return measure_file(whole, &bytes, error) && add_bytes(execution->results, TOTAL_NAME, NULL, bytes, error) &&
           add_bytes(execution->results, name, path, bytes, error);
}

static bool read_files(const Runner *runner, Execution *execution, GError **error) {
    g_autoptr(GPtrArray) paths = find_files(runner->dir, runner->sized);
    g_autofree char *globs = g_strjoinv(", ", runner->sized);
    if (paths->len == 0)
        return fail(error, "'%s' matches no file; %s", globs,
                    runner->suite->build || runner->build->plan->build
                        ? "see where the build puts them, from the suite's 'cwd'"
                        : "each side is a fresh checkout, so say how to make them with 'build'");
    if (paths->len > LIMIT_SIZED_FILES)
        return fail(error, "'%s' matches more files than the limit of %d", globs, LIMIT_SIZED_FILES);
    execution->trace = trace_parse((char[]){RECORD_BEGUN, '\0'}, 2);
    for (size_t i = 0; i < paths->len; i++)
        if (!add_file(runner, paths->pdata[i], execution, error))
            return false;
    return true;
}

bool sizes_take(const Runner *runner, Execution *execution, GError **error) {
    execution->results = results_new("size");
    for (size_t i = 0; runner->first && i < runner->first->rows->len; i++)
        results_add(execution->results, results_at(runner->first, i), NULL);
    g_autoptr(GError) problem = NULL;
    if (runner->first || read_files(runner, execution, &problem))
        return true;
    g_autofree char *subject = runner_describe(runner);
    GError *failure = NULL;
    fail_run(&failure, RUN_ERROR_FAILED, (RunDetails){runner->build->side}, "%s has no sizes: %s",
             *runner->suite->name ? subject : "build", problem->message);
    return execution_fail(execution, failure, error);
}
