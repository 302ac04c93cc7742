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
        python: ["3.11", "3.13"]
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

      - run: make test
        env:
          PROOFDECK_REQUIRE_TOOLS: "1" # a test that lacks its tool fails, and is not skipped

      - run: make lint
