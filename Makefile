PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test test-oldest lint format bench

demo: .venv/.base
	$(BIN)/paraph demo

test: .venv/.test
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# The same tests on the oldest release of each library that pyproject.toml allows.
test-oldest:
	$(PYTHON) -m venv --clear build/oldest
	sed '/build-system/,/^$$/d' pyproject.toml | grep -o '"[a-z][][a-z0-9-]*>=[0-9.]*' \
		| sed 's/"//; s/\[.*\]//; s/>=/==/' > build/oldest/bounds.txt
	build/oldest/bin/python -m pip install --quiet --constraint build/oldest/bounds.txt --editable '.[test,train,surf]'
	build/oldest/bin/pytest --numprocesses 2 --dist loadfile

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.lint
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

bench: .venv/.test
	$(BIN)/python -m benchmarks $(DATA)

.env:
	umask 077 && $(PYTHON) -c "import secrets; [print(f'{name}={secrets.token_hex(24)}') for name in ('SERVICE_PASSWORD', 'PRODUCER_PASSWORD', 'STORE_SECRET')]" > $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/.test: .venv/.base
	$(INSTALL) --editable '.[test,train,surf]'
	touch $@

.venv/.lint: .venv/.test
	$(INSTALL) --editable '.[lint]'
	touch $@
