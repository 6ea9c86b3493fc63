#include "profile/profiler.h"
#include "profile/rank.h"
#include "support/sandbox.h"

static char *folded(const Stacks *stacks) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < stacks->stacks->len; i++) {
        const Stack *stack = &g_array_index(stacks->stacks, Stack, i);
        for (size_t j = 0; j < stack->frames->len; j++)
            g_string_append_printf(text, "%s;", ((const Frame *)stack->frames->pdata[j])->function);
        g_string_append_printf(text, "%g\n", stack->weight);
    }
    return g_string_free(text, false);
}

Test(profile, reads_each_profilers_folded_stacks) {
    g_autoptr(Stacks) stacks = stacks_new(BENCHGATE_SOURCE, BENCHGATE_SOURCE);
    stacks_add_folded(stacks, "py-spy> Sampling process\n\n 3\n"
                              "process 7:\"python a.py\";<module> (base/glob.c:12);f (/usr/lib/x.py:3) 4\n"
                              "java/lang/Thread.run_[j];A.b(int, long)_[i]\t2.5\n"
                              "main;nothing 0\nmain;less -1\n");
    g_autofree char *text = folded(stacks);
    cr_expect_str_eq(text, "<module>;f;4\njava/lang/Thread.run;A.b(int, long);2.5\n");
    const Frame *own = stacks->frames->pdata[0], *library = stacks->frames->pdata[1];
    cr_expect(own->is_own && same(own->file, "src/base/glob.c") && own->line == 12);
    cr_expect(!library->is_own && !library->file);
}

Test(profile, reads_what_perf_prints) {
    g_autoptr(Stacks) stacks = stacks_new("/no such", "/no such");
    perf_read_script("\n\t  16 [unknown] (/lib/libc.so.6)\n\t  11e9 lex.part.0 (/no such/a (1))\n"
                     "\t  27304 start@@GLIBC_2.34 (/lib/libc.so.6)\n\n\n\tffff [unknown] ([unknown])",
                     "/scratch", stacks);
    g_autofree char *text = folded(stacks);
    cr_expect_str_eq(text, "start;lex;[libc.so.6];1\n[unknown];1\n");
}

/* Returns the weight that is left of `text`, or 0 if nothing says where the benchmark is. */
static double weight_in_focus(const char *text, bool ran_alone) {
    g_autoptr(Stacks) base = stacks_new(BENCHGATE_SOURCE, BENCHGATE_SOURCE);
    g_autoptr(Stacks) head = stacks_new(BENCHGATE_SOURCE, BENCHGATE_SOURCE);
    stacks_add_folded(base, text);
    stacks_add_folded(head, text);
    return rank_focus((Stacks *[]){base, head}, "BenchmarkA", ran_alone) ? head->total : 0;
}

Test(profile, stacks_without_callers_do_not_narrow_the_profile) {
    cr_expect_eq(weight_in_focus("main;BenchmarkA 5\nmain;load 95\n", true), 5);
    cr_expect_eq(weight_in_focus("BenchmarkA 4\nBenchmarkA;timer_interrupt 1\ngrows 95\n", true), 0);
    cr_expect_eq(weight_in_focus("[unknown];BenchmarkA 5\n[unknown];grows 95\n", true), 0);
}

Test(profile, own_code_in_a_stack_that_was_cut_short_stays_in_the_profile) {
    const char *text = "main;BenchmarkA 1\n"
                       "[unknown];parse (base/glob.c:1);parse (base/glob.c:1) 2\n"
                       "main;load (base/glob.c:2) 4\n"
                       "start_thread;compile 8\n";
    cr_expect_eq(weight_in_focus(text, true), 3);
    cr_expect_eq(weight_in_focus(text, false), 1);
}

Test(profile, copies_of_a_function_share_its_name) {
    static const char *const names[][2] = {
        {"sort.constprop.0.isra.0", "sort"},
        {"ns::(anonymous namespace)::f(int (*)(char)) const [clone .cold]", "ns::(anonymous namespace)::f"},
        {"crate::parse::h0123456789abcdef", "crate::parse"},
        {"pkg.(*Cache).coldStart", "pkg.(*Cache).coldStart"},
        {"Less::operator()", "Less::operator()"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *name = g_strdup(names[i][0]);
        symbol_simplify(name);
        cr_expect_str_eq(name, names[i][1]);
    }
}

static void expect_place(const char *head, const char *edit, const char *function, unsigned sampled,
                         unsigned line, bool is_edited) {
    g_autoptr(GString) base = g_string_new(head);
    cr_assert(g_string_replace(base, edit, "old", 1));
    SourcePlace place = source_locate(base->str, head, function, &(SampledLine){sampled, 1}, 1);
    cr_expect(place.line == line && place.is_edited == is_edited, "%s: line %u, edited %d", function,
              place.line, place.is_edited);
}

Test(profile, finds_the_first_edited_line_of_a_function) {
    const char *c = "int f(void);\nstatic\nint f (int a,\n       int b)\n{\n  work();\n#if X\nlog('}', "
                    "\"}\");\nmore();\n}\n"
                    "int g(void) { return f(1, 2); }\n";
    expect_place(c, "more", "f", 6, 9, true);
    expect_place(c, "return", "ns::f<int>", 9, 9, false);
    expect_place(c, "return", "g", 11, 11, true);
    expect_place(c, "work", "macro_made", 6, 6, false);
    expect_place(c, "work", "f", 999, 999, false);
    const char *python =
        "class A:\n    def f(self):\n        x = 1\n\n        if self.f():\n            y()\n"
        "    def g(self):\n        pass\n";
    expect_place(python, "x = 1", "f", 6, 3, true);
    expect_place(python, "pass", "f", 6, 6, false);
}

Test(profile, points_at_the_edited_line_that_took_the_time) {
    const char *base = "int f(void) {\n  setup();\n  return 0;\n}\n";
    const char *head =
        "int f(void) {\n  setup();\n\n  /* Add up. */\n  int sum = 0;\n  while (more()) sum++;\n"
        "  return 0;\n}\n";
    const SampledLine sampled[] = {{2, 500}, {5, 1}, {6, 300}};
    cr_expect_eq(source_locate(base, head, "f", sampled, 3).line, 6);
    cr_expect_eq(source_locate(base, head, "f", sampled, 1).line, 5);
    cr_expect_eq(source_locate(head, head, "f", sampled, 3).line, 2);
}
