#include "sys/trace.h"

static void ending_clear(gpointer ending) {
    g_free(((ProcessEnding *)ending)->name);
}

static void add_ending(Trace *trace, const char *text, GHashTable *pipes) {
    g_auto(GStrv) fields = g_strsplit(text, " ", 5);
    if (g_strv_length(fields) < 5)
        return;
    ProcessEnding ending = {g_utf8_make_valid(fields[4], -1), strtoul(fields[2], NULL, 10),
                            strtoul(fields[1], NULL, 10), strtol(fields[0], NULL, 10)};
    if (g_hash_table_contains(pipes, fields[3]))
        ending.flags |= PROCESS_IS_UNHEEDED;
    g_array_append_val(trace->endings, ending);
}

static void add_work(Trace *trace, const char *text) {
    char *program = NULL;
    double seconds = g_ascii_strtod(text, &program) / 1000;
    if (seconds <= trace->busiest_seconds)
        return;
    trace->busiest_seconds = seconds;
    replace_string(&trace->busiest, g_strchug(g_strdup(program)));
}

Trace *trace_parse(const char *records, size_t length) {
    Trace *trace = g_new(Trace, 1);
    *trace = (Trace){
        .files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .addresses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .claims = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .endings = g_array_new(false, false, sizeof(ProcessEnding)),
    };
    g_array_set_clear_func(trace->endings, ending_clear);
    g_autoptr(GHashTable) pipes = g_hash_table_new(g_str_hash, g_str_equal);
    for (const char *at = records; at < records + length; at += strlen(at) + 1)
        if (*at == RECORD_PIPE)
            g_hash_table_add(pipes, (char *)at + 1);
    for (const char *at = records; at < records + length; at += strlen(at) + 1) {
        trace->has_gaps |= *at == RECORD_GAP;
        trace->is_whole |= *at == RECORD_BEGUN;
        if (*at == RECORD_FILE || *at == RECORD_ADDRESS)
            g_hash_table_add(*at == RECORD_FILE ? trace->files : trace->addresses, g_strdup(at + 1));
        if (*at == RECORD_CLAIM || *at == RECORD_PROGRAM)
            g_hash_table_add(*at == RECORD_CLAIM ? trace->claims : trace->programs, g_strdup(at + 1));
        if (*at == RECORD_ENDING)
            add_ending(trace, at + 1, pipes);
        if (*at == RECORD_WORK)
            add_work(trace, at + 1);
        if (*at == RECORD_UNSEEN && !trace->unseen)
            trace->unseen = g_utf8_make_valid(at + 1, -1);
    }
    return trace;
}

static void add_key(gpointer key, G_GNUC_UNUSED gpointer value, gpointer table) {
    g_hash_table_add(table, g_strdup(key));
}

void trace_absorb(Trace *trace, const Trace *other) {
    trace->is_whole &= other->is_whole;
    trace->has_gaps |= other->has_gaps;
    if (!trace->unseen)
        trace->unseen = g_strdup(other->unseen);
    g_hash_table_foreach(other->files, add_key, trace->files);
    g_hash_table_foreach(other->programs, add_key, trace->programs);
    g_hash_table_foreach(other->addresses, add_key, trace->addresses);
    g_hash_table_foreach(other->claims, add_key, trace->claims);
}

void trace_free(Trace *trace) {
    if (!trace)
        return;
    g_free(trace->unseen);
    g_free(trace->busiest);
    g_hash_table_unref(trace->files);
    g_hash_table_unref(trace->programs);
    g_hash_table_unref(trace->addresses);
    g_hash_table_unref(trace->claims);
    g_array_unref(trace->endings);
    g_free(trace);
}
