/* Reading a store for people: its history, and the baselines that it gives now. */
#pragma once

#include "base/common.h"
#include "model/history.h"

/* Zero is a sane default for every field. */
typedef struct {
    const char *store;   /* NULL is the checkout's baselines/ and the data branch */
    const char *config;  /* NULL is the checkout's, if it has one */
    const char *head;    /* the revision whose ancestors count; NULL is HEAD */
    const char *filter;  /* a glob over benchmarks */
    const char *variant; /* NULL is every one */
    unsigned commits;    /* only the newest that have records; 0 is all */
    Progress progress;
} HistoryRequest;

History *history_load(const HistoryRequest *request, GError **error);

/* A list of Baseline. `notes` gets sentences. */
GArray *history_load_baselines(const HistoryRequest *request, GPtrArray *notes, GError **error);
