/* Writes the config's JSON Schema from the settings table. It describes the documented spellings; the
 * parser takes a few more, such as `yes` and `Fail`. */
#include "base/file.h"
#include "base/json.h"
#include "config/settings.h"
#include "harness/formats.h"

#define NUMBER "[0-9]*\\\\.?[0-9]+([eE][-+]?[0-9]+)?"

/* JSON, with ' for ". */
static const char *shape_of(SettingKind kind) {
    switch (kind) {
    case SETTING_TEXT:
    case SETTING_PATH:
    case SETTING_FLOOR:
        return "{'type': ['string', 'number']}";
    case SETTING_LIMIT:
        return "{'type': ['string', 'number'], 'minimum': 0, 'pattern': '^" NUMBER " *([%/A-Za-zµ].*)?$'}";
    case SETTING_READY:
        return "{'type': 'string', 'pattern': '^\\\\.?/|\\\\s'}";
    case SETTING_PATTERN:
    case SETTING_FORMAT:
    case SETTING_CHOICE:
    case SETTING_EITHER:
        return "{'type': 'string'}";
    case SETTING_SELECTOR:
        return "{'type': 'string', 'pattern': '\\\\{regex\\\\}'}";
    case SETTING_COMMAND:
        return "{'type': ['string', 'array'], 'items': {'type': 'string'}}";
    case SETTING_LIST:
    case SETTING_PATHS:
    case SETTING_SECTIONS:
        return "{'type': ['string', 'array', 'null'], 'items': {'type': ['string', 'number']}}";
    case SETTING_ENV:
        return "{'type': ['object', 'null'], 'additionalProperties': {'type': ['string', 'number', "
               "'boolean', 'null']}}";
    case SETTING_PERCENT:
        return "{'type': 'string', 'pattern': '^" NUMBER " *%$'}";
    case SETTING_DURATION:
        return "{'type': 'string', 'pattern': '^(" NUMBER " *[a-zµ]+ *)+$'}";
    case SETTING_COUNT:
        return "{'type': 'integer'}";
    case SETTING_FLAG:
    case SETTING_SWITCH:
        return "{'enum': [true, false, 'on', 'off']}";
    case SETTING_SUITES:
    case SETTING_RULES:
        return "{'type': ['array', 'null']}";
    }
    g_assert_not_reached();
}

static void add_words(cJSON *list, const char *const *words) {
    for (; *words; words++)
        json_add_string(list, NULL, *words);
}

static void describe_mapping(cJSON *schema, const Setting *table);

static cJSON *describe_setting(const Setting *setting) {
    g_autofree char *shape = g_strdelimit(g_strdup(shape_of(setting->kind)), "'", '"');
    cJSON *schema = json_parse(shape, NULL);
    json_add_string(schema, "description", setting->help);
    if (setting->words)
        add_words(json_add_array(schema, "enum"), setting->words);
    if (setting->kind == SETTING_FORMAT) {
        cJSON *names = json_add_array(schema, "enum");
        json_add_string(names, NULL, "time");
        add_words(names, format_names());
    }
    if (setting->kind == SETTING_COUNT) {
        json_add_number(schema, "minimum", setting->min);
        json_add_number(schema, "maximum", setting->max);
    }
    if (setting->kind == SETTING_SUITES || setting->kind == SETTING_RULES)
        describe_mapping(json_add_object(schema, "items"),
                         setting->kind == SETTING_SUITES ? suite_settings : rule_settings);
    return schema;
}

static void describe_mapping(cJSON *schema, const Setting *table) {
    json_add_string(schema, "type", "object");
    json_add_flag(schema, "additionalProperties", false);
    if (table == suite_settings)
        cJSON_AddItemToObject(schema, "anyOf",
                              json_parse("[{\"required\": [\"run\"]}, {\"required\": [\"size\"]}]", NULL));
    cJSON *properties = json_add_object(schema, "properties");
    for (const Setting *setting = table; setting->key; setting++)
        cJSON_AddItemToObject(properties, setting->key, describe_setting(setting));
}

int main(int argc, char **argv) {
    g_autoptr(cJSON) schema = cJSON_CreateObject();
    json_add_string(schema, "$schema", "http://json-schema.org/draft-07/schema#");
    json_add_string(schema, "title", "benchgate's config, .benchgate.yml");
    describe_mapping(schema, plan_settings);
    g_autofree char *text = json_print(schema);
    g_autoptr(GError) error = NULL;
    if (file_write(argc > 1 ? argv[1] : "-", text, &error))
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", error->message);
    return EXIT_FAILURE;
}
