#!/usr/bin/env bash
# guards.sh BENCHGATE [--harmless] RUNS, in an empty folder: what `mode: auto` must not hide, and must not invent.
# In every run, the head also has a new harmless edit that moves the hot code.
set -euo pipefail
here=$(dirname "$(realpath "$0")") benchgate=$1 runs=${*: -1}
rm -rf repo
mkdir repo
cp "$here/subject.c" repo
echo 'cc -O2 -pthread -o program help.c subject.c' >repo/build.sh

# side NAME TRAITS
side() {
  echo "$2" >repo/traits
  "$here/side.sh" "$1" 'compute|walk'
}

# gate TITLE BASE_TRAITS HEAD_TRAITS RUNS
gate() {
  local failures=0 errors=0 in_lockstep=0 status run lock=$PWD/lock
  side base "$2"
  for ((run = 0; run < $4; run++)); do
    side edit "$3"
    status=0
    (cd repo && "$benchgate" run --base base --head edit --build 'sh -e build.sh && sha256sum -c program.sha256' \
      -- ./program "$lock") >output 2>&1 || status=$?
    failures=$((failures + (status == 1))) errors=$((errors + (status > 1)))
    in_lockstep=$((in_lockstep + $(grep -c 'times, at once on one core' output || true)))
  done
  echo "| $1 | $failures of $4 | $errors | $in_lockstep |"
}

echo '| The head | Failed | Errors | Ended in lockstep |'
echo '|-|-:|-:|-:|'
if [[ $2 != --harmless ]]; then
  gate 'adds a sleep' '' sleep "$runs"
  gate 'loses a thread' thread '' "$runs"
  gate 'adds file syncs' '' sync "$runs"
  gate 'takes 50% more memory' '' memory "$runs"
  gate 'walks a matrix by column' '' column "$runs"
fi
gate 'only moves code, and holds a lock file' lock lock "$runs"
gate 'only moves code, and holds a port' port port "$runs"

neighbours=()
trap 'kill "${neighbours[@]}"' EXIT
for core in $(seq 0 $(($(nproc) - 1))); do
  while true; do
    timeout "0.$((RANDOM % 9 + 1))" taskset -c "$core" gzip -1 </dev/urandom >/dev/null || sleep "0.$((RANDOM % 9 + 1))"
  done &
  neighbours+=($!)
done
gate 'only moves code, beside a neighbour that comes and goes on every core' '' '' $((10 * runs))
