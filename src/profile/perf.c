#include "profile/profiler.h"

#include <elf.h>

#include "base/file.h"
#include "base/paths.h"
#include "base/text.h"

/* A place in a program or library at which perf found a sample or a caller. */
typedef struct {
    guint64 offset; /* in the file */
    char *symbol, *program;
    GPtrArray *frames; /* Frame, innermost first: those inlined there, then the function that holds them */
} Entry;

enum { ADDR2LINE_SECONDS = 120 };

/* Empty for anything but a 64-bit ELF file. */
static GArray *read_segments(const char *program) {
    GArray *segments = g_array_new(false, false, sizeof(Elf64_Phdr));
    FILE *file = fopen(program, "rbe");
    if (!file)
        return segments;
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    bool is_elf = fread(&header, sizeof header, 1, file) == 1 &&
                  memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64 &&
                  fseek(file, (long)header.e_phoff, SEEK_SET) == 0;
    for (unsigned i = 0; is_elf && i < header.e_phnum && fread(&segment, sizeof segment, 1, file) == 1; i++)
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
            g_array_append_val(segments, segment);
    fclose(file);
    return segments;
}

static guint64 address_of(const GArray *segments, guint64 offset) {
    for (size_t i = 0; i < segments->len; i++) {
        const Elf64_Phdr *segment = &g_array_index(segments, Elf64_Phdr, i);
        if (offset - segment->p_offset < segment->p_filesz)
            return offset - segment->p_offset + segment->p_vaddr;
    }
    return offset;
}

static void cut_parameters(char *name) {
    char *close = strrchr(name, ')');
    if (!close || (close[1] && close[1] != ' '))
        return;
    int depth = 0;
    for (char *at = close; at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0) {
            *at = g_str_has_suffix(name, "operator()") ? *at : '\0';
            return;
        }
    }
}

void symbol_simplify(char *name) {
    static const char *const marks[] = {"@",      " [clone ", ".constprop.", ".isra.",
                                        ".part.", ".cold",    ".lto_priv.",  ".llvm."};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        char *mark = strstr(name, marks[i]);
        if (mark && mark > name && !g_ascii_isalpha(mark[strlen(marks[i])] * (*marks[i] == '.')))
            *mark = '\0';
    }
    char *hash = g_strrstr(name, "::h");
    if (hash && strlen(hash) == strlen("::h") + 16 && strspn(hash + 3, "0123456789abcdef") == 16)
        *hash = '\0';
    cut_parameters(name);
}

/* A compiler cache may hand over an object that was compiled in another copy of the project. */
static const char *path_in_this_copy(const Stacks *stacks, const char *file) {
    if (path_within(stacks->tree, file) || g_str_has_prefix(file, "/usr/"))
        return file;
    for (const char *slash = strchr(file, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *path = g_build_filename(stacks->tree, slash, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return slash + 1;
    }
    return file;
}

/* `place` is "file:line", perhaps with " (discriminator 2)" after it, or "??:?". */
static void add_frame(Stacks *stacks, Entry *entry, char *function, char *place) {
    char *colon = strrchr(place, ':');
    if (!colon || g_str_has_prefix(place, "??") || same(function, "??"))
        return;
    *colon = '\0';
    symbol_simplify(function);
    unsigned line = g_ascii_strtoull(colon + 1, NULL, 10);
    if (line > 0)
        g_ptr_array_add(entry->frames,
                        stacks_frame(stacks, function, path_in_this_copy(stacks, place), line));
}

/* Adds frames to each of `entries` that the debug information of `program` covers, through addr2line. */
static void symbols_resolve(Stacks *stacks, const char *program, const GPtrArray *entries) {
    g_autoptr(GArray) segments = read_segments(program);
    GString *addresses = g_string_new(NULL);
    for (size_t i = 0; i < entries->len; i++)
        g_string_append_printf(addresses, "%" G_GINT64_MODIFIER "x\n",
                               address_of(segments, ((const Entry *)entries->pdata[i])->offset));
    g_autoptr(GBytes) input = g_string_free_to_bytes(addresses);
    const char *const words[] = {"addr2line", "-a", "-f", "-i", "-C", "-e", program, NULL};
    g_auto(Completion) completion = {0};
    if (!process_run(&(Command){words, .input = input, .timeout = ADDR2LINE_SECONDS}, &completion, NULL) ||
        !completion_succeeded(&completion))
        return;
    g_autofree char *text = text_clean(completion.out, completion.out_length);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    size_t seen = 0;
    for (char **line = lines; line[0] && line[1]; line++) {
        if (g_str_has_prefix(*line, "0x")) {
            seen++;
        } else if (seen > 0 && seen <= entries->len) {
            add_frame(stacks, entries->pdata[seen - 1], line[0], line[1]);
            line++;
        }
    }
}

/* A sample copies 8 KiB of stack, so a long benchmark is sampled less often. The rates are odd, so as not to
 * fall in step with a timer. */
enum { SAMPLES_A_RUN = 4000, HIGHEST_RATE = 1999, LOWEST_RATE = 9, MOST_REPEATS = 300, SCRIPT_SECONDS = 300 };
static const double shortest_run = 1;

static void entry_free(gpointer data) {
    Entry *entry = data;
    g_ptr_array_unref(entry->frames);
    g_free(entry->symbol);
    g_free(entry->program);
    g_free(entry);
}

/* "\t   11e9 outer (/tree/app)" */
static Entry *entry_parse(const char *line) {
    char *symbol = NULL;
    guint64 offset = g_ascii_strtoull(line, &symbol, 16);
    const char *bracket = strstr(symbol, " (/") ? strstr(symbol, " (/") : g_strrstr(symbol, " (");
    if (symbol == line || !bracket || !g_str_has_suffix(line, ")"))
        return NULL;
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){offset, g_strstrip(g_strndup(symbol, bracket - symbol)),
                     g_strndup(bracket + 2, strlen(bracket) - 3), g_ptr_array_new()};
    symbol_simplify(entry->symbol);
    return entry;
}

/* A harness may be made to keep the program that it built in the scratch folder. */
static bool is_own_program(const Stacks *stacks, const char *scratch, const char *program) {
    return path_within(stacks->tree, program) || path_within(scratch, program);
}

static void name_entries(Stacks *stacks, const char *scratch, GHashTable *entries) {
    g_autoptr(GHashTable) programs =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GList) all = g_hash_table_get_values(entries);
    for (const GList *link = all; link; link = link->next) {
        Entry *entry = link->data;
        if (!is_own_program(stacks, scratch, entry->program))
            continue;
        if (!g_hash_table_contains(programs, entry->program))
            g_hash_table_insert(programs, entry->program, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(programs, entry->program), entry);
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, programs);
    for (gpointer program, own; g_hash_table_iter_next(&iterator, &program, &own);)
        symbols_resolve(stacks, program, own);
    for (const GList *link = all; link; link = link->next) {
        Entry *entry = link->data;
        if (entry->frames->len > 0)
            continue;
        g_autofree char *file = g_path_get_basename(entry->program);
        g_autofree char *nameless = *file == '[' ? g_strdup(file) : g_strdup_printf("[%s]", file);
        bool is_unknown = same(entry->symbol, "[unknown]");
        Frame *frame = stacks_frame(stacks, is_unknown ? nameless : entry->symbol, NULL, 0);
        frame->is_own =
            !is_unknown && *entry->symbol != '_' && is_own_program(stacks, scratch, entry->program);
        g_ptr_array_add(entry->frames, frame);
    }
}

void perf_read_script(const char *text, const char *scratch, Stacks *stacks) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GHashTable) entries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free);
    for (char **line = lines; *line; line++) {
        Entry *entry = **line == '\t' && !g_hash_table_contains(entries, *line) ? entry_parse(*line) : NULL;
        if (entry)
            g_hash_table_insert(entries, *line, entry);
    }
    name_entries(stacks, scratch, entries);
    GPtrArray *frames = g_ptr_array_new();
    for (char **line = lines; *line; line++) {
        const Entry *entry = g_hash_table_lookup(entries, *line);
        for (size_t i = 0; entry && i < entry->frames->len; i++)
            g_ptr_array_insert(frames, 0, entry->frames->pdata[i]);
        if (**line != '\t' && frames->len > 0) {
            stacks_add(stacks, frames, 1);
            frames = g_ptr_array_new();
        }
    }
    stacks_add(stacks, frames, 1);
}

static bool advise(const Completion *completion, GError **error) {
    const char *said = completion->err ? completion->err : "";
    if (completion->usage.ending == NEVER_STARTED || strstr(said, "perf not found"))
        return fail(error, "To see which functions got slower, install `perf` (Debian: `linux-perf`; Ubuntu: "
                           "`linux-tools-$(uname -r)`), or give the suite a `profile` command.");
    if (strstr(said, "perf_event_paranoid") || strstr(said, "No permission") || strstr(said, "not permitted"))
        return fail(error, "To see which functions got slower, allow `perf` with `sudo sysctl "
                           "kernel.perf_event_paranoid=2`, or in a container with `--cap-add PERFMON`.");
    g_autofree char *ending = completion_describe(completion);
    return fail(error, "There is no profile, since `perf` %s. A suite's `profile` can name another profiler.",
                ending);
}

/* perf keeps the mappings that a process had before its exec, and then loses the callers of any library that
 * has moved up: in half of all processes that a shell starts, unless addresses are fixed. */
static bool can_fix_addresses(const Command *benchmark) {
    g_auto(Completion) completion = {0};
    return process_run(&(Command){(const char *[]){"setarch", "-R", "true", NULL}, .env = benchmark->env},
                       &completion, NULL) &&
           completion_succeeded(&completion);
}

static void add_workload(GStrvBuilder *words, const Subject *subject) {
    const char *shell = subject->command->shell;
    bool is_fixed = can_fix_addresses(subject->command);
    g_auto(GStrv) plain = NULL;
    if (!is_fixed && is_plain_command(shell) && g_shell_parse_argv(shell, NULL, &plain, NULL)) {
        g_strv_builder_addv(words, (const char **)plain);
        return;
    }
    if (is_fixed)
        g_strv_builder_add_many(words, "setarch", "-R", NULL);
    g_autofree char *loop =
        g_strdup_printf("benchgate_runs=%.0f; while [ $((benchgate_runs -= 1)) -ge 0 ]; do "
                        "(eval \"$0\"); done",
                        fmin(ceil(shortest_run / subject->seconds), MOST_REPEATS));
    g_strv_builder_add_many(words, "sh", "-c", loop, shell, NULL);
}

/* The software clock measures time, which is what is ranked, and works in a VM that has no counters. Stacks
 * are unwound from a copy, since optimised code keeps no frame pointers. */
static bool record(const Subject *subject, const char *file, Completion *completion, GError **error) {
    g_autofree char *rate =
        g_strdup_printf("%d", (int)CLAMP(SAMPLES_A_RUN / subject->seconds, LOWEST_RATE, HIGHEST_RATE) | 1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "perf", "record", "-e", "cpu-clock", "-F", rate, "--call-graph", "dwarf",
                            "--no-buildid", "--no-buildid-cache", "--no-bpf-event", "-o", file, "--", NULL);
    add_workload(builder, subject);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    Command command = *subject->command;
    command.argv = (const char *const *)words;
    command.shell = NULL;
    command.capture = CAPTURE_NONE;
    command.timeout = command.timeout > 0 ? 2 * command.timeout + 60 : 0;
    return path_remove(file, error) && process_run(&command, completion, error);
}

bool perf_sample(const Subject *subject, Stacks *stacks, GError **error) {
    g_autofree char *file = g_build_filename(subject->scratch, "perf.data", NULL);
    const char *const words[] = {"perf", "script", "-i", file, "--no-inline", "-F", "ip,sym,dso", NULL};
    g_auto(Completion) recording = {0}, script = {0};
    Command command = {words, .env = subject->command->env, .output_limit = LIMIT_INPUT_BYTES,
                       .timeout = SCRIPT_SECONDS};
    if (!record(subject, file, &recording, error) || !process_run(&command, &script, error) ||
        !path_remove(file, error))
        return false;
    /* perf passes on the status of the benchmark, which may be that of another case in the suite. */
    if (!completion_succeeded(&script))
        return advise(completion_succeeded(&recording) ? &script : &recording, error);
    g_autofree char *text = text_clean(script.out, script.out_length);
    perf_read_script(text, subject->scratch, stacks);
    return true;
}
