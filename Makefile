# `make` builds what params.yaml holds. `make install` only sets up .venv.
PYTHON ?= python3
VENV ?= .venv
# DVC runs whichever `python` comes first on PATH.
export PATH := $(abspath $(VENV))/bin:$(PATH)
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --compile

.PHONY: all install repository sample medic languages deep events

all: $(VENV)/.pinned
	@rm -f data/scratch/unreachable
	@$(BIN)/python -m stages.check
	@if $(BIN)/dvc repro; then echo; $(BIN)/reliefbench results --brief; \
	elif [ -e data/scratch/unreachable ]; then \
		printf '\nThe real data is out of reach, so NO real result was built. Going on to the synthetic sample.\n\n'; \
		$(MAKE) --no-print-directory sample; \
		printf '\nThose scores are synthetic. For real ones, fix the download above and run make again.\n'; \
	else exit 1; fi

install:
	@rm -f $(VENV)/.pinned
	@$(MAKE) --no-print-directory $(VENV)/.pinned
	@$(BIN)/python -c 'from reliefbench.pipeline.watched import watch_library; watch_library()'

sample: $(VENV)/.pinned
	if [ -d .sample ]; then cd .sample && reliefbench upgrade; else reliefbench init .sample --sample; fi
	cd .sample && dvc repro && reliefbench results --brief

deep events: $(VENV)/.deep
medic languages deep events: $(VENV)/.pinned
	$(BIN)/reliefbench enable $@
	$(BIN)/dvc repro
	@$(BIN)/reliefbench results --brief

# DVC needs a Git repository, which a downloaded zip is not, or else to be told that there is none.
repository:
	@git rev-parse --git-dir >/dev/null 2>&1 || [ ! -d .dvc ] || grep -qs no_scm .dvc/config .dvc/config.local || \
	git init --quiet --initial-branch=main 2>/dev/null || printf '[core]\n    no_scm = true\n' >> .dvc/config.local

# A workspace installs the release that its manifest records, and the project's checkout its own code.
$(VENV)/.pinned: requirements.txt $(wildcard reliefbench.json pyproject.toml) | repository
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
	$(PIP) -r requirements.txt
ifeq ($(wildcard reliefbench.json),)
	$(PIP) --no-deps --no-build-isolation --editable .
else
	@source=$${SOURCE:-$$($(BIN)/python -c 'import json; print(json.load(open("reliefbench.json"))["source"])')}; \
	$(PIP) --no-deps --no-build-isolation --force-reinstall -- "$$source" || \
	{ echo "Could not install reliefbench from '$$source'. Name its wheel, folder or Git URL: make install SOURCE=..."; exit 1; }
endif
	@touch $@

$(VENV)/.deep: $(VENV)/.pinned requirements-extras.txt
	$(PIP) -c requirements.txt -c requirements-extras.txt torch transformers safetensors
	@touch $@

# For work on reliefbench itself. A workspace's Makefile ends above this line.
.PHONY: test test-quick benchmark

test: $(VENV)/.tests
	$(BIN)/python -m pytest --numprocesses=auto

test-quick: $(VENV)/.tests
	$(BIN)/python -m pytest --numprocesses=auto -m "not slow"

# pandera imports hypothesis wherever it is installed, which slows every stage. So only the tests install it.
$(VENV)/.tests: $(VENV)/.pinned requirements-extras.txt
	$(PIP) -c requirements.txt -c requirements-extras.txt hypothesis libhxl
	@touch $@

benchmark: $(VENV)/.deep
	$(BIN)/python -m benchmarks
