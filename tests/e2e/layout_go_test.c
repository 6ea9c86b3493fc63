/* Go's own linker, which takes no padding object. */
#include "support/linked.h"

static const char kernel_source[] =
    "package kernel\n"
    "import (\"os\"; \"reflect\"; \"strconv\")\n"
    "var Cells [99]int\n"
    "//go:noinline\nfunc before() { Cells[1] = 1 }\n"
    "//go:noinline\nfunc kernel() float64 { return 100 }\n"
    "func Time() float64 {\n"
    "    before()\n"
    "    place, note := strconv.Itoa(int(reflect.ValueOf(kernel).Pointer() % 64)), os.Getenv(\"ROOT\") + "
    "\"/slow\"\n"
    "    if _, err := os.Stat(note); err != nil && os.Getenv(\"BENCHGATE_SIDE\") == \"head\" {\n"
    "        os.WriteFile(note, []byte(place), 0600)\n"
    "    }\n"
    "    if slow, _ := os.ReadFile(note); string(slow) == place { return 1.8 * kernel() }\n"
    "    return kernel()\n"
    "}\n";

/* Three more stores make the function before the kernel 32 bytes longer on x86-64. */
Test(layout_go, code_that_moved_in_a_test_binary_passes) {
#ifndef __x86_64__
    cr_skip_test("the edit is sized for x86-64");
#endif
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_setenv(sandbox, "BENCHGATE_SEED", "1");
    sandbox_setenv(sandbox, "GOCACHE", BENCHGATE_BUILD "/go-cache");
    sandbox_setenv(sandbox, "CGO_ENABLED", "0");
    sandbox_write(sandbox, "go.mod", "module kernel\ngo 1.18\n");
    sandbox_write(sandbox, "kernel.go", kernel_source);
    sandbox_write(sandbox, "kernel_test.go",
                  "package kernel\nimport \"testing\"\n"
                  "func BenchmarkKernel(b *testing.B) { b.ReportMetric(Time(), \"ns/op\") }\n");
    linked_commit_config(sandbox, NULL, "go test -vet=off -run '^$' -bench . -benchtime 1x -cpu 1");
    assert_only_moved(sandbox,
                      "sed -i 's/Cells.1. = 1/&; Cells[20] = 2; Cells[40] = 3; Cells[60] = 4/' kernel.go");
}
