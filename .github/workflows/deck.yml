# On a pull request: checks the cards, says what changes for learners, and attaches the results.
# On a push to the main branch, such as an edit made on GitHub: checks and builds.
# On a tag: publishes deck.apkg and the add-on as a release. The latest is always at
#   https://github.com/OWNER/REPOSITORY/releases/latest/download/deck.apkg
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
        run: python -m pip install --quiet --constraint constraints.txt .

      - name: Fetch the last release
        if: ${{ github.ref_type == 'tag' }}
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          TAG: ${{ github.ref_name }}
        run: |
          tags=$(gh release list --exclude-drafts --limit 100 --json tagName,publishedAt \
            --jq 'sort_by(.publishedAt) | reverse | .[].tagName')
          for tag in $tags; do
            package=$(gh release view "$tag" --json assets \
              --jq '[.assets[].name | select(endswith(".apkg"))][0] // ""')
            if [ "$tag" != "$TAG" ] && [ -n "$package" ]; then
              gh release download "$tag" --pattern "$package" --output "$RUNNER_TEMP/last.apkg"
              break
            fi
          done

      # GitHub marks only ten errors, so the log and the summary get them all.
      - name: Check the cards
        run: |
          proofdeck check --format github --frozen --allow-scripts || {
            report=$(proofdeck check --frozen --allow-scripts 2>&1 | sed 's/^/    /') || true
            echo "$report"
            printf '## Every problem\n\n%.900000s\n' "$report" >> "$GITHUB_STEP_SUMMARY"
            exit 1
          }

      # A separate deck in Anki, so that whoever tries it still gets the releases.
      - name: Build a package to try
        if: ${{ github.ref_type != 'tag' }}
        env:
          PULL: ${{ github.event.number }}
        run: proofdeck build --frozen --allow-scripts -o dist/deck.apkg --trial "trial${PULL:+ $PULL}"

      - name: Build the package
        if: ${{ github.ref_type == 'tag' }}
        run: |
          since=()
          if [ -f "$RUNNER_TEMP/last.apkg" ]; then
            since=(--since "$RUNNER_TEMP/last.apkg")
          fi
          proofdeck build --frozen --allow-scripts -o dist/deck.apkg "${since[@]}"
          proofdeck addon -o dist/proofdeck.ankiaddon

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
          proofdeck preview --allow-scripts --export dist/preview --review || status=$?
          exit "${status:-0}"

      - name: Write the release notes
        if: ${{ github.ref_type == 'tag' }}
        env:
          TAG: ${{ github.ref_name }}
        run: |
          if previous=$(git describe --tags --abbrev=0 HEAD^ 2> /dev/null); then
            proofdeck diff "$previous~0" "$TAG~0" --allow-scripts --format markdown > dist/notes.md
          else
            echo "The first release. In desktop Anki, open proofdeck.ankiaddon, restart, and import deck.apkg." > dist/notes.md
          fi

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        with:
          name: deck
          path: dist/

      - name: Export the site
        if: ${{ github.ref_type == 'tag' && vars.PUBLISH_SITE == 'true' }}
        run: proofdeck preview --allow-scripts --export dist/site

      - uses: actions/upload-pages-artifact@v4
        if: ${{ github.ref_type == 'tag' && vars.PUBLISH_SITE == 'true' }}
        with:
          path: dist/site

  release:
    # The jobs that may write check nothing out, and run nothing from the repository.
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
          files=(./*.apkg ./*.ankiaddon)
          about() { gh release view "$TAG" --json "$1" --jq ".$1"; }
          if ! gh release view "$TAG" > /dev/null 2>&1; then
            # gh attaches the files before it publishes, as an immutable release needs.
            gh release create "$TAG" "${files[@]}" --verify-tag --title "$TAG" --notes-file notes.md
          elif [ "$(about isImmutable)" != true ]; then # made on GitHub's own release page
            gh release upload "$TAG" "${files[@]}" --clobber
            if [ -z "$(about body)" ]; then
              gh release edit "$TAG" --notes-file notes.md
            fi
            if [ "$(about isDraft)" = true ]; then
              gh release edit "$TAG" --draft=false
            fi
          elif [[ "$(about assets)" != *deck.apkg* ]]; then
            # That page sealed it while it was empty, so the files get a release of their own.
            gh release create "$TAG-deck" "${files[@]}" --target "$GITHUB_SHA" --title "$TAG" \
              --notes-file notes.md --latest
          fi

  site:
    # To turn it on, in the repository's settings: set the Actions variable PUBLISH_SITE to true,
    # set the source of Pages to GitHub Actions, and let tags deploy to the environment github-pages.
    if: ${{ github.ref_type == 'tag' && vars.PUBLISH_SITE == 'true' }}
    needs: release
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/deploy-pages@v4
        id: deploy
