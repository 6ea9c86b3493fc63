/* Projects whose own tool knows where the benchmarks are. GitHub's runners come with all three tools. */
#include "init/draft.h"

#include "base/json.h"

Draft *detect_cargo(const Project *project, G_GNUC_UNUSED GError **error) {
    g_autofree char *manifest = project_read(project, "Cargo.toml");
    g_auto(GStrv) sources =
        manifest ? project_search(project, "*.rs", "criterion_main!|#\\[bench\\]|benchmark_main!") : NULL;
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
    draft_add_suite(draft, "go", project->folder, "go test -run '^$' -bench . ./...");
    draft_add_harness(draft, project->folder, "**/*_test.go");
    for (char **source = sources; *source; source++) {
        g_autofree char *code = project_read(project, *source);
        for (const char *at = code; at && (at = strstr(at + 1, "\nfunc Benchmark"));)
            draft->defined++;
    }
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
    g_autofree char *run = is_vitest ? g_strconcat(manager->run_program, " vitest bench --run", NULL)
                                     : g_strconcat(manager->run_script, " ", script, NULL);
    Draft *draft = draft_new(is_vitest ? "Vitest" : "package.json");
    Suite *suite = draft_add_suite(draft, is_vitest ? "vitest" : "node", project->folder, run);
    suite->setup = g_strdup(manager->install);
    suite->build = json_string(scripts, "build") ? g_strconcat(manager->run_script, " build", NULL) : NULL;
    if (*sources)
        draft_add_harness(draft, project->folder, "**/*.bench*.*");
    if (!g_str_has_prefix(manager->install, "npm"))
        g_string_append(draft->toolchain, "corepack enable\n");
    return draft;
}
