#include "base/file.h"
#include "base/text.h"
#include "baseline/history.h"
#include "baseline/record.h"
#include "baseline/records.h"
#include "cli/verb.h"
#include "config/config.h"
#include "formats/history.h"
#include "render/history.h"
#include "render/terminal.h"

#define WRITTEN_STORE_FLAG                                                                                   \
    TEXT_FLAG("store", &flags.store, "A folder or branch:NAME of records; default: baselines/", "STORE")

enum { KEPT_COMMITS = 500 };

static void print_notes(const GPtrArray *notes) {
    end_progress();
    for (size_t i = 0; i < notes->len; i++) {
        g_autofree char *safe = log_safe(notes->pdata[i]);
        fprintf(stderr, "%s\n", safe);
    }
}

static bool store_record(Store *store, const Record *record, GError **error) {
    const StoreLocation *location = store->locations->pdata[0];
    if (record->rows->len == 0)
        return record->shards > 0 || fail(error, "nothing was measured, so there is nothing to record");
    g_autoptr(GArray) edits = edits_new();
    edits_add_record(edits, location, record);
    g_autofree char *message = g_strdup_printf("Record %.12s", record->commit);
    if (!store_write(store, edits, message, NULL, error))
        return false;
    printf("Recorded %u measurement%s of %.7s in %s%s%s\n", record->rows->len, plural(record->rows->len),
           record->commit, location->place, location->kind == LOCATION_BRANCH ? ":" : "/",
           g_array_index(edits, Edit, 0).path);
    return true;
}

static int run_record(const Verb *verb, int argc, char **argv, GError **error) {
    gboolean is_alone = false;
    const GOptionEntry own[] = {
        WRITTEN_STORE_FLAG,
        TEXT_FLAG("head", &flags.run.revisions[SIDE_HEAD], "The commit to record; default: HEAD", "REV"),
        TEXT_FLAG("head-dir", &flags.run.folders[SIDE_HEAD], "A folder in which the commit is built already",
                  "DIR"),
        {"alone", 0, 0, G_OPTION_ARG_NONE, &is_alone,
         "Do not compare it with the last recorded commit or the pinned one"},
        {0},
    };
    if (!verb_parse_run(verb, (const GOptionEntry *[]){own, GATE_FLAGS, NULL}, argc, argv, error))
        return EXIT_ERROR;
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);

    g_autoptr(Store) store = records_open_to_write(NULL, flags.store, error);
    g_autoptr(Record) record = store && record_check_clean(&flags.run, store, notes, error)
                                   ? record_measure(&flags.run, store, !is_alone, notes, error)
                                   : NULL;
    print_notes(notes);
    if (!record)
        replace_string(&(*error)->message, error_text(*error));
    return record && store_record(store, record, error) ? EXIT_PASSED : EXIT_ERROR;
}

static int run_show(const Verb *verb, int argc, char **argv, GError **error) {
    static HistoryRequest request;
    const GOptionEntry entries[] = {
        TEXT_FLAG("store", &request.store,
                  "Past results: a folder or branch:NAME; default: baselines/ and branch:benchgate-baselines",
                  "STORE"),
        TEXT_FLAG("head", &request.head, "The commit whose baselines to show; default: HEAD", "REV"),
        TEXT_FLAG("config", &request.config, "Where to read 'rules'; default: .benchgate.yml", "FILE"),
        TEXT_FLAG("filter", &request.filter, "Only the benchmarks that match", "GLOB"),
        TEXT_FLAG("variant", &request.variant, "Only this variant", "NAME"),
        TEXT_FLAG("json", &flags.json, "Write them as JSON; - is standard output", "FILE"),
        {0},
    };
    if (!verb_parse_flags_only(verb, entries, argc, argv, error))
        return EXIT_ERROR;
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) baselines = history_load_baselines(&request, notes, error);
    print_notes(notes);
    if (!baselines)
        return EXIT_ERROR;
    output_print(render_baselines_terminal(baselines));
    if (flags.json && !output_write(flags.json, baselines_to_json(baselines), error))
        return EXIT_ERROR;
    return EXIT_PASSED;
}

static int run_import(const Verb *verb, int argc, char **argv, GError **error) {
    g_autofree char *suite = NULL, *variant = NULL, *config = NULL;
    const GOptionEntry entries[] = {
        WRITTEN_STORE_FLAG,
        TEXT_FLAG("suite", &suite, "The suite to file them under; default: the config's, if it has just one",
                  "NAME"),
        TEXT_FLAG("variant", &variant, "The variant to file them under", "NAME"),
        TEXT_FLAG("config", &config, "Default: .benchgate.yml", "FILE"),
        {0},
    };
    if (!verb_parse(verb, (const GOptionEntry *[]){entries, NULL}, argc, argv, error))
        return EXIT_ERROR;
    if (!*flags.words)
        return verb_misused(verb, "name a data.js, or asv's results folder", error);
    g_autoptr(Store) store = records_open_to_write(NULL, flags.store, error);
    g_autoptr(Plan) plan = store ? config_read_optional(store->repo, config, error) : NULL;
    if (plan && !suite && plan->suites->len == 1)
        suite = g_strdup(((const Suite *)plan->suites->pdata[0])->name);
    Imported imported = {0};
    if (!plan || !records_import_paths(store, flags.words, suite, variant, &imported, error))
        return EXIT_ERROR;
    printf("Imported %u record%s into %s", imported.added, plural(imported.added),
           ((const StoreLocation *)store->locations->pdata[0])->place);
    if (imported.found > imported.added)
        printf("; it had %u already", imported.found - imported.added);
    if (imported.skipped)
        printf("; skipped %u with no whole commit id or no readable value", imported.skipped);
    puts(".");
    return EXIT_PASSED;
}

static int run_prune(const Verb *verb, int argc, char **argv, GError **error) {
    g_autofree char *config = NULL, *head = NULL;
    int keep = KEPT_COMMITS;
    gboolean is_dry_run = false;
    const GOptionEntry entries[] = {
        WRITTEN_STORE_FLAG,
        {"keep", 0, 0, G_OPTION_ARG_INT, &keep, "Keep every record of the newest N commits; default 500",
         "N"},
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &is_dry_run, "Only say what would be removed"},
        TEXT_FLAG("head", &head, "Prune the history that leads to this commit; default: HEAD", "REV"),
        TEXT_FLAG("config", &config, "Where to read 'rules' and 'pin'; default: .benchgate.yml", "FILE"),
        {0},
    };
    if (!verb_parse_flags_only(verb, entries, argc, argv, error))
        return EXIT_ERROR;
    if (keep < 1)
        return verb_misused(verb, "--keep must be 1 or more", error);
    g_autoptr(Store) store = records_open_to_write(NULL, flags.store, error);
    g_autoptr(Plan) plan = store ? config_read_optional(store->repo, config, error) : NULL;
    if (!plan)
        return EXIT_ERROR;
    g_autofree char *tip = git_resolve(store->repo, head ? head : "HEAD", head ? error : NULL);
    Pruned pruned = {0};
    if ((head && !tip) || !records_prune(store, plan, tip, keep, is_dry_run, &pruned, error))
        return EXIT_ERROR;
    print_notes(store->notes);
    const char *are_now = pruned.relinked == 1 ? "is now" : "are now";
    printf("%s %u record%s from %s, leaving %u, of which %u %s linked past the gaps.\n",
           is_dry_run ? "Would remove" : "Removed", pruned.removed, plural(pruned.removed),
           ((const StoreLocation *)store->locations->pdata[0])->place, pruned.kept, pruned.relinked,
           is_dry_run ? "would be" : are_now);
    return EXIT_PASSED;
}

static const Verb actions[] = {
    {"baseline record", "[-- COMMAND...]", "Measure a commit, and store a record of it",
     "benchgate baseline record\nbenchgate baseline record --store branch:benchgate-baselines --head v1.2",
     run_record},
    {"baseline show", "", "Show each benchmark's recent value on each kind of machine",
     "benchgate baseline show --filter 'micro/*'", run_show},
    {"baseline import", "PATH...", "Bring in github-action-benchmark's data.js, or asv's results",
     "benchgate baseline import dev/bench/data.js\nbenchgate baseline import .asv/results --suite asv",
     run_import},
    {"baseline prune", "", "Thin old records to one commit a week, but keep those around a sudden change",
     "benchgate baseline prune --store branch:benchgate-baselines --keep 200 --dry-run", run_prune},
};

static int run(const Verb *verb, int argc, char **argv, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        if (same(actions[i].name + strlen("baseline "), argv[1]))
            return actions[i].run(&actions[i], argc - 1, argv + 1, error);
    if (same(argv[1], "--help") || same(argv[1], "-h"))
        return verb_parse(verb, (const GOptionEntry *[]){NULL}, argc, argv, error) ? EXIT_PASSED : EXIT_ERROR;
    return verb_misused(verb, "'baseline' must be followed by record, show, import or prune", error);
}

const Verb verb_baseline = {
    "baseline",
    "record|show|import|prune [--store STORE]",
    "Record, show, import or prune the stored measurements of past commits",
    "benchgate baseline record\n"
    "benchgate baseline show\n"
    "benchgate baseline import dev/bench/data.js\n"
    "benchgate baseline prune --help",
    run,
};
