/* A plan as a config file. */
#include "config/config.h"

#include <yaml.h>

#include "base/quantity.h"
#include "config/settings.h"

static int add_scalar(yaml_document_t *document, const char *text) {
    bool reads_as_null = same(text, "null") || same(text, "~");
    yaml_scalar_style_t style = reads_as_null ? YAML_SINGLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE;
    if (strchr(text, '\n'))
        style = YAML_LITERAL_SCALAR_STYLE;
    return yaml_document_add_scalar(document, NULL, (yaml_char_t *)text, -1, style);
}

static char *spelling(const Setting *setting, const void *owner) {
    const void *field = (const char *)owner + setting->offset;
    switch (setting->kind) {
    case SETTING_PERCENT:
        return g_strdup_printf("%.10g%%", 100 * *(const double *)field);
    case SETTING_DURATION: {
        double seconds = *(const double *)field;
        return fmod(seconds, 60) == 0 ? duration_setting(seconds) : g_strdup_printf("%.10gs", seconds);
    }
    case SETTING_FLAG:
        return g_strdup(*(const bool *)field ? "true" : "false");
    case SETTING_EITHER:
        return g_strdup(setting->words[*(const bool *)field]);
    case SETTING_CHOICE:
        return g_strdup(setting->words[*(const unsigned *)field]);
    default:
        return setting_value(setting, owner);
    }
}

static int add_mapping(yaml_document_t *document, const Setting *table, const void *owner, const void *usual);

static int add_value(yaml_document_t *document, const Setting *setting, const void *owner) {
    if (setting->kind == SETTING_SUITES) {
        const GPtrArray *suites = ((const Plan *)owner)->suites;
        int list = yaml_document_add_sequence(document, NULL, YAML_BLOCK_SEQUENCE_STYLE);
        for (size_t i = 0; i < suites->len; i++)
            yaml_document_append_sequence_item(
                document, list, add_mapping(document, suite_settings, suites->pdata[i], &(Suite){0}));
        return list;
    }
    if (setting_is_list(setting)) {
        int list = yaml_document_add_sequence(document, NULL, YAML_FLOW_SEQUENCE_STYLE);
        for (char **item = G_STRUCT_MEMBER(GStrv, owner, setting->offset); *item; item++)
            yaml_document_append_sequence_item(document, list, add_scalar(document, *item));
        return list;
    }
    g_autofree char *text = spelling(setting, owner);
    return add_scalar(document, text);
}

static int add_mapping(yaml_document_t *document, const Setting *table, const void *owner,
                       const void *usual) {
    static const char *const always[] = {"threshold", "budget", "suites", NULL};
    int mapping = yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE);
    for (const Setting *setting = table; setting->key; setting++) {
        g_autofree char *value = setting_value(setting, owner), *usual_value = setting_value(setting, usual);
        if (same(value, usual_value) && !(table == plan_settings && g_strv_contains(always, setting->key)))
            continue;
        int key = add_scalar(document, setting->key), node = add_value(document, setting, owner);
        yaml_document_append_mapping_pair(document, mapping, key, node);
    }
    return mapping;
}

static int append_bytes(void *text, unsigned char *bytes, size_t length) {
    return g_string_append_len(text, (char *)bytes, length) != NULL;
}

char *plan_to_yaml(const Plan *plan) {
    g_autoptr(Plan) usual = plan_new();
    yaml_document_t document;
    yaml_document_initialize(&document, NULL, NULL, NULL, true, true);
    add_mapping(&document, plan_settings, plan, usual);
    GString *text = g_string_new(NULL);
    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, append_bytes, text);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, -1);
    yaml_emitter_dump(&emitter, &document);
    yaml_emitter_delete(&emitter);
    return g_string_free(text, false);
}
