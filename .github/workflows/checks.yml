# What .ci/run checks, as separate jobs on the oldest and the newest supported Python.
name: checks

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  # The tests already run side by side.
  OMP_NUM_THREADS: 1
  OPENBLAS_NUM_THREADS: 1

jobs:
  check:
    name: ${{ matrix.targets }} (Python ${{ matrix.python }})
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]
        targets: [lint, test test-kernels, wheel]
        include:
          # It installs PyTorch, which is large, so it runs on one version.
          - {python: "3.11", targets: test-encoder}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: make ${{ matrix.targets }}
