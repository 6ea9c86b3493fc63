/* Projects whose own tool knows where the benchmarks are. GitHub's runners come with all three tools. */
#include "init/draft.h"

#include "base/json.h"
#include "config/settings.h"

Draft *detect_cargo(const Project *project, G_GNUC_UNUSED GError **error) {
    g_autofree char *manifest = project_read(project, "Cargo.toml");
    g_auto(GStrv) sources =
        manifest ? project_search(project, "*.rs",
                                  "criterion_main!|#\\[bench\\]|benchmark_main!|library_benchmark|iai::main!")
                 : NULL;
    if (!sources || !*sources)
        return NULL;
    bool is_workspace = g_regex_match_simple("^\\[workspace[].]", manifest, G_REGEX_MULTILINE, 0);
    Draft *draft = draft_new("Cargo");
    Suite *suite = draft_add_suite(draft, "cargo", project->folder,
                                   is_workspace ? "cargo bench --workspace" : "cargo bench");
    suite->build = g_strconcat(suite->run, " --no-run", NULL);
    draft_add_harness(draft, project->folder, is_workspace ? "**/benches/**" : "benches/**");
    return draft;
}

Draft *detect_go(const Project *project, G_GNUC_UNUSED GError **error) {
    g_auto(GStrv) sources =
        project_has(project, "go.mod") ? project_search(project, "*_test.go", "^func Benchmark") : NULL;
    if (!sources || !*sources)
        return NULL;
    Draft *draft = draft_new("Go");
    draft_add_suite(draft, "go", project->folder, "go test -run '^$' -bench . -benchmem ./...");
    draft_add_harness(draft, project->folder, "**/*_test.go");
    for (char **source = sources; *source; source++) {
        g_autofree char *code = project_read(project, *source);
        for (const char *at = code; at && (at = strstr(at + 1, "\nfunc Benchmark"));)
            draft->defined++;
    }
    return draft;
}

Draft *detect_deno(const Project *project, G_GNUC_UNUSED GError **error) {
    g_auto(GStrv) sources =
        project_search(project, "*bench.ts *bench.tsx *bench.js *bench.mjs *bench.mts", "Deno\\.bench");
    if (!*sources)
        return NULL;
    Draft *draft = draft_new("Deno");
    draft_add_suite(draft, "deno", project->folder, "deno bench --allow-read --allow-env");
    draft_add_harness(draft, project->folder, "**/*bench.*");
    g_string_append(draft->toolchain, "npm install --global deno\n");
    return draft;
}

typedef struct {
    const char *lockfile, *install, *run_script, *run_program;
} PackageManager;

static const PackageManager *package_manager(const Project *project) {
    static const PackageManager managers[] = {
        {"pnpm-lock.yaml", "pnpm install --frozen-lockfile", "pnpm run", "pnpm exec"},
        {"yarn.lock", "yarn install --frozen-lockfile", "yarn run", "yarn run"},
        {"package-lock.json", "npm ci", "npm run", "npx"},
        {NULL, "npm install", "npm run", "npx"},
    };
    const PackageManager *manager = managers;
    while (manager->lockfile && !project_has(project, manager->lockfile))
        manager++;
    return manager;
}

static const char *bench_script(const cJSON *scripts) {
    static const char *const names[] = {"bench", "benchmark", "benchmarks"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (json_string(scripts, names[i]))
            return names[i];
    return NULL;
}

static void append_step(GString *build, const char *step) {
    if (!same(build->str, step))
        g_string_append_printf(build, "%s%s", build->len ? " && " : "", step);
}

/* A script such as "npm run build && node bench.js" would build in every round. Gives its last step, if that
 * starts Node and all before it run other scripts, which are then added to `build`. Otherwise NULL. */
static char *split_script(const char *script, GString *build) {
    g_auto(GStrv) steps = g_regex_split_simple("\\s*&&\\s*", script, 0, 0);
    size_t count = g_strv_length(steps);
    if (count == 0 || !g_str_has_prefix(steps[count - 1], "node ") || strpbrk(script, "$|;"))
        return NULL;
    for (size_t i = 0; i + 1 < count; i++)
        if (!g_regex_match_simple("^(npm|pnpm|yarn) ", steps[i], 0, 0))
            return NULL;
    for (size_t i = 0; i + 1 < count; i++)
        append_step(build, steps[i]);
    return g_strdup(steps[count - 1]);
}

static void add_script_files(Draft *draft, const Project *project, const char *script) {
    g_auto(GStrv) words = g_strsplit(script, " ", -1);
    for (char **word = words; *word; word++) {
        const char *file = g_str_has_prefix(*word, "./") ? *word + strlen("./") : *word;
        if (g_regex_match_simple("^[\\w/.-]*bench[\\w/.-]*\\.[cm]?[jt]s$", file, 0, 0) &&
            project_has(project, file))
            draft_add_harness(draft, project->folder, file);
    }
}

static void draft_script(Draft *draft, const Project *project, const cJSON *scripts, GString *build) {
    const PackageManager *manager = package_manager(project);
    const char *name = bench_script(scripts), *script = json_string(scripts, name);
    g_autofree char *hook = g_strconcat("pre", name, NULL), *run = split_script(script, build);
    g_autofree char *before = g_strjoin(" ", manager->run_script, hook, NULL);
    if (run && json_string(scripts, hook))
        append_step(build, before);
    if (!run)
        run = g_strjoin(" ", manager->run_script, name, NULL);
    draft_add_suite(draft, "node", project->folder, run);
    add_script_files(draft, project, script);
}

Draft *detect_npm(const Project *project, GError **error) {
    g_autofree char *text = project_read(project, "package.json");
    if (!text)
        return NULL;
    g_autoptr(cJSON) package = json_parse(text, error);
    if (!package) {
        g_prefix_error(error, "package.json:");
        return NULL;
    }
    const cJSON *scripts = json_object(package, "scripts");
    const char *script = bench_script(scripts);
    g_auto(GStrv) sources = project_search(project, "*.bench.* *.benchmark.*", "bench");
    bool is_vitest = *sources && json_get(json_object(package, "devDependencies"), "vitest");
    if (!is_vitest && !script)
        return NULL;

    const PackageManager *manager = package_manager(project);
    Draft *draft = draft_new(is_vitest ? "Vitest" : "package.json");
    g_autoptr(GString) build = g_string_new(NULL);
    if (json_string(scripts, "build"))
        g_string_printf(build, "%s build", manager->run_script);
    g_autofree char *vitest = g_strconcat(manager->run_program, " vitest bench --run", NULL);
    if (is_vitest)
        draft_add_suite(draft, "vitest", project->folder, vitest);
    else
        draft_script(draft, project, scripts, build);
    Suite *suite = draft->plan->suites->pdata[0];
    suite->setup = g_strdup(manager->install);
    suite->build = build->len ? g_strdup(build->str) : NULL;
    if (*sources)
        draft_add_harness(draft, project->folder, "**/*.bench*.*");
    if (!g_str_has_prefix(manager->install, "npm"))
        g_string_append(draft->toolchain, "corepack enable\n");
    return draft;
}

static bool depends_on(const cJSON *package, const char *name) {
    return json_get(json_object(package, "devDependencies"), name) ||
           json_get(json_object(package, "dependencies"), name);
}

static void add_size(Suite *suite, const cJSON *glob) {
    if (cJSON_IsString(glob))
        setting_assign(setting_find(suite_settings, "size"), suite, glob->valuestring, NULL);
}

/* size-limit lists its files in package.json or in a file of its own, each entry with one path or several. */
static void add_size_limit_paths(const Project *project, const cJSON *package, Suite *suite) {
    g_autofree char *text = project_read(project, ".size-limit.json");
    g_autoptr(cJSON) own = text ? json_parse(text, NULL) : NULL;
    const cJSON *entries = cJSON_IsArray(own) ? own : json_array(package, "size-limit"), *entry = NULL,
                *path = NULL;
    cJSON_ArrayForEach(entry, entries) {
        add_size(suite, json_get(entry, "path"));
        cJSON_ArrayForEach(path, json_array(entry, "path"))
            add_size(suite, path);
    }
}

/* A library may use a bundler only for its tests, so the build script has to name it. */
static const char *bundler_output(const cJSON *package, const char *script) {
    static const struct {
        const char *package, *program, *glob;
    } bundlers[] = {
        {"next", "next", ".next/static/**/*.{js,css}"},
        {"react-scripts", "react-scripts", "build/static/**/*.{js,css}"},
        {"@sveltejs/kit", "vite", ".svelte-kit/output/client/**/*.{js,css}"},
        {"vite", "vite", NULL},
        {"esbuild", "esbuild", NULL},
        {"webpack", "webpack", NULL},
        {"rollup", "rollup", NULL},
        {"parcel", "parcel", NULL},
        {"tsup", "tsup", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(bundlers); i++)
        if (depends_on(package, bundlers[i].package) && strstr(script, bundlers[i].program))
            return bundlers[i].glob ? bundlers[i].glob : "dist/**/*.{js,mjs,cjs,css}";
    return NULL;
}

Draft *detect_bundle(const Project *project, G_GNUC_UNUSED GError **error) {
    g_autofree char *text = project_read(project, "package.json");
    g_autoptr(cJSON) package = text ? json_parse(text, NULL) : NULL;
    const char *script = json_string(json_object(package, "scripts"), "build");
    if (!script)
        return NULL;
    g_autoptr(Draft) draft = draft_new("bundle");
    Suite *suite = draft_add_suite(draft, "bundle", project->folder, "");
    add_size_limit_paths(project, package, suite);
    const char *output = suite->size ? NULL : bundler_output(package, script);
    if (output)
        setting_assign(setting_find(suite_settings, "size"), suite, output, NULL);
    const PackageManager *manager = package_manager(project);
    suite->setup = g_strdup(manager->install);
    suite->build = g_strconcat(manager->run_script, " build", NULL);
    if (!g_str_has_prefix(manager->install, "npm"))
        g_string_append(draft->toolchain, "corepack enable\n");
    return suite->size ? g_steal_pointer(&draft) : NULL;
}
