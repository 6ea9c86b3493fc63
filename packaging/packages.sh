# shellcheck shell=bash
# The Debian and Ubuntu packages that a build needs. For scripts to source.

# shellcheck disable=SC2034
build_packages=(build-essential cmake ninja-build pkg-config git libglib2.0-dev libyaml-dev libcjson-dev
  libcurl4-openssl-dev libexpat1-dev libcsv-dev zlib1g-dev)

# Installs those of the packages that are missing. On other distributions it does nothing.
need() {
  local missing=() package sudo=()
  command -v dpkg-query >/dev/null || return 0
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${sudo[@]}" apt-get update -qq >&2 &&
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}
