PYTHON ?= python3
BIN := .venv/bin
# Compiling every module is half of an install. Python compiles those that it uses, unless it may not keep the result.
BYTECODE := $(if $(PYTHONDONTWRITEBYTECODE),--compile,--no-compile)
# uv is quicker than pip, and takes torch's CPU build where it finds no GPU. If it is missing or fails, pip installs.
# `make UV=` always uses pip.
UV ?= $(shell command -v uv)
WITH_UV := $(if $(UV),UV_TORCH_BACKEND=$${UV_TORCH_BACKEND-auto} "$(UV)" pip install --python $(BIN)/python "$$@" ||)
INSTALL := sh -c '$(WITH_UV) $(BIN)/python -m pip install "$$@"' install --quiet $(BYTECODE) --constraint constraints.txt
PYTEST := -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile
RUN := runs/quickstart-$(shell date +%Y%m%d-%H%M%S)

.PHONY: install install-all quickstart play test test-extras test-rllib test-lowest soak lint docs bench

install: .venv/installed
install-all: .venv/installed-all

quickstart: install
	$(BIN)/python train.py --config configs/quickstart.yaml --out $(RUN)
	$(BIN)/python evaluate.py $(RUN) --json $(RUN)/evaluation.json

play: install
	$(INSTALL) --editable ".[play]"
	$(BIN)/stormenv play

test: .venv/installed-tests
	$(BIN)/python $(PYTEST) -m "not slow and not extra"

test-extras: install-all
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile -m "slow or extra"

# RLlib pins an older Gymnasium, so it has an environment of its own.
test-rllib: .venv-rllib/installed
	.venv-rllib/bin/python -m pytest tests/integrations/test_rllib.py

# The lowest version that pyproject.toml allows of each package. TorchRL is left out, since it needs a later torch.
test-lowest: .venv-lowest/installed
	.venv-lowest/bin/python $(PYTEST) -m "not slow"
	.venv-lowest/bin/python -m pytest -m slow -k onnx

soak: .venv/installed-tests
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
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' || \
		{ echo "stormenv needs Python 3.11 to 3.14: make PYTHON=python3.11" >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv, which can take a few minutes the first time."
	$(INSTALL) --editable .
	@touch $@

.venv/installed-tests: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv, which can take a few minutes the first time."
	$(INSTALL) --editable ".[test]"
	@touch .venv/installed $@

.venv/installed-all: .venv/installed-tests
	$(INSTALL) --editable ".[dev,all,test-all,docs]"
	@touch $@

.venv-rllib/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-rllib
	grep -E '^(torch|numba|numpy|pettingzoo)==' constraints.txt > .venv-rllib/constraints.txt
	.venv-rllib/bin/python -m pip install --quiet --no-compile --constraint .venv-rllib/constraints.txt \
		--editable . "ray[rllib]==2.61.*" hypothesis pytest
	@touch $@

.venv-lowest/installed: pyproject.toml
	$(PYTHON) -m venv --clear .venv-lowest
	.venv-lowest/bin/python -m pip install --quiet uv
	.venv-lowest/bin/uv pip install --quiet $(BYTECODE) --python .venv-lowest --resolution lowest-direct \
		--editable ".[play,export,chat,record,openspiel,sweep,tianshou]"
	.venv-lowest/bin/uv pip install --quiet $(BYTECODE) --python .venv-lowest --editable ".[test]" httpx onnxruntime
	@touch $@
