#include "store/store.h"

#include "base/file.h"
#include "formats/record.h"
#include "sys/cancel.h"

enum {
    PUSH_SECONDS = 600, /* how long to go on while other writers keep winning */
    REFUSALS = 4,       /* failures with nobody else pushing, which are therefore not races */
    LONGEST_PAUSE_MS = 4000,
};

static void edit_clear(gpointer data) {
    g_free(((Edit *)data)->path);
    g_free(((Edit *)data)->text);
}

GArray *edits_new(void) {
    GArray *edits = g_array_new(false, false, sizeof(Edit));
    g_array_set_clear_func(edits, edit_clear);
    return edits;
}

void edits_add_record(GArray *edits, const StoreLocation *location, const Record *record) {
    g_autofree char *name = file_name_of(record);
    /* A folder for each month keeps the trees that a commit rewrites small. */
    g_autofree char *month =
        location->kind == LOCATION_BRANCH ? time_format(record->time, "%Y-%m/") : g_strdup("");
    Edit edit = {g_strconcat(month, name, NULL), record_to_json(record), true};
    g_array_append_val(edits, edit);
}

static bool write_folder(const StoreLocation *location, const GPtrArray *edits, GError **error) {
    for (size_t i = 0; i < edits->len; i++) {
        const Edit *edit = edits->pdata[i];
        g_autofree char *path = g_build_filename(location->place, edit->path, NULL);
        if (edit->text ? !file_write(path, edit->text, error) : !path_remove(path, error))
            return false;
    }
    return true;
}

/* Input for git fast-import, which needs none of the branch's other blobs. */
static GString *commit_script(const StoreLocation *location, const GPtrArray *edits, const char *message) {
    GString *script = g_string_new(NULL);
    g_string_printf(script,
                    "reset " MIRROR_NEW_COMMIT "\ncommit " MIRROR_NEW_COMMIT "\n"
                    "committer benchgate <benchgate@localhost> %" G_GINT64_FORMAT " +0000\ndata %zu\n%s\n",
                    g_get_real_time() / G_USEC_PER_SEC, strlen(message) + 1, message);
    if (location->tip)
        g_string_append_printf(script, "from %s\n", location->tip);
    for (size_t i = 0; i < edits->len; i++) {
        const Edit *edit = edits->pdata[i];
        g_autofree char *path = g_strescape(edit->path, NULL);
        if (edit->text)
            g_string_append_printf(script, "M 100644 inline \"%s\"\ndata %zu\n%s\n", path, strlen(edit->text),
                                   edit->text);
        else
            g_string_append_printf(script, "D \"%s\"\n", path);
    }
    return g_string_append(script, "done\n");
}

static bool write_branch(StoreLocation *location, const GPtrArray *edits, const char *message,
                         GError **error) {
    g_autofree char *ref = g_strconcat("refs/heads/", location->place, NULL);
    double started = clock_seconds();
    for (unsigned refusals = 0, pause = 100;; pause = MIN(2 * pause, LONGEST_PAUSE_MS)) {
        g_autoptr(GError) problem = NULL;
        g_autoptr(GString) script = commit_script(location, edits, message);
        if (mirror_push(location->mirror, script, location->place, &problem))
            return true;
        g_usleep(1000UL * g_random_int_range(pause / 4, pause));
        char *tip = mirror_fetch(location->mirror, ref, 1, "blob:none", NULL);
        refusals = tip && !same(tip, location->tip) ? 0 : refusals + 1;
        if (tip)
            replace_string(&location->tip, tip);
        if (!cancel_check(error))
            return false;
        if (refusals == REFUSALS || clock_seconds() - started > PUSH_SECONDS)
            return fail(error,
                        "cannot push to the branch '%s', which needs write access (in a workflow, "
                        "'contents: write'): %s",
                        location->place, problem->message);
    }
}

bool store_write(Store *store, const GArray *edits, const char *message, unsigned *added, GError **error) {
    StoreLocation *location = store->locations->pdata[0];
    g_autoptr(GPtrArray) needed = g_ptr_array_new();
    unsigned records = 0;
    for (size_t i = 0; i < edits->len; i++) {
        Edit *edit = &g_array_index(edits, Edit, i);
        if (edit->is_record && !g_hash_table_add(store->names, g_path_get_basename(edit->path)))
            continue;
        records += edit->is_record;
        g_ptr_array_add(needed, edit);
    }
    if (added)
        *added = records;
    if (needed->len == 0)
        return true;
    return location->kind == LOCATION_BRANCH ? write_branch(location, needed, message, error)
                                             : write_folder(location, needed, error);
}
