#!/bin/sh
# Sets up a gate in a scratch repository with the benchgate on the path, which must then pass a harmless
# change, fail a slowdown, and survive a pattern that is too deep for an old PCRE. It needs only git.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export HOME="$work" XDG_CACHE_HOME="$work/cache" GIT_CONFIG_NOSYSTEM=1

commit() {
  git add -A
  git -c user.name=test -c user.email=test@example.invalid commit -q -m "$1"
}

git init -q -b main "$work/project"
cd "$work/project"
echo 'echo BenchmarkParse 1000 250.0 ns/op' >bench.sh
commit 'Add a benchmark'
benchgate init -- sh bench.sh
commit 'Add the gate'

echo 'A harmless change' >README
benchgate run

sed -i s/250/300/ bench.sh
status=0
benchgate run || status=$?
test $status = 1

{ echo start && seq 160000 && echo took 12; } >"$work/log"
benchgate parse --pattern 'start(.|\n)*?took (?<value>\d+)' "$work/log" 2>"$work/refusal" ||
  grep 'takes too long' "$work/refusal"
