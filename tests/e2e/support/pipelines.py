"""A pipeline for each CI system, before deflake. Each installs pytest, runs it, and ships."""

GITHUB = ".github/workflows/ci.yml"
PIPELINES = {
    GITHUB: """
name: CI
on:
  pull_request:
  push: {branches: [main]}
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - run: python -m pip install pytest && pytest --version
  test:
    needs: lint
    runs-on: ${{ matrix.os }}
    strategy:
      matrix:
        os: [ubuntu-latest, windows-latest]
    steps:
    - uses: actions/checkout@v4
    # All of them.
    - name: pytest
      env: {A: b}
      run: |
        echo "then; pytest"
        A=c pytest -q \\
          -x && ./ship
    - run: ./ship
""",
    ".gitlab-ci.yml": """
stages: [test]
test:unit:
  script:
    - pip install pytest
    - cd . && pytest -q && ./ship  # All of them.
    - ./ship
  after_script: [./ship]
  only: [merge_requests]
""",
    ".buildkite/pipeline.yml": """
steps:
  - label: ":pytest: Tests"
    key: tests
    command: "pytest -q && ./ship"
  - wait
  - command: ./ship
""",
    ".circleci/config.yml": """
version: 2.1
jobs:
  test:
    machine: true
    steps:
      - checkout
      - run:
          name: pytest
          command: pytest -q
      - run: ./ship
workflows:
  all:
    jobs: [test]
""",
    "azure-pipelines.yml": """
trigger:
- main
stages:
- stage: Test
  jobs:
  - job: Unit
    steps:
    - script: pytest -q && ./ship
      displayName: pytest
- stage: Ship
  jobs:
  - job: Ship
    steps:
    - script: ./ship
""",
    "Jenkinsfile": """
pipeline {
  agent any
  stages {
    stage('Test') { steps { sh 'pytest -q && ./ship' } }
    stage('Ship') { steps { sh './ship' } }
  }
}
""",
}
