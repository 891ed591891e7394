# Each target sets up what it needs in .venv, given Python 3.11 to 3.14.

SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))
PYTHON ?= $(shell for each in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$each -c '$(SUPPORTED)' 2>/dev/null && echo $$each && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
EVERYTHING := test,oracles,checks,browser,faces,postgres,cluster

.PHONY: run test lint check bench soak docs everything

run: .venv/has-bot
	$(BIN)/chalknet

test: .venv/has-tests
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

lint: everything
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check: .venv/has-bot
	$(BIN)/chalknet check

bench: everything
	$(BIN)/python -m tests.benchmarks $(PARTS)

soak: .venv/has-tests
	KILLS=300 WANDERS=30 RANDOM_WALKS=40 EXERCISE_VARIANTS=100 RANDOM_CLASSES=20 STEP_DRAWS=30 \
		$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal tests/process/test_kills.py \
		tests/journeys/test_random_use.py tests/journeys/test_exercises.py tests/journeys/test_exercise_fairness.py \
		tests/journeys/test_wandering.py tests/journeys/test_own_numbers.py tests/bot/classes/test_random_class.py

docs: .venv/has-bot
	$(BIN)/python -m scripts.reference
	$(BIN)/python -m scripts.gallery

everything: .venv/has-everything

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "Chalknet needs Python 3.11 to 3.14."; exit 1; }
	$(PYTHON) -m venv .venv

.venv/has-bot: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Chalknet in .venv. This happens once."
	$(INSTALL) -e . && touch $@

.venv/has-tests: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e '.[test]' && touch $@ .venv/has-bot

.venv/has-everything: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e '.[$(EVERYTHING)]' && touch $@ .venv/has-bot .venv/has-tests
