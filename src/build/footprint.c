#include "build/footprint.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/paths.h"
#include "inject/link_record.h"
#include "sys/listeners.h"
#include "sys/tasks.h"

/* Files are dated by a clock that ticks every few milliseconds, or at times by the precise one. */
struct timespec file_clock(void) {
    struct timespec precise, coarse;
    clock_gettime(CLOCK_REALTIME, &precise);
    do {
        g_usleep(250);
        clock_gettime(CLOCK_REALTIME_COARSE, &coarse);
    } while (coarse.tv_sec == precise.tv_sec ? coarse.tv_nsec <= precise.tv_nsec
                                             : coarse.tv_sec + 1 == precise.tv_sec);
    return coarse;
}

/* Some file systems keep whole seconds. */
static bool is_since(struct statx_timestamp stamp, struct timespec time) {
    return stamp.tv_sec > time.tv_sec ||
           (stamp.tv_sec == time.tv_sec && (stamp.tv_nsec == 0 || stamp.tv_nsec >= time.tv_nsec));
}

static unsigned changes_since(const char *path, struct timespec time) {
    struct statx status;
    if (statx(AT_FDCWD, path, 0, STATX_CTIME | STATX_BTIME, &status) != 0 ||
        !is_since(status.stx_ctime, time))
        return 0;
    bool is_new = status.stx_mask & STATX_BTIME && is_since(status.stx_btime, time);
    return USE_WRITTEN | (is_new ? USE_CREATED : 0);
}

bool written_since(const char *path, struct timespec time) {
    return changes_since(path, time) != 0;
}

bool created_since(const char *path, struct timespec time) {
    return changes_since(path, time) & USE_CREATED;
}

Footprint *footprint_new(void) {
    Footprint *footprint = g_new(Footprint, 1);
    *footprint =
        (Footprint){file_clock(), .files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return footprint;
}

void footprint_free(Footprint *footprint) {
    if (!footprint)
        return;
    g_hash_table_unref(footprint->files);
    g_hash_table_unref(footprint->servers);
    g_free(footprint->unseen);
    g_free(footprint);
}

unsigned footprint_use(const Footprint *footprint, const char *path) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(footprint->files, path));
}

bool footprint_made(const Footprint *footprint, const char *path) {
    return changes_since(path, footprint->started) & USE_CREATED && !written_since(path, footprint->ended);
}

GList *footprint_paths(const Footprint *footprint) {
    return g_list_sort(g_hash_table_get_keys(footprint->files), (GCompareFunc)strcmp);
}

char *bytecode_source(const char *path) {
    const char *cache = g_strrstr(path, "/__pycache__/");
    if (!cache || !strstr(cache, ".pyc"))
        return NULL;
    const char *name = cache + strlen("/__pycache__/");
    g_autofree char *source =
        g_strdup_printf("%.*s/%.*s.py", (int)(cache - path), path, (int)strcspn(name, "."), name);
    g_autofree char *real = realpath(source, NULL);
    return real ? g_steal_pointer(&real) : g_steal_pointer(&source);
}

static void add_file(Footprint *footprint, const char *path, unsigned use) {
    /* Every process loads the hook, which is benchgate's code and no side's. */
    if (strstr(path, "/" WATCH_FOLDER "/"))
        return;
    /* Python opens only the cached bytecode of a module that it has compiled before. */
    char *source = bytecode_source(path);
    source = source ? source : g_strdup(path);
    use |= footprint_use(footprint, source) | changes_since(source, footprint->started);
    g_hash_table_insert(footprint->files, source, GUINT_TO_POINTER(use));
}

void footprint_add_file(Footprint *footprint, const char *path) {
    add_file(footprint, path, USE_READ);
}

/* A server was started before the tracer, so its command line and its maps must tell what it runs. */
static void add_server(Footprint *footprint, const char *address) {
    pid_t server = listener_at(address);
    if (!server)
        return;
    g_hash_table_insert(footprint->servers, g_strdup(address), GINT_TO_POINTER(server));
    g_auto(GStrv) words = task_words(server);
    g_auto(GStrv) named = task_named_files(server, words), mapped = task_mapped_files(server);
    g_autofree char *program = task_program(server);
    char *const *lists[] = {named, mapped, (char *[]){program, NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (char *const *path = lists[i]; *path; path++)
            if (lists[i] != named || file_is_code(*path))
                add_file(footprint, *path, USE_SERVED);
}

void footprint_add(Footprint *footprint, const Trace *trace) {
    footprint->ended = file_clock();
    footprint->is_blind |= !trace->is_whole;
    if (trace->unseen)
        replace_string(&footprint->unseen, g_strdup(trace->unseen));
    g_autoptr(GList) paths = g_hash_table_get_keys(trace->files);
    for (const GList *path = paths; path; path = path->next)
        add_file(footprint, path->data, USE_READ);
    g_autoptr(GList) addresses = g_hash_table_get_keys(trace->addresses);
    for (const GList *address = addresses; address; address = address->next)
        add_server(footprint, address->data);
    footprint->has_gaps |= trace->has_gaps || trace->unseen || g_hash_table_size(footprint->servers) > 0;
}
