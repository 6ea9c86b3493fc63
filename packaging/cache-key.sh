#!/usr/bin/env bash
# Prints the action's outputs for its cache of kept builds: an empty folder, and the key.
# A key only finds likely builds. benchgate checks each against all that went into it.
#
#   GATE_CONFIG, GATE_NAME, GATE_VARIANT, GATE_SHARD   the action's inputs
#   GATE_BASE                                          the action's input base
#   GITHUB_EVENT_NAME, GITHUB_REF, GITHUB_SHA, RUNNER_TEMP, ImageOS, ImageVersion
set -euo pipefail

# The first parent of a test merge or a merge group is its base. A shallow clone hides it from rev-parse.
base=${GATE_BASE:-}
if [[ $GITHUB_EVENT_NAME == push && $GITHUB_REF != refs/heads/pull-request/* ]]; then
  base=$GITHUB_SHA
elif [[ -z $base ]]; then
  base=$(git -c safe.directory="$PWD" cat-file commit "$GITHUB_SHA" | sed -n '2s/^parent //p') || true
fi

kind=$({
  printf '%s\n' "${GATE_CONFIG:-}" "${GATE_NAME:-}" "${GATE_VARIANT:-}" "${GATE_SHARD:-}" \
    "${ImageOS:-}" "${ImageVersion:-}" "$(uname -m)"
  sed -En '/^$/q; /^(model|flags|Features|CPU part)/p' /proc/cpuinfo
} | sha256sum)

folder=$RUNNER_TEMP/benchgate-builds
rm -rf -- "$folder"
echo "folder=$folder"
echo "key=benchgate-${kind:0:16}-$base"
