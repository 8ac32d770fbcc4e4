PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint genicam

demo: .venv/.base  ## Sort simulated almonds; stop with Ctrl-C.
	$(BIN)/beltsort demo $(ARGS)

test: lint  ## Lint, type-check and test.
	$(BIN)/pytest $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

genicam: .venv/.genicam  ## Add the GigE camera driver; docs/camera.md lists what it needs first.

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/.base

.venv/.genicam: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[genicam]'
	touch $@
