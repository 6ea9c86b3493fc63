/* Plays a CUDA program and its driver: loads CUDA_INJECTION64_PATH if set, then acts out its arguments.
 *
 *     kernel NAME LAUNCHES NANOSECONDS        the time is that of each launch
 *     copy|peer|memset COUNT BYTES NANOSECONDS     the size and time are those of each
 *     unfinished NAME                         a launch that has no times yet
 *     drop COUNT                              CUPTI loses records
 *     call FUNCTION RESULT                    a call of the driver that runs nothing
 *     profile                                 torch.profiler starts
 *     reset | fork | chdir DIR | _exit        cudaDeviceReset; a child that exits; cd; exit without handlers
 *     file PATH                               more of these words, separated by white space
 *
 * It loads the stand-in CUPTI first, as PyTorch loads its own, unless FAKE_CUDA_LATE_CUPTI is set. */
#include "fake_cupti.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_FILE_BYTES = 1 << 20 };

static const FakeDevice *device;

static _Noreturn void fail(const char *problem, const char *detail) {
    fprintf(stderr, "fake_cuda: %s: %s\n", problem, detail);
    exit(2);
}

static void *load_symbol(const char *path, const char *name) {
    void *library = dlopen(path, RTLD_NOW);
    void *symbol = library ? dlsym(library, name) : NULL;
    if (!symbol)
        fail("cannot load", dlerror());
    return symbol;
}

static void start_driver(void) {
    const char *path = getenv("CUDA_INJECTION64_PATH");
    if (!path)
        return;
    void *address = load_symbol(path, "InitializeInjection");
    int (*initialize)(void);
    memcpy(&initialize, &address, sizeof initialize);
    /* Twice, so that a tracer which starts again is noticed. */
    for (int call = 0; call < 2; call++)
        if (initialize() != 1)
            fail("injection failed", path);
}

static const char *take_word(char ***words) {
    if (!**words)
        fail("missing argument", (*words)[-1]);
    return *(*words)++;
}

static uint64_t take_number(char ***words) {
    const char *word = take_word(words);
    char *end;
    uint64_t number = strtoull(word, &end, 10);
    if (end == word || *end)
        fail("not a number", word);
    return number;
}

static void run_work(ActivityKind kind, char ***words) {
    bool is_kernel = kind == ACTIVITY_CONCURRENT_KERNEL;
    FakeWork work = {.kind = kind, .name = is_kernel ? take_word(words) : NULL};
    uint64_t count = take_number(words);
    work.bytes = is_kernel ? 0 : take_number(words);
    work.nanoseconds = take_number(words);
    for (uint64_t i = 0; i < count; i++)
        device->run(work);
}

static void call_driver(char ***words) {
    const char *function = take_word(words);
    device->call(function, (int)take_number(words));
}

static void fork_and_exit(void) {
    pid_t child = fork();
    if (child == 0)
        exit(0);
    if (child < 0 || waitpid(child, NULL, 0) != child)
        fail("cannot run", "a child");
}

/* The storage is static, because the tracer reads kernel names at exit; hence one file a run. */
static char **read_words(const char *path) {
    static char text[MAX_FILE_BYTES + 1], *words[MAX_FILE_BYTES / 2 + 1];
    FILE *file = words[0] ? NULL : fopen(path, "r");
    if (!file || fread(text, 1, MAX_FILE_BYTES, file) == MAX_FILE_BYTES)
        fail("expected one readable file under 1 MiB", path);
    fclose(file);
    char *rest = NULL;
    size_t count = 0;
    while ((words[count] = strtok_r(count ? NULL : text, " \t\n", &rest)))
        count++;
    return words;
}

static void act(char **words) {
    while (*words) {
        const char *verb = take_word(&words);
        if (strcmp(verb, "kernel") == 0)
            run_work(ACTIVITY_CONCURRENT_KERNEL, &words);
        else if (strcmp(verb, "copy") == 0)
            run_work(ACTIVITY_COPY, &words);
        else if (strcmp(verb, "peer") == 0)
            run_work(ACTIVITY_PEER_COPY, &words);
        else if (strcmp(verb, "memset") == 0)
            run_work(ACTIVITY_MEMSET, &words);
        else if (strcmp(verb, "unfinished") == 0)
            device->run((FakeWork){ACTIVITY_CONCURRENT_KERNEL, take_word(&words), .is_unfinished = true});
        else if (strcmp(verb, "drop") == 0)
            device->drop(take_number(&words));
        else if (strcmp(verb, "call") == 0)
            call_driver(&words);
        else if (strcmp(verb, "profile") == 0)
            device->profile();
        else if (strcmp(verb, "reset") == 0)
            device->reset();
        else if (strcmp(verb, "fork") == 0)
            fork_and_exit();
        else if (strcmp(verb, "file") == 0)
            act(read_words(take_word(&words)));
        else if (strcmp(verb, "_exit") == 0)
            _exit(0);
        else if (strcmp(verb, "chdir") != 0 || chdir(take_word(&words)) != 0)
            fail("cannot do", verb);
    }
}

int main(int argc, char **argv) {
    if (getenv("FAKE_CUDA_LATE_CUPTI"))
        start_driver();
    device = load_symbol(FAKE_CUPTI_PATH, "fake_device");
    start_driver();
    act(argv + (argc > 0));
    return 0;
}
