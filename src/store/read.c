/* Reads records a batch at a time, so that memory does not grow with the store. */
#include "store/store.h"

#include "base/file.h"
#include "formats/record.h"
#include "sys/cancel.h"

enum { BATCH_BYTES = 24 << 20, BATCH_FILES = 256, MOST_THREADS = 8 };

typedef struct {
    const RecordFile *file;
    const char *bytes; /* a blob's, or NULL */
    size_t length;
    Record *record;
    bool is_newer;
    GError *problem;
} Reading;

/* Fetches the location's blobs among the readings, and learns their sizes. */
static bool prepare_location(const Store *store, const StoreLocation *location, Reading *readings,
                             size_t count, GError **error) {
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) request = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        if (readings[i].file->location != location || !readings[i].file->object)
            continue;
        g_hash_table_add(wanted, readings[i].file->object);
        g_string_append_printf(request, "%s\n", readings[i].file->object);
    }
    if (request->len == 0)
        return true;
    if (location->mirror && !mirror_fetch_blobs(location->mirror, location->tip, wanted, error)) {
        g_prefix_error(error, "cannot fetch records from the branch '%s': ", location->place);
        return false;
    }
    g_auto(Completion) sizes = {0};
    if (!git_read_objects(store->repo, location->mirror, "--batch-check=%(objectsize)", request, &sizes,
                          error))
        return false;
    char *rest = sizes.out;
    for (Reading *reading = readings; reading < readings + count; reading++) {
        guint64 size = 0;
        if (reading->file->location != location)
            continue;
        const char *line = strsep(&rest, "\n");
        if (!line || !g_ascii_string_to_unsigned(line, 10, 0, LIMIT_INPUT_BYTES - 100, &size, NULL))
            fail(&reading->problem, "git lacks it, or it is over the limit of 256 MiB");
        reading->length = size;
    }
    return true;
}

static void parse(gpointer data, G_GNUC_UNUSED gpointer unused) {
    Reading *reading = data;
    const RecordFile *file = reading->file;
    if (reading->problem)
        return;
    g_autofree char *path = file->object ? NULL : g_build_filename(file->location->place, file->path, NULL);
    g_autofree char *text = path ? file_read_text(path, LIMIT_INPUT_BYTES, &reading->problem)
                                 : bytes_to_text("it", reading->bytes, reading->length, &reading->problem);
    reading->record = text ? record_parse(text, &reading->is_newer, &reading->problem) : NULL;
    if (reading->record && !g_str_has_prefix(reading->record->commit, file->name.commit))
        fail(&reading->problem, "its file name and its contents name different commits");
}

/* Points the readings, which share a location, into `blobs`. */
static bool load_blobs(const Store *store, Reading *batch, size_t count, Completion *blobs, GError **error) {
    g_autoptr(GString) request = g_string_new(NULL);
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        if (batch[i].file->object && !batch[i].problem)
            g_string_append_printf(request, "%s\n", batch[i].file->object);
    if (request->len == 0)
        return true;
    if (!git_read_objects(store->repo, batch->file->location->mirror, "--batch=", request, blobs, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        /* Each comes after an empty heading, and is followed by a newline. */
        batch[i].bytes = blobs->out + MIN(total + 1, blobs->out_length);
        total += batch[i].problem ? 0 : batch[i].length + 2;
    }
    return total == blobs->out_length || fail(error, "git cat-file gave other sizes than it had announced");
}

static size_t batch_size(const Reading *readings, size_t left) {
    size_t count = 1, bytes = readings->length;
    while (count < MIN(left, BATCH_FILES) && readings[count].file->location == readings->file->location &&
           (bytes += readings[count].length) <= BATCH_BYTES)
        count++;
    return count;
}

static bool read_batch(Store *store, Reading *batch, size_t count, RecordVisitor visit, void *data,
                       GError **error) {
    g_auto(Completion) blobs = {0};
    if (!cancel_check(error) || !load_blobs(store, batch, count, &blobs, error))
        return false;
    /* An exclusive pool's threads end with it. */
    GThreadPool *pool = g_thread_pool_new(parse, NULL, MIN(g_get_num_processors(), MOST_THREADS), true, NULL);
    for (size_t i = 0; i < count; i++)
        g_thread_pool_push(pool, &batch[i], NULL);
    g_thread_pool_free(pool, false, true);
    g_autofree char *where = location_describe(batch->file->location);
    for (Reading *reading = batch; reading < batch + count; reading++) {
        if (reading->is_newer)
            return fail(error, "cannot read the record '%s' in '%s': %s", reading->file->path,
                        reading->file->location->place, reading->problem->message);
        if (reading->problem)
            store_note(store, "The damaged record `%s` in %s was skipped: %s.", reading->file->path, where,
                       reading->problem->message);
        else
            visit(reading->file, reading->record, data);
        g_clear_pointer(&reading->record, record_free);
    }
    return true;
}

bool store_read(Store *store, const GPtrArray *files, RecordVisitor visit, void *data, GError **error) {
    g_autofree Reading *readings = g_new0(Reading, files->len);
    for (size_t i = 0; i < files->len; i++)
        readings[i].file = files->pdata[i];
    bool is_going = true;
    for (size_t i = 0; is_going && i < store->locations->len; i++)
        is_going = prepare_location(store, store->locations->pdata[i], readings, files->len, error);
    for (size_t done = 0, count = 0; is_going && done < files->len; done += count) {
        count = batch_size(readings + done, files->len - done);
        is_going = read_batch(store, readings + done, count, visit, data, error);
    }
    for (size_t i = 0; i < files->len; i++) {
        record_free(readings[i].record);
        g_clear_error(&readings[i].problem);
    }
    return is_going;
}
