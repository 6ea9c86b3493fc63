/* Finds the JSON documents among a program's log lines. */
#pragma once

#include "base/json.h"

typedef struct {
    const char *text;
    const char *cursor;     /* set both to start */
    const char *start;      /* of the document that was last given, which ends at `cursor` */
    GError *damage;         /* of the first document that did not parse, or the first with a telltale */
    bool damaged_a_harness; /* whether a format's telltale is in it */
    bool is_cut_short;      /* whether the text ends inside a document */
    const char *lost;       /* the first damaged document that may hold a measurement, or NULL */
    unsigned failures;
} Documents;

void documents_clear(Documents *documents);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Documents, documents_clear)

/* The next object, or array of objects, whose first bracket starts a line, ends one or follows another
 * document. The caller frees it. */
cJSON *documents_next(Documents *documents);

/* Where the text has a key that only a harness's JSON has, or NULL. */
const char *find_telltale(const char *start, const char *end);
