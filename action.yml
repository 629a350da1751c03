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

    # The inputs pass through the environment, so the shell splits them but never evaluates them.
    - name: Run ctrlvet
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
        PACKAGES: ${{ inputs.packages }}
      run: |
        set -o noglob
        "$RUNNER_TEMP/ctrlvet/ctrlvet" -format=github $ARGS $PACKAGES
