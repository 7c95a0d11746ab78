name: deflake
description: Install the client, run tests, upload their results to deflake, and fail only for failures that are not excused.
inputs:
  command:
    description: >-
      The test command, such as `pytest tests/`. Anything more than one program runs as a Bash script, and needs
      `--report` among the flags, or `--runner` and `"$@"` after each start of the runner.
    required: true
  server:
    description: The deflake server's address.
    required: true
  token:
    description: >-
      A token for it, unless the job has `id-token: write`. With neither, as on a fork's pull request, the run is judged
      on the spot.
    default: ''
  mode:
    description: '`run`, or `rerun-disabled` for the nightly job.'
    default: run
  flags:
    description: More flags for deflake, such as `--retries 2`.
    default: ''
runs:
  using: composite
  steps:
    # It keeps the client and its list, which also carries jobs through an outage of the server.
    - uses: actions/cache@v4
      with:
        path: ~/.deflake
        key: deflake-${{ runner.os }}-${{ runner.arch }}-${{ github.run_id }}-${{ strategy.job-index }}
        restore-keys: deflake-${{ runner.os }}-${{ runner.arch }}-
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/run"'
      env:
        DEFLAKE_SERVER: ${{ inputs.server }}
        DEFLAKE_TOKEN: ${{ inputs.token }}
        DEFLAKE_MATRIX: ${{ toJSON(matrix) }}
        ACTION_COMMAND: ${{ inputs.command }}
        ACTION_MODE: ${{ inputs.mode }}
        ACTION_FLAGS: ${{ inputs.flags }}
