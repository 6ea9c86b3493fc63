#!/usr/bin/env bash
# side.sh NAME HOT_FUNCTIONS: commits the folder `repo`, tags it NAME, and leaves a built copy in the folder NAME.
# `sh build.sh` there must make `program`, and link help.c, help.go or help.rs before the hot code. HOT_FUNCTIONS is a regex.
# Every side but `base` also gets a new harmless edit, which moves each hot function within its 64-byte line.
# A Python or JavaScript project has no build and no HOT_FUNCTIONS. Its edit is a new function in work.py or work.js.
set -euo pipefail
name=$1 hot=$2
export GIT_CONFIG_GLOBAL=/dev/null CCACHE_BASEDIR=$PWD/repo
cd repo

# The edit is a longer help text, in a function that is never called. The linker puts cold code first, so
# it also moves the functions that a profile has marked as hot.
build() {
  if [[ -f go.mod ]]; then
    # Go's linker would drop a function that nothing names.
    printf 'package work\nimport "os"\nfunc init() {\nputs := os.Stderr.WriteString\nif len(os.Args) == 0 {\n%s\n}\n}\n' "$(<../help)" >help.go
  elif [[ -f Cargo.toml ]]; then
    printf '#[inline(never)]\npub fn help() {\nlet puts = |text| println!("{text}");\n%s\n}\n' "$(<../help)" >help.rs
  else
    printf '#include <stdio.h>\n__attribute__((cold)) void print_help(void) {\n%s\n}\n' "$(<../help)" >help.c
  fi
  sh -e build.sh >../build.log 2>&1 || { cat ../build.log >&2 && exit 2; }
}

hot_addresses() {
  nm -C --defined-only "$1" | grep -v '\.cold' | grep -E " [tT] ($hot)" | sort -k 3 | cut -d ' ' -f 1
}

has_moved() {
  local before after i
  mapfile -t before < <(hot_addresses ../base/program)
  mapfile -t after < <(hot_addresses program)
  ((${#before[@]} > 0 && ${#before[@]} == ${#after[@]})) || return 1
  for i in "${!before[@]}"; do
    (((0x${after[i]} - 0x${before[i]}) % 64)) || return 1
  done
  # No two trials share a layout.
  ! grep -qsxF "${after[*]}" ../layouts && echo "${after[*]}" >>../layouts
}

if [[ $name == base ]]; then
  git init -q
  printf '%s\n' /program '*.o' /build /target >.git/info/exclude
  rm -f ../layouts
  echo '    puts("Options:");' >../help
  [[ -z $hot ]] || build
elif [[ -f work.js ]]; then
  sed -i "/^export const jobs/i export const help_$name = () => 'Option $name';" work.js
elif [[ -z $hot ]]; then
  sed -i "/^class Node/i def help_$name() -> str:\n    return 'Option $name'\n\n" work.py
else
  for ((tries = 0; ; tries++)); do
    ((tries < 20)) || { echo "no edit moved $hot" >&2 && exit 2; }
    echo "    puts(\"Option $(wc -l <../help)\");" >>../help
    build
    ! has_moved || break
  done
fi

# With this, a later build can show that it made the same program.
[[ -z $hot ]] || sha256sum program >program.sha256
git add -A
git -c user.name=bench -c user.email=bench@example.invalid commit -qm "$name" --allow-empty
git tag -f "$name" >/dev/null
rm -rf "../$name"
mkdir "../$name"
git ls-files -z | xargs -0 cp -P --parents -t "../$name" ${hot:+program}
