name: benchgate
description: Measure a pull request beside its base, test the difference, and report it in a comment and a commit status.
branding: {icon: activity, color: orange}

inputs:
  stage:
    description: authorize, measure or publish. Empty does all that the event calls for, in this job.
    default: ""
  token:
    description: The token for GitHub's API and for fetching. It is withheld from builds and benchmarks.
    default: ${{ github.token }}
  config:
    description: The config's path from the repository's root.
    default: .benchgate.yml
  name:
    description: Gives this gate its own comment and its own status, benchgate/NAME.
    default: ""
  variant:
    description: This job's place in a matrix, from authorize's parts.
    default: ""
  shard:
    description: This job's share of the benchmarks, as I/N, from authorize's parts.
    default: ""
  report:
    description: The folder or .json file that measure writes and publish reads. Empty is benchgate-report in the runner's temporary folder.
    default: ""
  sha:
    description: For measure and publish, authorize's sha. It holds them to that commit if the pull request moves on.
    default: ""
  base:
    description: For measure and publish, authorize's base.
    default: ""
  cache:
    description: With true, measure keeps each merged commit's build in GitHub's cache, and uses it as a base. The default is true on github.com only.
    default: ${{ github.server_url == 'https://github.com' }}

outputs:
  run:
    description: true if there is something to measure, otherwise false.
    value: ${{ steps.ci.outputs.run }}
  sha:
    description: The commit that is judged, and that gets the status.
    value: ${{ steps.ci.outputs.sha }}
  base:
    description: The commit of the target branch that sets the policy.
    value: ${{ steps.ci.outputs.base }}
  pr:
    description: The pull request's number, or empty.
    value: ${{ steps.ci.outputs.pr }}
  command:
    description: The comment command (ok-to-test, run, accept, bisect or help), refresh, or empty.
    value: ${{ steps.ci.outputs.command }}
  filter:
    description: The glob that followed /benchgate run or /benchgate bisect, or empty.
    value: ${{ steps.ci.outputs.filter }}
  parts:
    description: A JSON list of {id, variant, shard}, one for each measuring job, for a matrix's include.
    value: ${{ steps.ci.outputs.parts }}
  verdict:
    description: pass, inconclusive, fail or error.
    value: ${{ steps.ci.outputs.verdict }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.ci.outputs.report }}

runs:
  using: composite
  steps:
    - id: binary
      name: Get benchgate
      env:
        BENCHGATE_ACTION_REPOSITORY: ${{ github.action_repository }}
        BENCHGATE_ACTION_REF: ${{ github.action_ref }}
      shell: bash
      run: |
        binary=$("$GITHUB_ACTION_PATH/packaging/get-binary.sh")
        echo "path=$binary" >>"$GITHUB_OUTPUT"
    # Any other stage holds a token that can write, so it has nothing to do with the cache.
    - id: cache
      name: Name the cache
      if: inputs.cache == 'true' && inputs.stage == 'measure'
      shell: bash
      env:
        GATE_CONFIG: ${{ inputs.config }}
        GATE_NAME: ${{ inputs.name }}
        GATE_VARIANT: ${{ inputs.variant }}
        GATE_SHARD: ${{ inputs.shard }}
        GATE_BASE: ${{ inputs.base }}
      run: |
        "$GITHUB_ACTION_PATH/packaging/cache-key.sh" >>"$GITHUB_OUTPUT"
    # A job that may save, or that records baselines, starts with an empty folder.
    - name: Restore the base's build
      if: >-
        steps.cache.outputs.key && github.event_name != 'schedule' &&
        (github.event_name != 'workflow_dispatch' || inputs.base) &&
        (github.event_name != 'push' || startsWith(github.ref, 'refs/heads/pull-request/'))
      continue-on-error: true
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.cache.outputs.folder }}
        key: ${{ steps.cache.outputs.key }}
    - id: ci
      name: Run benchgate
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        GATE_BINARY: ${{ steps.binary.outputs.path }}
        GATE_STAGE: ${{ inputs.stage }}
        GATE_CONFIG: ${{ inputs.config }}
        GATE_NAME: ${{ inputs.name }}
        GATE_VARIANT: ${{ inputs.variant }}
        GATE_SHARD: ${{ inputs.shard }}
        GATE_REPORT: ${{ inputs.report }}
        GATE_SHA: ${{ inputs.sha }}
        GATE_BASE: ${{ inputs.base }}
        GATE_CACHE: ${{ steps.cache.outputs.folder }}
      run: >-
        exec "$GATE_BINARY" ci --stage "$GATE_STAGE" --config "$GATE_CONFIG" --name "$GATE_NAME"
        --variant "$GATE_VARIANT" --shard "$GATE_SHARD" --report "$GATE_REPORT" --sha "$GATE_SHA" --base "$GATE_BASE"
        --cache "$GATE_CACHE"
    # A change's code could have set the output, so the event is checked here too.
    - name: Save the merged commit's build
      if: >-
        steps.cache.outputs.key && steps.ci.outputs.kept == 'true' &&
        github.event_name == 'push' && !startsWith(github.ref, 'refs/heads/pull-request/')
      continue-on-error: true
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.cache.outputs.folder }}
        key: ${{ steps.cache.outputs.key }}
