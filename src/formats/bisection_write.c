#include "formats/bisection.h"

static void add_step(cJSON *object, const Step *step) {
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
}

static void add_steps(cJSON *root, const Bisection *bisection) {
    cJSON *culprits = json_add_array(root, "culprits"), *ranges = json_add_array(root, "ranges");
    cJSON *fixes = json_add_array(root, "fixes");
    for (size_t i = 0; i < bisection->steps->len; i++) {
        const Step *step = bisection->steps->pdata[i];
        cJSON *list = step->kind == STEP_CULPRIT ? culprits : step->kind == STEP_FIX ? fixes : ranges;
        cJSON *object = json_add_object(list, NULL);
        add_step(object, step);
        json_add_number(object, "order", i);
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
