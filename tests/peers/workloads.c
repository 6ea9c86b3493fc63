#include "peers.h"

#define WORDS(count)                                                                                         \
    "awk 'BEGIN { srand(1); for (i = 0; i < " count "; i++) printf \"w%x\\n\", int(rand() ^ 3 * 1e6) }'"

#define SMALL_PROGRAM(source, libraries)                                                                     \
    "cp '" PEERS_SOURCE "/" source "' .\n"                                                                   \
    "echo 'cc -O2 -o program help.c " source " " libraries "' >build.sh"

/* The system's interpreter, linked again from its static library. */
#define PYTHON                                                                                               \
    "echo 'int Py_BytesMain(int, char **); int main(int n, char **v) { return Py_BytesMain(n, v); }' "       \
    ">main.c\n"                                                                                              \
    "/usr/bin/python3 -c 'import sysconfig; print(\"cc -O2 -no-pie -o program help.c main.c "                \
    "{LIBPL}/{LIBRARY} {MODLIBS} {LIBS} {SYSLIBS}\".format(**sysconfig.get_config_vars()))' >build.sh"

/* The slowed case repeats its work now and then, as often as the file `percent` says. */
#define SNAPPY                                                                                               \
    "cp -r \"$SNAPPY_SOURCE\"/* .\n"                                                                         \
    "rm -rf build\n"                                                                                         \
    "sed -i -e '1i #include <fstream>' -e '/^void BM_UFlat(/,/^}/s/for (auto s : state)/"                    \
    "int percent = 100, owed = 0; if (file_index == 0) std::ifstream(\"percent\") >> percent; "              \
    "& for (owed += percent; owed >= 100; owed -= 100)/' snappy_benchmark.cc\n"                              \
    "echo 'target_sources(snappy_benchmark PRIVATE help.c)' >>CMakeLists.txt\n"                              \
    "echo 'cmake -B build -DCMAKE_BUILD_TYPE=Release -DSNAPPY_BUILD_TESTS=OFF "                              \
    "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_RUNTIME_OUTPUT_DIRECTORY=\"$PWD\"\n"                       \
    "cmake --build build --target snappy_benchmark' >build.sh\n"                                             \
    "echo 'set_target_properties(snappy_benchmark PROPERTIES OUTPUT_NAME program)' >>CMakeLists.txt"

/* `program` serves only to show that the edit moved the hot code. */
#define RUST                                                                                                 \
    "cp '" PEERS_SOURCE "'/rust/* .\n"                                                                       \
    "echo 'rm -f target/release/deps/benches-*; cargo bench --no-run\n"                                      \
    "find target -name \"benches-*\" -type f -executable -exec cp {} program \\;' >build.sh"

const Workload workloads[] = {
    {.name = "zlib",
     .command = "./program input",
     .threshold = "1%",
     .budget = "10s",
     .sources = SMALL_PROGRAM("deflate.c", "-l:libz.a"),
     .hot = "deflate$",
     .work = WORDS("'$((PERCENT * 800))'") " >input",
     .sizes = {0, 2, 5, 10},
     .size_count = 4},
    {.name = "snappy",
     .command = "./program --benchmark_format=json",
     .threshold = "5%",
     .budget = "10m",
     .sources = SNAPPY,
     .hot = "snappy::(internal::CompressFragment|RawUncompress)",
     .work = "echo $PERCENT >percent",
     .slowed_case = "BM_UFlat/0",
     .sizes = {0, 10},
     .size_count = 2},
    {.name = "sort",
     .command = "./program input",
     .threshold = "1%",
     .budget = "10s",
     .sources = SMALL_PROGRAM("sort.c", ""),
     .hot = "merge_sort",
     .work = WORDS("'$((PERCENT * 1200))'") " >input",
     .sizes = {0, 2, 5, 10},
     .size_count = 4},
    {.name = "python",
     .command = "./program -IS loop.py",
     .threshold = "1%",
     .budget = "10s",
     .sources = PYTHON,
     .hot = "_PyEval_EvalFrameDefault",
     .work = "printf 'd = {}\\nfor i in range(%d): d[i %% 5000] = d.get(i %% 5000, 0) + i\\n' "
             "$((PERCENT * 3000)) >loop.py",
     .sizes = {0, 2, 5, 10},
     .size_count = 4},
    {.name = "go",
     .command = "go test -bench .",
     .threshold = "2%",
     .budget = "20s",
     .sources = "cp '" PEERS_SOURCE "'/go/*.go .\n"
                "go mod init work\n"
                "echo 'go test -c -o program' >build.sh",
     .hot = "work\\.(Sort|Matrix)$",
     .work = "sed -i \"s/^const sortPasses = .*/const sortPasses = $((PERCENT / 4))/\" work.go",
     .slowed_case = "BenchmarkSort",
     .build = "true",
     .peer = &peer_go,
     .sizes = {0, 4},
     .size_count = 2},
    {.name = "pytest",
     .command = PYTEST,
     .threshold = "2%",
     .budget = "60s",
     .sources = "cp '" PEERS_SOURCE "'/pytest/*.py .",
     .hot = "",
     .work = "sed -i \"s/^SORT_PASSES = .*/SORT_PASSES = $((PERCENT / 4))/\" work.py",
     .slowed_case = "test_sort",
     .build = "true",
     .peer = &peer_pytest,
     .sizes = {0, 4},
     .size_count = 2},
    {.name = "rust",
     .command = "cargo bench",
     .threshold = "2%",
     .budget = "60s",
     .sources = RUST,
     .hot = "work::(sort|matrix)",
     .work = "sed -i \"s/^const SORT_PASSES: .*/const SORT_PASSES: usize = $((PERCENT / 4));/\" work.rs",
     .slowed_case = "sort",
     /* Each side starts with a copy of the compiled dependencies. */
     .build = "cp -a \"$STAMPS/repo/target\" . && rm -rf target/release/.fingerprint/work-* && cargo bench "
              "--no-run",
     .sizes = {0, 4},
     .size_count = 2},
    {.name = "vitest",
     .command = "npx vitest bench",
     .threshold = "2%",
     .budget = "120s",
     .sources = "cp '" PEERS_SOURCE "'/js/*.js .\n"
                "echo '{\"type\": \"module\"}' >package.json",
     .hot = "",
     .work = "sed -i \"s/^const SORT_PASSES = .*/const SORT_PASSES = $((PERCENT / 4));/\" work.js",
     .slowed_case = "sort",
     .build = "ln -s \"$STAMPS/node_modules\" .",
     .sizes = {0, 4},
     .size_count = 2},
    {0},
};

double workload_threshold(const Workload *workload) {
    return g_ascii_strtod(workload->threshold, NULL) / 100;
}
