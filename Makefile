PYTHON ?= python3
BIN := .venv/bin
APP := tests/rendering/app

.PHONY: crawl test test-all lint bench

# make crawl [SEED=URL] [ARGS='-a delay=2']
crawl: export CRAWL_SEED := $(value SEED)
crawl: .venv/.crawl
ifdef SEED
	@$(BIN)/scrapy crawl site -a "seed=$$CRAWL_SEED" $(ARGS)
else
	@$(BIN)/python -m tests.sample_site $(ARGS)
endif

# More workers than cores, since many tests wait for a delay or a retry.
test: .venv/.test
	$(BIN)/pytest -n 4 -m 'not slow' $(ARGS)

# Only what `test` leaves out: the fleet, browser, Scrapyd, install and soak tests.
test-all: .venv/.test $(if $(shell command -v npm),$(APP)/node_modules)
	$(BIN)/pytest -n 4 -m slow $(ARGS)

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.bench .venv/crawlee
	$(BIN)/python -m tests.benchmarks $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "sitecrawler needs Python 3.11 or later: set PYTHON=")'
	$(PYTHON) -m venv .venv

.venv/.crawl: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

# Without it, one test skips.
$(APP)/node_modules: $(APP)/package.json
	-cd $(APP) && npm install --silent --no-package-lock --no-audit --no-fund --ignore-scripts && touch node_modules

.venv/crawlee: | $(BIN)/python
	$(PYTHON) -m venv $@
	$@/bin/pip install --quiet --disable-pip-version-check 'crawlee[parsel]'

.venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
