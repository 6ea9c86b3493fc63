/* Whole files, read within a bound and replaced atomically. */
#pragma once

#include "base/common.h"

/* The file as text_clean leaves it, or NULL: ERROR_NOT_FOUND if there is none, another code if it is over
 * `max_bytes` or is not UTF-8 text. Pipes work too. */
char *file_read_text(const char *path, size_t max_bytes, GError **error);

/* The same check and cleaning for bytes that came from elsewhere; `origin` names them in the message. */
char *bytes_to_text(const char *origin, const char *bytes, size_t length, GError **error);

/* Makes missing folders. "-" is standard output. A kill or a full disk leaves the old file whole. */
bool file_write(const char *path, const char *text, GError **error);

bool folder_make(const char *path, GError **error);

/* Removes a file or a whole folder, without following links. Absence is success. */
bool path_remove(const char *path, GError **error);

/* Names in a folder, sorted; NULL on error. */
GStrv folder_list(const char *path, GError **error);

/* Zero is a sane default for every field. */
typedef struct {
    const char *other_suffix; /* wanted besides ".json" */
    bool follows_links;       /* otherwise symbolic links are left out */
    bool skips_hidden, only_regular;
    unsigned max_depth;      /* 1 is the folder's own files, and 0 is no limit */
    unsigned max_files;      /* 0 is no limit */
    const char *limit_error; /* if set, an entry past a limit is an error, which says this of its folder */
} JsonSearch;

/* The paths of the JSON files in and below a folder, depth first and sorted by name; NULL on error. */
GPtrArray *folder_find_json(const char *folder, const JsonSearch *search, GError **error);
