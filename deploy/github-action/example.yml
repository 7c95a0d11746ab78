# A workflow for a repository that has this folder as .github/actions/deflake.
name: tests
on:
  pull_request:
  merge_group:
  push:
    branches: [main]
  schedule:
    - cron: '17 3 * * *'
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        python: ['3.11', '3.12']
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: pip install pytest
      - uses: ./.github/actions/deflake
        with:
          command: pytest tests/
          server: ${{ vars.DEFLAKE_SERVER }}
          token: ${{ secrets.DEFLAKE_TOKEN }}
          mode: ${{ github.event_name == 'schedule' && 'rerun-disabled' || 'run' }}
          flags: ${{ github.event_name == 'schedule' && '--budget 20' || '--retries 2' }}
