# On a pull request: checks the cards, says what changes for learners, and attaches the results.
# On a push to the main branch, such as an edit made on GitHub: checks and builds.
# On a tag such as v2 or v2.1: publishes deck.apkg and the add-on as a release. The latest is at
#   https://github.com/OWNER/REPOSITORY/releases/latest/download/deck.apkg
# On any other tag, such as v2-rc1: publishes a pre-release, which students do not get.
# Each day: releases the last release's cards again, if the `release` day of one has come.
name: Deck

on:
  pull_request:
  push:
    branches: [main, master]
    tags: ["**"]
  release:
    types: [released] # as when a pre-release is made a release
  schedule:
    - cron: "17 0 * * *"

permissions: {}

# Each release is built on the one before.
concurrency: ${{ (github.ref_type == 'tag' || github.event_name == 'schedule') && 'release' || github.run_id }}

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
    outputs:
      publish: ${{ steps.plan.outputs.make == 'pre-release' && 'pre-release' || steps.package.outputs.publish }}
      tag: ${{ steps.plan.outputs.tag }}
      commit: ${{ steps.plan.outputs.commit }}
      last: ${{ steps.plan.outputs.last }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # the history says when each card last changed
          persist-credentials: false

      - name: Fetch the last release
        if: ${{ github.ref_type == 'tag' || github.event_name == 'schedule' }}
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          TAG: ${{ github.ref_name }}
        run: |
          releases=$(gh release list --exclude-drafts --limit 100 --json tagName,publishedAt,isPrerelease \
            --jq 'sort_by(.publishedAt) | reverse | .[] | select(.isPrerelease | not) | "\(.tagName) \(.publishedAt[:10])"')
          while read -r tag day && [ -n "$tag" ]; do
            package=$(gh release view "$tag" --json assets \
              --jq '[.assets[].name | select(endswith(".apkg") and . != "trial.apkg")][0] // ""')
            if [ "$tag" != "$TAG" ] && [ -n "$package" ]; then
              gh release download "$tag" --pattern "$package" --output "$RUNNER_TEMP/last.apkg"
              echo "$tag $day" > "$RUNNER_TEMP/last"
              break
            fi
          done <<< "$releases"

      - name: Decide what to make
        id: plan
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          TAG: ${{ github.ref_name }}
        run: |
          about() { gh release view "$TAG" --json "$1" --jq ".$1" 2> /dev/null || true; }
          make=trial last=
          if [ -f "$RUNNER_TEMP/last" ]; then
            read -r last _ < "$RUNNER_TEMP/last"
          fi
          if [ "$GITHUB_EVENT_NAME" = schedule ]; then
            make=
            # From the last release's commit, so that nothing goes out before it is tagged.
            if [ -n "$last" ] && git grep -Eiq 'release.{1,9}[0-9]{4}-[0-9]{2}' "refs/tags/$last"; then
              make=release TAG="${last%-????-??-??}-$(date +%F)"
              git switch --quiet --detach "refs/tags/$last"
              git tag --force "$TAG"
            fi
          elif [[ "$GITHUB_EVENT_NAME" = release && "$(about assets)" = *deck.apkg* ]]; then
            make= # the run for its tag has done it
          elif [ "$GITHUB_REF_TYPE" = tag ]; then
            make=pre-release
            if [[ "$TAG" =~ ^v?[0-9]+(\.[0-9]+)*$ && "$(about isPrerelease)" != true ]]; then
              make=release
            fi
          fi
          printf '%s\n' "make=$make" "tag=$TAG" "last=$last" "commit=$(git rev-parse HEAD)" >> "$GITHUB_OUTPUT"

      - uses: actions/setup-python@v6
        if: ${{ steps.plan.outputs.make }}
        with:
          python-version: "3.12"

      - name: Install proofdeck
        id: install
        if: ${{ steps.plan.outputs.make }}
        run: python -m pip install --quiet --constraint constraints.txt .

      # A release reads no cache, so every verdict and figure in it is its own.
      - name: Keep verdicts between runs
        if: ${{ steps.plan.outputs.make == 'trial' }}
        uses: actions/cache@v5
        with:
          path: ~/.cache/proofdeck
          key: proofdeck-${{ github.sha }}
          restore-keys: proofdeck-

      # GitHub marks only ten errors, so the log and the summary get them all.
      - name: Check the cards
        if: ${{ steps.plan.outputs.make }}
        run: |
          proofdeck check --format github --frozen --allow-scripts || {
            report=$(proofdeck check --frozen --allow-scripts 2>&1 | sed 's/^/    /') || true
            echo "$report"
            printf '## Every problem\n\n%.900000s\n' "$report" >> "$GITHUB_STEP_SUMMARY"
            exit 1
          }

      # A separate deck in Anki, so that whoever tries it still gets the releases.
      - name: Build a package to try
        if: ${{ steps.plan.outputs.make == 'trial' || steps.plan.outputs.make == 'pre-release' }}
        env:
          PULL: ${{ github.event.number }}
        run: proofdeck build --frozen --allow-scripts -o dist/deck.apkg --trial "trial${PULL:+ $PULL}"

      - name: Build the package
        id: package
        if: ${{ steps.plan.outputs.make == 'release' }}
        run: |
          since=()
          if [ -f "$RUNNER_TEMP/last.apkg" ]; then
            since=(--since "$RUNNER_TEMP/last.apkg")
          fi
          proofdeck build --frozen --allow-scripts -o dist/deck.apkg "${since[@]}"
          proofdeck addon -o dist/proofdeck.ankiaddon
          if [ "$GITHUB_EVENT_NAME" != schedule ] || ! cmp -s dist/deck.apkg "$RUNNER_TEMP/last.apkg"; then
            echo publish=release >> "${GITHUB_OUTPUT:-/dev/null}"
          fi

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
        if: ${{ steps.package.outputs.publish || steps.plan.outputs.make == 'pre-release' }}
        env:
          TAG: ${{ steps.plan.outputs.tag }}
        run: |
          if [ -f "$RUNNER_TEMP/last" ]; then
            read -r last day < "$RUNNER_TEMP/last"
            proofdeck diff "$last~0" "$TAG~0" --released "$day" --allow-scripts --format markdown > dist/notes.md
          else
            echo "The first release. In desktop Anki, open proofdeck.ankiaddon, restart, and import deck.apkg." > dist/notes.md
          fi

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && steps.install.outcome == 'success' && steps.plan.outputs.make != 'release' || steps.package.outputs.publish }}
        with:
          name: deck
          path: dist/

      - name: Export the site
        if: ${{ steps.package.outputs.publish && vars.PUBLISH_SITE == 'true' }}
        run: proofdeck preview --allow-scripts --export dist/site

      - uses: actions/upload-pages-artifact@v5
        if: ${{ steps.package.outputs.publish && vars.PUBLISH_SITE == 'true' }}
        with:
          path: dist/site

  # The jobs that may write check nothing out, and run nothing from the repository.
  hold:
    # A release that is made on GitHub's own page becomes the latest at once, while it has no files.
    if: ${{ github.ref_type == 'tag' }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: write
    steps:
      - name: Keep students on the last release meanwhile
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          tags=$(gh release list --exclude-drafts --limit 100 --json tagName,publishedAt,isPrerelease \
            --jq 'sort_by(.publishedAt) | reverse | .[] | select(.isPrerelease | not) | .tagName')
          for tag in $tags; do
            if [[ "$(gh release view "$tag" --json assets --jq .assets)" != *deck.apkg* ]]; then
              passed=true
            elif [ -z "${passed:-}" ] || gh release edit "$tag" --latest; then
              break
            fi
          done

  release:
    if: ${{ (github.ref_type == 'tag' || github.event_name == 'schedule') && !cancelled() && needs.build.result == 'success' && needs.build.outputs.publish }}
    needs: [build, hold]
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
          KIND: ${{ needs.build.outputs.publish }}
          TAG: ${{ needs.build.outputs.tag }}
          COMMIT: ${{ needs.build.outputs.commit }}
          LAST: ${{ needs.build.outputs.last }}
        run: |
          about() { gh release view "$TAG" --json "$1" --jq ".$1"; }
          files=(./deck.apkg ./proofdeck.ankiaddon) standing=--latest
          if [ "$KIND" = pre-release ]; then
            mv deck.apkg trial.apkg
            files=(./trial.apkg) standing=--prerelease
          fi
          # gh attaches the files before it publishes, as an immutable release needs.
          create() { gh release create "$1" "${files[@]}" "${@:2}" --title "$TAG" --notes-file notes.md "$standing"; }
          if [ "$GITHUB_EVENT_NAME" = schedule ]; then
            # GitHub refuses to tag a commit whose workflows differ from the main branch's.
            create "$TAG" --target "$COMMIT" || gh release upload "$LAST" "${files[@]}" --clobber
          elif ! gh release view "$TAG" > /dev/null 2>&1; then
            create "$TAG" --verify-tag
          elif [ "$(about isImmutable)" != true ]; then # made on GitHub's own release page
            gh release upload "$TAG" "${files[@]}" --clobber
            if [ -z "$(about body)" ]; then
              gh release edit "$TAG" --notes-file notes.md
            fi
            gh release edit "$TAG" --draft=false "$standing"
          elif [[ "$(about assets)" != *"${files[0]#./}"* ]]; then
            # That page sealed it while it was empty, so the files get a release of their own.
            create "$TAG-$(basename "${files[0]}" .apkg)" --target "$COMMIT"
          fi

  site:
    # To turn it on, in the repository's settings: set the Actions variable PUBLISH_SITE to true,
    # set the source of Pages to GitHub Actions, and let tags deploy to the environment github-pages.
    # Anyone can read the site, even that of a private repository.
    if: ${{ (github.ref_type == 'tag' || github.event_name == 'schedule') && !cancelled() && needs.release.result == 'success' && needs.build.outputs.publish == 'release' && vars.PUBLISH_SITE == 'true' }}
    needs: [build, release]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/deploy-pages@v5
        id: deploy
