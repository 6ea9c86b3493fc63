/* Recognises builds whose speed says little about the code that ships. */
#include "doctor/doctor.h"

#include "base/file.h"
#include "base/paths.h"
#include "base/text.h"
#include "measure/idle_builds.h"

static const struct {
    const char *regex, *finding;
} command_signs[] = {
    {"-O0\\b|BUILD_TYPE=[\"']?Debug|--config[ =]Debug|--buildtype[ =]debug\\b|(-c|--compilation_mode)[ =]dbg|"
     "--profile[ =]dev\\b|target/debug/|-gcflags[ =].{0,8}-N|dotnet run(?!.*Release)",
     "its commands ask for a debug build"},
    {"\\bcargo (build|run)\\b(?![^\\n;&]*(--release| -r\\b|--profile))", "cargo is not given --release"},
    {"(^|[\\s;&])(cc|c\\+\\+|gcc|g\\+\\+|clang|clang\\+\\+) (?![^\\n;&]*(-O|\\$|\\\\))",
     "the compiler is given no -O flag"},
    {"-fsanitize=|--coverage\\b| --cov\\b|go test.* -(race|cover)\\b",
     "its commands turn on a sanitizer or coverage"},
};

static const char *sign_in_commands(const Runner *runner) {
    const Plan *plan = runner->build->plan;
    const char *commands[] = {plan->setup,          plan->build,          runner->suite->setup,
                              runner->suite->build, runner->suite->serve, runner->suite->run};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        for (size_t j = 0; commands[i] && j < G_N_ELEMENTS(command_signs); j++)
            if (g_regex_match_simple(command_signs[j].regex, commands[i], G_REGEX_MULTILINE, 0))
                return command_signs[j].finding;
    return NULL;
}

static bool file_matches(const char *path, const char *regex) {
    g_autofree char *text = file_read_text(path, 64 * LIMIT_CONFIG_BYTES, NULL);
    return text && g_regex_match_simple(regex, text, G_REGEX_MULTILINE, 0);
}

/* A project may optimise whatever its build type, so the generated build files are asked. */
static const char *sign_in_cmake(const char *tree, const char *program) {
    g_autofree char *folder = g_path_get_dirname(program);
    for (; same(folder, tree) || path_within(tree, folder);
         replace_string(&folder, g_path_get_dirname(folder))) {
        g_auto(GStrv) files = paths_matching(folder, "CMakeFiles/*.dir/flags.make");
        g_autofree char *ninja = g_build_filename(folder, "build.ninja", NULL);
        bool has_flags = *files || file_matches(ninja, "_COMPILER__");
        bool optimises = file_matches(ninja, "^  FLAGS =.* -O[^0]");
        for (char **file = files; *file; file++)
            optimises |= file_matches(*file, "_FLAGS =.* -O[^0]");
        if (has_flags)
            return optimises ? NULL : "CMake gives the compiler no -O flag; set CMAKE_BUILD_TYPE=Release";
    }
    return NULL;
}

/* GCC records its flags for each file that it compiles with -g. */
static const char *sign_in_program(const char *program) {
    g_autoptr(GMappedFile) file = file_is_elf(program) ? g_mapped_file_new(program, false, NULL) : NULL;
    if (!file)
        return NULL;
    const char *at = g_mapped_file_get_contents(file), *end = at + g_mapped_file_get_length(file);
    if (memmem(at, end - at, "__asan_init", sizeof "__asan_init"))
        return "the program is built with AddressSanitizer";
    size_t plain = 0, optimised = 0;
    for (; (at = memmem(at, end - at, "GNU C", strlen("GNU C"))); at++) {
        g_autofree char *producer = g_strndup(at, MIN(end - at, 4096));
        const char *level = g_strrstr(producer, " -O");
        if (strstr(producer, " -g"))
            ++*(level && level[strlen(" -O")] != '0' ? &optimised : &plain);
    }
    return plain > 0 && optimised == 0 ? "the program is compiled without optimisation" : NULL;
}

void doctor_check_build(const Runner *runner, Diagnosis *diagnosis) {
    /* The time of a debug build is worth gating. */
    if (runner->is_timed && warm_up_builds(runner) && runner->suite->prepare)
        return;
    g_autofree char *program = suite_program(runner->build, runner->suite);
    bool is_own = program && path_within(runner->build->path, program);
    const char *sign = sign_in_commands(runner);
    if (!sign && is_own)
        sign = sign_in_cmake(runner->build->path, program);
    if (!sign && is_own)
        sign = sign_in_program(program);
    if (sign)
        notes_add(diagnosis->problems,
                  "Suite '%s' looks like a debug build: %s. Measure the build that you ship.",
                  *runner->suite->name ? runner->suite->name : runner->suite->run, sign);
}
