/* What each file in readers/ defines. A format is one such file and one row in table.c. */
#pragma once

#include "base/json.h"
#include "harness/harness.h"
#include "harness/keys.h"
#include "harness/lines.h"
#include "harness/metrics.h"
#include "harness/rows.h"

/* A format has the JSON pair of functions, the text pair or both. */
typedef struct {
    const char *name;

    bool (*is_document)(const cJSON *document);
    void (*read_document)(const cJSON *document, Rows *rows);
    void (*end_documents)(Rows *rows); /* if set, it follows the last one */
    const char *telltale; /* a quoted key that marks JSON as this format's even when it does not parse */

    bool (*is_text)(const char *text);
    void (*read_text)(const char *text, Rows *rows);
    /* If set, the format is one that logs resemble. This says whether text that it refuses holds results. */
    bool (*has_figures)(const char *text);
    const char *restates; /* beside this format's results, it gives the same ones again */

    /* Whether text in which nothing could be read is the harness's console output, and what to do then. */
    bool (*is_console)(const char *text);
    const char *advice;

    const Harness *harness;
    const Harness *host; /* a program that may or may not be running the harness, tried after it */
} Format;

/* In the order of detection, NULL-terminated. */
extern const Format *const formats[];

/* Any JSON of numbers and flags: what is left when no other format claims the text. */
extern const Format format_json;

/* A file's path as part of a name: from the repository's root, if benchgate made the checkout. */
const char *path_in_name(const char *path);

/* For a harness that has no flags to be given. It is known only by what it prints. */
#define UNASKED_HARNESS(name) (&(const Harness){name, true, false, is_no_call, edit_nothing})
bool is_no_call(struct ShellCall *call);
bool edit_nothing(struct ShellCall *call, const HarnessRequest *request);

const Format *format_find(const char *name);

extern const Harness harness_benchmarkjs, harness_cargo_bench, harness_cargo_criterion, harness_catch2_xml,
    harness_go, harness_vitest;
