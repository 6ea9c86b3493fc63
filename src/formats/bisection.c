#include "formats/bisection.h"

#include "base/text.h"
#include "model/record.h"

static void add_step(cJSON *object, const Step *step, size_t order) {
    json_add_string(object, "commit", step->commit);
    json_add_string(object, "name", step->id.name);
    json_add_number(object, "change", step->change);
    json_add_string(object, "kind", step_kind_words[step->kind]);
    json_add_string(object, "before", step->before);
    json_add_number(object, "commits", step->commits);
    json_add_string(object, "subject", step->subject);
    json_add_flag(object, "merge", step->is_merge);
    json_add_string(object, "suite", step->id.suite);
    json_add_string(object, "metric", step->id.metric);
    json_add_string(object, "unit", step->id.unit);
    json_add_number(object, "base", step->base);
    json_add_number(object, "head", step->head);
    json_add_number(object, "low", step->low);
    json_add_number(object, "high", step->high);
    json_add_number(object, "rounds", step->rounds);
    json_add_number(object, "order", order);
}

static void add_steps(cJSON *root, const Bisection *bisection) {
    cJSON *culprits = json_add_array(root, "culprits"), *ranges = json_add_array(root, "ranges");
    cJSON *fixes = json_add_array(root, "fixes");
    cJSON *const lists[] = {[STEP_CULPRIT] = culprits,
                            [STEP_BROKEN] = ranges,
                            [STEP_NOISY] = ranges,
                            [STEP_GRADUAL] = ranges,
                            [STEP_FIX] = fixes};
    for (size_t i = 0; i < bisection->steps->len; i++) {
        const Step *step = bisection->steps->pdata[i];
        add_step(json_add_object(lists[step->kind], NULL), step, i);
    }
}

char *bisection_to_json(const Bisection *bisection) {
    g_autoptr(cJSON) root = cJSON_CreateObject();
    json_add_number(root, "version", BISECTION_VERSION);
    json_add_string(root, "verdict", outcome_words[bisection->outcome]);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        cJSON *revision = json_add_object(root, side == SIDE_BASE ? "good" : "bad");
        json_add_string(revision, "commit", bisection->revisions[side].commit);
        json_add_string(revision, "label", bisection->revisions[side].label);
    }
    add_steps(root, bisection);
    cJSON *skips = json_add_array(root, "skipped");
    for (size_t i = 0; i < bisection->skips->len; i++) {
        const Skip *skip = bisection->skips->pdata[i];
        cJSON *object = json_add_object(skips, NULL);
        json_add_string(object, "commit", skip->commit);
        json_add_string(object, "reason", skip->reason);
    }
    json_add_strings(root, "notes", bisection->notes);
    json_add_number(root, "threshold", bisection->threshold);
    json_add_number(root, "commits", bisection->commits);
    json_add_number(root, "built", bisection->built);
    json_add_number(root, "comparisons", bisection->comparisons);
    json_add_number(root, "seconds", bisection->seconds);
    if (bisection->failure.message)
        failure_to_json(&bisection->failure, json_add_object(root, "error"));
    return json_print(root);
}

static char *read_line(const cJSON *value) {
    const char *text = cJSON_IsString(value) ? cJSON_GetStringValue(value) : "";
    g_autofree char *clean = text_clean(text, strlen(text));
    return text_printable(clean, LIMIT_NAME_BYTES);
}

static bool read_step(const cJSON *object, Step *step, GError **error) {
    int kind = word_index(step_kind_words, json_string(object, "kind"));
    if (kind < 0 || !is_commit_id(json_string(object, "commit")) ||
        !is_commit_id(json_string(object, "before")))
        return fail(error, "a step lacks its kind, or the whole ids of its commits");
    *step = (Step){
        .kind = kind,
        .before = g_strdup(json_string(object, "before")),
        .commit = g_strdup(json_string(object, "commit")),
        .commits = json_count(object, "commits"),
        .subject = read_line(json_get(object, "subject")),
        .is_merge = json_flag(object, "merge"),
        .id.suite = read_line(json_get(object, "suite")),
        .id.name = read_line(json_get(object, "name")),
        .id.metric = read_line(json_get(object, "metric")),
        .id.unit = read_line(json_get(object, "unit")),
        .base = json_number(object, "base"),
        .head = json_number(object, "head"),
        .change = json_number(object, "change"),
        .low = json_number(object, "low"),
        .high = json_number(object, "high"),
        .rounds = json_count(object, "rounds"),
    };
    return true;
}

static int compare_order(gconstpointer a, gconstpointer b) {
    unsigned first = json_count(*(cJSON *const *)a, "order"),
             second = json_count(*(cJSON *const *)b, "order");
    return (first > second) - (first < second);
}

static bool read_steps(const cJSON *root, Bisection *bisection, GError **error) {
    static const char *const lists[] = {"culprits", "ranges", "fixes"};
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        const cJSON *list = json_array(root, lists[i]), *object = NULL;
        if (!list)
            return fail(error, "'%s' is missing", lists[i]);
        cJSON_ArrayForEach(object, list) {
            g_ptr_array_add(objects, (cJSON *)object);
        }
    }
    if (objects->len > LIMIT_ROWS)
        return fail(error, "it has more steps than the limit of %d", LIMIT_ROWS);
    g_ptr_array_sort(objects, compare_order);
    for (size_t i = 0; i < objects->len; i++)
        if (!read_step(objects->pdata[i], bisection_add_step(bisection), error))
            return false;
    return true;
}

static bool read_remarks(const cJSON *root, Bisection *bisection, GError **error) {
    const cJSON *skips = json_array(root, "skipped"), *notes = json_array(root, "notes"), *item = NULL;
    cJSON_ArrayForEach(item, skips) {
        g_autofree char *reason = read_line(json_get(item, "reason"));
        if (!is_commit_id(json_string(item, "commit")))
            return fail(error, "a skipped commit lacks its whole id");
        bisection_add_skip(bisection, json_string(item, "commit"), reason);
    }
    cJSON_ArrayForEach(item, notes) {
        g_ptr_array_add(bisection->notes, read_line(item));
    }
    const cJSON *failure = json_object(root, "error");
    if (json_string(failure, "message"))
        failure_set(&bisection->failure, json_string(failure, "message"), json_string(failure, "command"),
                    json_string(failure, "output"));
    return true;
}

static bool read_bisection(const cJSON *root, Bisection *bisection, GError **error) {
    int outcome = word_index(outcome_words, json_string(root, "verdict"));
    if (json_count(root, "version") != BISECTION_VERSION || outcome < 0)
        return fail(error, "it is not a bisection of version %d", BISECTION_VERSION);
    bisection->outcome = outcome;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const cJSON *revision = json_object(root, side == SIDE_BASE ? "good" : "bad");
        const char *commit = json_string(revision, "commit");
        if (commit ? !is_commit_id(commit) : outcome != OUTCOME_ERROR)
            return fail(error, "the good or the bad commit lacks its whole id");
        bisection->revisions[side] =
            (Revision){g_strdup(commit), commit ? read_line(json_get(revision, "label")) : NULL};
    }
    bisection->threshold = json_number(root, "threshold");
    bisection->commits = json_count(root, "commits");
    bisection->built = json_count(root, "built");
    bisection->comparisons = json_count(root, "comparisons");
    bisection->seconds = fmax(0, json_number(root, "seconds"));
    return read_steps(root, bisection, error) && read_remarks(root, bisection, error);
}

Bisection *bisection_parse(const char *text, GError **error) {
    g_autoptr(cJSON) root = json_parse(text, error);
    g_autoptr(Bisection) bisection = bisection_new();
    return root && read_bisection(root, bisection, error) ? g_steal_pointer(&bisection) : NULL;
}
