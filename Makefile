PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
DEV_READY := .venv/dev-ready
PYTEST := $(BIN)/pytest --quiet --numprocesses
CORES = $(shell getconf _NPROCESSORS_ONLN)

hash := \#
# A path stays one word for the shell, whatever it holds. A leading ~/ still means home.
quote = $(if $(filter ~/%,$(firstword $(value $1))),"$$HOME"/"$${$1_TEXT$(hash)\~/}","$$$1_TEXT")
option = $(if $(value $2),$1 $(call quote,$2))
PATHS := SUBMISSION CLASS OUT ROSTER COLUMN ADJUST JSON MIN_SCORE CHECK
$(foreach name,$(PATHS),$(eval export $(name)_TEXT = $$(value $(name)))$(eval unexport $(name)))
comma := ,
PARTS = $(addprefix --part ,$(subst $(comma), ,$(PART)))
TRUSTED = $(if $(filter 1,$(TRUST)),--trust)
# ADJUST is one file, or else several names or patterns with spaces or commas between them.
ADJUSTMENTS = if [ -e $(call quote,ADJUST) ]; then set -- --adjust $(call quote,ADJUST); else \
	IFS=', '; for name in $$ADJUST_TEXT; do \
	case $$name in \~/*) name=$$HOME/$${name$(hash)\~/};; esac; \
	set -- "$$@" --adjust "$$name"; done; fi
# The variables that are in use, of those named. OUT and the like are common in environments.
given = $(strip $(foreach name,$1,$(if $(value $(name)),$(if $(filter command,$(origin $(name))),$(name)))))
FOR_CLASS = $(strip $(foreach name,CLASS ROSTER ADJUST,$(if $(value $(name)),$(name))) \
	$(call given,COLUMN OUT))
FOR_ONE = $(call given,SUBMISSION JSON MIN_SCORE CHECK PDB)

.PHONY: grade format demo test test-all check-scripts bench bench-models

grade: $(READY)
ifneq ($(FOR_CLASS),)
	$(if $(FOR_ONE),$(error $(firstword $(FOR_CLASS))= is for a class, and $(firstword $(FOR_ONE))= \
		is for one submission. Leave one out))
	@$(ADJUSTMENTS); \
	$(BIN)/slm class $(call option,,CLASS) $(or $(call option,--out,OUT),--out results) $(PARTS) \
		$(TRUSTED) $(call option,--roster,ROSTER) $(call option,--column,COLUMN) "$$@"
else
	@$(BIN)/slm grade $(call option,,SUBMISSION) $(PARTS) $(TRUSTED) \
		$(call option,--json,JSON) $(call option,--min-score,MIN_SCORE) \
		$(call option,--check,CHECK) $(if $(filter 1,$(PDB)),--pdb)
endif

format: $(READY)
	@$(BIN)/slm format $(call option,,SUBMISSION)

demo: $(READY)
	@$(BIN)/python solution/demo.py test_files/story.txt

# The spare worker uses a core while another test waits.
test: $(DEV_READY)
	$(BIN)/flake8
	$(BIN)/mypy bootstrap.py grader
	$(BIN)/mypy solution --exclude /test_
	$(BIN)/mypy starter --exclude /test_
	$(PYTEST) $$(($(CORES) + 1)) --dist loadfile -m "not slow"

test-all: test
	$(BIN)/slm verify
	$(PYTEST) $(CORES) --dist loadgroup -m slow

# This alone needs Node.js.
check-scripts:
	npm exec --yes --package typescript@7.1.2 -- tsc

bench: $(READY)
	@$(BIN)/python tests/benchmarks/speed.py
	@$(BIN)/python tests/benchmarks/part_times.py
	@$(BIN)/python tests/benchmarks/class_scale.py

# The models' peers are large, so they get an environment of their own.
bench-models: $(READY)
	@$(PYTHON) -m venv .venv/models
	@.venv/models/bin/pip install --quiet --requirement tests/benchmarks/models.txt
	@.venv/models/bin/python tests/benchmarks/trigram_story_speed.py
	@.venv/models/bin/python tests/benchmarks/neural_speed.py
	@.venv/models/bin/python tests/benchmarks/transformer_speed.py

$(READY): pyproject.toml constraints.txt $(wildcard assignment/course.toml assignment/*/rubric.toml)
	@$(PYTHON) bootstrap.py

$(DEV_READY): pyproject.toml constraints.txt | $(READY)
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check \
		--constraint constraints.txt --editable '.[cluster,dev]'
	@touch $@
