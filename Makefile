# Every target works in .venv, which is made on first use. `make PYTHON=python3.13 test` remakes
# it with that interpreter. `make test ARGS="-k verify"` passes arguments to pytest.
PYTHON ?= python3
# The real interpreter, found before .venv is on PATH and never the link to it inside .venv.
BASE := $(shell $(PYTHON) -c 'import os, sys; print(os.path.realpath(sys.executable))')
PIP := .ci/pip-install .venv --constraint constraints.txt
VENV := .venv/python-$(word 2,$(shell $(PYTHON) --version))

# .tools comes last: it also holds a git and a java, which must not hide the machine's own.
export PATH := $(CURDIR)/.venv/bin:$(PATH):$(CURDIR)/.tools/bin
# Or each process that a test starts compiles its imports again.
unexport PYTHONDONTWRITEBYTECODE
# Each worker has one core, on which these libraries' threads would only wait for each other.
ONE_THREAD := OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 POLARS_MAX_THREADS=1
QUICK := -m "not integration and not slow"

.PHONY: report test slow oldest oldest-spark integration lint sample schema pango programs

report: pango
	.venv/bin/audit run --cost 1,4

test: .venv/dev pango
	@.ci/install harfbuzz
	$(ONE_THREAD) .venv/bin/pytest $(QUICK) --numprocesses auto --dist worksteal $(ARGS)

slow: .venv/dev pango
	@.ci/install harfbuzz
	$(ONE_THREAD) .venv/bin/pytest -m "slow and not integration" --numprocesses auto --dist worksteal $(ARGS)

oldest: .venv/oldest/ready pango
	@.ci/install harfbuzz
	$(ONE_THREAD) .venv/oldest/bin/pytest $(QUICK) --numprocesses auto --dist worksteal $(ARGS)

# One small audit: the other tests of Spark would take minutes.
oldest-spark: .venv/oldest/spark
	@.ci/install java
	.venv/oldest/bin/pytest -m integration tests/inputs/test_spark.py -k cases.parquet

# By file, so that each server is started once.
integration: .venv/dev programs
	.venv/bin/pytest -m integration --numprocesses auto --dist loadfile $(ARGS)

programs: pango
	.ci/install harfbuzz poppler nss openssl chromium fonts java tools mlflow

lint: .venv/dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

sample: pango
	.ci/install poppler
	.venv/bin/audit run --cost 1,4 --out reports/sample --format pdf
	pdftoppm -png -r 110 -singlefile reports/sample/inspections.pdf reports/sample/page-1

schema: .venv/plain
	.venv/bin/python -c 'from audit.records.stored import json_schema; print(json_schema())' > .venv/schema.json
	mv .venv/schema.json docs/result.schema.json

pango: .venv/plain
	@.ci/install pango

$(VENV):
	@"$(BASE)" -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "This needs Python 3.11 or later. Name one: make PYTHON=python3.11" >&2; exit 1; }
	"$(BASE)" -m venv --clear .venv
	.venv/bin/python -m pip install --quiet --constraint constraints.txt uv
	@touch $@

.venv/plain: $(VENV) pyproject.toml constraints.txt
	$(PIP) --editable .
	@touch $@

.venv/dev: .venv/plain
	$(PIP) --editable '.[dev]'
	@touch $@

# Several of the oldest versions have no build for a later Python.
.venv/oldest/ready: $(VENV) pyproject.toml constraints-oldest.txt
	python3.11 -m venv --clear --without-pip $(@D)
	.ci/pip-install $(@D) --constraint constraints-oldest.txt --editable '.[test]'
	@touch $@

.venv/oldest/spark: .venv/oldest/ready
	.ci/pip-install $(@D) --constraint constraints-oldest.txt pyspark
	@touch $@
