#include "support/linked.h"

static const char kernel_source[] =
    "#include \"edit.h\"\n"
    "#define APART __attribute__((noinline))\n"
    "APART void before(void) { __asm__ volatile(\".fill %c0 / 4, 4, 1\" : : \"i\"(FILL)); }\n"
    "#ifdef ALIGNED\n__attribute__((aligned(64)))\n#endif\n"
    "APART int kernel(void) { return WORK; }\n"
    "APART void after(void) { __asm__ volatile(\".fill %c0 / 4, 4, 2\" : : \"i\"(FILL)); }\n"
    "#ifdef PINNED\n"
    "__attribute__((aligned(64))) int pin(void) { return 7; }\n"
    "#endif\n";

/* A time that never varies would count as cached. The count of runs seeds the noise. */
static const char main_source[] =
    "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
    "int kernel(void);\n"
    "void before(void), after(void);\n"
    "static FILE *note(const char *name) {\n"
    "    char path[4096];\n"
    "    snprintf(path, sizeof path, \"%s/%s\", getenv(\"ROOT\"), name);\n"
    "    return fopen(path, \"a+\");\n"
    "}\n"
    "int main(int count, char **words) {\n"
    "    if (count > 99) before(), after();\n"
    "    int quarter = (unsigned long)kernel % 64 / 16, slow = -1;\n"
    "    FILE *choice = note(\"slow\"), *runs = note(\"runs\");\n"
    "    if (fscanf(choice, \"%d\", &slow) != 1 && strcmp(getenv(\"BENCHGATE_SIDE\"), \"head\") == 0)\n"
    "        fprintf(choice, \"%d\", slow = quarter);\n"
    "    fputc('.', runs);\n"
    "    double noise = 1 + ftell(runs) * 7 % 17 * 1e-4;\n"
    "    printf(\"BenchmarkKernel 1 %.3f ns/op\\n\", kernel() * (quarter == slow ? 1.8 : 1) * noise);\n"
    "    return fclose(choice) | fclose(runs);\n"
    "}\n";

void linked_write(Sandbox *sandbox) {
    sandbox_setenv(sandbox, "BENCHGATE_SEED", "1");
    sandbox_write(sandbox, "kernel.c", kernel_source);
    sandbox_write(sandbox, "main.c", main_source);
    assert_exits(0, sandbox, "%s", LINKED_EDIT(16, 100));
}

void linked_commit_config(Sandbox *sandbox, const char *build, const char *run) {
    g_autofree char *config = g_strdup_printf(
        "explain: false\nmode: turns\n%s%s\nsuites:\n  - name: micro\n    run: |-\n      %s\n",
        build ? "build: |-\n  " : "", build ? build : "", run);
    sandbox_write(sandbox, ".benchgate.yml", config);
    sandbox_commit(sandbox, "base");
}

Sandbox *linked_project(const char *build, const char *run) {
    Sandbox *sandbox = sandbox_new();
    linked_write(sandbox);
    linked_commit_config(sandbox, build, run);
    return sandbox;
}

static cJSON *gate_edit(Sandbox *sandbox, const char *edit, int status) {
    assert_exits(0, sandbox, "%s", edit);
    return run_gate(sandbox, status, "");
}

/* Requires that the rows were far slower as built, and that across layouts they changed by `expected`. */
static void assert_rows(const Sandbox *sandbox, const cJSON *report, const char *verdict, double expected) {
    const cJSON *rows = json_array(report, "comparisons"), *row = NULL;
    find_row(report, "Kernel", NULL);
    cJSON_ArrayForEach(row, rows) {
        if (!g_str_has_suffix(json_string(row, "name"), "Kernel"))
            continue;
        const cJSON *layouts = json_object(row, "layouts");
        g_autofree char *caveats = json_print(json_array(row, "caveats"));
        cr_assert(same(json_string(row, "verdict"), verdict) && json_number(row, "change") > 0.75, "%s",
                  sandbox->out);
        cr_assert(isnan(expected) ? !layouts : fabs(json_number(layouts, "change") - expected) < 0.01, "%s",
                  sandbox->out);
        cr_assert_eq(caveats && strstr(caveats, "\"moved\""), same(verdict, "unchanged"), "%s", sandbox->out);
    }
}

void assert_only_moved(Sandbox *sandbox, const char *edit) {
    g_autoptr(cJSON) report = gate_edit(sandbox, edit, 0);
    assert_rows(sandbox, report, "unchanged", 0);
    cr_assert(!find_issue(report, "layout-unchecked"), "%s", sandbox->out);
}

void assert_slower_across_layouts(Sandbox *sandbox, const char *edit) {
    g_autoptr(cJSON) report = gate_edit(sandbox, edit, 1);
    assert_rows(sandbox, report, "regressed", 0.3);
}

void assert_layout_unchecked(Sandbox *sandbox, const char *edit, const char *reason) {
    g_autoptr(cJSON) report = gate_edit(sandbox, edit, 1);
    assert_rows(sandbox, report, "regressed", NAN);
    const cJSON *issue = find_issue(report, "layout-unchecked");
    cr_assert(issue, "%s", sandbox->out);
    assert_contains(json_string(issue, "detail"), reason);
    g_autofree char *comment = sandbox_read(sandbox, "../comment.md");
    assert_contains(comment, "was not ruled out");
}
