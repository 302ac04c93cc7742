# On a pull request: checks the cards, says what changes for learners, and attaches the results.
# On a push to the main branch, such as an edit made on GitHub: checks and builds.
# On a tag: publishes the package as a release.
name: Deck

on:
  pull_request:
  push:
    branches: [main, master]
    tags: ["**"]

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  build:
    # This job runs figure scripts, also those of a fork. So it gets no secrets and may only read.
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # the history says when each card last changed
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install proofdeck
        id: install
        run: |
          if ! grep -Eq '^[[:space:]]*(proofdeck[[:space:]]*@|git\+|https://|\./)' requirements.txt; then
            echo "::error file=requirements.txt::Say in requirements.txt where to get proofdeck, by its address or as a wheel."
            exit 1
          fi
          python -m pip install --quiet --requirement requirements.txt

      - name: Check the cards
        run: proofdeck check --format github --frozen --allow-scripts

      - name: Build the package
        run: proofdeck build --frozen --allow-scripts

      # A pull request is checked out as merged, so its first parent is the branch it would join.
      # These steps run after a failed check too, which is when they help most.
      - name: Summarise the changes
        if: ${{ !cancelled() && github.event_name == 'pull_request' && steps.install.outcome == 'success' }}
        env:
          BASE: ${{ github.base_ref }}
        run: |
          mkdir -p dist
          git branch --force "$BASE" HEAD^1
          proofdeck diff "$BASE~0" --allow-scripts --format markdown >> "$GITHUB_STEP_SUMMARY" || status=$?
          proofdeck diff "$BASE~0" --allow-scripts --format html > dist/changes.html || status=$?
          proofdeck preview --allow-scripts --export dist/preview || status=$?
          exit "${status:-0}"

      - name: Write the release notes
        if: ${{ github.ref_type == 'tag' }}
        env:
          TAG: ${{ github.ref_name }}
        run: |
          if previous=$(git describe --tags --abbrev=0 HEAD^ 2> /dev/null); then
            proofdeck diff "$previous~0" "$TAG~0" --allow-scripts --format markdown > dist/notes.md
          else
            echo "The first release. In Anki, choose File > Import." > dist/notes.md
          fi

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        with:
          name: deck
          path: dist/

  release:
    # The only job that may write. It checks nothing out, and runs nothing from the repository.
    if: ${{ github.ref_type == 'tag' }}
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: deck

      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          TAG: ${{ github.ref_name }}
        run: |
          if gh release view "$TAG" > /dev/null 2>&1; then # made on GitHub's own release page
            gh release upload "$TAG" ./*.apkg --clobber
            if [ -z "$(gh release view "$TAG" --json body --jq .body)" ]; then
              gh release edit "$TAG" --notes-file notes.md
            fi
          else
            gh release create "$TAG" ./*.apkg --verify-tag --title "$TAG" --notes-file notes.md
          fi
