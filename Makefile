PYTHON ?= python3
VENV ?= .venv
SCRIPTS = $(if $(filter Windows_NT,$(OS)),Scripts,bin)
BIN = $(VENV)/$(SCRIPTS)
OLDEST = .venv-oldest
# Passed to pytest, to run a part: make test TESTS=tests/files
TESTS ?=
# The peers have environments of their own, so that nothing in the product or its tests can lean on them.
BENCH = .venv-bench
PEERS = .venv-peers
SUITES ?=
SWEEP ?=

# Tests start many processes, and each would compile the package's Python anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-install test-oldest lint docs bench bench-sweep bench-quality

demo: $(VENV)/.installed
	$(BIN)/winnowlab select builtin:wdbc

test: lint
	$(BIN)/pytest -q -n auto $(TESTS)

test-install: $(VENV)/.tested-with
	$(BIN)/pytest -q -n 2 -m install tests/install

# Kernels are cached apart, or the two versions of Numba would keep overwriting each other's.
test-oldest: $(OLDEST)/.installed
	NUMBA_CACHE_DIR=$(abspath $(OLDEST))/kernels $(OLDEST)/$(SCRIPTS)/pytest -q -n auto $(TESTS)

lint: $(VENV)/.tested-with
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.installed
	$(BIN)/python -m tools.example_tables
	$(BIN)/python -m tools.catalog_page
	$(BIN)/python -m tools.shown_output

bench: $(BENCH)/.installed $(PEERS)/minepy $(PEERS)/weka-3.6
	$(BENCH)/bin/python -m benchmarks $(SUITES)

# It goes on from the record in results/sweep. A part: make bench-sweep SWEEP='--methods cfs ranker --shapes wide'
bench-sweep: $(BENCH)/.installed $(PEERS)/praznik
	$(BENCH)/bin/python -m benchmarks.sweep $(SWEEP)

bench-quality: $(BENCH)/.installed
	$(BENCH)/bin/python -m benchmarks.quality

# uv installs in a fraction of pip's time, and the other environments reuse its downloads.
INSTALL = $(BIN)/uv pip install --quiet --compile-bytecode

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt uv
	$(INSTALL) --python $(VENV) --constraint constraints.txt --editable .
	touch $@

$(VENV)/.tested-with: $(VENV)/.installed
	$(INSTALL) --python $(VENV) --constraint constraints.txt --editable '.[test,lint]'
	touch $@

$(OLDEST)/.installed: $(VENV)/.installed
	$(BIN)/uv venv --quiet --clear --python $(VENV) $(OLDEST)
	$(INSTALL) --python $(OLDEST) --resolution lowest-direct --editable '.[test]'
	touch $@

$(BENCH)/.installed: pyproject.toml constraints.txt benchmarks/peers.txt
	$(PYTHON) -m venv $(BENCH)
	$(BENCH)/bin/pip install --quiet --constraint constraints.txt --editable . --requirement benchmarks/peers.txt
	touch $@

# minepy does not build on a current Python.
$(PEERS)/minepy:
	micromamba create --yes --quiet --prefix $(abspath $@) --channel conda-forge minepy=1.2.6

$(PEERS)/praznik:
	micromamba create --yes --quiet --prefix $(abspath $@) --channel conda-forge r-praznik=11.0.0

# The consistency evaluator is an add-on to Weka 3.9, but is built into the 3.6 that Debian ships.
$(PEERS)/weka-3.6:
	mkdir -p $(PEERS)
	cd $(PEERS) && apt-get download weka && dpkg-deb --extract weka_*.deb weka-3.6 && rm weka_*.deb
