/* A program with each of the faults that lockstep could hide. Its file `traits` says which it has.
 * Its argument is the path of a lock file. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { SIDE = 2048, STEPS = 12000000, SYNCS = 100, SLEEP_MICROSECONDS = 10000, PORT = 47613 };

/* The hot functions keep their symbols, so that the bench can see them move. */
__attribute__((noinline)) static void *compute(void *data) {
    volatile uint64_t state = 1;
    for (int i = 0; i < STEPS; i++)
        state = state * 6364136223846793005U + 1;
    return data;
}

__attribute__((noinline)) static void walk(bool by_column, size_t spare_rows) {
    int *cells = malloc((SIDE + spare_rows) * SIDE * sizeof *cells);
    if (!cells)
        abort();
    volatile int *matrix = cells;
    for (size_t i = 0; i < (SIDE + spare_rows) * SIDE; i += 1024)
        matrix[i] = 0;
    for (size_t i = 0; i < SIDE; i++)
        for (size_t j = 0; j < SIDE; j++)
            matrix[by_column ? j * SIDE + i : i * SIDE + j] = 1;
    free(cells);
}

static bool write_log(bool syncs) {
    int file = open("log", O_WRONLY | O_CREAT | O_TRUNC, 0666);
    for (int i = 0; i < SYNCS; i++)
        if (write(file, "entry\n", 6) != 6 || (syncs && fsync(file) != 0))
            return false;
    return true;
}

static bool hold_port(void) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(PORT), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    return bind(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&address, sizeof address) == 0;
}

int main(int argc, char **argv) {
    char traits[64];
    FILE *file = fopen("traits", "r");
    if (argc != 2 || !file || !fgets(traits, sizeof traits, file) ||
        (strstr(traits, "port") && !hold_port()) ||
        (strstr(traits, "lock") && open(argv[1], O_CREAT | O_EXCL, 0666) < 0) ||
        !write_log(strstr(traits, "sync")))
        return 1;
    pthread_t second;
    bool has_thread = strstr(traits, "thread") && pthread_create(&second, NULL, compute, NULL) == 0;
    compute(NULL);
    if (has_thread)
        pthread_join(second, NULL);
    else
        compute(NULL);
    walk(strstr(traits, "column"), strstr(traits, "memory") ? SIDE * 6 / 10 : 0);
    if (strstr(traits, "sleep"))
        usleep(SLEEP_MICROSECONDS);
    return strstr(traits, "lock") && unlink(argv[1]) != 0;
}
