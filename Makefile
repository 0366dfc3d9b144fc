PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
RUN := runs/quickstart-$(shell date +%Y%m%d-%H%M%S)

.PHONY: install install-all quickstart play test test-extras test-rllib soak lint docs bench

install: .venv/installed
install-all: .venv/installed-all

quickstart: install
	$(BIN)/python train.py --config configs/quickstart.yaml --out $(RUN)
	$(BIN)/python evaluate.py $(RUN) --json $(RUN)/evaluation.json

play: install
	$(INSTALL) --editable ".[play]"
	$(BIN)/stormenv play

test: install
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile -m "not slow and not extra"

test-extras: install-all
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile -m "slow or extra"

# RLlib pins an older Gymnasium, so it has an environment of its own.
test-rllib: .venv-rllib/installed
	.venv-rllib/bin/python -m pytest tests/integrations/test_rllib.py

soak: install
	NUMBA_BOUNDSCHECK=1 $(BIN)/python tests/robustness/soak.py
	STORMENV_KILLS=50 $(BIN)/python -m pytest -k killed_at_random_moments

bench: install
	$(INSTALL) --editable ".[bench]"
	$(BIN)/python benchmarks/suite.py --chart docs/images/speed.png

lint: install-all
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/python docs/check_types.py
	$(BIN)/lint-imports

docs: install
	$(INSTALL) --editable ".[docs]"
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "stormenv needs Python 3.11: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv, which takes a few minutes the first time."
	$(INSTALL) --editable ".[dev]"
	@touch $@

.venv/installed-all: .venv/installed
	$(INSTALL) --editable ".[dev,all,test-all,docs]"
	@touch $@

.venv-rllib/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-rllib
	grep -E '^(torch|numba|numpy|pettingzoo)==' constraints.txt > .venv-rllib/constraints.txt
	.venv-rllib/bin/python -m pip install --quiet --no-compile --constraint .venv-rllib/constraints.txt \
		--editable . "ray[rllib]==2.61.*" hypothesis pytest
	@touch $@
