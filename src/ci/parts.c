/* The measuring jobs of one run, and the files that they hand to publish. */
#include "ci/stages.h"

#include "base/file.h"

char *parts_matrix(const Plan *policy, Task task) {
    size_t listed = policy->variants ? g_strv_length(policy->variants) : 0;
    size_t variants = MAX(1, listed), shards = task == TASK_BISECT ? 1 : MAX(1, policy->shards);
    g_autoptr(cJSON) parts = cJSON_CreateArray();
    for (size_t i = 0; i < variants * shards; i++) {
        g_autofree char *shard = g_strdup_printf("%zu/%zu", i % shards + 1, shards);
        cJSON *part = json_add_object(parts, NULL);
        json_add_number(part, "id", i + 1);
        json_add_string(part, "variant", listed ? policy->variants[i / shards] : "");
        json_add_string(part, "shard", shards > 1 ? shard : "");
    }
    return json_print_compact(parts);
}

char *parts_place(const CiJob *job) {
    const char *temporary = g_getenv("RUNNER_TEMP");
    if (job->options->report)
        return g_strdup(job->options->report);
    return g_build_filename(temporary && *temporary ? temporary : g_get_tmp_dir(), "benchgate-report", NULL);
}

/* Parts have names of their own, so that all can share a folder. */
static char *part_path(const CiJob *job) {
    g_autofree char *place = parts_place(job);
    if (g_str_has_suffix(place, ".json") || g_file_test(place, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&place);
    g_autoptr(GString) name = g_string_new("report");
    const char *const labels[] = {job->options->name, job->options->variant, job->options->shard};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        g_autofree char *label = labels[i] ? g_uri_escape_string(labels[i], "/", false) : NULL;
        if (label)
            g_string_append_printf(name, "-%s", g_strdelimit(label, "/", '_'));
    }
    return g_build_filename(place, g_string_append(name, ".json")->str, NULL);
}

bool parts_write(const CiJob *job, const char *text, GError **error) {
    g_autofree char *path = part_path(job);
    if (!file_write(path, text, error))
        return false;
    job_output(job, "report", path);
    return true;
}

GPtrArray *parts_find(const CiJob *job, GError **error) {
    static const JsonSearch search = {.only_regular = true,
                                      .max_depth = 8,
                                      .max_files = 1024,
                                      .limit_error = "holds more files or folders than reports need; set "
                                                     "'report' to a folder that holds only the reports"};
    g_autofree char *place = parts_place(job);
    if (g_file_test(place, G_FILE_TEST_IS_DIR))
        return folder_find_json(place, &search, error);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    if (g_file_test(place, G_FILE_TEST_IS_REGULAR))
        g_ptr_array_add(paths, g_steal_pointer(&place));
    return paths;
}

static bool read_parts(const CiJob *job, GPtrArray *texts, GError **error) {
    g_autoptr(GPtrArray) paths = parts_find(job, error);
    for (size_t i = 0; paths && i < paths->len; i++) {
        g_ptr_array_add(texts, file_read_text(paths->pdata[i], LIMIT_INPUT_BYTES, error));
        if (!texts->pdata[i])
            return false;
    }
    return paths != NULL;
}

GPtrArray *parts_of_job(const CiJob *job, const Target *target, PartMaker make, GError **error) {
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    if (!job_does(job, CI_MEASURE))
        return read_parts(job, texts, error) ? g_steal_pointer(&texts) : NULL;
    g_ptr_array_add(texts, make(job, target, error));
    return texts->pdata[0] && parts_write(job, texts->pdata[0], error) ? g_steal_pointer(&texts) : NULL;
}
