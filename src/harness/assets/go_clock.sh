#!/bin/sh
# go_clock.sh GO test ARGUMENT...: runs that command with the timer of go_clock.go, which lies beside this file.
# The timer is an internal of Go's, so the command runs unchanged unless its source is as expected.
folder=${0%/*} go=$1
shift 2
{ read -r root && read -r modules && read -r flags; } <<END
$("$go" env GOROOT GOMODCACHE GOFLAGS)
END
source=$root/src/testing/benchmark.go
# go test strips the names of functions, which a profile needs. A later -ldflags replaces this one.
case $flags in
*-ldflags*) ;;
*) set -- -ldflags=-s=false "$@" ;;
esac
# Go takes one overlay, and none for a toolchain that it has downloaded.
case "$root$folder $flags" in
"$modules"/* | *[\"\\]* | *-overlay*) exec "$go" test "$@" ;;
esac

if awk '
  /^package testing$/ { $0 = $0 "; import (benchgateSyscall \"syscall\"; benchgateUnsafe \"unsafe\")"; packages++; print; next }
  /^[\t ]*b\.start = [A-Za-z.]*Now\(\)$/ { $0 = $0 "; benchgateStart()"; starts++; print; next }
  /^[\t ]*b\.result = BenchmarkResult\{.*\}$/ { $0 = $0 "; benchgateCover()"; results++ }
  /^[\t ]*d := b\.benchTime\.d$/ { $0 = $0 "; d = benchgateRun(b, d)" }
  sub(/[A-Za-z.]*Since\(b\.start\)$/, "benchgateSince(&)") { stops++; print; next }
  /b\.start[^A-Z]|b\.start$/ { others++ }
  { print }
  END { exit !(packages && starts && stops && results && !others) }
' "$source" "$folder/go_clock.go" >"$folder/benchmark.go"; then
  printf '{"Replace": {"%s": "%s"}}\n' "$source" "$folder/benchmark.go" >"$folder/overlay.json"
  exec "$go" test -overlay="$folder/overlay.json" "$@"
fi
exec "$go" test "$@"
