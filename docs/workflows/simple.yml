# The gate for a repository whose pull requests come from its own branches. Require the status `benchgate`.
# A fork's token cannot set that status; for forks, use the fork-safe pair.
name: Performance

on:
  pull_request:
    types: [opened, synchronize, reopened, edited] # edited, for a new target branch
  merge_group:
  issue_comment:
    types: [created]
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      pr:
        description: A pull request to gate. Leave it empty to gate the chosen branch, or to record the default one.

permissions: {}

jobs:
  gate:
    name: Gate
    # If the config has its own approval-phrase, look for that here.
    if: >-
      (github.event_name == 'pull_request' && (github.event.action != 'edited' || github.event.changes.base)) ||
      github.event_name == 'merge_group' || inputs.pr ||
      (github.event.issue.pull_request &&
      (contains(github.event.comment.body, '/benchgate') || contains(github.event.comment.body, '/ok')))
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      statuses: write # the required check
      pull-requests: write # the comment
      issues: write # reactions to commands
    # A push cancels the run for the one before. A comment cancels nothing.
    concurrency:
      group: benchgate-${{ github.event.pull_request.number || github.run_id }}
      cancel-in-progress: true
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # Set up your toolchain here.
      - uses: OWNER/benchgate@v0.1.0 # zizmor: ignore[unpinned-uses] a commit id is safer than this tag

  refresh:
    name: Refresh baselines
    if: github.event_name == 'push' || (github.event_name == 'workflow_dispatch' && !inputs.pr)
    runs-on: ubuntu-24.04
    permissions:
      contents: write # the branch benchgate-baselines
      statuses: write # a branch that is gated by hand
      pull-requests: write # a new step is reported on the pull request that brought it
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # Set up your toolchain here.
      - uses: OWNER/benchgate@v0.1.0 # zizmor: ignore[unpinned-uses] a commit id is safer than this tag
