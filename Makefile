# `demo` and `test` need only Python 3.11 or later and make. Each target sets up .venv as needed.

PYTHON ?= python3
VENV   ?= .venv
BIN    := $(VENV)/bin

OLDEST_PYTHON ?= /usr/bin/python3

# A file's tests stay in one process, since they share its fixtures. ARGS=-n0 runs them all in one.
TEST  := -m pytest -q --numprocesses=auto --dist=loadfile --no-loadscope-reorder
QUICK := $(TEST) -m 'not slow' -p no:cacheprovider

# Or each of the tests' many processes would compile yarnsm again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: test test-quick test-oldest test-newest demo lint package api promises statecharts wire \
	conformance stock bench failover soak clean

test: $(VENV)/has-test
	$(BIN)/python $(TEST) $(ARGS)

test-quick: $(VENV)/has-test
	$(BIN)/python $(QUICK) $(ARGS)

test-oldest test-newest: test-%: $(VENV)/%/ready
	$(VENV)/$*/bin/python --version
	$(VENV)/$*/bin/python $(QUICK) $(ARGS)

# 20,000 seeds of faults and 1,000 points of SIGKILL. ARGS=--help shows how to run fewer.
soak: $(VENV)/has-test
	$(BIN)/python -m tests.soak $(ARGS)

demo: $(VENV)/has-yarnsm
	$(BIN)/yarnsm demo
	@echo "The command is $(BIN)/yarnsm; '. $(BIN)/activate' puts it on your PATH."

lint: $(VENV)/has-lint $(VENV)/has-wire $(VENV)/has-urls $(VENV)/has-spark \
	$(VENV)/has-server $(VENV)/has-postgresql
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports
	$(BIN)/python scripts/generate_wire.py --check
	$(BIN)/python -m scripts.write_api --check

# Installs a wheel, and then the last commit by its git URL, and uses each away from the checkout.
package: $(VENV)/has-lint
	$(BIN)/python scripts/check_package.py

api: $(VENV)/has-lint
	$(BIN)/python -m scripts.write_api

# At a release: records the API and the command line, which tests then hold later changes to.
promises: $(VENV)/has-yarnsm
	$(BIN)/python -m tests.promises

statecharts: $(VENV)/has-yarnsm
	$(BIN)/python scripts/draw_statecharts.py

wire: $(VENV)/has-wire
	$(BIN)/python scripts/generate_wire.py

# These also need Java 17 and Maven.
conformance: $(VENV)/has-test
	$(BIN)/python -m tests.conformance
	$(BIN)/python -m tests.conformance.aggregated_logs

stock: $(addprefix $(VENV)/has-,test server postgresql spark)
	$(BIN)/python -m tests.server.stock $(ARGS)

bench: $(VENV)/has-bench $(VENV)/has-server
	$(BIN)/python -m benchmarks $(ARGS)

# It also needs PostgreSQL.
failover: $(VENV)/has-test $(VENV)/has-server $(VENV)/has-postgresql
	$(BIN)/python -m tests.server.failover $(ARGS)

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

UV_INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --editable '.[test,urls,server,postgresql]'

# The lowest version of each dependency that pyproject.toml allows.
$(VENV)/oldest/ready: $(VENV)/has-versions
	$(BIN)/uv venv --quiet --clear --python $(OLDEST_PYTHON) $(@D)
	$(UV_INSTALL) --python $(@D) --resolution lowest-direct
	@touch $@

$(VENV)/newest/ready: $(VENV)/has-versions
	rm -rf $(@D)
	micromamba create --quiet --yes --prefix $(abspath $(@D)) --channel conda-forge python
	$(UV_INSTALL) --python $(@D)/bin/python
	@touch $@
