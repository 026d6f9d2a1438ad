name: pipeline

on:
  pull_request:
    paths: &inputs
      - "**.dvc"
      - .dvc/config
      - .github/workflows/pipeline.yml
      - Snakefile
      - data/**
      - dvc.yaml
      - params.yaml
      - profiles/**
      - pyproject.toml
      - requirements.txt
      - src/**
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
          python -m pip install -c requirements.txt -e .
      # A remote in the cloud also needs its extra, such as dvc[s3], and its secrets under `env`.
      - name: Pull the data
        shell: bash
        run: |
          if [ -z "$(git ls-files '*.dvc')" ]; then exit 0; fi
          if [ -z "$(dvc config core.remote)" ]; then
            echo "::error::This workflow needs a DVC remote to pull the data from. Run dvc remote add --default NAME ADDRESS and dvc push, and commit .dvc/config."
            exit 1
          fi
          git ls-files -z '*.dvc' | xargs -0 dvc pull
      - name: Reproduce
        shell: bash # with pipefail
        run: |
          if dvc repro 2>&1 | tee "$RUNNER_TEMP/repro.txt"; then exit 0; fi
          if grep -q 'no file matches' "$RUNNER_TEMP/repro.txt"; then
            echo "::error::Git does not hold your data, so this workflow needs a DVC remote that does. data/README.md shows how to add one."
          fi
          exit 1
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
