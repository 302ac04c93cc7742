# The tool's own tests and linters. An edit to the cards alone needs only deck.yml.
name: Tests

on:
  pull_request:
    paths-ignore: ["content/**", "media/**"]
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}

      # The runner has a browser and Go.
      - name: Install actionlint
        run: |
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          echo "$(go env GOPATH)/bin" >> "$GITHUB_PATH"

      - name: Install Poppler, which reads printed pages
        run: sudo apt-get update -qq && sudo apt-get install -y -qq poppler-utils

      - run: make test
        env:
          PROOFDECK_REQUIRE_TOOLS: "1" # a test that lacks its tool fails, and is not skipped

      - run: make lint

      - run: .venv/bin/pytest -q -n auto tests/updates/test_histories.py
        env:
          PROOFDECK_HISTORIES: "500"

  oldest-anki:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"

      - run: python -m pip install -c constraints.txt -e ".[dev]"
      - run: python -m pip install --no-deps anki==25.9.2
      - run: python -m pytest tests/updates/test_{merging,own_edits,recovering,histories}.py

  # Without make, by the commands that the README gives.
  other-systems:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    steps:
      # Some tests compare files byte for byte.
      - run: git config --global core.autocrlf false

      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}

      - run: python -m pip install -c constraints.txt -e ".[dev]"
      - run: python build.py --frozen

      # The deck's workflow is a set of bash scripts for a Linux runner.
      - run: python -m pytest -n auto --ignore tests/review/test_workflows.py
        env:
          PYTHONUTF8: "1" # the tests read their files as UTF-8; the build above has no such help
