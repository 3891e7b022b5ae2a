PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
# As an ordinary install does; otherwise gaffe starts slowly wherever Python may not write bytecode.
PRECOMPILE := $(BIN)/python -m compileall -q src

.PHONY: demo test lint bench

demo: .venv/core
	$(BIN)/gaffe examples/hunter/hunter.g -o out/hunter.mp4
	$(BIN)/gaffe examples/short/short.g -o out/short.mp4

test: .venv/dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/gaffe fmt --check $$(find examples docs src -name '*.g')

# Only the `films` benchmark runs the peers.
bench: .venv/bench $(if $(filter films,$(or $(ONLY),films)),.venv-peers/ready)
	$(BIN)/python -m benchmarks $(ONLY)

# The peers want an older Pillow than gaffe does. Manim builds against the system's Cairo and Pango.
.venv-peers/ready:
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet moviepy==2.2.1 manim==0.22.0
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	$(PRECOMPILE)
	touch $@

.venv/dev .venv/bench: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[$(@F)]"
	$(PRECOMPILE)
	touch $@
