PYTHON ?= python$(shell cat .python-version)
# A file of pins, such as .ci/constraints.txt. Without one, pip takes the newest releases.
CONSTRAINTS ?=
BIN := .venv/bin
INSTALLED := .venv/installed
# One of the demo videos that training holds out.
CLIP := runs/demo/demo-videos/reef0-12
SMOKE := runs/paper-smoke

.PHONY: install demo test lint paper-smoke

install: $(INSTALLED)

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]" $(if $(CONSTRAINTS),--constraint $(CONSTRAINTS))
	touch $@

demo: $(INSTALLED)
	$(BIN)/python -m train all --out runs/demo
	$(BIN)/skimtrack track $(CLIP).mp4 --box $$(head -n 1 $(CLIP).txt) --weights runs/demo/bundle \
		--out runs/demo/tracked.csv --render runs/demo/tracked.mp4 --overwrite
	@echo "Open runs/demo/report.html and runs/demo/tracked.mp4"

test: $(INSTALLED)
	$(BIN)/python -m pytest --numprocesses 2 --dist worksteal

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Proves that the paper's systems run from end to end. It is far too short to teach them anything.
paper-smoke: $(INSTALLED)
	$(BIN)/python -c "from data_prep.demo import write_ilsvrc; write_ilsvrc('$(SMOKE)/ILSVRC', frames=20)"
	HF_HUB_OFFLINE=1 $(BIN)/python -m train all --preset paper --init random \
		--dataset $(SMOKE)/ILSVRC --out $(SMOKE)/run --trainer.max_steps 4 \
		--data.batch_size 4 --data.val_samples 8 --mining.pairs 8
