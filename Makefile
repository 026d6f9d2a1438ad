# `run`, `test` and `bench` each set up .venv first. They need Python 3.11+ with its headers,
# and a C++ compiler.
PYTHON ?= python3
CORES ?= all
TORCH := torch==2.13.0
KERNELS := $(wildcard src/svmcrf/kernels/*pp) src/svmcrf/kernels/CMakeLists.txt
IN_VENV := PATH="$$PWD/.venv/bin:$$PATH"
INSTALL := .venv/bin/python -m pip install --quiet --disable-pip-version-check -c requirements.txt

.PHONY: run build test test-kernels test-bounds test-encoder check-release bench lint wheel pins

run: .venv/.installed
	$(IN_VENV) snakemake --cores $(CORES)
	@echo "To use snakemake, dvc and svmcrf yourself: source .venv/bin/activate"

# Every target does this by itself when a kernel's source has changed.
build: .venv/.installed

test: .venv/.installed-dev
	$(IN_VENV) pytest -n auto --maxprocesses 8 --dist worksteal

# The kernels against their oracles, on every instruction set that this processor has.
test-kernels: .venv/.installed-dev
	$(IN_VENV) scripts/kernel-check

# The same and more, under AddressSanitizer and UBSan.
test-bounds: .venv/.installed-dev
	$(IN_VENV) scripts/kernel-check sanitizers

# The checks that are too slow for every change. They also need GCC, Clang and micromamba,
# and they download the tutorials' data.
check-release: test-bounds
	$(IN_VENV) scripts/kernel-check clang
	$(IN_VENV) scripts/kernel-check newest
	$(IN_VENV) scripts/install-check
	scripts/conda-check
	$(IN_VENV) SVMCRF_REAL_TUTORIALS=1 pytest tests/tutorials -k real

# The encoder, and the TCN's gradients against PyTorch's. It installs PyTorch, and downloads MiniLM.
# Where pip would take PyTorch's CUDA build, of several GB, install this version's CPU build first.
test-encoder: .venv/.installed-encoder
	$(IN_VENV) SVMCRF_TEST_MINILM=1 pytest tests/text/test_encoder.py
	$(IN_VENV) pytest tests/storage/test_released_models.py -k encoder
	$(IN_VENV) pytest tests/scorers/test_tcn.py -k pytorch

bench: .venv/.installed-dev
	$(IN_VENV) python -m benchmarks

lint: .venv/.installed-dev
	$(IN_VENV) ruff check
	$(IN_VENV) ruff format --check
	$(IN_VENV) mypy
	$(IN_VENV) lint-imports --no-cache
	$(IN_VENV) clang-format --dry-run --Werror src/svmcrf/kernels/*pp
	$(IN_VENV) snakefmt --check Snakefile workflow/Snakefile workflow/rules
	$(IN_VENV) snakemake --lint

wheel: .venv/.installed-dev
	$(IN_VENV) scripts/wheel-check

# Record the versions that .venv holds now.
pins: .venv/.installed-dev
	.venv/bin/python -m pip list --format freeze --exclude svmcrf --exclude pip --exclude torch \
		| sed "/^libsvm-official/s/$$/; sys_platform != 'darwin'/" > requirements.txt

.venv/bin/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "svmcrf needs Python 3.11+: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml requirements.txt $(KERNELS) | .venv/bin/python
	@echo "Installing into .venv, which takes a few minutes the first time"
	$(INSTALL) -e .
	@touch $@

.venv/.installed-dev: pyproject.toml requirements.txt $(KERNELS) | .venv/bin/python
	@echo "Installing into .venv, which takes a few minutes the first time"
	$(INSTALL) -e '.[dev]'
	@touch $@ .venv/.installed

.venv/.installed-encoder: .venv/.installed-dev
	$(INSTALL) $(TORCH) 'transformers>=5.0'
	@touch $@
