PYTHON ?= python3
CIPHERSLICE = .venv/bin/cipherslice
PYTEST = .venv/bin/pytest -n auto --dist worksteal
STYLE = $(if $(SBOX),--sbox $(SBOX)) $(if $(TARGET),--target $(TARGET)) $(if $(SPEED),--speed $(SPEED)) \
	$(if $(BUS),--bus $(BUS))

.PHONY: help setup sim formal synth ip bitstream report test test-full lint clean

help: ## list these targets
	@awk -F':.* ## ' '/^[a-z-]+:.* ## / { printf "make %-10s %s\n", $$1, $$2 }' Makefile

setup: .venv/.installed ## install the command and its tools into this checkout
	@.venv/bin/python -m cipherslice.support.tools

sim: setup ## run the benches [CORE=name|all SEED=n WAVES=1 SBOX=style TARGET=family BUS=bus]
	@$(CIPHERSLICE) sim $(CORE) $(STYLE) $(if $(SEED),--seed $(SEED)) $(if $(filter-out 0,$(WAVES)),--waves)

formal: setup ## prove the catalogue [CORE=name SBOX=style TARGET=family]
	@$(CIPHERSLICE) prove $(CORE) $(STYLE)

synth: setup ## measure area and speed: CORE=name TARGET=ecp5|ice40|asic [SBOX=style SPEED=6|8]
	@$(CIPHERSLICE) synth $(CORE) $(STYLE)

ip: setup ## export an IP block to build/ip: CORE=name [BUS=bus MODES=a,b TARGET=family SBOX=style]
	@$(CIPHERSLICE) export $(CORE) $(STYLE) $(if $(MODES),--modes $(MODES)) -o build/ip

bitstream: setup ## build a board's image: BOARD=name [CORE="a b" PROGRAM=1]
	@$(CIPHERSLICE) bitstream $(BOARD) $(if $(CORE),--core $(CORE)) $(if $(filter-out 0,$(PROGRAM)),--program)

report: setup ## write the tables and plots of the recorded rows to build/report
	@$(CIPHERSLICE) report

test: setup ## run the tests that need nothing more
	$(PYTEST) -m "not full"

test-full: setup ## run every test, with those that need Debian's packages, routing or hours
	$(PYTEST)

lint: .venv/.linters ## run the linter, the format check and the type checker
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/pyright

clean: ## remove build/
	rm -rf build

# Each stamp is written last, so an interrupted step runs again.
.venv/.created:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("set-up: Python 3.11 or later is needed")'
	$(PYTHON) -m venv --clear .venv
	@touch $@

.venv/.installed: pyproject.toml .venv/.created
	.venv/bin/python -m pip install --quiet --editable '.[tools,test]'
	@touch $@

.venv/.linters: .venv/.installed
	.venv/bin/python -m pip install --quiet --editable '.[lint]'
	@touch $@
