PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: serve test test-slow lint openapi bench

serve: .venv/installed-core
	$(BIN)/catclust serve --port $(PORT)

# Kernels are compiled first, or each process of the tests would compile them.
test: .venv/installed-test
	$(BIN)/catclust warm
	$(BIN)/pytest -q -m "not slow" -n auto --maxprocesses 4 --dist loadfile

# One at a time, since some measure the processor's use.
test-slow: .venv/installed-test
	$(BIN)/catclust warm
	$(BIN)/pytest -q -m slow

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/catclust openapi | diff -u openapi/openapi.json -

openapi: .venv/installed-core
	$(BIN)/catclust openapi > openapi/openapi.json

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

extras-core :=
extras-test := [test,cluster]
extras-lint := [lint,cluster]
extras-bench := [bench,test]

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e ".$(extras-$*)"
	touch $@
