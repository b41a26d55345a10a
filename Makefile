PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test lint bench docs

setup: .venv/ready

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable . --requirements pyproject.toml --all-extras
	touch $@

demo: setup
	$(BIN)/wdma demo

test: setup
	$(BIN)/pytest -q -n 2 --dist loadfile

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv-peers/ready: benchmarks/peers.txt | setup
	$(PYTHON) -m venv .venv-peers
	$(BIN)/uv pip install --quiet --python .venv-peers/bin/python --requirements $<
	touch $@

bench: setup .venv-peers/ready
	$(BIN)/python -m benchmarks.speed

docs: setup
	$(BIN)/python -m tools.reference
