PYTHON ?= python3
BIN := .venv/bin
CLAUDE_CODE := @anthropic-ai/claude-code@2.1.358

.PHONY: demo test lint

demo: .venv/installed
	$(BIN)/memlog demo

test: .venv/installed .tools/installed
	$(BIN)/pytest -n 3 --dist loadfile

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

# The real client, for the end-to-end tests. They skip where npm can't install it.
.tools/installed: Makefile
	-npm install --silent --prefix .tools $(CLAUDE_CODE) && touch $@
