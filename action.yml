name: Countersign gate
description: Fails a pull request unless accepted revisions cover each of its commits.

inputs:
  from:
    description: The remote that holds the ledger.
    default: origin
  require-checks:
    description: Names of checks that must have passed, one on each line.
    default: ""
  require-passkey:
    description: If true, only decisions signed by a passkey count, whatever the project's setting.
    default: "false"

runs:
  using: composite
  steps:
    - name: Fetch the history
      shell: bash
      env:
        BASE: ${{ github.event.pull_request.base.ref }}
        HEAD: ${{ github.event.pull_request.head.sha }}
      run: |
        if [ -z "$HEAD" ]; then
          echo "::error::This action judges a pull request. Run it on the pull_request event."
          exit 1
        fi
        flags=(--quiet --no-tags --no-recurse-submodules)
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then flags+=(--unshallow); fi
        git fetch "${flags[@]}" origin "+refs/heads/$BASE:refs/remotes/origin/$BASE" "$HEAD"

    - name: Build Countersign
      shell: bash
      run: node "$GITHUB_ACTION_PATH/scripts/prepare.js"

    - name: Run the gate
      shell: bash
      env:
        BASE: ${{ github.event.pull_request.base.ref }}
        HEAD: ${{ github.event.pull_request.head.sha }}
        FROM: ${{ inputs.from }}
        CHECKS: ${{ inputs.require-checks }}
        PASSKEY: ${{ inputs.require-passkey }}
      # The store and the keys are new, so nothing in the checkout or on the runner is trusted.
      run: |
        fresh=$(mktemp -d "$RUNNER_TEMP/countersign-XXXXXX")
        flags=(--store "$fresh/store" "--from=$FROM" --require-enrolled --annotate)
        if [ "$PASSKEY" != false ]; then flags+=(--require-passkey); fi
        while read -r name; do
          if [ -n "$name" ]; then flags+=("--require-check=$name"); fi
        done <<< "${CHECKS//$'\r'/}"
        COUNTERSIGN_HOME="$fresh/home" node "$GITHUB_ACTION_PATH/dist/cli.cjs" \
          gate "refs/remotes/origin/$BASE..$HEAD" "${flags[@]}"
