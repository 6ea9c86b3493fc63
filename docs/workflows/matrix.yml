# A measuring job for each of the config's `variants` and `shards`, and one comment and status for them all.
# Require the status `benchgate`. A fork's token cannot set it, so a fork needs `/ok to test SHA`.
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
  authorize:
    name: Authorize
    # If the config has its own approval-phrase, look for that here.
    if: >-
      (github.event_name != 'issue_comment' && (github.event.action != 'edited' || github.event.changes.base) &&
      (github.event_name != 'pull_request' || github.event.pull_request.head.repo.id == github.event.repository.id)) ||
      (github.event.issue.pull_request &&
      (contains(github.event.comment.body, '/benchgate') || contains(github.event.comment.body, '/ok')))
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      statuses: write # the required check
      pull-requests: write # the comment
      issues: write # reactions to commands
    outputs:
      run: ${{ steps.gate.outputs.run }}
      sha: ${{ steps.gate.outputs.sha }}
      base: ${{ steps.gate.outputs.base }}
      parts: ${{ steps.gate.outputs.parts }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: gate
        uses: OWNER/benchgate@v0.1.0 # zizmor: ignore[unpinned-uses] a commit id is safer than this tag
        with:
          stage: authorize

  # Only this job runs the pull request's code, so it gets no secret and no token that can write.
  measure:
    name: Measure ${{ matrix.variant }} ${{ matrix.shard }}
    needs: authorize
    if: needs.authorize.outputs.run == 'true'
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      pull-requests: read # regressions that were accepted
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.authorize.outputs.parts) }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # Set up your toolchain here.
      - uses: OWNER/benchgate@v0.1.0 # zizmor: ignore[unpinned-uses] a commit id is safer than this tag
        continue-on-error: true # the status carries the verdict
        with:
          stage: measure
          sha: ${{ needs.authorize.outputs.sha }}
          base: ${{ needs.authorize.outputs.base }}
          variant: ${{ matrix.variant }} # commands see it as $BENCHGATE_VARIANT
          shard: ${{ matrix.shard }}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: benchgate-report-${{ matrix.id }}
          path: ${{ runner.temp }}/benchgate-report
          overwrite: true

  publish:
    name: Publish
    needs: [authorize, measure]
    if: always() && needs.authorize.outputs.run == 'true'
    runs-on: ubuntu-24.04
    permissions:
      contents: write # the branch benchgate-baselines, after a merge
      statuses: write # the required check
      pull-requests: write # the comment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        continue-on-error: true # a missing report becomes an error status
        with:
          pattern: benchgate-report-*
          path: ${{ runner.temp }}/benchgate-report
      - uses: OWNER/benchgate@v0.1.0 # zizmor: ignore[unpinned-uses] a commit id is safer than this tag
        with:
          stage: publish
          sha: ${{ needs.authorize.outputs.sha }}
          base: ${{ needs.authorize.outputs.base }}
