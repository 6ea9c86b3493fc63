#include "sys/listeners.h"

#include <netinet/in.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/paths.h"
#include "sys/tasks.h"

#define PORT "port "
#define SOCKET "socket "

/* Only an address of this machine can be bound to. */
static bool is_local(struct sockaddr_storage address, size_t length) {
    ((struct sockaddr_in *)&address)->sin_port = 0;
    int probe = socket(address.ss_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool is_bound = probe >= 0 && bind(probe, (struct sockaddr *)&address, length) == 0;
    if (probe >= 0)
        close(probe);
    return is_bound;
}

char *address_of(const struct sockaddr_storage *peer, size_t length, pid_t task) {
    /* Both families keep the port in one place. */
    if ((peer->ss_family == AF_INET || peer->ss_family == AF_INET6) && is_local(*peer, length))
        return g_strdup_printf(PORT "%u", ntohs(((const struct sockaddr_in *)peer)->sin_port));
    if (peer->ss_family != AF_UNIX)
        return NULL;
    const char *path = (const char *)peer + offsetof(struct sockaddr_un, sun_path);
    g_autofree char *name = *path ? task_resolve(task, path) : g_strconcat("@", path + 1, NULL);
    return name ? g_strconcat(SOCKET, name, NULL) : NULL;
}

static GStrv table_lines(const char *name) {
    g_autofree char *path = g_strconcat("/proc/net/", name, NULL), *text = NULL;
    return g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", -1);
}

/* A server's workers hold its socket too, and came after it. */
static pid_t holder_of(const char *inode) {
    g_autofree char *wanted = g_strdup_printf("socket:[%s]", inode);
    g_auto(GStrv) links = paths_matching("/proc", "[0-9]*/fd/*");
    pid_t oldest = 0;
    for (char **link = links; *link; link++) {
        g_autofree char *target = g_file_read_link(*link, NULL);
        pid_t process = strtol(*link + strlen("/proc/"), NULL, 10);
        if (same(target, wanted) && (!oldest || process < oldest))
            oldest = process;
    }
    return oldest;
}

/* A socket with no peer is one that listens. */
pid_t listener_at_port(unsigned port) {
    static const char *const tables[] = {"tcp", "tcp6", "udp", "udp6"};
    g_autofree char *wanted = g_strdup_printf("%04X", port);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_auto(GStrv) lines = table_lines(tables[i]);
        for (char **line = lines; *line; line++) {
            char own[5], peers[5], inode[24];
            if (sscanf(*line, "%*s %*[^:]:%4s %*[^:]:%4s %*s %*s %*s %*s %*s %*s %23s", own, peers, inode) ==
                    3 &&
                same(own, wanted) && same(peers, "0000"))
                return holder_of(inode);
        }
    }
    return 0;
}

/* The table has each path as it was given, which may be from the listener's own folder. */
static pid_t listener_on_path(const char *path) {
    g_auto(GStrv) lines = table_lines("unix");
    for (char **line = lines; *line; line++) {
        char state[3], inode[24], bound[128];
        if (sscanf(*line, "%*s %*s %*s %*s %*s %2s %23s %127[^\n]", state, inode, bound) != 3 ||
            !same(state, "01") || !same(basename(bound), basename(path)))
            continue;
        pid_t holder = holder_of(inode);
        g_autofree char *real = holder && *bound != '@' ? task_resolve(holder, bound) : g_strdup(bound);
        if (holder && same(real, path))
            return holder;
    }
    return 0;
}

pid_t listener_at(const char *address) {
    return g_str_has_prefix(address, PORT) ? listener_at_port(strtoul(address + strlen(PORT), NULL, 10))
                                           : listener_on_path(address + strlen(SOCKET));
}
