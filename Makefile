PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
RUN := runs/quickstart-$(shell date +%Y%m%d-%H%M%S)

.PHONY: install install-all quickstart test test-slow lint

install: .venv/installed
install-all: .venv/installed-all

quickstart: install
	$(BIN)/python train.py --config configs/quickstart.yaml --out $(RUN)
	$(BIN)/python evaluate.py $(RUN) --json $(RUN)/evaluation.json

test: install
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile -m "not slow"

test-slow: install-all
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile -m slow

lint: install-all
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "stormenv needs Python 3.11: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv, which takes a few minutes the first time."
	$(INSTALL) --editable ".[dev]"
	@touch $@

.venv/installed-all: .venv/installed
	$(INSTALL) --editable ".[dev,all,test-all]"
	@touch $@
