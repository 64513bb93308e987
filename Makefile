PYTHON ?= python3
BIN := .venv/bin
CLIENTS := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 \
	@github/copilot@1.0.102 opencode-ai@1.19.5
# Apart, since its command has the same name.
OPENCODE_2 := @opencode/cli@2.2.5

.PHONY: demo test test-platforms lint

demo: .venv/installed
	$(BIN)/memlog demo

test: .venv/installed .tools/installed
	$(BIN)/pytest -n 3 --dist loadfile

# Optional: Windows Python under Wine, PowerShell, and each platform's wheels.
test-platforms: .venv/installed .tools/platforms/installed
	$(BIN)/pytest tests/platforms/test_*.py

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml
	@echo 'Installing into .venv, which takes a minute or two.'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

# The real clients, for the end-to-end tests, which skip where npm can not install them.
.tools/installed: Makefile
	-npm install --silent --prefix .tools $(CLIENTS) && \
		npm install --silent --prefix .tools/opencode2 $(OPENCODE_2) && touch $@

.tools/platforms/installed: pyproject.toml tests/platforms/prepare.sh
	rm -rf .tools/platforms
	tests/platforms/prepare.sh $(CURDIR)/.tools/platforms
	touch $@
