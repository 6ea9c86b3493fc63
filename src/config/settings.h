/* Every config key, declared once for reading, flags, range checks, the policy hash and the schema. */
#pragma once

#include "model/plan.h"

typedef enum {
    SETTING_TEXT,     /* char * */
    SETTING_PATH,     /* char *, relative and inside the tree */
    SETTING_COMMAND,  /* char *; a list is its lines */
    SETTING_FORMAT,   /* char * */
    SETTING_PATTERN,  /* char * */
    SETTING_SELECTOR, /* char *, with {regex} */
    SETTING_READY,    /* char *: the path of a URL, or a command */
    SETTING_LIST,     /* GStrv; a lone value is a list of one */
    SETTING_PATHS,    /* GStrv of SETTING_PATH */
    SETTING_SECTIONS, /* GStrv of regexes */
    SETTING_ENV,      /* GStrv of NAME=value, written as a mapping */
    SETTING_PERCENT,  /* double */
    SETTING_DURATION, /* double */
    SETTING_FLOOR,    /* a Rule's floor and floor_unit */
    SETTING_LIMIT,    /* Limit */
    SETTING_COUNT,    /* unsigned */
    SETTING_FLAG,     /* bool */
    SETTING_SWITCH,   /* Switch */
    SETTING_CHOICE,   /* an enumeration, by `words` */
    SETTING_EITHER,   /* bool, by two `words`: false, true */
    SETTING_SUITES,
    SETTING_RULES,
} SettingKind;

/* The order suits the table's rows, and so few of them make padding no matter. */
typedef struct { // NOLINT(clang-analyzer-optin.performance.Padding)
    const char *key;
    SettingKind kind;
    size_t offset;
    const char *help;
    const char *const *words;
    double min, max; /* for percentages (as fractions) and counts */
    bool per_side;   /* each side supplies its own; all else is policy */
} Setting;

/* Each ends with a NULL key. */
extern const Setting plan_settings[], suite_settings[], rule_settings[];

const Setting *setting_find(const Setting *table, const char *key);

bool setting_is_list(const Setting *setting);

/* Parses `text` into the field of `owner`, or appends it to a list. The error does not name the key. */
bool setting_assign(const Setting *setting, void *owner, const char *text, GError **error);

/* The field's value in one fixed spelling, for comparing and hashing. */
char *setting_value(const Setting *setting, const void *owner);
