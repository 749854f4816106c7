PYTHON ?= python3
BIN := .venv/bin
IS_RECENT := -c 'import sys; sys.exit(sys.version_info < (3, 15) and \
	"Coload needs Python 3.15 or newer. Name it, as in: make run PYTHON=python3.15")'

.PHONY: run test lint install requirements

run: install
	$(BIN)/python app.py

test: .venv/.dev
	$(MAKE) --no-print-directory --jobs 2 lint install
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

install: .venv/.compiled

.venv/.compiled: .venv/.installed
	$(BIN)/python -m services.runtime.warming
	touch $@

.venv/.installed: pyproject.toml requirements.txt
	@test -x $(BIN)/pip && $(BIN)/python $(IS_RECENT) 2>/dev/null \
		|| { $(PYTHON) $(IS_RECENT) && $(PYTHON) -m venv --clear .venv; }
	$(BIN)/pip install --quiet --no-deps --requirement requirements.txt --editable .
	touch $@

.venv/.dev: .venv/.installed requirements-dev.txt
	$(BIN)/pip install --quiet --no-deps --requirement requirements-dev.txt
	touch $@

# Pins the latest of what pyproject.toml declares, so that pip has nothing to resolve. Needs uv.
PIN := uv pip compile pyproject.toml --quiet --universal --upgrade --no-annotate \
	--custom-compile-command 'make requirements'
requirements:
	$(PIN) --output-file requirements.txt
	$(PIN) --extra dev --constraint requirements.txt --output-file requirements-dev.txt
