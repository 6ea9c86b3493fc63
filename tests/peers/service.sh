#!/usr/bin/env bash
# service.sh BENCHGATE [--harmless] RUNS [GENERATOR...], in an empty folder: gates edits to a Node server under wrk and
# autocannon, with a config's default threshold and budget. Times are of the whole `benchgate run`.
set -euo pipefail
here=$(dirname "$(realpath "$0")") benchgate=$1 only_harmless=
[[ $2 != --harmless ]] || { only_harmless=yes && shift; }
runs=$2 generators=("${@:3}")
((${#generators[@]})) || generators=(wrk autocannon)
export GIT_CONFIG_GLOBAL=/dev/null PATH=$PWD/node_modules/.bin:$PATH
declare -A commands=([wrk]='wrk --latency -d1s' [autocannon]='autocannon -d1')

# gate GENERATOR TITLE SED_SCRIPT. In the script, RUN stands for the number of the run.
gate() {
  local -A verdicts=([fail]=0 [pass]=0 [inconclusive]=0)
  local run started verdict times=()
  for ((run = 0; run < runs; run++)); do
    sed "${3//RUN/$run}" "$here/server.js" >server.js
    ! git diff --quiet || { echo "the edit changed nothing: $3" >&2 && exit 2; }
    started=$SECONDS
    "$benchgate" run --base main --budget 10m --json ../report.json --serve 'node server.js' --ready /health \
      -- "${commands[$1]} http://127.0.0.1:\$PORT/" >../output 2>&1 || (($? == 1)) || { cat ../output >&2 && exit 2; }
    times+=($((SECONDS - started)))
    # The report's first verdict is that of the whole run.
    verdict=$(grep -m 1 '"verdict"' ../report.json | cut -d '"' -f 4)
    verdicts[$verdict]=$((verdicts[$verdict] + 1))
  done
  echo "| $1 | $2 | ${verdicts[fail]} | ${verdicts[pass]} | ${verdicts[inconclusive]} |" \
    "$(printf '%s\n' "${times[@]}" | sort -n | xargs) |"
}

rm -rf repo
git init -q -b main repo
cd repo
cp "$here/server.js" .
git add .
git -c user.name=bench -c user.email=bench@example.invalid commit -qm base

echo '| Generator | The head | Failed | Passed | Inconclusive | Seconds |'
echo '|-|-|-:|-:|-:|-|'
for generator in "${generators[@]}"; do
  if [[ ! $only_harmless ]]; then
    gate "$generator" 'answers with 71 items in place of 60' 's/ITEMS = 60/ITEMS = 71/'
    gate "$generator" 'stalls one request in 50 for 15 ms' \
      '/^    answer(res);/i if (served % 50 === 0) return void setTimeout(answer, 15, res);'
    gate "$generator" 'fails one request in 100' \
      '/^    answer(res);/i if (served % 100 === 0) return void res.writeHead(500).end();'
  fi
  gate "$generator" 'renames a variable and adds a route' \
    's/\bbody\b/textRUN/g; /"\/health"/a if (req.url === "/version") return res.end("1.RUN");'
done
