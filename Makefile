PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile
# Without cached bytecode, each test process would compile the whole project again.
unexport PYTHONDONTWRITEBYTECODE
NO_INSTALLS := not real_model and not installed

.PHONY: run test test-all test-model lint check-wheel benchmarks

run: .venv/app
	$(BIN)/leaderboard serve

test: .venv/dev
	$(PYTEST) -m "not slow and $(NO_INSTALLS)"

# Adds the tests on published data, in a browser, and of killed processes.
test-all: test
	$(PYTEST) -m "slow and $(NO_INSTALLS)"

# Starts a real model server, so it needs torch and downloads a small model.
test-model: .venv/model
	$(BIN)/pytest -m real_model

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Installs into clean environments, from a wheel and from git, and opens every page there.
check-wheel: .venv/dev
	$(BIN)/pytest -m installed

# Slow: it imports ten million results. For one alone: make benchmarks ONLY=board_speed
ONLY ?= start_up first_launch import_speed scaling board_speed usage_speed page_speed import_memory run_throughput leak_scan duplicate_scan audit_cost weak_slices gate_errors cluster_errors transcripts transcript_page inspect_import publish_site
benchmarks: $(ONLY:%=benchmark-%)

benchmark-%: .venv/dev
	$(BIN)/python -m benchmarks.$*

# Inspect is only the baseline here, so it gets an environment of its own.
benchmark-inspect_import: .venv/dev
	$(PYTHON) -m venv .venv/inspect
	.venv/inspect/bin/pip install --quiet inspect-ai pandas pyarrow
	$(BIN)/python -m benchmarks.inspect_import --inspect-python .venv/inspect/bin/python

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Marksheet needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/app: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: requirements/dev.txt .venv/app
	$(BIN)/pip install --quiet --requirement $<
	touch $@

.venv/model: requirements/model-tests.txt requirements/local.txt .venv/dev
	$(BIN)/pip install --quiet --requirement $<
	touch $@
