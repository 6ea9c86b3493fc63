/* Where records are kept: folders, a folder in a commit, and the data branch. Opening one only lists it. */
#pragma once

#include "git/mirror.h"
#include "model/record.h"

#define DATA_BRANCH "benchgate-baselines"
#define BASELINES_FOLDER "baselines"

enum { NAMED_COMMIT_DIGITS = 12, NAMED_HASH_DIGITS = 6 };

/* A record's file is TIME-COMMIT-VARIANT-MACHINE-JOB.json, with the variant and the machine class hashed, so
 * that records can be chosen without being fetched. */
typedef struct {
    char time[sizeof "20260301T120000Z"];
    char commit[NAMED_COMMIT_DIGITS + 1];
    char variant[NAMED_HASH_DIGITS + 1], machine[NAMED_HASH_DIGITS + 1];
    bool is_imported;
} FileName;

char *file_name_of(const Record *record);

/* How a variant, which may be NULL, or a machine class appears in a name. */
char *file_name_hash(const char *text);

typedef enum { LOCATION_FOLDER, LOCATION_COMMITTED, LOCATION_BRANCH } LocationKind;

/* One place that holds records. */
typedef struct {
    LocationKind kind;
    char *place;    /* the folder's path, or the branch's name */
    Mirror *mirror; /* for a branch that origin was asked for; otherwise objects come from the checkout */
    char *tip;      /* NULL for a branch that does not exist yet */
} StoreLocation;

typedef struct {
    FileName name;
    const StoreLocation *location;
    char *path;     /* from the top of its location */
    char *object;   /* the blob's id, or NULL in a folder */
    char *ancestor; /* the commit's whole id, once store_order has found it among the ancestors */
} RecordFile;

typedef struct {
    char *repo;           /* NULL outside git */
    GPtrArray *locations; /* StoreLocation */
    GPtrArray *files;     /* RecordFile */
    GHashTable *names;    /* of the files; a name in several locations counts once */
    GPtrArray *notes;     /* sentences about what was skipped */
    char *ancestry;       /* what store_order last had from git_ancestors, or NULL */
} Store;

Store *store_new(const char *repo);
void store_free(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_free)

void store_note(Store *store, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A folder or "branch:NAME". A folder that is not there is an error unless it `may_be_new`. */
bool store_add_named(Store *store, const char *name, bool may_be_new, GError **error);

/* The baselines/ of a tree on disk, if it has one; only the files for which `paths`, if given, has a key. */
bool store_add_tree(Store *store, const char *tree, GHashTable *paths, GError **error);

/* The baselines/ of a commit, if it has one. */
bool store_add_commit(Store *store, const char *commit, GError **error);

/* The data branch, if the clone has a copy of it or `asks_origin`. When origin cannot be reached, the clone's
 * own copy serves, with a note; with no copy, that is an error. */
bool store_add_data_branch(Store *store, bool asks_origin, GError **error);

/* "the folder `baselines`", for a sentence. */
char *location_describe(const StoreLocation *location);

/* The files of commits that `tip` descends from, itself included, oldest first and with each commit's
 * together. Files whose commit git does not know join by time, unless they are the data branch's own; so does
 * all that a commit holds. It looks back `limit` commits, also past the edge of a shallow clone. The caller
 * frees the list, and the store owns the files. */
GPtrArray *store_order(Store *store, const char *tip, unsigned limit, GError **error);

typedef void (*RecordVisitor)(const RecordFile *file, Record *record, void *data);

/* Visits `files` in order. A damaged one is noted and skipped, and one in a newer format is an error. */
bool store_read(Store *store, const GPtrArray *files, RecordVisitor visit, void *data, GError **error);

typedef struct {
    char *path;
    char *text;     /* NULL removes the file */
    bool is_record; /* a new record, which is left out if the location has it already */
} Edit;

/* An empty list of Edit, which owns their strings. */
GArray *edits_new(void);
void edits_add_record(GArray *edits, const StoreLocation *location, const Record *record);

/* Applies the edits in order to the store's first location: to a branch in one commit, which is made again on
 * top of whatever another writer pushes first. `added`, if given, gets the number of new records. */
bool store_write(Store *store, const GArray *edits, const char *message, unsigned *added, GError **error);
