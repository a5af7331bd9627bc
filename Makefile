PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

# The tests start many processes, and each would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup demo lab test test-system test-install lerobot perception lint docs figures

setup: .venv/.installed

demo: setup
	$(BIN)/spine-lab demo

lab: setup
	$(BIN)/jupyter lab notebooks/01-debug-a-rig.ipynb

# Some tests wait for real time to pass, so two cores keep three workers busy.
test: .venv/.tools
	$(BIN)/pytest -q -n 3 --dist worksteal

# Needs root and the packages that .ci/run installs.
test-system: .venv/.tools .venv/ros/.installed
	$(BIN)/pytest -q -rfsR -m system -n 2 --dist worksteal

# LeRobot, for the system tests: 2 GB, in environments of its own. It needs micromamba.
lerobot: .venv/lerobot/.installed

# PyTorch for the CPU and two models, for the system tests: 2 GB, in an environment of its own.
perception: .venv/perception/.installed

# Installs the package afresh, outside the checkout.
test-install: .venv/.tools
	$(BIN)/pytest -q -rs -m install

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	MYPYPATH=hardware/damiao $(BIN)/mypy -p spine_lab_damiao
	$(BIN)/lint-imports

# The manual, as a site in site/. Any warning, such as a broken link, fails it.
docs: .venv/.tools
	$(BIN)/sphinx-build -q -W --keep-going -E docs site

# ROUTING, RECORDINGS and SO101 are folders of public data, which docs/results.md names.
# RELEASE is a checkout of commit 2fe59cc, to measure against.
BESIDE := $(if $(RELEASE),--release $(RELEASE))
figures: .venv/.tools
	$(INSTALL) -e '.[bench]'
	$(BIN)/python benchmarks/studies.py
	$(BIN)/python benchmarks/blind.py
	$(BIN)/python benchmarks/recording_check.py $(RECORDINGS)
	$(BIN)/python benchmarks/fit_recordings.py $(RECORDINGS) $(SO101)/so101_new_calib.xml
	$(BIN)/python benchmarks/reading_recordings.py
	$(BIN)/python benchmarks/own_models.py --so101 $(SO101)
	$(BIN)/python benchmarks/pick_and_place.py
	$(BIN)/python benchmarks/intervals.py
	$(BIN)/python benchmarks/scaling.py
	$(BIN)/python benchmarks/mission_console.py
	$(BIN)/python benchmarks/twin_speed.py $(BESIDE)
	$(BIN)/python benchmarks/import_time.py $(BESIDE)
	$(BIN)/python benchmarks/install_size.py
	$(BIN)/python benchmarks/sites.py
	$(BIN)/python benchmarks/console_clicks.py
	$(BIN)/python benchmarks/large_workspace.py
	$(BIN)/python benchmarks/consoles.py --model $(SO101)/so101_new_calib.urdf
	$(BIN)/python benchmarks/missions.py $(BESIDE)
	$(BIN)/python benchmarks/operator_missions.py
	$(BIN)/python benchmarks/routing.py $(ROUTING) $(BESIDE)
	$(BIN)/python benchmarks/allocation_peers.py
	$(BIN)/python benchmarks/features.py

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "spine_lab needs Python 3.11 or later; try: make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(INSTALL) -e '.[recordings]'
	@$(INSTALL) --only-binary :all: pybullet 2>/dev/null || \
		echo "PyBullet has no wheel for this Python, so twins run on MuJoCo only. 'make test' compiles it."
	touch $@

.venv/ros/.installed: tests/ros/requirements.txt | .venv/.installed
	$(PYTHON) -m venv .venv/ros
	.venv/ros/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

# PyTorch comes from conda-forge, as pip would take a CUDA build. 0.7.1 shares it with 0.6.1.
.venv/lerobot/.installed:
	micromamba create -q -y -p $(CURDIR)/.venv/lerobot/0.6.1 -c conda-forge \
		python=3.12 pip 'pytorch-cpu<2.12' 'torchvision=*=cpu*' 'numpy<2.3'
	.venv/lerobot/0.6.1/bin/pip install -q 'lerobot[feetech,dynamixel,damiao,dataset]==0.6.1'
	.venv/lerobot/0.6.1/bin/python -m venv --system-site-packages .venv/lerobot/0.7.1
	.venv/lerobot/0.7.1/bin/pip install -q 'lerobot[feetech,dynamixel]==0.7.1'
	touch $@

# It sees the main environment's packages. `make test` runs without it.
.venv/perception/.installed: tests/perception/requirements.txt | .venv/.installed
	$(PYTHON) -m venv .venv/perception
	$(BIN)/python -c 'import site; print("import site; site.addsitedir(%r)" % site.getsitepackages()[0])' \
		> "$$(echo .venv/perception/lib/python*/site-packages)/main.pth"
	.venv/perception/bin/pip install --quiet --disable-pip-version-check -c constraints.txt -r $<
	.venv/perception/bin/python tests/perception/real_models.py fetch
	touch $@

.venv/.tools: .venv/.installed
	$(INSTALL) -e '.[test,lint,docs]'
	touch $@
