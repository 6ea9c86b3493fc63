/* What a kept build read and what it made, path by path. */
#pragma once

#include <sys/stat.h>

#include "base/common.h"

typedef enum {
    ITEM_READ,   /* an input that the build opened */
    ITEM_NEEDED, /* any other input */
    ITEM_REMOVED,
    ITEM_FOLDER,
    ITEM_FILE,
    ITEM_LINK,
    ITEM_SECOND_NAME,
} ItemKind;

typedef struct {
    ItemKind kind;
    char *path;  /* absolute, or $NAME for a variable that is an input */
    char *state; /* an input's state_of, a file's digest, a link's text, or a file's first name */
    mode_t mode;
    struct timespec modified;
} Item;

static inline Item *item_at(const GArray *items, size_t index) {
    return &g_array_index(items, Item, index);
}

static inline bool item_is_input(const Item *item) {
    return item->kind <= ITEM_NEEDED;
}

GArray *items_new(void);

/* It copies the texts. `state` and `status` may be NULL. */
void items_add(GArray *items, ItemKind kind, const char *path, const char *state, const struct stat *status);

/* These take the kept build's folder. Reading gives NULL if there is none, or it is damaged. */
bool manifest_write(const char *place, const GArray *items, GError **error);
GArray *manifest_read(const char *place);
