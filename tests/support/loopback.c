#include "support/loopback.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

struct Loopback {
    int listener;
    char *url;
    GThread *thread;
    Handler handler;
    void *data;
};

char *exchange_header(const Exchange *request, const char *name) {
    g_autofree char *start = g_strconcat("\r\n", name, ": ", NULL);
    const char *found = strcasestr(request->head, start);
    return found ? g_strndup(found + strlen(start), strcspn(found + strlen(start), "\r")) : NULL;
}

static bool read_more(int client, GString *bytes) {
    char buffer[1 << 16];
    ssize_t count = recv(client, buffer, sizeof buffer, 0);
    g_string_append_len(bytes, buffer, MAX(0, count));
    return count > 0;
}

static void send_answer(int client, const Answer *answer) {
    g_autoptr(GString) bytes = g_string_new(NULL), ignored = g_string_new(NULL);
    g_string_printf(bytes, "HTTP/1.1 %d X\r\nConnection: close\r\nContent-Length: %zu\r\n%s\r\n",
                    answer->status, answer->body->len, answer->headers->str);
    g_string_append_len(bytes, answer->body->str, answer->body->len);
    if (answer->status)
        send(client, bytes->str, bytes->len, MSG_NOSIGNAL);
    while (read_more(client, ignored))
        continue;
}

static void serve_client(const Loopback *server, int client) {
    g_autoptr(GString) bytes = g_string_new(NULL);
    while (!strstr(bytes->str, "\r\n\r\n"))
        if (!read_more(client, bytes))
            return;
    size_t head_length = strstr(bytes->str, "\r\n\r\n") + 4 - bytes->str;
    g_autofree char *head = g_strndup(bytes->str, head_length);
    g_auto(GStrv) words = g_strsplit(head, " ", 3);
    Exchange request = {words[0], words[1], head};
    g_autofree char *length = exchange_header(&request, "Content-Length");
    while (length && bytes->len < head_length + strtoul(length, NULL, 10))
        if (!read_more(client, bytes))
            return;
    request.body = bytes->str + head_length;
    g_autoptr(GString) headers = g_string_new(NULL), body = g_string_new(NULL);
    Answer answer = {404, headers, body};
    server->handler(&request, &answer, server->data);
    send_answer(client, &answer);
}

static gpointer serve(gpointer data) {
    const Loopback *server = data;
    for (int client; (client = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0; close(client))
        serve_client(server, client);
    return NULL;
}

Loopback *loopback_start(Handler handler, void *data) {
    Loopback *server = g_new(Loopback, 1);
    *server = (Loopback){socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), .handler = handler, .data = data};
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    if (bind(server->listener, (struct sockaddr *)&address, size) != 0 || listen(server->listener, 16) != 0 ||
        getsockname(server->listener, (struct sockaddr *)&address, &size) != 0)
        g_error("cannot listen on loopback");
    server->url = g_strdup_printf("http://127.0.0.1:%u", ntohs(address.sin_port));
    server->thread = g_thread_new("loopback", serve, server);
    return server;
}

void loopback_stop(Loopback *server) {
    shutdown(server->listener, SHUT_RDWR);
    g_thread_join(server->thread);
    close(server->listener);
    g_free(server->url);
    g_free(server);
}

const char *loopback_url(const Loopback *server) {
    return server->url;
}
