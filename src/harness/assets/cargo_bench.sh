#!/bin/sh
# Gives each of cargo's bench executables its own flags, and starts them without cargo after the first time.
#   keep CARGO...    runs cargo, and notes how it starts each executable
#   again CARGO...   starts them so again, or runs cargo if that first run failed
#   run PROGRAM...   is cargo's runner
# To select, BENCHGATE_FILTER has a regex for Criterion, and BENCHGATE_SELECTED a name on each line for libtest.
folder=${0%/*}/cargo
filter=${BENCHGATE_FILTER-} names=${BENCHGATE_SELECTED-}
newline='
'

# Prints shell text: the arguments as one command or, with none, a line that exports each variable.
quote() {
  awk -v q="'" 'function word(text) {
    gsub(q, q "\"" q "\"" q, text); gsub("\n", q "\"$newline\"" q, text); return q text q
  }
  BEGIN {
    for (i = 1; i < ARGC; i++) printf "%s%s", word(ARGV[i]), (i + 1 < ARGC ? " " : "\n")
    if (ARGC == 1) for (name in ENVIRON) if (name ~ /^[A-Za-z_][A-Za-z0-9_]*$/) print "export " name "=" word(ENVIRON[name])
  }' "$@"
}

# Criterion has taken fractions of a second for as long as it has had --exact. Version 0.5 holds the text of its
# help, but refuses --help.
find_kind() {
  kind=other
  if grep -qa warm-up-time "$1"; then
    grep -qa 'benchmarks that exactly match' "$1" && kind=criterion || kind=criterion-whole-seconds
  elif grep -qa RUST_TEST_THREADS "$1"; then
    kind=libtest
  fi
}

start() {
  case $kind in
  criterion*)
    [ "$kind" = criterion ] && warm=0.01 time=0.04 || warm=1 time=1
    for setting in warm-up-time=$warm measurement-time=$time sample-size=10 nresamples=100; do
      case " $* " in *" --${setting%=*}"[\ =]* | *" --quick "*) ;; *) set -- "$@" "--$setting" ;; esac
    done
    case " $* " in *" --noplot "* | *" -n "*) ;; *) set -- "$@" --noplot ;; esac
    [ -z "$filter" ] || set -- "$@" "$filter"
    ;;
  libtest)
    set -f
    IFS=$newline
    # shellcheck disable=SC2086
    [ -z "$names" ] || set -- "$@" --exact $names
    ;;
  esac
  unset BENCHGATE_FILTER BENCHGATE_SELECTED BENCHGATE_KEEP
  exec "$@"
}

# Only the variables that cargo set are noted, since the others differ from round to round.
note() {
  # Criterion would ask cargo for this folder in every process.
  if [ "${kind%%-*}" = criterion ] && [ -z "${CRITERION_HOME-}${CARGO_TARGET_DIR-}" ]; then
    target=$("${CARGO:-cargo}" metadata --format-version 1 --no-deps |
      sed -n 's/.*"target_directory":"\([^"\\]*\)".*/\1/p')
    [ -z "$target" ] || export CRITERION_HOME="$target/criterion"
  fi
  number=1000
  while [ -e "$folder/$number.sh" ]; do number=$((number + 1)); done
  {
    echo "kind=$kind"
    echo "$(quote cd "$PWD") || exit"
    quote | grep -vxFf "$folder/variables"
    quote set -- "$@"
  } >"$folder/$number.sh"
}

# An executable may take long to set up benchmarks that it then leaves out. One that cannot list them is run.
has_selected() {
  [ "$kind" != other ] || return 0
  if [ ! -e "$kept.list" ]; then
    list=$("$1" --bench --list 2>/dev/null) && list=$(printf '%s\n' "$list" | sed -nE 's/: bench(mark)?$//p') ||
      list='?'
    printf '%s\n' "$list" >"$kept.list"
  fi
  grep -qE -e "$filter" -e '^\?$' "$kept.list"
}

# A selection takes the place of the first run's filters, so the arguments are those after this run's `--`.
start_again() {
  own=
  if [ -n "$filter" ]; then
    while [ $# -gt 0 ] && [ "$1" != -- ]; do shift; done
    [ $# -le 1 ] || { shift && own=$(quote "$@"); }
  fi
  # shellcheck disable=SC1090
  . "$kept"
  if [ -n "$filter" ]; then
    has_selected "$1" || exit 0
    eval "set -- \"\$1\" $own --bench"
  fi
  start "$@"
}

verb=$1
shift
case $verb in
keep)
  rm -rf "$folder" && mkdir "$folder" && quote >"$folder/variables" || exit
  BENCHGATE_KEEP=1 "$@" || exit
  : >"$folder/complete"
  ;;
again)
  if [ ! -e "$folder/complete" ] || [ ! -e "$folder/1000.sh" ]; then exec "$@"; fi
  for kept in "$folder"/*.sh; do (start_again "$@") || exit; done
  ;;
run)
  find_kind "$1"
  [ -z "${BENCHGATE_KEEP-}" ] || note "$@"
  start "$@"
  ;;
esac
