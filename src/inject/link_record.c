/* Writes one link down, and keeps the inputs that the build may delete. */
#include "link_record.h"

#include <argz.h>
#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Strings that each end in a NUL. */
typedef struct {
    char *bytes;
    size_t length;
} Strings;

typedef struct {
    char folder[PATH_MAX], cwd[PATH_MAX];
    struct timespec since; /* when the build began */
} Recording;

static int starts_with(const char *text, const char *prefix) {
    return prefix && *prefix && strncmp(text, prefix, strlen(prefix)) == 0;
}

static int write_strings(const char *folder, const char *name, const char *bytes, size_t length) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "w");
    int is_written = file && fwrite(bytes ? bytes : "", 1, length, file) == length;
    return file && fclose(file) == 0 && is_written;
}

/* The next word of a response file, which is quoted as libiberty does it, or NULL. */
static char *read_word(FILE *file) {
    int byte = getc(file);
    while (isspace(byte))
        byte = getc(file);
    char *word = NULL;
    size_t length = 0;
    FILE *stream = byte == EOF ? NULL : open_memstream(&word, &length);
    if (!stream)
        return NULL;
    for (int quote = 0; byte != EOF && (quote || !isspace(byte)); byte = getc(file))
        if (byte == quote || (!quote && (byte == '"' || byte == '\'')))
            quote = quote ? 0 : byte;
        else
            putc(byte == '\\' ? getc(file) : byte, stream);
    fclose(stream);
    return word;
}

/* Adds a word, or those of the response file that it names. */
static void add_word(Strings *words, const char *word, int depth) {
    FILE *file = *word == '@' && depth < 8 ? fopen(word + 1, "r") : NULL;
    if (!file) {
        argz_add(&words->bytes, &words->length, word);
        return;
    }
    for (char *inner; (inner = read_word(file)); free(inner))
        add_word(words, inner, depth + 1);
    fclose(file);
}

static int copy_file(const char *from, const char *to, const struct stat *status) {
    int source = open(from, O_RDONLY), copy = open(to, O_WRONLY | O_CREAT | O_EXCL, 0600);
    ssize_t sent = copy < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(copy, source, NULL, INT_MAX);
    int is_copied = sent == 0 && futimens(copy, (struct timespec[]){status->st_atim, status->st_mtim}) == 0;
    if (copy >= 0 && !is_copied)
        unlink(to);
    close(source);
    close(copy);
    return is_copied;
}

/* Links that read the same file share one copy of it. */
static void copy_once(const Recording *recording, const char *from, const char *to,
                      const struct stat *status) {
    char shared[2 * PATH_MAX];
    snprintf(shared, sizeof shared, "%s/../.copy-%jx-%jx-%jx.%lx", recording->folder,
             (uintmax_t)status->st_dev, (uintmax_t)status->st_ino, (uintmax_t)status->st_ctim.tv_sec,
             status->st_ctim.tv_nsec);
    if (link(shared, to) != 0 && copy_file(from, to, status))
        (void)!link(to, shared);
}

static int is_cheap_to_copy(const Recording *recording, const struct stat *status) {
    static const uintmax_t largest = 64U << 20, spare = 2U << 30;
    struct statvfs disk;
    return (uintmax_t)status->st_size <= largest && statvfs(recording->folder, &disk) == 0 &&
           (uintmax_t)disk.f_bavail * disk.f_frsize >= spare;
}

static void make_parents(char *path, size_t known) {
    for (char *slash = path + known; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
}

/* A hard link costs no space, but the build can tell: gzip refuses such a file. It also dates the file anew,
 * which would make a library that the sides share look rebuilt. */
static void keep(const Recording *recording, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_mtim.tv_sec < recording->since.tv_sec)
        return;
    char whole[2 * PATH_MAX], kept[4 * PATH_MAX];
    snprintf(whole, sizeof whole, "%s%s%s", *path == '/' ? "" : recording->cwd, *path == '/' ? "" : "/",
             path);
    int is_temporary = (starts_with(whole, "/tmp/") || starts_with(whole, getenv("TMPDIR"))) &&
                       !starts_with(whole, getenv("BENCHGATE_TREE"));
    int is_library = names_shared_library(path), is_cheap = is_cheap_to_copy(recording, &status);
    if (is_library && !is_temporary && !is_cheap)
        return;
    char folder[PATH_MAX];
    *strrchr(whole, '/') = '\0';
    if (!realpath(*whole ? whole : "/", folder))
        return;
    snprintf(kept, sizeof kept, "%s/" LINK_INPUTS "%s/%s", recording->folder, folder, basename(path));
    make_parents(kept, strlen(recording->folder));
    int prefers_copy = is_library || (!is_temporary && is_cheap);
    if (prefers_copy || (linkat(AT_FDCWD, path, AT_FDCWD, kept, AT_SYMLINK_FOLLOW) != 0 && is_temporary))
        copy_once(recording, path, kept, &status);
}

static void keep_library(const Recording *recording, char *const *words, const char *name) {
    for (; *words; words++) {
        const char *folder = flag_value(words, "-L");
        char path[2 * PATH_MAX];
        for (int is_shared = 0; folder && is_shared < 2; is_shared++) {
            if (*name == ':')
                snprintf(path, sizeof path, "%s/%s", folder, name + 1);
            else
                snprintf(path, sizeof path, "%s/lib%s.%s", folder, name, is_shared ? "so" : "a");
            keep(recording, path);
        }
    }
}

static void keep_inputs(const Recording *recording, char *const *words, const char *output) {
    for (char *const *word = words + 1; *word; word++) {
        const char *library = flag_value(word, "-l"), *value = strchr(*word, '=');
        if (library)
            keep_library(recording, words, library);
        else if (*word != output)
            keep(recording, **word == '-' && value ? value + 1 : *word);
    }
}

/* Only the packages in go's folder for this command go away. The rest are in its cache. */
static void keep_go_inputs(const Recording *recording, char *const *words) {
    const char *config = argument_after(words, "-importcfg");
    FILE *file = config ? fopen(config, "r") : NULL;
    if (!file)
        return;
    size_t work_length = strlen(config), room = 0;
    for (int slashes = 0; slashes < 2 && work_length > 0;)
        slashes += config[--work_length] == '/';
    char *line = NULL;
    while (getline(&line, &room, file) > 0) {
        line[strcspn(line, "\n")] = '\0';
        const char *path = strchr(line, '=');
        if (path && strncmp(path + 1, config, work_length) == 0)
            keep(recording, path + 1);
    }
    free(line);
    fclose(file);
    for (; *words; words++)
        if (strncmp(*words, config, work_length) == 0)
            keep(recording, *words);
}

static int write_environment(const char *folder) {
    static const char *const wanted[] = {
        "COLLECT_",     "COMPILER_PATH=", "GCC_EXEC_PREFIX=", "LIBRARY_PATH=", "LD_LIBRARY_PATH=",
        "LD_RUN_PATH=", "PATH=",          "GOROOT",           "GOOS=",         "GOARCH=",
        "GOAMD64=",     "GOEXPERIMENT="};
    Strings entries = {0};
    for (char **entry = environ; *entry; entry++)
        for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++)
            if (starts_with(*entry, wanted[i]))
                argz_add(&entries.bytes, &entries.length, *entry);
    int is_written = write_strings(folder, LINK_ENVIRONMENT, entries.bytes, entries.length);
    free(entries.bytes);
    return is_written;
}

char *link_record_begin(char *const *words, int is_go, char **output) {
    const char *records = getenv(RECORDS_VARIABLE);
    Recording recording;
    struct stat self;
    if (!records || !getcwd(recording.cwd, sizeof recording.cwd) || stat("/proc/self/exe", &self) != 0)
        return NULL;
    recording.since = self.st_mtim;
    Strings command = {0};
    argz_add(&command.bytes, &command.length, recording.cwd);
    for (; *words; words++)
        add_word(&command, *words, 0);
    char *expanded[argz_count(command.bytes, command.length) + 1];
    argz_extract(command.bytes, command.length, expanded);
    const char *named = argument_after(expanded, "-o");
    snprintf(recording.folder, sizeof recording.folder, "%s/%s-XXXXXX", records, is_go ? "go" : "ld");
    int is_recorded = (named || !is_go) && mkdtemp(recording.folder) && write_environment(recording.folder) &&
                      write_strings(recording.folder, LINK_COMMAND, command.bytes, command.length);
    if (is_recorded && is_go)
        keep_go_inputs(&recording, expanded + 1);
    else if (is_recorded)
        keep_inputs(&recording, expanded + 1, named);
    *output = is_recorded ? strdup(named ? named : "a.out") : NULL;
    free(command.bytes);
    return *output ? strdup(recording.folder) : NULL;
}

void link_record_end(const char *folder, const char *output) {
    char path[PATH_MAX], result[PATH_MAX + 32];
    uint64_t digest = code_digest(output);
    if (!digest || !realpath(output, path))
        return;
    int length = snprintf(result, sizeof result, "%s%c%" PRIx64, path, '\0', digest);
    write_strings(folder, LINK_RESULT, result, length + 1);
}
