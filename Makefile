PYTHON ?= python$(file < .python-version)
BIN := .venv/bin

.PHONY: demo test test-live test-beside lint genicam

demo: .venv/.base  ## Sort simulated almonds; stop with Ctrl-C.
	$(BIN)/beltsort demo $(ARGS)

# Live tests mostly wait for the clock, so the rest runs beside them, in the time that they leave.
test: .venv/.dev  ## Lint, type-check and test.
	$(MAKE) --jobs 2 --output-sync --no-print-directory test-live test-beside

test-live: .venv/.dev
	$(BIN)/pytest -m live $(ARGS)

test-beside: .venv/.dev
	chrt --idle 0 $(MAKE) lint
	OMP_NUM_THREADS=1 chrt --idle 0 $(BIN)/pytest -m 'not live' $(ARGS)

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
