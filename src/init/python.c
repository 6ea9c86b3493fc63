/* Projects that use pytest-benchmark or pytest-codspeed. */
#include "init/draft.h"

#include "base/text.h"

/* Beyond this many files, the command names their folders. */
enum { LISTED_FILES = 3 };

typedef struct {
    const char *package, *regex, *flag;
} Plugin;

/* pytest-codspeed runs pytest-benchmark's suites too, and a project that names both may have tests for it
 * alone. */
static const Plugin *plugin_of(const Project *project) {
    static const Plugin benchmark = {"pytest-benchmark", "^pytest.benchmark", "--benchmark-only"},
                        codspeed = {"pytest-codspeed", "^pytest.codspeed", "--codspeed"};
    static const char places[] = "*.py *.toml *.txt *.in *.cfg *.ini *.yml *.yaml";
    g_auto(GStrv) naming_codspeed = project_search(project, places, "pytest.codspeed|--codspeed");
    return *naming_codspeed ? &codspeed : &benchmark;
}

/* The extra of pyproject.toml that brings `package`, or NULL. */
static char *benchmark_extra(const Project *project, const char *package) {
    g_autofree char *text = project_read(project, "pyproject.toml");
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    const char *section = "", *key = "";
    for (char **line = lines; *line; line++) {
        if (**line == '[')
            section = *line;
        else if (g_ascii_isalnum(**line))
            key = *line;
        if (g_str_has_prefix(section, "[project.optional-dependencies]") && strstr(*line, package))
            return g_strndup(key, strcspn(key, " ="));
    }
    return NULL;
}

static bool is_package(const Project *project) {
    g_autofree char *pyproject = project_read(project, "pyproject.toml"),
                    *script = project_read(project, "setup.py");
    return (script &&
            (strstr(script, "setuptools") || strstr(script, "distutils") || strstr(script, "skbuild"))) ||
           g_regex_match_simple("^\\[(project|build-system|tool\\.poetry)\\]", pyproject ? pyproject : "",
                                G_REGEX_MULTILINE, 0);
}

/* Whether a requirements file, or one that it includes, has a line such as "-e .". pip refuses a second. */
static bool installs_project(const Project *project, const char *file, unsigned depth) {
    enum { DEEPEST = 4 };
    g_autofree char *text = file && depth < DEEPEST ? project_read(project, file) : NULL;
    if (!text ||
        g_regex_match_simple("^(-e +|--editable[ =])?\\./?(\\[.*)?\\s*$", text, G_REGEX_MULTILINE, 0))
        return text;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autofree char *folder = g_path_get_dirname(file);
    for (char **line = lines; *line; line++) {
        g_autofree char *inner = g_str_has_prefix(*line, "-r ")
                                     ? g_build_filename(folder, g_strstrip(*line + strlen("-r ")), NULL)
                                     : NULL;
        if (installs_project(project, inner, depth + 1))
            return true;
    }
    return false;
}

/* What follows `pip install`. */
static char *requirements(const Project *project, const Plugin *plugin) {
    g_autofree char *extra = benchmark_extra(project, plugin->package);
    g_autofree char *itself = extra ? g_strdup_printf(".[%s]", extra) : g_strdup(".");
    g_auto(GStrv) lists = project_search(project, "*requirements*.txt", plugin->regex);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (is_package(project) && (extra || !installs_project(project, *lists, 0)))
        g_strv_builder_add(words, itself);
    else if (!is_package(project) && project_has(project, "requirements.txt") &&
             !same(*lists, "requirements.txt"))
        g_strv_builder_add_many(words, "-r", "requirements.txt", NULL);
    if (!extra)
        g_strv_builder_add_many(words, *lists ? "-r" : plugin->package, *lists, NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(words);
    return text_shell_command((const char *const *)arguments);
}

/* Whether pytest's default flags measure coverage, start workers, or keep the benchmarks from running. */
static bool has_unfit_defaults(const Project *project) {
    g_auto(GStrv) files =
        project_search(project, "pytest.ini .pytest.ini pytest.toml pyproject.toml setup.cfg tox.ini",
                       "^(addopts.*[ =\"']|[[:space:]]+[\"']?)(--cov|-n[ "
                       "=\"']*(auto|[0-9])|--numprocesses|-p[ \"',]*pytest_cov|"
                       "--benchmark-(disable|skip)([^-]|$)|-m[ =\"',]*not (codspeed_)?bench)");
    return *files;
}

/* Collecting a project's other tests would slow every round, and may need more packages. */
static Draft *draft_for(const Project *project, const Plugin *plugin, GStrv files, const char *python) {
    Draft *draft = draft_new(plugin->package);
    g_autoptr(GString) run = g_string_new(python);
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_string_append_printf(run, " -m pytest %s%s", has_unfit_defaults(project) ? "-o addopts= " : "",
                           plugin->flag);
    for (char **file = files; *file; file++) {
        g_autofree char *name = g_path_get_basename(*file);
        bool is_one_of_many = g_strv_length(files) > LISTED_FILES && g_str_has_prefix(name, "test_");
        char *place = is_one_of_many ? g_path_get_dirname(*file) : g_strdup(*file);
        g_autofree char *word = text_shell_word(place),
                        *glob = is_one_of_many ? g_strdup_printf("%.*stest_*.py",
                                                                 (int)(strlen(*file) - strlen(name)), *file)
                                               : g_strdup(*file);
        draft_add_harness(draft, project->folder, glob);
        if (g_hash_table_add(named, place))
            g_string_append_printf(run, " %s", word);
    }
    draft_add_suite(draft, "pytest", project->folder, run->str);
    return draft;
}

/* Looks in the package below the project that holds all of `files`, if there is one. */
static Draft *detect_inner_package(const Project *project, GStrv files) {
    for (const char *slash = strchr(*files, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *inner = g_strndup(*files, slash - *files);
        for (char **file = files; *file; file++)
            if (strncmp(*file, *files, slash - *files + 1) != 0)
                return NULL;
        g_autofree char *folder = g_build_filename(project->folder, inner, NULL),
                        *path = g_build_filename(project->path, inner, NULL);
        Project package = {project->repo, folder, path, project->progress};
        if (is_package(&package))
            return detect_python(&package, NULL);
    }
    return NULL;
}

Draft *detect_python(const Project *project, G_GNUC_UNUSED GError **error) {
    g_auto(GStrv) files =
        project_search(project, ":(glob)**/test_*.py :(glob)**/*_test.py :(glob)**/bench*.py",
                       "def test[[:alnum:]_]*\\((.*[ ,])?(codspeed_)?benchmark[,:)]|^ "
                       "+(codspeed_)?benchmark(,|: .*Fixture.*)$|"
                       "mark\\.(codspeed_)?benchmark");
    if (!*files)
        return NULL;
    bool uses_uv = project_has(project, "uv.lock");
    Draft *inner = uses_uv || is_package(project) ? NULL : detect_inner_package(project, files);
    if (inner)
        return inner;
    const Plugin *plugin = plugin_of(project);
    g_autofree char *wanted = requirements(project, plugin);

    /* An environment for each side works alike here and in CI, and keeps compiled extensions apart. */
    Draft *draft = draft_for(project, plugin, files, ".venv/bin/python");
    ((Suite *)draft->plan->suites->pdata[0])->setup =
        uses_uv ? g_strdup("uv sync --all-packages --all-extras --all-groups")
                : g_strconcat("python3 -m venv .venv && .venv/bin/pip install ", wanted, NULL);
    g_string_append(draft->toolchain, uses_uv ? "pipx install uv\n" : "");

    draft->fallback = draft_for(project, plugin, files, "python3");
    g_autofree char *folder = text_shell_word(project->folder);
    g_string_append_printf(draft->fallback->toolchain, "python3 -m venv \"$RUNNER_TEMP/venv\"\n"
                                                       "echo \"$RUNNER_TEMP/venv/bin\" >>\"$GITHUB_PATH\"\n");
    if (*project->folder)
        g_string_append_printf(draft->fallback->toolchain, "cd %s\n", folder);
    g_string_append_printf(draft->fallback->toolchain, "\"$RUNNER_TEMP/venv/bin/pip\" install %s\n", wanted);
    return draft;
}
