PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := $(CURDIR)/.venv/bin
FOLDERS := assets features models orchestration reports
LINKS := build/linked

.PHONY: demo test lint install

demo: install
	$(BIN)/throughball demo

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@# mypy and import-linter don't follow an editable install's mapping, so links give them the installed layout.
	rm -rf $(LINKS)/throughball && mkdir -p $(LINKS)/throughball
	ln -s $(abspath $(wildcard throughball/*) $(FOLDERS)) $(LINKS)/throughball
	cd $(LINKS) && $(BIN)/mypy --config-file $(CURDIR)/pyproject.toml
	cd $(LINKS) && $(BIN)/lint-imports --no-cache --config $(CURDIR)/pyproject.toml

install: .venv/.installed

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	@# The tests call only SoccerNet's evaluator, which needs none of its heavy dependencies.
	$(BIN)/pip install --quiet --no-deps SoccerNet
	touch $@
