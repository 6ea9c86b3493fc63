#include "config/config.h"

#include <yaml.h>

#include "base/file.h"
#include "base/text.h"
#include "config/settings.h"
#include "config/yaml.h"
#include "git/git.h"

enum { LIST_ITEMS = 10000, EXPANDED_BYTES = 8 * LIMIT_CONFIG_BYTES };

typedef struct {
    yaml_document_t *document;
    Plan *plan;
    size_t bytes_read; /* aliases can make this far more than the file holds */
    GError **error;
} Reader;

static bool read_mapping(Reader *reader, const yaml_node_t *node, const Setting *table, void *owner);

G_GNUC_PRINTF(3, 4)
static bool fail_at(Reader *reader, const yaml_node_t *node, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail(reader->error, "%s:%zu:%zu: %s", reader->plan->source, node->start_mark.line + 1,
                node->start_mark.column + 1, problem);
}

static const char *scalar(const yaml_node_t *node) {
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

static bool is_null(const yaml_node_t *node) {
    const char *text = scalar(node);
    return text && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           (!*text || same(text, "~") || same(text, "null"));
}

static const yaml_node_t *node_at(const Reader *reader, int index) {
    return yaml_document_get_node(reader->document, index);
}

static bool spend(Reader *reader, const yaml_node_t *node, size_t bytes) {
    /* Each value also costs the time of a list's growth. */
    reader->bytes_read += bytes + 64;
    return reader->bytes_read <= EXPANDED_BYTES ||
           fail_at(reader, node, "aliases expand the config past the limit of %d MiB", EXPANDED_BYTES >> 20);
}

static bool assign(Reader *reader, const yaml_node_t *node, const Setting *setting, void *owner,
                   const char *text) {
    g_autoptr(GError) problem = NULL;
    if (!text)
        return fail_at(reader, node,
                       "%s: expected one value; quote text that holds ': ' or starts with [ or {",
                       setting->key);
    return spend(reader, node, strlen(text)) &&
           (setting_assign(setting, owner, text, &problem) ||
            fail_at(reader, node, "%s: %s", setting->key, problem->message));
}

static bool read_env(Reader *reader, const yaml_node_t *node, const Setting *setting, void *owner) {
    if (node->type != YAML_MAPPING_NODE)
        return fail_at(reader, node, "env: expected a mapping, as in 'env: {NAME: value}'");
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top;
         pair++) {
        const yaml_node_t *key = node_at(reader, pair->key), *value = node_at(reader, pair->value);
        if (!scalar(key) || !*scalar(key) || strpbrk(scalar(key), "= "))
            return fail_at(reader, key, "env: expected a variable's name, as in 'NAME: value'");
        if (!g_hash_table_add(seen, (char *)scalar(key)))
            return fail_at(reader, key, "env: '%s' is set twice", scalar(key));
        g_autofree char *entry = scalar(value) ? g_strconcat(scalar(key), "=", scalar(value), NULL) : NULL;
        if (!assign(reader, value, setting, owner, entry))
            return false;
    }
    return true;
}

static bool check_commands(Reader *reader, const yaml_node_t *node, Suite *suite) {
    static const char *const keys_for_run[] = {"serve",   "prepare", "results", "format",
                                               "pattern", "only",    NULL};
    if (!suite->run && !suite->size)
        return fail_at(reader, node, "a suite needs 'run', the command that runs its benchmarks, or 'size'");
    for (const char *const *key = keys_for_run; !suite->run && *key; key++)
        if (G_STRUCT_MEMBER(char *, suite, setting_find(suite_settings, *key)->offset))
            return fail_at(reader, node,
                           "'%s' needs a 'run' command; to make the files that 'size' lists, use 'build'",
                           *key);
    if (!suite->run && suite->trace_gpu)
        return fail_at(reader, node, "'trace-gpu' needs a 'run' command");
    if (!suite->run)
        suite->run = g_strdup("");
    if (suite->ready && !suite->serve)
        return fail_at(reader, node, "'ready' needs 'serve', the command that starts the server");
    if (suite->serve && (suite->trace_gpu || suite->mode == MODE_LOCKSTEP))
        return fail_at(reader, node, "'serve' and '%s' exclude each other; remove one",
                       suite->trace_gpu ? "trace-gpu" : "mode: lockstep");
    return true;
}

static bool check_suite(Reader *reader, const yaml_node_t *node, Suite *suite, bool is_alone) {
    if (!check_commands(reader, node, suite))
        return false;
    if (!suite->name && !is_alone)
        return fail_at(reader, node, "this suite needs a 'name', because there is more than one suite");
    if (!suite->name)
        suite->name = g_strdup("bench");
    if (plan_find_suite(reader->plan, suite->name) != suite)
        return fail_at(reader, node, "two suites are named '%s'", suite->name);
    if (suite->sections && !suite->pattern)
        return fail_at(reader, node, "'sections' needs a 'pattern' for the lines under them");
    if (suite->pattern && suite->format && !same(suite->format, "pattern"))
        return fail_at(reader, node, "'pattern' and 'format: %s' exclude each other; remove one",
                       suite->format);
    if (suite->results && same(suite->format, "time"))
        return fail_at(reader, node,
                       "'format: time' times the process and does not read 'results'; remove one of the two");
    if (suite->mode == MODE_LOCKSTEP && (suite->needs_gpu || suite->trace_gpu))
        return fail_at(reader, node, "a GPU suite cannot run in lockstep; remove 'mode'");
    return true;
}

static bool check_rule(Reader *reader, const yaml_node_t *node, const Rule *rule) {
    if (!rule->match && (!rule->metric || rule->was))
        return fail_at(reader, node, "a rule needs 'match'%s", rule->was ? ", the new name" : " or 'metric'");
    if (same(rule->floor_unit, "") && rule->floor > 0 && !rule->metric)
        return fail_at(reader, node,
                       "a floor with no unit could be seconds, bytes or a count; give it a unit, or give the "
                       "rule a 'metric'");
    if ((same(rule->max.unit, "") || same(rule->min.unit, "")) && !rule->metric)
        return fail_at(reader, node,
                       "a limit with no unit could be seconds, bytes or a count; give it a unit, or give the "
                       "rule a 'metric'");
    if (rule->min.unit && same(rule->min.unit, rule->max.unit) && rule->min.value > rule->max.value)
        return fail_at(reader, node, "'min' is more than 'max', so nothing could pass");
    if ((rule->max.unit || rule->min.unit) && rule->ignore == SWITCH_ON)
        return fail_at(
            reader, node,
            "'ignore' would turn the limit off; to gate by the limit alone, use 'threshold: 1000%%'");
    return rule->was || rule_is_policy(rule) ||
           fail_at(
               reader, node,
               "this rule does nothing; give it threshold, floor, max, min, better, ignore, exact or was");
}

static bool read_item(Reader *reader, const yaml_node_t *item, const Setting *setting, void *owner,
                      size_t count) {
    if (setting->kind == SETTING_SUITES) {
        Suite *suite = plan_add_suite(reader->plan);
        return read_mapping(reader, item, suite_settings, suite) &&
               check_suite(reader, item, suite, count == 1);
    }
    if (setting->kind == SETTING_RULES) {
        Rule *rule = plan_add_rule(reader->plan);
        return read_mapping(reader, item, rule_settings, rule) && check_rule(reader, item, rule);
    }
    if (setting->kind != SETTING_COMMAND || !scalar(item))
        return assign(reader, item, setting, owner, scalar(item));
    g_autofree char *before = setting_value(setting, owner);
    /* `sh -e` goes on after a failure on the left of &&. */
    const char *separator = strstr(before, "&&") ? "\n(exit $?)\n" : "\n";
    g_autofree char *lines = g_strconcat(before, *before ? separator : "", scalar(item), NULL);
    return assign(reader, item, setting, owner, lines);
}

static bool read_value(Reader *reader, const yaml_node_t *node, const Setting *setting, void *owner) {
    bool holds_entries = setting->kind == SETTING_SUITES || setting->kind == SETTING_RULES;
    if (is_null(node))
        return holds_entries || setting_is_list(setting) ||
               fail_at(reader, node, "%s: needs a value", setting->key);
    if (setting->kind == SETTING_ENV)
        return read_env(reader, node, setting, owner);
    if (holds_entries && node->type != YAML_SEQUENCE_NODE)
        return fail_at(reader, node, "%s: expected a list; start each entry with '- '", setting->key);
    bool takes_list = holds_entries || setting_is_list(setting) || setting->kind == SETTING_COMMAND;
    if (node->type != YAML_SEQUENCE_NODE || !takes_list)
        return assign(reader, node, setting, owner, scalar(node));
    size_t count = node->data.sequence.items.top - node->data.sequence.items.start;
    if (count > LIST_ITEMS)
        return fail_at(reader, node, "%s: more entries than the limit of %d", setting->key, LIST_ITEMS);
    for (size_t i = 0; i < count; i++)
        if (!read_item(reader, node_at(reader, node->data.sequence.items.start[i]), setting, owner, count))
            return false;
    return true;
}

static bool refuse_key(Reader *reader, const yaml_node_t *node, const Setting *table) {
    const char *key = scalar(node);
    if (same(key, "<<"))
        return fail_at(reader, node, "merge keys are not supported; use an alias for each value");
    const struct {
        const Setting *table;
        const char *place;
    } homes[] = {{plan_settings, "at the top level"},
                 {suite_settings, "in an entry of 'suites'"},
                 {rule_settings, "in an entry of 'rules'"}};
    for (size_t i = 0; i < G_N_ELEMENTS(homes); i++)
        if (setting_find(homes[i].table, key))
            return fail_at(reader, node, "'%s' belongs %s", key, homes[i].place);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; table->key; table++)
        g_strv_builder_add(builder, table->key);
    g_auto(GStrv) keys = g_strv_builder_end(builder);
    const char *closest = text_closest(key, (const char *const *)keys);
    if (closest)
        return fail_at(reader, node, "unknown key '%s' (did you mean '%s'?)", key, closest);
    g_autofree char *all = g_strjoinv(", ", keys), *shown = text_printable(key, 80);
    return fail_at(reader, node, "unknown key '%s'; the keys here are %s", shown, all);
}

static bool read_mapping(Reader *reader, const yaml_node_t *node, const Setting *table, void *owner) {
    if (node->type != YAML_MAPPING_NODE)
        return fail_at(reader, node, "expected 'key: value' lines, with a space after each colon");
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top;
         pair++) {
        const yaml_node_t *key = node_at(reader, pair->key);
        if (!scalar(key))
            return fail_at(reader, key, "expected a key");
        const Setting *setting = setting_find(table, scalar(key));
        if (!setting)
            return refuse_key(reader, key, table);
        if (!g_hash_table_add(seen, (gpointer)setting))
            return fail_at(reader, key, "'%s' is set twice", setting->key);
        if (!spend(reader, key, 0) || !read_value(reader, node_at(reader, pair->value), setting, owner))
            return false;
    }
    return true;
}

Plan *config_parse(const char *source_name, const char *text, GError **error) {
    yaml_document_t document;
    if (!yaml_load(text, &document, error)) {
        g_prefix_error(error, "%s:", source_name);
        return NULL;
    }
    g_autoptr(Plan) plan = plan_new();
    plan->source = g_strdup(source_name);
    Reader reader = {&document, plan, .error = error};
    const yaml_node_t *root = yaml_document_get_root_node(&document);
    bool is_valid = !root || is_null(root) || read_mapping(&reader, root, plan_settings, plan);
    yaml_document_delete(&document);
    return is_valid ? g_steal_pointer(&plan) : NULL;
}

char *config_read_text(const ConfigPlace *place, GError **error) {
    if (place->text)
        return g_strdup(place->text);
    if (!place->path) {
        fail_as(error, ERROR_NOT_FOUND, "there is no %s", place->name);
        return NULL;
    }
    if (place->folder) {
        g_autofree char *path = g_canonicalize_filename(place->path, place->folder);
        return file_read_text(path, LIMIT_CONFIG_BYTES, error);
    }
    if (!git_ensure_commit(place->repo, place->commit, error))
        return NULL;
    return git_read_file(place->repo, place->commit, place->path, LIMIT_CONFIG_BYTES, error);
}

Plan *config_read_place(const ConfigPlace *place, GError **error) {
    g_autofree char *text = config_read_text(place, error);
    return text ? config_parse(place->name, text, error) : NULL;
}

Plan *config_read_trusted(const ConfigPlace *own, const ConfigPlace *head, GError **why_borrowed,
                          GError **error) {
    Plan *plan = config_read_place(own, why_borrowed);
    return plan ? plan : config_read_place(head, error);
}

Plan *config_read_optional(const char *folder, const char *given, GError **error) {
    g_autofree char *usual = g_build_filename(folder ? folder : "", CONFIG_NAME, NULL);
    if (!given && !g_file_test(usual, G_FILE_TEST_EXISTS))
        return plan_new();
    const char *path = given ? given : usual;
    g_autofree char *text = file_read_text(path, LIMIT_CONFIG_BYTES, error);
    return text ? config_parse(path, text, error) : NULL;
}
