#!/usr/bin/env bash
# Builds this machine's release archive, on Debian or Ubuntu, and prints its path.
#
#   make-archive.sh CJSON_SOURCE OUTPUT_FOLDER [CMAKE_OPTION...]
#
# CJSON_SOURCE is what `apt-get source cjson` unpacks. The binary may need no glibc newer than
# NEWEST_GLIBC, which defaults to that of Ubuntu 22.04.
set -euo pipefail
exec 3>&1 >&2

die() {
  echo "make-archive.sh: $*" >&2
  exit 2
}

check_portable() {
  local needed newest limit=${NEWEST_GLIBC:-2.35}
  needed=$(objdump -p "$1" | awk '$1 == "NEEDED" && $2 !~ /^(libcurl|libc|libm)\.so|^ld-linux/ { print $2 }')
  [[ -z $needed ]] || die "$1 needs shared libraries that users are not told to install: $needed"
  newest=$(objdump -T "$1" | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -n 1)
  printf '%s\n' "$newest" "GLIBC_$limit" | sort -CV ||
    die "$1 needs $newest, which is newer than $limit; build on an older distribution"
}

# The notice of each library that the linker took code from, and the licences that those refer to.
add_notices() {
  local folder=$1 archive package
  mkdir -p "$folder"
  cp "$cjson/LICENSE" "$folder/cjson.txt"
  cp /usr/share/common-licenses/{LGPL-2,LGPL-2.1,GPL-2,Apache-2.0} "$folder"
  while read -r archive; do
    package=$(dpkg-query -S "$(realpath "$archive")" | cut -d: -f1) ||
      die "no package owns $archive, so its licence is unknown"
    cp "/usr/share/doc/$package/copyright" "$folder/$package.txt"
    dpkg-query -W -f '${Package}: built from ${source:Package} ${source:Version}\n' "$package"
  done < <(grep -oE '^/[^ (]*\.a\(' "$work/build/link.map" | tr -d '(' | grep -vE '/(libc_nonshared|libgcc)\.a' |
    sort -u) >"$work/linked"
  cat - "$work/linked" >"$folder/README.txt" <<'NOTICE'
benchgate is linked statically with cJSON and with the packages below. GLib and libcsv are under the LGPL.
Their source is published beside this archive, in library-sources.tar. To link with your own version of
one, install it and run packaging/make-archive.sh from benchgate's source.

NOTICE
}

(($# >= 2)) || die "usage: make-archive.sh CJSON_SOURCE OUTPUT_FOLDER [CMAKE_OPTION...]"
[[ -f $1/cJSON.c ]] || die "'$1' holds no cJSON.c"
cjson=$(realpath "$1")
mkdir -p "$2"
output=$(realpath "$2")
shift 2
cd "$(dirname "$0")/.."
# shellcheck source=packaging/packages.sh
source packaging/packages.sh
need "${build_packages[@]}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake -S . -B "$work/build" -G Ninja -DCMAKE_BUILD_TYPE=Release -DBENCHGATE_CJSON_SOURCE="$cjson" "$@"
cmake --build "$work/build"
name=$("$work/build/benchgate" --version | tr ' ' -)-linux-$(uname -m)
cmake --install "$work/build" --strip --prefix "$work/$name"
check_portable "$work/$name/bin/benchgate"
# The binary carries these, and they run inside the project's own processes.
for embedded in "$work"/build/src/inject/{*.so,benchgate_stand_in}; do
  check_portable "$embedded"
done
add_notices "$work/$name/share/doc/benchgate/licenses"
tar -czf "$output/$name.tar.gz" -C "$work" --sort=name --owner=0 --group=0 --numeric-owner "$name"
echo "$output/$name.tar.gz" >&3
