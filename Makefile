# VENV and BPY choose another Blender: make test VENV=.venv-5.2 BPY=5.2
VENV ?= .venv
BPY ?=
JOBS ?= auto
WINDED_DATA ?= ../shared/data
MOCAP ?= $(WINDED_DATA)/mocap
PY = $(VENV)/bin/python
READERS = three@0.188.0 gltf-validator@2.0.0-dev.3.10

.PHONY: setup demo test lint dist bench models

setup: $(VENV)/.installed

demo: setup
	$(VENV)/bin/winded demo -o out

test: $(VENV)/.with-test $(VENV)/.opensim $(VENV)/.readers
	OPENBLAS_NUM_THREADS=1 $(PY) -m pytest -n $(JOBS) --maxprocesses 4 --dist loadfile $(PYTEST_ARGS)

# mypy wants the package's folder to bear its name, whatever the clone is called.
lint: $(VENV)/.with-lint
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	mkdir -p $(VENV)/source && ln -sfn "$(CURDIR)" $(VENV)/source/winded
	cd $(VENV)/source && ../bin/python -m mypy --config-file winded/pyproject.toml -p winded

dist: setup
	$(PY) tools/build.py $(PLATFORMS)

bench: $(VENV)/.with-test $(VENV)/.opensim $(VENV)/.readers
	OPENBLAS_NUM_THREADS=1 $(PY) -m winded.tools.bench "$(WINDED_DATA)" $(SECTIONS)

models: $(VENV)/.with-train
	OPENBLAS_NUM_THREADS=1 $(PY) -m winded.models.training $(MOCAP)

$(VENV)/.installed: pyproject.toml
	bash tools/setup.sh $(VENV) $(BPY)
	touch $@

# The oldest Blender, with its own NumPy and none of the libraries that the zip brings.
.venv-4.2.0/.bare: | $(VENV)/.installed
	$(PY) -m venv $(@D)
	$(@D)/bin/python -m pip install -qq --no-compile bpy==4.2.0 numpy==1.24.3
	touch $@

# OpenSim asks for a newer NumPy than bpy 4 allows, but runs on it. Where it cannot be had, its
# tests are skipped and its benchmarks left out.
$(VENV)/.opensim: $(VENV)/.installed
	-$(PY) -m pip install -qq --no-deps opensim && touch $@

# Exports are read with three.js and Khronos's validator. Without Node.js, those tests are skipped.
$(VENV)/.readers: $(VENV)/.installed Makefile
	if command -v npm >/dev/null; then \
		mkdir -p $(VENV)/readers && \
		npm install --prefix $(VENV)/readers --loglevel=error --no-save --no-package-lock \
			--no-audit --no-fund --ignore-scripts $(READERS) && \
		rm -f $(VENV)/readers/node_modules/.package-lock.json && touch $@; \
	fi

$(VENV)/.with-%: $(VENV)/.installed
	$(PY) -m pip install -qq --editable ".[$*]"
	touch $@
