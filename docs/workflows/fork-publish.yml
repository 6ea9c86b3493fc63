# The second of the fork-safe pair. It publishes what the first measured, and does the whole job for comment
# commands, the merge queue and merges. Require the status `benchgate`.
name: Performance

on: # zizmor: ignore[dangerous-triggers] under workflow_run no pull request is checked out or run; its report is data
  workflow_run:
    workflows: [Performance (measure)]
    types: [requested, completed]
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
  # Sets the status to pending when the first workflow starts, and publishes its report when it ends.
  report:
    name: Report
    if: github.event_name == 'workflow_run' && github.event.workflow_run.display_title != 'Nothing to measure'
    runs-on: ubuntu-24.04
    permissions:
      actions: read # the first workflow's report
      contents: read
      statuses: write # the required check
      pull-requests: write # the comment
    concurrency:
      group: benchgate-report-${{ github.event.workflow_run.head_sha }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - if: github.event.action == 'completed'
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        continue-on-error: true # a missing report becomes an error status
        with:
          pattern: benchgate-report-*
          path: ${{ runner.temp }}/benchgate-report
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - uses: OWNER/benchgate@v0.1.0 # zizmor: ignore[unpinned-uses] a commit id is safer than this tag
        with:
          stage: ${{ github.event.action == 'completed' && 'publish' || 'authorize' }}

  authorize:
    name: Authorize
    # If the config has its own approval-phrase, look for that here.
    if: >-
      (github.event_name != 'issue_comment' && github.event_name != 'workflow_run') ||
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
    name: Measure
    needs: authorize
    if: needs.authorize.outputs.run == 'true'
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      pull-requests: read # regressions that were accepted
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
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: benchgate-report-1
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
