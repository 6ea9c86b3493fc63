/* Set-ups in which both sides would run one copy of the code, and ordinary ones that look a little like them.
 */
#include "support/scripted.h"

#define PROGRAM(cost) "#include <stdio.h>\nint main(void) { puts(\"BenchmarkA 1 " cost ".000 ns/op\"); }\n"

typedef struct {
    const char *config;
    const char *before; /* shell text that runs before the base is committed */
    const char *said;
} SetUp;

/* The head doubles the cost in `times`, in cost.py and in main.c. */
static void expect_each(const SetUp *cases, size_t count, int status) {
    for (size_t i = 0; i < count; i++) {
        g_autoptr(Sandbox) sandbox = scripted_project(cases[i].config);
        sandbox_write(sandbox, "main.c", PROGRAM("100"));
        sandbox_write(sandbox, "cost.py", "print('BenchmarkA 1 100.000 ns/op')\n");
        assert_exits(0, sandbox, "%s", cases[i].before);
        sandbox_commit(sandbox, "more");
        sandbox_run(sandbox, "sed -i s/100/200/ times cost.py main.c; benchgate run");
        cr_expect_eq(sandbox->status, status, "%s\n%s%s", cases[i].config, sandbox->out, sandbox->err);
        cr_expect(!cases[i].said || strstr(sandbox->err, cases[i].said), "%s\n%s", cases[i].config,
                  sandbox->err);
    }
}

Test(isolation, a_product_outside_the_trees_is_refused) {
    static const SetUp cases[] = {
        {"build: cp cost.py ../made.py\nsuites: [{run: python3 ../made.py}]", "true", "is a copy of"},
        {"share: [out/]\nbuild: cp cost.py out/a.py\nsuites: [{run: python3 out/a.py}]",
         "echo out >.gitignore; mkdir out", "is a copy of"},
        {"setup: cc main.c -o ~/tool\nsuites: [{run: 'cat times >&2; ~/tool'}]", "true",
         "was built from 'main.c'"},
        {"build: cc -s main.c -o ~/tool\nsuites: [{run: 'cat bench.sh >&2; ~/tool'}]", "true",
         "makes differently"},
        {"build: test -f ~/v1 || cc main.c -o ~/v1; cp ~/v1 app\nsuites: [{run: ./app}]", "true",
         "never read 'main.c'"},
        {"setup: sed s/A/B/ cost.py >~/engine.py\nsuites: [{run: 'cat bench.sh >&2; python3 ~/engine.py'}]",
         "true", "makes differently"},
        {"build: 'mkdir -p ~/.m2; { cat cost.py; date +#%N; } >~/.m2/a.py'\nsuites: [{run: 'cat bench.sh "
         ">&2; python3 ~/.m2/a.py'}]",
         "true", "each side writes"},
        {"build: cc $ROOT/repo/main.c -o app\nsuites: [{run: ./app}]", "true", "in your checkout"},
        {"build: gzip -n <cost.py >~/table\nsuites: [{run: 'cat bench.sh >&2; zcat ~/table | python3'}]",
         "true", "makes differently"},
    };
    expect_each(cases, G_N_ELEMENTS(cases), 2);
}

Test(isolation, a_copy_from_before_the_run_is_refused) {
    static const SetUp cases[] = {
        {"suites: [{run: python3 -S late.py}]",
         "printf 'import os\\nfor _ in range(30000): os.getppid()\\nexec(open(\"%s/cost.py\").read())' $PWD "
         ">late.py",
         "not in its own tree"},
        {"suites: [{run: ~/tool}]", "cc -s main.c -o ~/tool", "reads nothing of its own tree"},
        {"suites: [{run: 'cat bench.sh >&2; python3 ~/cost.py'}]", "cp cost.py ~", "is a copy of the base's"},
    };
    expect_each(cases, G_N_ELEMENTS(cases), 2);
}

Test(isolation, an_installed_package_counts_if_the_change_is_inside_it) {
    g_autoptr(Sandbox) sandbox = scripted_project(
        "suites: [{run: 'PYTHONPATH=~/site-packages python3 -c \"import core\"; ./bench.sh'}]");
    assert_exits(
        0, sandbox,
        "mkdir -p parts/a/core ~/site-packages/core; touch parts/a/setup.py parts/a/core/__init__.py "
        "~/site-packages/core/__init__.py; git add .; git commit -qm parts; touch README; benchgate run");
    assert_exits(2, sandbox, "touch parts/a/core/more.py; benchgate run");
    assert_contains(sandbox->err, "an installed copy");
}

Test(isolation, a_compile_cache_must_be_keyed_by_its_source) {
    static const SetUp by_version = {
        "suites: [{run: 'cat cost.py >&2; test -f ~/v1 || gzip -n <cost.py >~/v1; zcat ~/v1 | python3'}]",
        "true", "the base made and the head makes differently"};
    static const SetUp by_source = {"suites: [{run: 'f=~/$(md5sum <cost.py | cut -c-9); test -f $f || gzip "
                                    "<cost.py >$f; zcat <$f | python3'}]",
                                    "true"};
    expect_each(&by_version, 1, 2);
    expect_each(&by_source, 1, 1);
}

Test(isolation, a_file_that_was_aside_at_a_kill_is_put_back) {
    g_autoptr(Sandbox) sandbox = scripted_project("suites: [{run: ./cached.sh}]");
    sandbox_write(sandbox, "cached.sh",
                  "#!/bin/sh\nif [ -e ~/input.benchgate-aside ]; then touch ~/waiting; sleep 600; fi\n"
                  "test -e ~/input || echo $BENCHGATE_SIDE >~/input; cat ~/input >&2; ./bench.sh\n");
    sandbox_commit(sandbox, "cached");
    assert_exits(0, sandbox,
                 "echo 'C 1' >>times; benchgate run & until test -e ~/waiting; do kill -0 $! || exit; sleep "
                 "0.05; done\n"
                 "kill -KILL $!; benchgate run && grep base ~/input && test ! -e ~/input.benchgate-aside");
}

Test(isolation, what_is_not_made_from_the_project_may_be_shared) {
    static const SetUp cases[] = {
        {"setup: seq 99 >~/download; cp /bin/cat ~/tool\nsuites: [{run: '~/tool ~/download >&2; "
         "./bench.sh'}]",
         "true"},
        {"setup: cksum main.c; seq 99 >~/input\nsuites: [{run: 'cksum ~/input bench.sh >&2; test "
         "$BENCHGATE_SIDE = base && echo BenchmarkA 1 100 ns/op || echo BenchmarkA 1 200 ns/op'}]",
         "true"},
        {"build: echo 'int main(){}' | cc -xc - -o ~/helper\nsuites: [{run: '~/helper; ./bench.sh'}]",
         "true"},
        {"suites: [{run: 'test -f ~/in || head -c99 /dev/urandom >~/in; cksum ~/in >&2; ./bench.sh'}]",
         "true"},
        {"suites: [{run: 'cp cost.py ~/temporary.py; python3 ~/temporary.py'}]", "true"},
        {"build: cc main.c -o ~/$BENCHGATE_SIDE\nsuites: [{run: ~/$BENCHGATE_SIDE}]", "true"},
        {"build: cc -fsanitize=address main.c -o app\nsuites: [{run: 'LSAN_OPTIONS= ./app'}]", "true"},
    };
    expect_each(cases, G_N_ELEMENTS(cases), 1);
}

#define SERVER                                                                                               \
    "printf '%s\\n' 'import socket, sys' 's = socket.socket(socket.AF_UNIX); s.bind(sys.argv[1]); "          \
    "s.listen()' "                                                                                           \
    "'while True: s.accept()[0].sendall(open(\"times\", \"rb\").read())' >server.py; sed "                   \
    "\"s/open.*read()/b'A 1'/\" server.py >~/database.py;"                                                   \
    "printf '%s\\n' 'import socket, sys, time' 's = socket.socket(socket.AF_UNIX)' "                         \
    "'while s.connect_ex(sys.argv[1]): time.sleep(0.01)' "                                                   \
    "'print(\"BenchmarkA 1 %s.000 ns/op\" % s.recv(99).split()[1].decode())' >client.py"

Test(isolation, one_server_must_not_run_a_sides_code_for_both) {
    static const SetUp shared[] = {
        {"setup: python3 server.py ~/socket &\nsuites: [{run: python3 -S client.py ~/socket}]", SERVER,
         "connects to a server that runs"},
        {"setup: cp server.py ~; python3 ~/server.py ~/socket &\nsuites: [{run: python3 -S client.py "
         "~/socket}]",
         SERVER, "a server runs"},
        {"setup: python3 -c \"$(cat server.py)\" ~/socket &\nsuites: [{run: python3 -S client.py ~/socket}]",
         SERVER, "or another helper"},
        {"setup: python3 udp.py ~/socket &\nsuites: [{run: python3 -S send.py ~/socket}]",
         "printf '%s\\n' 'import socket, sys' 's = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM); "
         "s.bind(sys.argv[1])' 'while True: s.recv(9)' >udp.py; "
         "printf '%s\\n' 'import os, socket, sys, time' 'while not os.path.exists(sys.argv[1]): "
         "time.sleep(0.01)' "
         "'socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).sendto(b\"x\", sys.argv[1])' 'print(\"BenchmarkA "
         "1 100 ns/op\")' >send.py",
         "connects to a server that runs"},
    };
    static const SetUp apart[] = {
        {"setup: python3 server.py socket &\nsuites: [{run: python3 -S client.py socket}]", SERVER},
        {"setup: python3 ~/database.py ~/socket &\nsuites: [{run: 'python3 -S client.py ~/socket >&2; "
         "./bench.sh'}]",
         SERVER},
    };
    expect_each(shared, G_N_ELEMENTS(shared), 2);
    expect_each(apart, G_N_ELEMENTS(apart), 1);
}

Test(isolation, a_command_that_reads_nothing_of_its_tree_is_doubt) {
    g_autoptr(Sandbox) sandbox = scripted_project("suites: [{run: echo BenchmarkA 1 100.000 ns/op}]");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    assert_verdict(report, "inconclusive");
    cr_expect(find_issue(report, "isolation-unchecked"));
}

Test(isolation, a_benchmark_may_use_ptrace_itself) {
    g_autoptr(Sandbox) sandbox =
        scripted_project("build: cc debug.c -o debug\nsuites: [{run: './debug; ./bench.sh'}]");
    sandbox_write(sandbox, "debug.c",
                  "#include <sys/ptrace.h>\nint main(void) { return ptrace(PTRACE_TRACEME, 0, 0, 0); }\n");
    sandbox_commit(sandbox, "debug");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    assert_verdict(report, "pass");
}

Test(isolation, a_machine_that_forbids_ptrace_gives_doubt) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    sandbox_write(sandbox, "../forbid.c",
                  "#include <linux/filter.h>\n#include <linux/seccomp.h>\n#include <sys/prctl.h>\n"
                  "#include <sys/syscall.h>\n#include <unistd.h>\n"
                  "int main(int count, char **words) {\n"
                  "  struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),\n"
                  "    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ptrace, 0, 1),\n"
                  "    BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};\n"
                  "  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);\n"
                  "  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules});\n"
                  "  return execvp(words[1], words + 1);\n}\n");
    assert_exits(0, sandbox,
                 "cc ../forbid.c -o ../forbid && ASAN_OPTIONS=detect_leaks=0 ../forbid benchgate run --json "
                 "../report.json");
    g_autoptr(cJSON) report = sandbox_read_json(sandbox, "../report.json");
    assert_verdict(report, "inconclusive");
    assert_contains(sandbox->out, "ptrace");
}
