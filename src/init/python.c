/* Projects that use pytest-benchmark. */
#include "init/draft.h"

#include "base/text.h"

/* Beyond this many files, the command names their folders. */
enum { LISTED_FILES = 3 };

/* The extra of pyproject.toml that brings pytest-benchmark, or NULL. */
static char *benchmark_extra(const Site *site) {
    g_autofree char *text = site_read(site, "pyproject.toml");
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    const char *section = "", *key = "";
    for (char **line = lines; *line; line++) {
        if (**line == '[')
            section = *line;
        else if (g_ascii_isalnum(**line))
            key = *line;
        if (g_str_has_prefix(section, "[project.optional-dependencies]") && strstr(*line, "pytest-benchmark"))
            return g_strndup(key, strcspn(key, " ="));
    }
    return NULL;
}

static bool is_package(const Site *site) {
    g_autofree char *pyproject = site_read(site, "pyproject.toml"), *script = site_read(site, "setup.py");
    return (script &&
            (strstr(script, "setuptools") || strstr(script, "distutils") || strstr(script, "skbuild"))) ||
           g_regex_match_simple("^\\[(project|build-system|tool\\.poetry)\\]", pyproject ? pyproject : "",
                                G_REGEX_MULTILINE, 0);
}

/* What follows `pip install`. */
static char *requirements(const Site *site) {
    g_autofree char *extra = benchmark_extra(site);
    g_autofree char *project = extra ? g_strdup_printf(".[%s]", extra) : g_strdup(".");
    g_auto(GStrv) lists = site_search(site, "*requirements*.txt", "^pytest.benchmark");
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (is_package(site))
        g_strv_builder_add(words, project);
    else if (site_has(site, "requirements.txt") && !same(*lists, "requirements.txt"))
        g_strv_builder_add_many(words, "-r", "requirements.txt", NULL);
    if (!extra)
        g_strv_builder_add_many(words, *lists ? "-r" : "pytest-benchmark", *lists, NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(words);
    return text_shell_command((const char *const *)arguments);
}

/* Collecting a project's other tests would slow every round, and may need more packages. */
static Draft *draft_for(const Site *site, GStrv files, const char *python) {
    Draft *draft = draft_new("pytest-benchmark");
    g_autoptr(GString) run = g_string_new(python);
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_string_append(run, " -m pytest --benchmark-only");
    for (char **file = files; *file; file++) {
        g_autofree char *name = g_path_get_basename(*file);
        bool is_one_of_many = g_strv_length(files) > LISTED_FILES && g_str_has_prefix(name, "test_");
        char *place = is_one_of_many ? g_path_get_dirname(*file) : g_strdup(*file);
        g_autofree char *word = text_shell_word(place),
                        *glob = is_one_of_many ? g_strdup_printf("%.*stest_*.py",
                                                                 (int)(strlen(*file) - strlen(name)), *file)
                                               : g_strdup(*file);
        draft_add_harness(draft, site->folder, glob);
        if (g_hash_table_add(named, place))
            g_string_append_printf(run, " %s", word);
    }
    draft_add_suite(draft, "pytest", site->folder, run->str);
    return draft;
}

/* Looks in the package below the site that holds all of `files`, if there is one. */
static bool detect_inner_package(const Site *site, GStrv files, GPtrArray *drafts) {
    for (const char *slash = strchr(*files, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *inner = g_strndup(*files, slash - *files);
        for (char **file = files; *file; file++)
            if (strncmp(*file, *files, slash - *files + 1) != 0)
                return false;
        g_autofree char *folder = g_build_filename(site->folder, inner, NULL),
                        *path = g_build_filename(site->path, inner, NULL);
        Site package = {site->repo, folder, path, site->progress};
        if (is_package(&package))
            return detect_python(&package, drafts, NULL);
    }
    return false;
}

bool detect_python(const Site *site, GPtrArray *drafts, G_GNUC_UNUSED GError **error) {
    g_auto(GStrv) files = site_search(
        site, ":(glob)**/test_*.py :(glob)**/*_test.py :(glob)**/bench*.py",
        "def test[[:alnum:]_]*\\((.*[ ,])?benchmark[,:)]|^ +benchmark(,|: .*Fixture.*)$|mark\\.benchmark");
    bool uses_uv = site_has(site, "uv.lock");
    if (!*files || (!uses_uv && !is_package(site) && detect_inner_package(site, files, drafts)))
        return true;
    g_autofree char *wanted = requirements(site);

    /* An environment for each side works alike here and in CI, and keeps compiled extensions apart. */
    Draft *draft = draft_for(site, files, ".venv/bin/python");
    ((Suite *)draft->plan->suites->pdata[0])->setup =
        uses_uv ? g_strdup("uv sync --all-packages --all-extras --all-groups")
                : g_strconcat("python3 -m venv .venv && .venv/bin/pip install ", wanted, NULL);
    g_string_append(draft->toolchain, uses_uv ? "pipx install uv\n" : "");

    draft->fallback = draft_for(site, files, "python3");
    g_autofree char *folder = text_shell_word(site->folder);
    g_string_append_printf(draft->fallback->toolchain, "python3 -m venv \"$RUNNER_TEMP/venv\"\n"
                                                       "echo \"$RUNNER_TEMP/venv/bin\" >>\"$GITHUB_PATH\"\n");
    if (*site->folder)
        g_string_append_printf(draft->fallback->toolchain, "cd %s\n", folder);
    g_string_append_printf(draft->fallback->toolchain, "\"$RUNNER_TEMP/venv/bin/pip\" install %s\n", wanted);
    g_ptr_array_add(drafts, draft);
    return true;
}
