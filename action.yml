name: ctrlvet
description: Find bugs in Kubernetes controllers and annotate the lines. Set up Go first.

inputs:
  packages:
    description: Package patterns, separated by spaces.
    default: ./...
  args:
    description: More flags, separated by spaces, such as -baseline=ctrlvet-baseline.json.
    default: ""
  working-directory:
    description: The directory of the module or workspace.
    default: .
  cache:
    description: Keep ctrlvet's cache between runs, so that only what changed is analysed again.
    default: "true"

runs:
  using: composite
  steps:
    # Built with the job's own Go, or a newer one if it must be, so that it can read the job's code.
    - name: Build ctrlvet
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        unset GOOS GOARCH
        GOFLAGS=-buildvcs=false GOWORK=off GOTOOLCHAIN=auto go build -o "$RUNNER_TEMP/ctrlvet/" ./cmd/ctrlvet

    - name: Restore the cache
      id: cache
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/ctrlvet-cache
        key: ctrlvet-${{ runner.os }}-${{ runner.arch }}-${{ github.job }}-${{ inputs.working-directory }}-${{ github.sha }}
        restore-keys: ctrlvet-${{ runner.os }}-${{ runner.arch }}-${{ github.job }}-${{ inputs.working-directory }}-

    # The inputs pass through the environment, so the shell splits them but never evaluates them.
    - name: Run ctrlvet
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
        CACHE: ${{ inputs.cache }}
        PACKAGES: ${{ inputs.packages }}
      run: |
        set -o noglob
        if [ "$CACHE" = true ]; then export CTRLVET_CACHE="$RUNNER_TEMP/ctrlvet-cache"; fi
        "$RUNNER_TEMP/ctrlvet/ctrlvet" -format=github $ARGS $PACKAGES

    # Findings fail the step above, and the run after the repair needs the cache most.
    - name: Save the cache
      if: ${{ !cancelled() && steps.cache.outputs.cache-primary-key != '' && steps.cache.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/ctrlvet-cache
        key: ${{ steps.cache.outputs.cache-primary-key }}
