#!/usr/bin/env bash
# Runs the tracer inside the fake CUDA program and compares whole traces.
# Usage: test_inject.sh TRACER FAKE_CUDA FAKE_CUPTI
set -euo pipefail
export CUDA_INJECTION64_PATH=$1 BENCHGATE_TRACE_DIR=traces
fake_cuda=$2 fake_cupti=$3
unset BENCHGATE_CUPTI
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
failures=0

fail() {
    echo "FAILED: $1"
    failures=$((failures + 1))
}

trace() {
    rm -rf traces && mkdir traces
    "$fake_cuda" "$@"
}

# expect TITLE LINE...: the traces hold exactly these lines, with | for a tab.
expect() {
    diff <(printf '%s\n' "${@:2}" | tr '|' '\t') <(cat traces/*.trace) || fail "$1"
}

# expect_error TITLE PATTERN: the trace is whole, and has an error that matches.
expect_error() {
    { grep -q "^error"$'\t'".*$2" traces/*.trace && [[ $(tail -n 1 traces/*.trace) == end ]]; } ||
        fail "$1: $(cat traces/*.trace)"
}

no_transfers=('copy|0|0|0' 'memset|0|0|0')
one_kernel=(start 'kernel|1|5|a' "${no_transfers[@]}" end)

trace kernel b 2 100 kernel a 1 7 kernel b 1 50 copy 2 3000000000 10 peer 1 5 1 memset 3 16 2
expect "totals, in 64 bits" start 'kernel|1|7|a' 'kernel|3|250|b' 'copy|3|6000000005|21' 'memset|3|48|6' end
[[ $(ls traces) =~ ^[0-9]+-[A-Za-z0-9]+\.trace$ ]] || fail "the file's name"

trace
expect "no GPU work" start "${no_transfers[@]}" end

trace kernel a 100000 3 copy 100000 1 1
expect "many buffers" start 'kernel|100000|300000|a' 'copy|100000|100000|100000' 'memset|0|0|0' end

seq -f 'kernel k%04g 1 2' 2000 -1 1 | sed p >script
trace file script
mapfile -t kernels < <(seq -f 'kernel|2|4|k%04g' 2000)
expect "many names" start "${kernels[@]}" "${no_transfers[@]}" end

trace kernel _Z4fillPfi 1 1 kernel _ZL4fillPfi 1 2 kernel f 1 1 kernel _Zbroken 1 1 \
    kernel $'x\ty\nend' 1 1 kernel '' 1 1
expect "names" start 'kernel|1|1|(unnamed)' 'kernel|1|1|_Zbroken' 'kernel|1|1|f' \
    'kernel|2|3|fill(float*, int)' 'kernel|1|1|x?y?end' "${no_transfers[@]}" end

trace kernel a 1 5 _exit
expect "no end marker without exit handlers" start

trace kernel a 1 5 reset kernel a 1 5
expect "a device reset" start 'kernel|2|10|a' "${no_transfers[@]}" end

trace kernel a 1 5 fork chdir /
expect "a forked child, and a change of directory" "${one_kernel[@]}"
"$fake_cuda" kernel a 1 5
expect "a file for each process" "${one_kernel[@]}" "${one_kernel[@]}"

trace drop 3 reset drop 4
expect_error "dropped records" "7 records were dropped"
trace unfinished a
expect_error "unfinished work" "1 GPU operations have no time"
FAKE_CUPTI_FAIL=cuptiSubscribe:39 trace kernel a 1 5
expect_error "another subscriber" "error 39: another profiler is attached"
trace kernel a 2 5 profile kernel a 3 5
expect_error "a profiler that starts later" "3 kernel launches left no record, as when torch.profiler"
capture=(call cuStreamBeginCapture_v2 0 call cuLaunchKernelEx 0 call cuStreamEndCapture 0)
trace kernel a 1 5 call cuLaunchKernel 1 "${capture[@]}"
expect "launches that fail or are captured need no record" "${one_kernel[@]}"
trace "${capture[@]}" profile kernel a 1 5
expect_error "a profiler after a capture" "1 kernel launches left no record"
for function in GetVersion Enable{Callback,Domain} Activity{RegisterCallbacks,Enable,GetNextRecord,FlushAll} \
    ActivityGetNumDroppedRecords; do
    FAKE_CUPTI_FAIL=cupti$function:15 trace kernel a 1 5
    expect_error "$function fails" "cupti$function failed with error 15: CUPTI_ERROR_FAKE"
done
for version in 12 140000; do
    FAKE_CUPTI_VERSION=$version trace
    expect_error "version $version" "version $version is not supported"
done

BENCHGATE_CUPTI=$scratch/absent.so trace kernel a 1 5
expect "the program's own CUPTI comes first" "${one_kernel[@]}"
export FAKE_CUDA_LATE_CUPTI=1
BENCHGATE_CUPTI=$fake_cupti trace kernel a 1 5
expect "CUPTI named by the user" "${one_kernel[@]}"
LD_LIBRARY_PATH=$(dirname "$fake_cupti") trace kernel a 1 5
expect "CUPTI on the loader's path" "${one_kernel[@]}"
BENCHGATE_CUPTI=$scratch/absent.so trace
expect_error "a missing library" "cannot load CUPTI: .*absent.so"
BENCHGATE_CUPTI=libm.so.6 trace
expect_error "the wrong library" "has no cuptiGetVersion"
unset FAKE_CUDA_LATE_CUPTI

BENCHGATE_TRACE_DIR='' trace kernel a 1 5
[[ -z $(ls traces) ]] || fail "no folder, no trace"
[[ $(BENCHGATE_TRACE_DIR=absent trace 2>&1) == *"cannot write a GPU trace in 'absent'"* ]] ||
    fail "a missing folder is reported"

exit $((failures > 0))
