PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
# As an ordinary install does; otherwise gaffe starts slowly wherever Python may not write bytecode.
PRECOMPILE := $(BIN)/python -m compileall -q src

LATEST_PYTHON ?= $(shell .ci/newest-python)
# Between them, these use each library that gaffe depends on.
QUICK_TESTS := tests/base tests/stored tests/each tests/output tests/cli/test_commands.py \
	tests/render/test_movie.py tests/render/test_webm_and_mov.py tests/render/test_soundtrack_of_a_script.py \
	tests/sound/test_sound_files.py tests/media tests/puppets/test_skeleton_files.py

# Other people's players, in which tests play the outputs.
PLAYERS := lottie-web@5.13.0 @lottiefiles/dotlottie-web@0.80.0 pixi.js@8.23.0 phaser@4.3.0

.PHONY: demo players test test-latest lint bench

demo: .venv/core
	$(BIN)/gaffe examples/episode/episode.g -o out/episode.mp4

test: .venv/dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# It needs npm. Outside CI, the tests that need these skip without them.
players:
	npm install --prefix .venv-js --no-save --ignore-scripts --no-audit --no-fund --silent $(PLAYERS)

# As a user installs it: the wheel, with all extras, on the newest Python and with the newest libraries.
test-latest:
	"$(or $(LATEST_PYTHON),$(error set LATEST_PYTHON to a Python 3.13 or later))" -m venv --clear .venv-latest
	.venv-latest/bin/python -m pip install --quiet --only-binary :all: ".[cluster,lips,lsp,play,psd,studio]" \
		hypothesis pytest pytest-xdist
	.venv-latest/bin/pytest -W error --numprocesses 2 --dist loadfile $(QUICK_TESTS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/gaffe fmt --check $$(find examples docs src -name '*.g')

# Only the `films` and `explainer` benchmarks run the peers.
bench: .venv/bench $(if $(filter films explainer,$(or $(ONLY),films)),.venv-peers/ready)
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
