# Each target sets up what it needs in .venv. `make deck ARGS=--frozen` passes options on.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: deck check preview test lint bench vscode clean

deck: .venv/.runtime
	@$(BIN)/python build.py $(ARGS)

check: .venv/.runtime
	@$(BIN)/proofdeck check --allow-scripts $(ARGS)

preview: .venv/.runtime
	@$(BIN)/proofdeck preview --allow-scripts $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -n auto --dist loadfile $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python benchmarks/run.py $(ARGS)

vscode:
	cd editors/vscode && npm install && npm run package

# Keeps .proofdeck/, the record of what this working copy last built.
clean:
	rm -rf .venv dist/* editors/vscode/node_modules editors/vscode/dist .hypothesis .import_linter_cache .mypy_cache .pytest_cache .ruff_cache
	find src tests benchmarks media -name __pycache__ -prune -exec rm -rf {} +

.venv/.runtime: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("proofdeck needs Python 3.11 or later: make PYTHON=python3.12")'
	@echo "Setting up .venv"
	@test -e $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(INSTALL) -e .
	@$(BIN)/python -m compileall -q src
	@touch $@

.venv/.dev: .venv/.runtime
	@echo "Installing the test tools"
	@$(INSTALL) -e '.[dev]'
	@touch $@
