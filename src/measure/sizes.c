#include "measure/sizes.h"

#include <zlib.h>

#include "measure/execution.h"
#include "measure/hashed_names.h"
#include "measure/sized_files.h"

#define TOTAL_NAME "total"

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

static bool add_rows(Results *results, Result row, Bytes bytes, GError **error) {
    Result gzip = row;
    row.value = bytes.plain;
    gzip.value = bytes.gzip;
    gzip.metric = "gzip";
    return results_add(results, &row, error) && results_add(results, &gzip, error);
}

/* Nothing tells which of the files that share a name is which on the other side. */
static bool add_file(Results *results, const char *name, const char *path, Bytes bytes, GError **error) {
    results_find(results, TOTAL_NAME, "size")->value += bytes.plain;
    results_find(results, TOTAL_NAME, "gzip")->value += bytes.gzip;
    Result *plain = results_find(results, name, "size"), *gzip = results_find(results, name, "gzip");
    if (!plain || !gzip)
        return add_rows(results, (Result){name, "size", "B", BETTER_LOWER, .role = ROLE_FILE_SIZE, .selector = path}, bytes, error);
    plain->value = fmax(plain->value, bytes.plain);
    gzip->value = fmax(gzip->value, bytes.gzip);
    plain->selector = gzip->selector = NULL;
    plain->message = "the largest file of this name";
    return true;
}

/* The names that plainly hold a hash, on either side. */
static GHashTable *list_hashed_names(const Runner *runner) {
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *folders[] = {runner->dir, runner->other_dir};
    for (size_t i = 0; i < G_N_ELEMENTS(folders) && folders[i]; i++) {
        g_autoptr(GPtrArray) paths = sized_files_find(folders[i], runner->sized);
        for (size_t j = 0; j < paths->len; j++)
            g_hash_table_add(names, path_without_hashes(paths->pdata[j]));
    }
    return names;
}

static char *name_of_file(const char *path, GHashTable *hashed) {
    g_autofree char *name = path_without_possible_hashes(path);
    if (!g_hash_table_contains(hashed, name))
        replace_string(&name, path_without_hashes(path));
    return same(path, TOTAL_NAME) ? g_strdup("./" TOTAL_NAME) : g_utf8_make_valid(name, -1);
}

static bool add_files(const Runner *runner, const GPtrArray *paths, Execution *execution, GError **error) {
    g_autoptr(GHashTable) hashed = list_hashed_names(runner);
    add_rows(execution->results, (Result){TOTAL_NAME, "size", "B", BETTER_LOWER, .role = ROLE_TOTAL_SIZE}, (Bytes){0}, NULL);
    for (size_t i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autofree char *whole = g_build_filename(runner->dir, path, NULL), *name = name_of_file(path, hashed);
        char *real = realpath(whole, NULL);
        if (real)
            g_hash_table_add(execution->trace->files, real);
        Bytes bytes = {0};
        if (!measure_file(whole, &bytes, error) || !add_file(execution->results, name, path, bytes, error))
            return false;
    }
    return true;
}

static bool read_files(const Runner *runner, Execution *execution, GError **error) {
    g_autoptr(GPtrArray) paths = sized_files_find(runner->dir, runner->sized);
    g_autofree char *globs = g_strjoinv(", ", runner->sized);
    if (paths->len == 0)
        return fail(error, "'%s' matches no file; %s", globs,
                    runner->suite->build || runner->build->plan->build
                        ? "see where the build puts them, from the suite's 'cwd'"
                        : "each side is a fresh checkout, so say how to make them with 'build'");
    if (paths->len > LIMIT_SIZED_FILES)
        return fail(error, "'%s' matches more files than the limit of %d", globs, LIMIT_SIZED_FILES);
    execution->trace = trace_parse((char[]){RECORD_BEGUN, '\0'}, 2);
    return add_files(runner, paths, execution, error);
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
