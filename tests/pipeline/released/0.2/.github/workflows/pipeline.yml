name: pipeline

on:
  pull_request:
    paths: &inputs
      - .github/workflows/pipeline.yml
      - Snakefile
      - data/**
      - dvc.yaml
      - params.yaml
      - profiles/**
      - requirements.txt
      - workflow/**
  push:
    branches: [main, master]
    paths: *inputs
  workflow_dispatch:

permissions:
  contents: read
  pull-requests: write # for the comment

jobs:
  reproduce:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # the metrics are compared with an earlier commit's
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
          cache: pip
      # Keys inside the store say what is still good, so the latest cache is always safe to use.
      - uses: actions/cache@v5
        with:
          path: |
            data/downloads
            results/store
          key: store-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: store-
      - name: Install
        run: |
          python -m pip install -c requirements.txt "./put-the-path-or-address-of-svmcrf-here"
      - name: Reproduce
        run: dvc repro
      - name: Compare with the base
        env:
          # A pull request's base, or the branch as it was before all of a push's commits.
          BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
        shell: bash # with pipefail
        run: |
          # A new branch, a forced push and a run by hand have none.
          git cat-file -e "$BASE^{commit}" 2>/dev/null || BASE=HEAD
          {
            echo "## Metrics, against $(git rev-parse --short "$BASE")"
            dvc metrics diff --all --md "$BASE"
            echo "## Changed parameters"
            dvc params diff --md "$BASE"
          } | tee "$RUNNER_TEMP/difference.md" >> "$GITHUB_STEP_SUMMARY"
      - name: Put the difference on the pull request
        # A fork's token cannot write, and the job's summary has the same text.
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --edit-last --create-if-none --body-file "$RUNNER_TEMP/difference.md"
      - name: Keep the cache small
        run: svmcrf store --clean
      - uses: actions/upload-artifact@v7
        with:
          name: report
          path: results/report.html
