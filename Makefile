# `demo` and `test` need only Python 3.11 or later and make. Each target sets up .venv as needed.

PYTHON ?= python3
VENV   ?= .venv
BIN    := $(VENV)/bin

.PHONY: test demo lint package statecharts wire conformance bench clean

test: $(VENV)/has-test
	$(BIN)/python -m pytest $(ARGS)

demo: $(VENV)/has-yarnsm
	$(BIN)/yarnsm demo
	@echo "The command is $(BIN)/yarnsm; '. $(BIN)/activate' puts it on your PATH."

lint: $(VENV)/has-lint $(VENV)/has-wire $(VENV)/has-urls $(VENV)/has-spark
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports
	$(BIN)/python scripts/generate_wire.py --check

# Installs a wheel, and then the last commit by its git URL, and uses each away from the checkout.
package: $(VENV)/has-lint
	$(BIN)/python scripts/check_package.py

statecharts: $(VENV)/has-yarnsm
	$(BIN)/python scripts/draw_statecharts.py

wire: $(VENV)/has-wire
	$(BIN)/python scripts/generate_wire.py

# These two also need Java 17 and Maven.
conformance: $(VENV)/has-test
	$(BIN)/python -m tests.conformance

bench: $(VENV)/has-bench
	$(BIN)/python -m benchmarks $(ARGS)

clean:
	rm -rf $(VENV) build dist *.egg-info

$(VENV)/has-yarnsm: pyproject.toml setup.cfg
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "yarnsm needs Python 3.11 or later; try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/has-%: $(VENV)/has-yarnsm
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
