/* Which programs get lockstep by the clock that stops. No verdict here depends on a time. */
#include "support/scripted.h"

/* It works for 40 ms of CPU time, and prints how long that took by READ_CLOCK. */
static const char timer_source[] =
    "#include <stdio.h>\n#include <time.h>\n#include <unistd.h>\n#include <sys/syscall.h>\n"
    "#define READ_KERNEL(clock, time) syscall(SYS_clock_gettime, clock, time)\n"
    "#define SECONDS(read, clock) ({ struct timespec t; read(clock, &t); t.tv_sec + t.tv_nsec * 1e-9; })\n"
    "int main(void) {\n"
    "    double start = SECONDS(READ_CLOCK, CLOCK_MONOTONIC);\n"
    "    while (SECONDS(clock_gettime, CLOCK_PROCESS_CPUTIME_ID) < 0.04) {}\n"
    "    printf(\"BenchmarkWork 1 %.0f ns/op\\n\", 1e9 * (SECONDS(READ_CLOCK, CLOCK_MONOTONIC) - start));\n"
    "    return SECONDS(clock_gettime, CLOCK_MONOTONIC) < 0;\n"
    "}\n";

static void assert_mode(Sandbox *sandbox, const char *flags, const char *mode) {
    g_autofree char *all = g_strconcat("--threshold 900% --max-rounds 8 ", flags, NULL);
    g_autoptr(cJSON) report = run_gate(sandbox, 0, all);
    cr_assert_str_eq(json_string(find_row(report, "", "time"), "mode"), mode, "%s", sandbox->out);
}

static Sandbox *timer_project(const char *flags) {
    Sandbox *sandbox = scripted_project(NULL);
    sandbox_write(sandbox, "timer.c", timer_source);
    assert_exits(0, sandbox, "cc -O2 %s timer.c -o timer", flags);
    sandbox_commit(sandbox, "A timer");
    return sandbox;
}

Test(clock, a_program_with_its_own_timer_gets_lockstep) {
    g_autoptr(Sandbox) sandbox = timer_project("-DREAD_CLOCK=clock_gettime");
    assert_mode(sandbox, "-- ./timer", "lockstep");
    assert_mode(sandbox, "--mode turns -- ./timer", "turns");
}

Test(clock, a_static_program_stays_in_turns) {
    g_autoptr(Sandbox) sandbox = timer_project("-static -DREAD_CLOCK=clock_gettime");
    assert_mode(sandbox, "--mode lockstep -- ./timer", "turns");
    assert_contains(sandbox->out, "do not come from a clock");
}

Test(clock, a_figure_from_another_clock_goes_back_to_turns) {
    g_autoptr(Sandbox) sandbox = timer_project("-DREAD_CLOCK=READ_KERNEL");
    assert_mode(sandbox, "-- ./timer", "turns");
}

static const char go_source[] =
    "package work\nimport ( \"testing\"; \"time\")\n"
    "var sum int\n"
    "func BenchmarkWork(b *testing.B) {\n"
    "    for i := 0; i < 1000*b.N; i++ { sum += i * sum }\n"
    "}\n"
    "func BenchmarkSleep(b *testing.B) { for i := 0; i < b.N; i++ { time.Sleep(5 * time.Millisecond) } }\n";

/* Go's timer counts only CPU time, so it does not serve a benchmark that sleeps. */
Test(clock, go_gets_lockstep_unless_it_sleeps) {
    g_autoptr(Sandbox) sandbox = scripted_project(NULL);
    sandbox_setenv(sandbox, "GOCACHE", BENCHGATE_BUILD "/go-cache");
    sandbox_setenv(sandbox, "CGO_ENABLED", "0");
    sandbox_write(sandbox, "go.mod", "module work\ngo 1.18\n");
    sandbox_write(sandbox, "work_test.go", go_source);
    sandbox_commit(sandbox, "Work");
    assert_mode(sandbox, "-- go test -vet=off -cpu 2 -bench Work -benchtime 150ms", "lockstep");
    assert_mode(sandbox, "-- go test -vet=off -cpu 2 -bench Sleep", "turns");
}
