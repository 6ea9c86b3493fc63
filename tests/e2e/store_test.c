/* Keeping records: the branch, damage, other versions, importing and pruning. */
#include "baseline/refresh.h"
#include "formats/record.h"
#include "support/simulated_job.h"
#include "support/stored.h"

#define COUNT_ON_BRANCH "git -C ../origin.git ls-tree -r --name-only benchgate-baselines | grep -c json"
#define SNAPSHOT "(git for-each-ref; git status --porcelain; cat .git/config; cksum .git/index; ls .git)"

Test(store, twenty_writers_at_once_leave_twenty_records) {
    g_autoptr(Sandbox) sandbox = stored_project("");
    assert_exits(0, sandbox,
                 "for i in $(seq 20); do git clone -q ../origin.git ../w$i; done\n"
                 "for i in $(seq 20); do (cd ../w$i && benchgate baseline record --alone " ON_BRANCH
                 ") & done\n"
                 "wait; " COUNT_ON_BRANCH " >../count; git -C ../origin.git fsck");
    g_autofree char *count = sandbox_read(sandbox, "../count");
    cr_assert_str_eq(count, "20\n", "%s%s", count, sandbox->err);
}

Test(store, the_checkout_is_left_as_it_was) {
    g_autoptr(Sandbox) sandbox = stored_project("");
    assert_exits(0, sandbox,
                 "mkdir ../tmp; export TMPDIR=$ROOT/tmp; " SNAPSHOT
                 " >../before; benchgate baseline record " ON_BRANCH
                 " && benchgate history && benchgate run " ON_BRANCH " && " SNAPSHOT
                 " | diff ../before - && rmdir ../tmp");
    assert_contains(sandbox->out, "vs baseline");
}

Test(store, a_run_with_no_store_says_nothing_and_asks_nobody) {
    g_autoptr(Sandbox) sandbox = stored_project("");
    sandbox_write(sandbox, "../spy", "#!/bin/sh\ntouch \"$ROOT/asked\"\n");
    assert_exits(0, sandbox,
                 "git config remote.origin.uploadpack $ROOT/spy && benchgate run 2>&1 && test ! -e ../asked");
    assert_lacks(sandbox->out, "baseline");
    sandbox_write(sandbox, "baselines/model.json", "{}");
    sandbox_commit(sandbox, "a folder of the project's own");
    assert_exits(0, sandbox, "benchgate run --base HEAD 2>&1 && test ! -e ../asked");
    assert_lacks(sandbox->out, "baseline");
}

Test(store, an_unreachable_store_is_not_an_empty_one) {
    g_autoptr(Sandbox) sandbox = stored_project("");
    assert_exits(0, sandbox, "benchgate baseline record " ON_BRANCH " && mv ../origin.git ../away");
    assert_exits(2, sandbox, "benchgate history");
    assert_contains(sandbox->err, "cannot reach the branch");
    assert_exits(2, sandbox, "benchgate run --store nowhere");
    assert_contains(sandbox->err, "'nowhere' does not exist");
    assert_exits(
        0, sandbox,
        "git fetch -q ../away benchgate-baselines:refs/remotes/origin/benchgate-baselines; benchgate run");
    assert_contains(sandbox->out, "could not be reached");
    assert_contains(sandbox->out, "vs baseline");
}

Test(store, a_refused_push_is_an_error) {
    g_autoptr(Sandbox) sandbox = stored_project("");
    sandbox_write(sandbox, "../origin.git/hooks/pre-receive", "#!/bin/sh\necho read only; exit 1\n");
    assert_exits(2, sandbox, "benchgate baseline record " ON_BRANCH);
    assert_contains(sandbox->err, "needs write access");
}

Test(store, a_damaged_record_is_named_and_kept_and_a_newer_one_refused) {
    g_autoptr(Sandbox) sandbox = stored_project("");
    for (int i = 0; i < 4; i++)
        merge_and_record(sandbox, "A 100\n", 1, "--alone");
    assert_exits(0, sandbox,
                 "truncate -s 90 baselines/*$(git rev-parse --short=12 HEAD~2)*; benchgate history");
    assert_contains(sandbox->out, "damaged record");
    assert_contains(sandbox->out, "over 3 commits");
    assert_exits(0, sandbox,
                 "benchgate baseline prune --keep 1; test -e baselines/*$(git rev-parse --short=12 HEAD~2)*");
    assert_exits(2, sandbox,
                 "sed -i 's/\"version\":.1/\"version\": 2/' baselines/*$(git rev-parse --short=12 HEAD)*; "
                 "benchgate history");
    assert_contains(sandbox->err, "format version 2");
    assert_exits(0, sandbox, "benchgate run --base HEAD");
    assert_contains(sandbox->out, "upgrade benchgate");
}

Test(store, uncommitted_changes_do_not_pass_for_the_commit) {
    g_autoptr(Sandbox) sandbox = stored_project("");
    sandbox_write(sandbox, "times", "A 999\n");
    assert_exits(2, sandbox, "benchgate baseline record");
    assert_contains(sandbox->err, "'times' has uncommitted changes");
    assert_exits(0, sandbox, "benchgate baseline record --head HEAD && benchgate baseline show");
    assert_contains(sandbox->out, "100 ns");
}

Test(store, pruning_keeps_the_steps_and_the_chain) {
    g_autoptr(Sandbox) sandbox = stored_project("pin: v1\n");
    assert_exits(0, sandbox, "benchgate baseline record " ON_BRANCH);
    const char *times[] = {"A 101\n", "A 102\n", "A 150\n", "A 151\n", "A 152\n", "A 153\n"};
    sandbox_setenv(sandbox, "GIT_COMMITTER_DATE", "2030-01-01T00:00:00Z");
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        merge_and_record(sandbox, times[i], 1 + 0.1 * i, ON_BRANCH);
    assert_exits(0, sandbox, "benchgate baseline prune --keep 1 --dry-run " ON_BRANCH " && " COUNT_ON_BRANCH);
    assert_contains(sandbox->out, "\n7\n");
    assert_exits(0, sandbox, "benchgate baseline prune --keep 1 " ON_BRANCH " && " COUNT_ON_BRANCH);
    assert_contains(sandbox->out, "\n4\n");
    g_autoptr(cJSON) history = read_history(sandbox, "");
    const cJSON *series = find_series(history, "BenchmarkA");
    cr_assert_float_eq(json_number(series, "drift"), 0.53, 0.002);
    cr_assert_eq(cJSON_GetArraySize(json_array(series, "steps")), 1);
}

Test(store, pruning_makes_no_step_and_cuts_off_no_branch) {
    g_autoptr(Sandbox) sandbox = stored_project("pin: v1\n");
    assert_exits(0, sandbox, "benchgate baseline record " ON_BRANCH);
    sandbox_setenv(sandbox, "GIT_COMMITTER_DATE", "2030-01-01T00:00:00Z");
    const char *times[] = {"A 103\n", "A 106\n", "A 109\n", "A 112\n", "A 115\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        merge_and_record(sandbox, times[i], 1, ON_BRANCH);
    assert_exits(0, sandbox, "git checkout -qb release main~3");
    merge_and_record(sandbox, "A 107\n", 1.3, ON_BRANCH);
    assert_exits(0, sandbox, "git checkout -q main; benchgate baseline prune --keep 1 " ON_BRANCH);
    assert_contains(sandbox->out, "Removed 3 records");
    const struct {
        const char *flags;
        double drift;
    } lines[] = {{"", 0.15}, {"--head release", 0.07}};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autoptr(cJSON) history = read_history(sandbox, lines[i].flags);
        const cJSON *series = find_series(history, "BenchmarkA");
        cr_assert_float_eq(json_number(series, "drift"), lines[i].drift, 0.002);
        cr_assert_eq(cJSON_GetArraySize(json_array(series, "steps")), 0);
    }
}

Test(store, importing_twice_adds_nothing_and_copies_no_address) {
    g_autoptr(Sandbox) sandbox = stored_project("");
    g_autoptr(GString) data =
        g_string_new("\xef\xbb\xbfwindow.BENCHMARK_DATA = {\"entries\": {\"Go\": [\r\n{}");
    for (unsigned i = 0; i < 20; i++) {
        g_autofree char *id = simulated_commit(i);
        g_string_append_printf(
            data,
            ",{\"commit\": {\"id\": \"%s\", \"author\": {\"email\": \"ann@example.com\"}, \"message\": "
            "\"Thank bob@example.com\\n\\nSigned-off-by: ann@example.com\"}, \"date\": %u000, \"tool\": "
            "\"go\", "
            "\"benches\": [{\"name\": \"BenchmarkA\", \"value\": %u, \"unit\": \"ns/op\"}]}",
            id, 1600000000 + i, (i < 12 ? 100 : 130) + i % 3);
    }
    sandbox_write(sandbox, "../data.js", g_string_append(data, "]}}")->str);
    sandbox_write(sandbox, "../asv/host/machine.json", "{\"machine\": \"host\"}");
    sandbox_write(sandbox, "../asv/host/a.json",
                  "{\"commit_hash\": \"3f786850e387550fdab836ed7e6dc881de23001b\", \"date\": 1500000000000, "
                  "\"params\": {\"cpu\": \"M1\"}, \"results\": {\"time_sum\": 0.25}}");
    assert_exits(0, sandbox,
                 "benchgate baseline import ../data.js ../asv && ! grep -r example.com baselines");
    assert_contains(sandbox->out, "Imported 21 records");
    assert_contains(sandbox->out, "skipped 1");
    assert_exits(0, sandbox, "benchgate baseline import ../data.js");
    assert_contains(sandbox->out, "Imported 0 records");
    g_autoptr(cJSON) history = read_history(sandbox, "");
    g_autofree char *culprit = simulated_commit(12);
    const cJSON *series = find_series(history, "BenchmarkA");
    cr_assert_str_eq(json_string(series, "suite"), "micro");
    cr_assert_eq(cJSON_GetArraySize(json_array(series, "steps")), 1);
    cr_assert_str_eq(json_string(json_array(series, "steps")->child, "after"), culprit);
    assert_contains(sandbox->out, "250 ms");
    assert_exits(2, sandbox, "benchgate baseline import times");
    assert_contains(sandbox->err, "times: it is neither");
}

static char *part_of(const char *commit, const char *previous, unsigned shard, double change) {
    g_autoptr(Record) record = record_new();
    record->commit = g_strdup(commit);
    record->references[REFERENCE_PREVIOUS] = g_strdup(previous);
    record->job = g_strdup_printf("job%u", shard);
    record->shard = shard;
    record->shards = 3;
    record_add_row(record, &(RecordRow){{"micro", shard == 1 ? "a|@all" : "b", "time", "s"},
                                        .better = BETTER_LOWER,
                                        .changes = {{log1p(change), 0.002, previous ? 30 : 0}}});
    record_add_value(record, 1 + change);
    return record_to_json(record);
}

static void publish(Sandbox *sandbox, const char *commit, const char *previous, double change,
                    Refreshed *refreshed) {
    g_autoptr(Plan) plan = plan_new();
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(parts, part_of(commit, previous, 1, change));
    g_ptr_array_add(parts, part_of(commit, previous, 2, 0));
    g_autoptr(GError) error = NULL;
    refreshed_clear(refreshed);
    cr_assert(
        !refresh_publish(&(RefreshTarget){sandbox->repo, NULL, "0123456", plan}, parts, refreshed, NULL));
    refreshed_clear(refreshed);
    cr_assert(refresh_publish(&(RefreshTarget){sandbox->repo, NULL, commit, plan}, parts, refreshed, &error),
              "%s", error ? error->message : "");
}

Test(store, shards_land_in_one_commit_and_a_step_is_announced_once) {
    g_autoptr(Sandbox) sandbox = stored_project("");
    assert_exits(0, sandbox,
                 "for i in 1 2; do git commit -q --allow-empty -m $i; done; git rev-list --reverse HEAD");
    g_auto(GStrv) commits = g_strsplit(sandbox->out, "\n", 0);
    g_auto(Refreshed) refreshed = {0};
    publish(sandbox, commits[0], NULL, 0, &refreshed);
    cr_assert(refreshed.records == 2 && refreshed.announcements->len == 0);
    assert_contains(refreshed.summary, "Only 2 of 3 shards");
    publish(sandbox, commits[1], commits[0], 0.3, &refreshed);
    cr_assert_eq(refreshed.announcements->len, 1);
    const Announcement *news = refreshed.announcements->pdata[0];
    cr_assert(news->worse && same(news->before, commits[0]) && same(news->after, commits[1]));
    assert_contains(news->markdown, "`micro/a\\|@all` | **+30%**");
    publish(sandbox, commits[1], commits[0], 0.3, &refreshed);
    cr_assert(refreshed.records == 0 && refreshed.announcements->len == 0);
    /* The next merge was measured before that one was stored, so its paired change spans both. */
    publish(sandbox, commits[2], commits[0], 0.3, &refreshed);
    cr_assert(refreshed.records == 2 && refreshed.announcements->len == 0);
    assert_exits(0, sandbox,
                 "cd ../origin.git; git cat-file -e benchgate-baselines:index.html && git rev-list --count "
                 "benchgate-baselines");
    cr_assert_str_eq(sandbox->out, "3\n");
}
