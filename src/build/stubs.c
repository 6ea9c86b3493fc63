#include "build/stubs.h"

#include <sys/inotify.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/text.h"
#include "git/git.h"

struct Stubs {
    char *tree;
    GHashTable *contents; /* from each path to what it stands for */
    GHashTable *watches;  /* from each of inotify's numbers to a path */
    int events;
    const char *opened; /* the first that was, or that could not be watched */
};

Stubs *stubs_watch(const char *tree, GError **error) {
    Stubs *stubs = g_new(Stubs, 1);
    *stubs = (Stubs){g_strdup(tree), g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                     g_hash_table_new(NULL, NULL), -1};
    if (!worktree_stubs(tree, "", stubs->contents, error)) {
        stubs_free(stubs);
        return NULL;
    }
    g_autoptr(GList) paths = g_hash_table_get_keys(stubs->contents);
    if (paths)
        stubs->events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    for (const GList *path = paths; path && !stubs->opened; path = path->next) {
        g_autofree char *whole = g_build_filename(tree, path->data, NULL);
        /* Whatever walks the tree opens an empty folder, so that says nothing. */
        if (g_file_test(whole, G_FILE_TEST_IS_DIR))
            continue;
        int watch = inotify_add_watch(stubs->events, whole, IN_OPEN | IN_ONESHOT);
        g_hash_table_insert(stubs->watches, GINT_TO_POINTER(watch), path->data);
        stubs->opened = watch < 0 ? path->data : NULL;
    }
    return stubs;
}

void stubs_free(Stubs *stubs) {
    if (!stubs)
        return;
    if (stubs->events >= 0)
        close(stubs->events);
    g_hash_table_unref(stubs->watches);
    g_hash_table_unref(stubs->contents);
    g_free(stubs->tree);
    g_free(stubs);
}

static const char *first_opened(Stubs *stubs) {
    _Alignas(struct inotify_event) char block[1 << 12];
    for (ssize_t length; !stubs->opened && (length = read(stubs->events, block, sizeof block)) > 0;)
        for (ssize_t at = 0; !stubs->opened && at < length;) {
            const struct inotify_event *event = (const struct inotify_event *)(block + at);
            if (event->mask & IN_OPEN)
                stubs->opened = g_hash_table_lookup(stubs->watches, GINT_TO_POINTER(event->wd));
            at += sizeof *event + event->len;
        }
    return stubs->opened;
}

bool stubs_hold(const Stubs *stubs, const char *path) {
    const char *relative = path_within(stubs->tree, path);
    return relative && g_hash_table_contains(stubs->contents, relative);
}

bool stubs_were_opened(Stubs *stubs) {
    return first_opened(stubs) != NULL;
}

/* One for which the other side has something else; or NULL. */
static const char *first_changed(const Stubs *stubs, const Stubs *other) {
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(stubs->contents), (GCompareFunc)strcmp);
    for (const GList *path = paths; path; path = path->next) {
        const char *theirs = g_hash_table_lookup(other->contents, path->data);
        g_autofree char *counterpart = g_build_filename(other->tree, path->data, NULL);
        if (theirs ? !same(theirs, g_hash_table_lookup(stubs->contents, path->data))
                   : access(counterpart, F_OK) == 0)
            return path->data;
    }
    return NULL;
}

static void add_doubt(GArray *issues, Side side, const char *path, const char *why) {
    if (!path)
        return;
    g_autofree char *shown = text_printable(path, 200);
    g_autofree char *detail = g_strdup_printf(
        "`%s`, which %s, is only an LFS pointer or an empty submodule; install git-lfs, or fetch it",
        g_strdelimit(shown, "`", '\''), why);
    issues_add(issues, &(Issue){ISSUE_CHECKOUT_INCOMPLETE, .detail = detail, .side = side});
}

void stubs_check(Stubs *base, Stubs *head, GArray *issues) {
    add_doubt(issues, SIDE_BASE, base ? first_opened(base) : NULL, "its commands opened");
    add_doubt(issues, SIDE_HEAD, head ? first_opened(head) : NULL, "its commands opened");
    if (!base || !head || base->opened || head->opened)
        return;
    const char *changed = first_changed(head, base);
    add_doubt(issues, changed ? SIDE_HEAD : SIDE_BASE, changed ? changed : first_changed(base, head),
              "the change edits");
}
