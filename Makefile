PYTHON ?= python3
BIN := .venv/bin
# The tests start many processes, and each would compile every import again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup demo test test-langchain-0.3 lint bench cassettes docs pins

setup: .venv/ready

.venv/ready: pyproject.toml tests/pinned.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable . --requirements pyproject.toml --all-extras --constraints tests/pinned.txt
	touch $@

demo: setup
	$(BIN)/wdma demo

test: setup
	$(BIN)/pytest -q -n 2 --dist loadfile

# The oldest versions that pyproject.toml allows, where they can be had together.
test-langchain-0.3: setup
	$(PYTHON) -m venv --clear .venv-oldest
	$(BIN)/uv pip install --quiet --python .venv-oldest/bin/python --requirements tests/oldest.txt
	$(BIN)/uv pip freeze --quiet --python .venv-oldest/bin/python | grep '^langchain' > .venv-oldest/before.txt
	$(BIN)/uv pip install --quiet --python .venv-oldest/bin/python '.[langchain]'
	$(BIN)/uv pip freeze --quiet --python .venv-oldest/bin/python | grep '^langchain' | diff .venv-oldest/before.txt -
	.venv-oldest/bin/python -m pytest -q -rfE -p no:warnings -k 'not servers' tests/adapters tests/pipeline/test_remember.py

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

cassettes: setup
	$(BIN)/uv pip install --quiet --python $(BIN)/python gguf
	$(BIN)/python -m tests.adapters.recording

pins: setup
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version 3.11 --all-extras --no-header --no-annotate pyproject.toml > tests/pinned.txt

docs: setup
	$(BIN)/python -m tools.reference
