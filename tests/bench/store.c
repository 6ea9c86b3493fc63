/* store_benchmark COMMITS BENCHMARKS | git -C BARE_REPOSITORY fast-import
 *
 * Makes a project of that many commits on `main`, and a data branch with a linked record of each from this
 * machine class, for timing `benchgate run` and `benchgate history` in a clone. */
#include "baseline/record.h"
#include "formats/record.h"
#include "support/simulated_job.h"
#include "sys/host.h"

static double draw(G_GNUC_UNUSED size_t series, void *random) {
    return exp(0.02 * draw_normal(random));
}

/* The id that git gives an object. */
static char *object_id(const char *type, const char *bytes, size_t length) {
    g_autoptr(GString) object = g_string_new(NULL);
    g_string_printf(object, "%s %zu", type, length);
    g_string_append_len(g_string_append_c(object, '\0'), bytes, length);
    return g_compute_checksum_for_data(G_CHECKSUM_SHA1, (const guchar *)object->str, object->len);
}

static char *print_commit(const Record *record, const char *branch, const char *parent) {
    g_autofree char *person = g_strdup_printf("A <a@example.com> %" G_GINT64_FORMAT " +0000", record->time);
    g_autofree char *tree = object_id("tree", "", 0);
    g_autofree char *text =
        g_strdup_printf("tree %s\n%s%s%sauthor %s\ncommitter %s\n\n%s", tree, parent ? "parent " : "",
                        parent ? parent : "", parent ? "\n" : "", person, person, record->subject);
    printf("commit refs/heads/%s\ncommitter %s\ndata %zu\n%s\n", branch, person, strlen(record->subject),
           record->subject);
    return object_id("commit", text, strlen(text));
}

int main(int argc, char **argv) {
    long commits = argc == 3 ? strtol(argv[1], NULL, 10) : 0,
         benchmarks = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (commits < 1 || benchmarks < 1) {
        fputs("usage: store_benchmark COMMITS BENCHMARKS | git -C BARE_REPOSITORY fast-import\n", stderr);
        return 2;
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    SimulatedRunner runner = {benchmarks, draw, random, random};
    g_autofree double *costs = g_new(double, benchmarks);
    g_autofree char *parent = NULL;
    for (long i = 0; i < benchmarks; i++)
        costs[i] = 1e-6 * (i + 1);
    for (long number = 0; number < commits; number++) {
        long stepped = number % 100 == 50 ? g_rand_int_range(random, 0, benchmarks) : -1;
        costs[MAX(stepped, 0)] *= stepped < 0 ? 1 : 1.2;
        g_autoptr(Record) record = simulate_job(&runner, number, costs, NULL);
        for (long i = 0; i < benchmarks; i++) {
            g_autofree char *name = g_strdup_printf("BenchmarkParseDocument/size=%ld", i);
            double error = 0.005 * exp(0.1 * draw_normal(random));
            record_row(record, i)->id.name = g_string_chunk_insert(record->strings, name);
            record_row(record, i)->changes[REFERENCE_PREVIOUS] =
                (PairedChange){(i == stepped ? log(1.2) : 0) + 0.005 * draw_normal(random), error,
                               parent ? PAIRED_ROUNDS : 0};
        }
        host_describe(&record->machine, false);
        replace_string(&record->commit, print_commit(record, "main", parent));
        record->references[REFERENCE_PREVIOUS] = g_steal_pointer(&parent);
        parent = g_strdup(record->commit);
        g_autoptr(GArray) edits = edits_new();
        edits_add_record(edits, &(StoreLocation){LOCATION_BRANCH}, record);
        const Edit *edit = &g_array_index(edits, Edit, 0);
        g_free(print_commit(record, DATA_BRANCH, NULL));
        printf("M 100644 inline %s\ndata %zu\n%s\n", edit->path, strlen(edit->text), edit->text);
    }
    return 0;
}
