PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: setup demo lab test test-system test-install lint figures

setup: .venv/.installed

demo: setup
	$(BIN)/spine-lab demo

lab: setup
	$(BIN)/jupyter lab notebooks/01-debug-a-rig.ipynb

test: .venv/.tools
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal

# Needs root and the packages that .ci/run installs.
test-system: .venv/.tools .venv/ros/.installed
	$(BIN)/pytest -q -rs -m system

# Installs the package afresh, outside the checkout.
test-install: .venv/.tools
	$(BIN)/pytest -q -rs -m install

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# ROUTING is the folder of the published instances that benchmarks/routing.py names.
figures: .venv/.tools
	$(INSTALL) -e '.[bench]'
	$(BIN)/python benchmarks/studies.py
	$(BIN)/python benchmarks/scaling.py
	$(BIN)/python benchmarks/twin_speed.py
	$(BIN)/python benchmarks/import_time.py
	$(BIN)/python benchmarks/missions.py
	$(BIN)/python benchmarks/routing.py $(ROUTING)

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "spine_lab needs Python 3.11 or later; try: make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(INSTALL) -e .
	@$(INSTALL) --only-binary :all: pybullet 2>/dev/null || \
		echo "PyBullet has no wheel for this Python, so twins run on MuJoCo only. 'make test' compiles it."
	touch $@

.venv/ros/.installed: tests/ros/requirements.txt | .venv/.installed
	$(PYTHON) -m venv .venv/ros
	.venv/ros/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

.venv/.tools: .venv/.installed
	$(INSTALL) -e '.[test,lint]'
	touch $@
