# `make` builds the default studies. The other targets: test, sample, medic, deep, benchmark.
PYTHON ?= python3
VENV ?= .venv
# DVC runs whichever `python` comes first on PATH.
export PATH := $(abspath $(VENV))/bin:$(PATH)
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --compile

.PHONY: all test sample medic deep benchmark

all: $(VENV)/.pinned
	@rm -f data/scratch/unreachable
	@$(BIN)/python -m stages.check
	@if $(BIN)/dvc repro; then echo; $(BIN)/reliefbench results; \
	elif [ -e data/scratch/unreachable ]; then \
		printf '\nThe real data is out of reach, so NO real result was built. Going on to the synthetic sample.\n\n'; \
		$(MAKE) --no-print-directory sample; \
		printf '\nThose figures are synthetic. For real ones, mend the download above and run make again.\n'; \
	else exit 1; fi

test: $(VENV)/.pinned
	$(BIN)/python -m pytest --numprocesses=auto

sample: $(VENV)/.pinned
	rm -rf .sample
	$(BIN)/reliefbench init .sample --sample
	cd .sample && dvc repro && reliefbench results

medic deep: $(VENV)/.deep
	$(BIN)/reliefbench enable $@
	$(BIN)/dvc repro
	@$(BIN)/reliefbench results

benchmark: $(VENV)/.deep
	$(BIN)/python -m benchmarks

$(VENV)/.pinned: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
	$(PIP) -r requirements.txt
	$(PIP) --no-deps --no-build-isolation --editable .
	@touch $@

$(VENV)/.deep: $(VENV)/.pinned requirements-extras.txt
	$(PIP) -c requirements.txt -c requirements-extras.txt torch transformers safetensors
	@touch $@
