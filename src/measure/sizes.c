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
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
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

typedef struct {
    const char *path;
    char *name;
    Bytes bytes;
} File;

static void file_clear(gpointer file) {
    g_free(((File *)file)->name);
}

static int by_name_then_size(gconstpointer one, gconstpointer other) {
    const File *a = one, *b = other;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->bytes.plain < b->bytes.plain) - (a->bytes.plain > b->bytes.plain);
}

static bool add_rows(Results *results, const File *file, Role role, GError **error) {
    Result row = {file->name,
                  "size",
                  "B",
                  BETTER_LOWER,
                  .role = role,
                  .value = file->bytes.plain,
                  .selector = file->path},
           gzip = row;
    gzip.metric = "gzip";
    gzip.value = file->bytes.gzip;
    return results_add(results, &row, error) && results_add(results, &gzip, error);
}

/* Files that share a name pair with the other side's by rank. Their number is in the metric of all but the
 * largest, so that when one comes or goes, the rest are judged through the total. */
static bool add_namesakes(Results *results, const File *files, size_t count, GError **error) {
    if (!add_rows(results, files, ROLE_FILE_SIZE, error))
        return false;
    for (size_t i = 1; i < count; i++) {
        g_autofree char *metric = g_strdup_printf("size %zu of %zu", i + 1, count);
        Result row = {
            files->name, metric, "B", BETTER_LOWER, .role = ROLE_FILE_SIZE, .value = files[i].bytes.plain};
        if (!results_add(results, &row, error))
            return false;
    }
    return true;
}

static GHashTable *set_of_names(const GPtrArray *paths, char *(*name_of)(const char *)) {
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < paths->len; i++)
        g_hash_table_add(names, name_of(paths->pdata[i]));
    return names;
}

static GPtrArray *find_on_other_side(const Runner *runner, char *const *globs) {
    return runner->other_dir ? sized_files_find(runner->other_dir, globs) : g_ptr_array_new();
}

static GPtrArray *find_files(const Runner *runner) {
    GPtrArray *paths = sized_files_find(runner->dir, runner->sized);
    GStrv own = runner->suite->size;
    if (!own || g_strv_equal((const char *const *)own, (const char *const *)runner->sized))
        return paths;
    g_autoptr(GPtrArray) more = sized_files_find(runner->dir, own), others = find_on_other_side(runner, own);
    g_autoptr(GHashTable) found = set_of_names(paths, g_strdup),
                          old = set_of_names(others, path_without_hashes);
    for (size_t i = 0; i < more->len; i++) {
        g_autofree char *name = path_without_hashes(more->pdata[i]);
        if (!g_hash_table_contains(found, more->pdata[i]) && !g_hash_table_contains(old, name))
            g_ptr_array_add(paths, g_strdup(more->pdata[i]));
    }
    return paths;
}

/* A word may be a hash if the other side has no such file, but has a hash in that place. */
static char *name_of_file(const char *path, GHashTable *other_names) {
    g_autofree char *name = path_without_hashes(path), *loose = path_without_possible_hashes(path);
    bool is_hash = !g_hash_table_contains(other_names, name) && g_hash_table_contains(other_names, loose);
    return same(path, TOTAL_NAME) ? g_strdup("./" TOTAL_NAME) : g_utf8_make_valid(is_hash ? loose : name, -1);
}

static bool add_files(const Runner *runner, const GPtrArray *paths, Execution *execution, GError **error) {
    g_autoptr(GPtrArray) others = find_on_other_side(runner, runner->sized);
    g_autoptr(GHashTable) other_names = set_of_names(others, path_without_hashes);
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(File));
    g_array_set_clear_func(files, file_clear);
    File total = {.name = TOTAL_NAME};
    for (size_t i = 0; i < paths->len; i++) {
        File file = {paths->pdata[i]};
        g_autofree char *whole = g_build_filename(runner->dir, file.path, NULL);
        if (!measure_file(whole, &file.bytes, error))
            return false;
        char *real = realpath(whole, NULL);
        if (real)
            g_hash_table_add(execution->trace->files, real);
        file.name = name_of_file(file.path, other_names);
        g_array_append_val(files, file);
        total.bytes = (Bytes){total.bytes.plain + file.bytes.plain, total.bytes.gzip + file.bytes.gzip};
    }
    g_array_sort(files, by_name_then_size);
    add_rows(execution->results, &total, ROLE_TOTAL_SIZE, NULL);
    for (size_t first = 0, end = 0; first < files->len; first = end) {
        const File *file = &g_array_index(files, File, first);
        while (end < files->len && same(g_array_index(files, File, end).name, file->name))
            end++;
        if (!add_namesakes(execution->results, file, end - first, error))
            return false;
    }
    return true;
}

static bool read_files(const Runner *runner, Execution *execution, GError **error) {
    g_autoptr(GPtrArray) paths = find_files(runner);
    g_autofree char *globs = g_strjoinv(", ", runner->sized);
    if (paths->len == 0)
        return fail(error, "'%s' matches no file; %s", globs,
                    runner->suite->build || runner->build->plan->build
                        ? "check where the build puts the files; globs start at the suite's 'cwd'"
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
