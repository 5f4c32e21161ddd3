PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
PACKAGES := --python $(BIN)/python --compile-bytecode -r requirements.lock -e .

.PHONY: install demo test test-long lint bench lock docs

install: $(INSTALLED)
	@$(BIN)/python -m compileall -q warehouse
	@$(BIN)/python -c "from warehouse.cli.graph import gold_graph; gold_graph()"

# uv is many times faster; pip is the one that knows about a mirror in pip.conf.
$(INSTALLED): pyproject.toml requirements.lock
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv pip install --quiet $(PACKAGES) || $(BIN)/python -m pip install --quiet -r requirements.lock -e .
	touch $@

demo: install
	@$(BIN)/warehouse demo

test: install
	$(BIN)/pytest -n 2 --dist loadfile

# Fifty kills, where `make test` has a few.
test-long: install
	KILLS=50 $(BIN)/pytest warehouse_tests/survival/test_kills.py

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: install
	$(BIN)/python -m benchmarks

docs: install
	$(BIN)/python docs/generate.py

lock:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		--output-file requirements.lock pyproject.toml
