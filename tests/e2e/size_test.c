/* Suites with `size`. The build copies each source to a name that holds a hash of it, as a bundler does. */
#include "measure/hashed_names.h"
#include "support/scripted.h"

#define BUNDLE                                                                                               \
    "threshold: 2%\nbuild: sh build.sh\nsuites:\n  - name: bundle\n    size: ['dist/**/*.{js,css}']\n"

static Sandbox *bundle_project(const char *config) {
    Sandbox *sandbox = sandbox_new();
    sandbox_write(sandbox, "build.sh",
                  "mkdir -p dist/assets; cd src; for f in *; do\n"
                  "  cp $f ../dist/assets/${f%%.*}-$(md5sum $f | cut -c-12).${f##*.}; done\n");
    sandbox_write(sandbox, ".benchgate.yml", config);
    assert_exits(
        0, sandbox,
        "mkdir src; seq 10000 19999 >src/main.js; seq 10000 16666 >src/page.js; echo x >src/notes.txt");
    sandbox_commit(sandbox, "base");
    return sandbox;
}

Test(size, one_round_gives_each_file_and_the_total) {
    g_autoptr(Sandbox) sandbox = bundle_project(BUNDLE);
    assert_exits(0, sandbox,
                 "sed -i s/12345/54321/ src/main.js; python3 -c \"import gzip; "
                 "print(len(gzip.compress(open('src/main.js', 'rb').read(), 6)))\"");
    double gzip = g_ascii_strtod(sandbox->out, NULL);
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    assert_verdict(report, "pass");
    cr_expect_eq(json_count(report, "rounds"), 1);
    cr_expect_eq(cJSON_GetArraySize(json_array(report, "comparisons")), 6);
    cr_expect_eq(json_number(find_row(report, "total", "size"), "head"), 100002);
    cr_expect_float_eq(json_number(find_row(report, "dist/assets/main-[hash].js", "gzip"), "head"), gzip,
                       gzip / 50);
}

Test(size, files_that_come_and_go_are_judged_by_the_total) {
    const struct {
        const char *edit, *verdict;
    } cases[] = {
        {"seq 10000 10500 >>src/main.js", "fail"},
        {"seq 10000 10500 >src/new.css", "fail"},
        {"seq 10000 10100 >src/new.js", "pass"},
        {"mv src/page.js src/other.js", "pass"},
        {"rm src/page.js", "pass"},
        {"mv src/page.js src/other.js; seq 10000 10500 >>src/other.js", "fail"},
        {"tail -1000 src/page.js >>src/main.js; sed -i 1,1000d src/page.js", "fail"},
        {"seq 10000 19999 >>src/notes.txt", "pass"},
    };
    g_autoptr(Sandbox) sandbox = bundle_project(BUNDLE);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_exits(0, sandbox, "git checkout -q .; git clean -qf; %s", cases[i].edit);
        g_autoptr(cJSON) report = run_gate(sandbox, same(cases[i].verdict, "fail"), "");
        assert_verdict(report, cases[i].verdict);
    }
}

Test(size, the_globs_are_policy_unless_the_files_have_moved) {
    g_autoptr(Sandbox) sandbox = bundle_project(BUNDLE);
    assert_exits(
        1, sandbox,
        "seq 10000 19999 >>src/main.js; sed -i 's,[*][*]/[*],**/page*,' .benchgate.yml; benchgate run");
    assert_exits(2, sandbox, "git checkout -q .; sed -i s/dist/out/g build.sh; benchgate run");
    assert_contains(sandbox->err, "matches no file");
    assert_exits(0, sandbox, "sed -i s/dist/out/ .benchgate.yml; benchgate run");
    assert_exits(1, sandbox, "seq 10000 19999 >>src/main.js; benchgate run");
    assert_exits(0, sandbox,
                 "git checkout -q .; sed -i 's,[]]$,\\, dsit/*],' .benchgate.yml; git commit -qam typo; "
                 "benchgate run");
    assert_contains(sandbox->out, "INCONCLUSIVE: a setting applies to nothing");
}

Test(size, a_dead_glob_lets_the_head_hide_nothing) {
    g_autoptr(Sandbox) sandbox = bundle_project(
        "build: sh build.sh\nsuites: [{size: [dist/**/*.js, dist/**/*.css, dist/**/*.txt]}]\n");
    assert_exits(1, sandbox,
                 "seq 10000 19999 >>src/main.js; sed -i 's,size: .*,size: dist/**/page*}],' .benchgate.yml; "
                 "benchgate run");
    assert_exits(0, sandbox,
                 "git checkout -q .; mv src/notes.txt src/notes.md; sed -i 's,. dist.[*/]*.css.*,]}],' "
                 ".benchgate.yml; benchgate run");
    assert_contains(sandbox->out, "may have moved out of the total");
}

Test(size, files_that_move_still_count) {
    g_autoptr(Sandbox) sandbox = bundle_project("suites: [{size: [src/*, '!src/*.txt']}]\n");
    assert_exits(0, sandbox,
                 "mkdir out; mv src/main.js out; cp src/page.js out/big.txt; "
                 "sed -i \"s,]}],\\, out/*\\, '!out/*.txt']}],\" .benchgate.yml");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    cr_expect_eq(json_number(find_row(report, "total", "size"), "change"), 0);
    assert_exits(1, sandbox, "seq 10000 19999 >>out/main.js; benchgate run");
}

Test(size, files_of_one_name_and_plain_names_beside_them_are_each_gated) {
    g_autoptr(Sandbox) sandbox = bundle_project("threshold: 20%\nsuites: [{size: src}]\n");
    assert_exits(0, sandbox,
                 "cd src; seq 900 >a-BxT3a_9Q.js; seq 200 >a-CyU4b_0R.js; seq 200 >a-settings.js; git add .; "
                 "git commit -qm more");
    assert_exits(1, sandbox, "seq 400 >src/a-settings.js; benchgate run");
    assert_contains(sandbox->out, "✗ src/a-settings.js size");
    assert_exits(1, sandbox, "git checkout -q .; seq 400 >src/a-CyU4b_0R.js; benchgate run");
    assert_contains(sandbox->out, "size 2 of 2");
    assert_exits(0, sandbox, "git checkout -q .; seq 400 >src/a-DzV5c_1S.js; benchgate run");
}

Test(size, odd_names_and_links) {
    g_autoptr(Sandbox) sandbox = bundle_project(
        "suites: [{size: [out/**/*.js, '!out/latest']}]\nrules: [{match: 'out/v2/a-[hash].js', max: 3kB}]\n");
    assert_exits(0, sandbox,
                 "mkdir -p out/v2; ln -s v2 out/latest; ln -s .. out/v2/up; head -c 2000 src/main.js "
                 ">out/v2/a-BxT3a_9Q.js; "
                 "head -c 60000 src/main.js >out/big.js; git add .; git commit -qm out");
    /* A second file of that name does not count towards the first one's limit. */
    assert_exits(0, sandbox, "head -c 1500 src/main.js >out/v2/a-CyU4b_0R.js");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    cr_expect_eq(json_number(find_row(report, "total", "size"), "head"), 63500);
    /* This hash reads like a word. */
    assert_exits(1, sandbox, "rm out/v2/a-*; head -c 3001 src/main.js >out/v2/a-Dxfkaqlq.js; benchgate run");
    assert_contains(sandbox->out, "1 B over its max");
}

Test(size, a_limit_comes_from_the_base) {
    g_autoptr(Sandbox) sandbox =
        bundle_project(BUNDLE "rules: [{match: bundle/total, metric: size, max: 100.5kB}]\n");
    assert_exits(0, sandbox, "seq 10000 10082 >>src/main.js; benchgate run");
    assert_exits(1, sandbox, "echo >>src/main.js; sed -i s/100.5/200/ .benchgate.yml; benchgate run");
    assert_contains(sandbox->out, "1 B over its max");
    assert_contains(sandbox->out, "FAIL: 1 of 3 benchmarks went past a limit");
    assert_exits(0, sandbox,
                 "git checkout -q .benchgate.yml; seq 10000 19999 >>src/main.js; git commit -qam past; "
                 "sed -i 1,100d src/main.js; benchgate run");
    assert_contains(sandbox->out, "1 past a limit on the base too");
    assert_exits(1, sandbox, "seq 10000 11000 >>src/main.js; benchgate run");
}

Test(size, an_executable_beside_its_benchmarks_names_its_symbols) {
    g_autoptr(Sandbox) sandbox =
        scripted_project("build: cc -o app app.c\n" SCRIPTED_SUITE "    size: app\n");
    sandbox_write(sandbox, "app.c", "char table[100] = {1};\nint main(void) { return table[1]; }\n");
    sandbox_commit(sandbox, "app");
    assert_exits(0, sandbox,
                 "sed -i s/100/20580/ app.c; echo 'char extra[2048] = {1}, zeros[99999];' >>app.c");
    g_autoptr(cJSON) report = run_gate(sandbox, 1, "");
    cr_expect_gt(json_count(find_row(report, "BenchmarkA", "time"), "rounds"), 0);
    g_autofree char *comment = sandbox_read(sandbox, "../comment.md");
    assert_contains(comment, "grew most are `table` (+20.0 KiB), `extra` (new, 2.00 KiB).");
}

Test(size, files_that_both_sides_share_are_refused) {
    const char *const commands[] = {"", "    run: cat src/notes.txt\n    format: time\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *config = g_strconcat("max-rounds: 3\n" BUNDLE, commands[i], NULL);
        g_autoptr(Sandbox) sandbox = bundle_project(config);
        assert_exits(0, sandbox,
                     "mkdir \"$HOME/out\"; echo \"ln -s '$HOME/out' dist; cp src/*.js dist\" >build.sh");
        sandbox_commit(sandbox, "build into one folder");
        assert_exits(2, sandbox, "seq 10000 19999 >>src/main.js; benchgate run");
        assert_contains(sandbox->err, "/out/main.js");
    }
}

Test(size, records_history_and_bisect_follow_a_hashed_file) {
    g_autoptr(Sandbox) sandbox = bundle_project(BUNDLE);
    assert_exits(
        0, sandbox,
        "for i in 1 2 3 4 5; do echo $i >>src/main.js; [ $i != 3 ] || seq 10000 11999 >>src/main.js; "
        "git commit -qam \"edit $i\"; benchgate baseline record --store ../store || exit; done");
    assert_exits(0, sandbox, "benchgate history --store ../store --html ../history.html");
    assert_contains(sandbox->out, "main-[hash].js");
    assert_contains(sandbox->out, "+20%");
    assert_exits(1, sandbox, "benchgate bisect --good HEAD~5 --bad HEAD");
    assert_contains(sandbox->out, "edit 3");
    assert_exits(0, sandbox, "benchgate doctor");
}

Test(size, init_finds_a_bundle) {
    g_autoptr(Sandbox) sandbox = bundle_project("");
    sandbox_write(sandbox, "package.json",
                  "{\"scripts\": {\"build\": \"vite build\"}, \"devDependencies\": {\"vite\": \"7\"}}");
    assert_exits(0, sandbox, "rm .benchgate.yml; benchgate init --no-try");
    assert_contains(sandbox->out, "size: ['dist/**/*.{js,mjs,cjs,css}']");
    assert_exits(0, sandbox, "benchgate init --force --build 'sh build.sh' --size 'dist/**'");
    assert_contains(sandbox->out, "4 benchmarks ran");
}

Test(size, hashes_are_told_from_words) {
    const char *const cases[][2] = {
        {"assets/index-BxT3a_9Q.js", "assets/index-[hash].js"},
        {"assets/index-D-x_aBcD.js.map", "assets/index-[hash].js.map"},
        {"assets/react-dom-CqkzWbaR.js", "assets/react-dom-[hash].js"},
        {"chunk-QWERTYUI.js", "chunk-[hash].js"},
        {"main.3f2a1b9c.chunk.js", "main.[hash].chunk.js"},
        {"js/517.0123456789abcdef0123.js", "js/517.[hash].js"},
        {"bundle.a1b2c.js", "bundle.[hash].js"},
        {"_nuxt/BxT3a_9Q.js", "_nuxt/[hash].js"},
        {"app-9f8e7d6c5b4a3210_bg.wasm", "app-[hash]_bg.wasm"},
        {".next/static/aB3dE6gH9jK2mN5pQ8sT_/_buildManifest.js", ".next/static/[hash]/_buildManifest.js"},
        {"vendor-polyfill.js"},
        {"page-Settings.js"},
        {"MyButton.js"},
        {"admin-UserList.js"},
        {"polyfill.min.js"},
        {"libapp-linux-64.so"},
        {"libapp.so.1.2.3"},
        {"target/x86_64-unknown-linux-gnu/release/app"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *plain = path_without_hashes(cases[i][0]);
        cr_expect_str_eq(plain, cases[i][cases[i][1] != NULL], "%s gave %s", cases[i][0], plain);
    }
}
