#include "harness/load_command.h"

#include "harness/lines.h"

int load_program(Call *call, const char *program) {
    static const char *const managers[] = {"npm", "pnpm", "yarn", "bun", NULL};
    int index = call_program(call, program);
    bool is_script = index >= 2 && same(call_word(call, index - 1), "run") &&
                     g_strv_contains(managers, call_word(call, index - 2));
    return is_script ? -1 : index;
}

bool load_has_letter(Call *call, int program, const char *letters, const char *switches) {
    for (size_t i = program + 1; i < call_length(call); i++) {
        const char *flags = after_prefix(call_word(call, i), "-");
        if (flags && strcspn(flags, letters) < MIN(strspn(flags, switches) + 1, strlen(flags)))
            return true;
    }
    return false;
}

static bool may_hold_flags(const char *word) {
    return (*word == '$' || *word == '`') && !strcasestr(word, "url") && !strcasestr(word, "port") &&
           !strcasestr(word, "host");
}

bool load_may_shorten(Call *call, int program, const HarnessRequest *request) {
    for (size_t i = program + 1; i < call_length(call); i++)
        if (may_hold_flags(call_word(call, i)))
            return false;
    return !request->only_output;
}
