#include "baseline/records.h"

#include "base/file.h"
#include "base/text.h"
#include "formats/record.h"

typedef struct {
    const StoreLocation *location;
    const char *suite, *variant;
    GArray *edits;
    Imported *imported;
} Import;

/* In a folder, JSON that holds no results is asv's machine.json and its like. */
static bool import_file(const Import *import, const char *path, bool was_named, GError **error) {
    g_autofree char *text = file_read_text(path, LIMIT_INPUT_BYTES, error);
    g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
    g_autoptr(GError) problem = NULL;
    if (!text)
        return false;
    if (!records_import(text, import->suite, records, &import->imported->skipped, &problem) &&
        (was_named || !error_is(problem, ERROR_NO_RESULTS)))
        return fail(error, "%s:%s", path, problem->message);
    for (size_t i = 0; i < records->len; i++) {
        Record *record = records->pdata[i];
        record->variant = g_strdup(import->variant);
        edits_add_record(import->edits, import->location, record);
    }
    return true;
}

static bool import_path(const Import *import, const char *path, GError **error) {
    static const JsonSearch search = {.other_suffix = "data.js", .follows_links = true, .max_depth = 4};
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return import_file(import, path, true, error);
    g_autoptr(GPtrArray) files = folder_find_json(path, &search, error);
    for (size_t i = 0; files && i < files->len; i++)
        if (!import_file(import, files->pdata[i], false, error))
            return false;
    return files != NULL;
}

bool records_import_paths(Store *store, char *const *paths, const char *suite, const char *variant,
                          Imported *imported, GError **error) {
    g_autoptr(GArray) edits = edits_new();
    Import import = {store->locations->pdata[0], suite, variant, edits, imported};
    for (char *const *path = paths; *path; path++)
        if (!import_path(&import, *path, error))
            return false;
    imported->found = edits->len;
    g_autofree char *names = g_strjoinv("' or '", (char **)paths);
    if (edits->len == 0)
        return fail(error,
                    "there are no results with a whole commit id in '%s'; give github-action-benchmark's "
                    "data.js, or asv's results folder",
                    names);
    g_autofree char *message = g_strdup_printf("Import %u record%s", edits->len, plural(edits->len));
    return store_write(store, edits, message, &imported->added, error);
}
