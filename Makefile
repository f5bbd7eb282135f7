PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: serve test lint openapi bench

serve: .venv/installed-core
	$(BIN)/catclust serve --port $(PORT)

test: .venv/installed-test
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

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
