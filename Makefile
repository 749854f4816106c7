PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test install requirements

run: install
	$(BIN)/python app.py

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy
	$(BIN)/pytest -n 2 --dist loadfile

install: .venv/.installed

.venv/.installed: pyproject.toml requirements.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	touch $@

.venv/.dev: .venv/.installed
	$(BIN)/pip install --quiet --requirement requirements.txt --editable '.[dev]'
	touch $@

# Pins what pyproject.toml declares. Needs uv.
requirements:
	uv pip compile --quiet --universal --python-version 3.11 --no-annotate \
		--custom-compile-command 'make requirements' pyproject.toml --output-file requirements.txt
