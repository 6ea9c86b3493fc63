# The first of the fork-safe pair: it runs a pull request's code, and holds no token that can write.
# The second finds it by this name.
name: Performance (measure)
# That workflow ignores runs titled 'Nothing to measure'. Others keep the pull request's title.
run-name: ${{ github.event.action == 'edited' && !github.event.changes.base && 'Nothing to measure' || '' }}

on:
  pull_request:
    types: [opened, synchronize, reopened, edited] # edited, for a new target branch

permissions: {}

jobs:
  measure:
    name: Measure
    if: github.event.action != 'edited' || github.event.changes.base
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      pull-requests: read # regressions that were accepted
    concurrency:
      group: benchgate-measure-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # Set up your toolchain here.
      - uses: OWNER/benchgate@v0.1.0 # zizmor: ignore[unpinned-uses] a commit id is safer than this tag
        continue-on-error: true # the status carries the verdict
        with:
          stage: measure
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: benchgate-report-1
          path: ${{ runner.temp }}/benchgate-report
          overwrite: true
