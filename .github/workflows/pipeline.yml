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
      - pyproject.toml
      - requirements.txt
      - src/**
      - workflow/**
  push:
    branches: [main]
    paths: *inputs
  workflow_dispatch:

permissions:
  contents: read

jobs:
  reproduce:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the metrics are compared with the base branch's
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
      # Keys inside the store say what is still good, so the latest cache is always safe to use.
      - uses: actions/cache@v4
        with:
          path: |
            data/downloads
            results/store
          key: store-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: store-
      - name: Install
        run: python -m pip install -c requirements.txt -e .
      - name: Reproduce
        run: dvc repro
      - name: Compare with the base branch
        env:
          BASE: origin/${{ github.base_ref || github.event.repository.default_branch }}
          BEFORE: ${{ github.event_name == 'push' && 'HEAD~' || '' }}
        run: |
          {
            echo "## Metrics"
            dvc metrics diff --all --md "${BEFORE:-$BASE}"
            echo "## Changed parameters"
            dvc params diff --md "${BEFORE:-$BASE}"
          } >> "$GITHUB_STEP_SUMMARY"
      - name: Keep the cache small
        run: svmcrf store --clean
        continue-on-error: true # it plans every study, which may fetch their data
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: results/report.html
