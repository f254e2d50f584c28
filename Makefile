# make              every member from its pretrained checkpoint, then the ensemble and the score table
# make RETRAIN=1    the same with every weight fitted anew: the clean Kaggle run
# make test         linter, type checker and tests
# make data         [FROM=DIR or ZIP] take Kaggle-format files, or download the OEIS and cut a benchmark
# make checkpoints  [FROM=URL or DIR] put verified pretrained checkpoints in place
# make exp1 ...     one experiment; RETRAIN=1 trains anew, RETRAIN=onward from the checkpoint, MINUTES=n bounds it
# make smoke        every experiment from nothing at toy size, under runs/smoke
# make bench        time every feature through make, the command line and Python
# make ship         [NAMES=...] bundle the local checkpoints and ranker with the package
# EFFORT=quick|normal|full, PREDICT=needed|scored|all, JOBS=n and SCHEDULER=address apply to predictions.

# The first of these that is new enough. TensorFlow has no build for 3.15, so only 3.14 can train.
PYTHON ?= python3.14 python3 python3.15 python
BIN := .venv/bin
INSTALLED := .venv/installed

EXPERIMENTS := $(sort $(patsubst %/submit.py,%,$(wildcard exp*_*/submit.py)))
MEMBERS := $(filter-out exp7_polynomial,$(EXPERIMENTS))
number = $(firstword $(subst _, ,$(1)))

retrain := $(shell printf %s '$(subst ',,$(strip $(RETRAIN)))' | tr 'A-Z ' a-z_)
ifneq ($(filter-out 0 no n false off 1 yes y true on anew onward,$(retrain)),)
$(error RETRAIN=$(RETRAIN) is not known; use 1, onward or 0)
endif
RETRAINS := $(filter-out 0 no n false off,$(retrain))

# The path goes through the environment, so that no character of it needs quoting.
export NEXTTERM_FROM := $(value FROM)
FROM_OPTION = $(if $(NEXTTERM_FROM),--from "$$NEXTTERM_FROM")
JOBS_OPTION = $(if $(JOBS),--jobs $(JOBS))
WORKERS_OPTIONS = $(JOBS_OPTION) $(if $(SCHEDULER),--scheduler "$(SCHEDULER)")
RETRAIN_OPTION = $(if $(RETRAINS),--retrain)
TRAIN_OPTIONS = $(RETRAIN_OPTION) $(filter onward,$(RETRAINS)) $(if $(MINUTES),--minutes $(MINUTES))
SUBMIT_OPTIONS = $(if $(EFFORT),--effort $(EFFORT)) $(if $(PREDICT),--predict $(PREDICT)) $(WORKERS_OPTIONS)

# glibc otherwise returns each large tensor to the kernel and faults it in again, a fifth of a training step.
KEEP_MEMORY := GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.arena_max=1:glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=4000000000

.PHONY: all pretrained test data checkpoints smoke bench ship $(EXPERIMENTS)
.NOTPARALLEL:

all: PREDICT = $(if $(RETRAINS),all)
all: pretrained $(MEMBERS)
	$(BIN)/python ensemble.py $(if $(RETRAINS),--refit) $(WORKERS_OPTIONS) $(WORKSPACE)

NO_PYTHON = nextterm needs Python 3.14 or newer; install it, or name it with PYTHON=path
# Each is tried from / too, as here pyenv refuses to run without the version in .python-version.
suitable = $(shell for name in $(1); do for folder in . /; do (cd $$folder && $$name -c \
  'import sys; sys.exit() if sys.version_info < (3, 14) else print(sys.executable)') 2>/dev/null | grep . && exit; done; done)

$(INSTALLED): requirements.txt pyproject.toml
	$(if $(call suitable,$(BIN)/python),,"$(or $(call suitable,$(PYTHON)),$(error $(NO_PYTHON)))" -m venv --clear .venv)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt
	@$(BIN)/python -m compileall -q nextterm
	touch $@

pretrained: $(INSTALLED)
	$(BIN)/python -m nextterm.experiment.checkpoints place --missing $(WORKSPACE)

checkpoints: $(INSTALLED)
	$(BIN)/python -m nextterm.experiment.checkpoints place $(FROM_OPTION) $(WORKSPACE)

data: $(INSTALLED)
	$(BIN)/python -m nextterm.experiment.data $(FROM_OPTION)

exp1_number exp2_digit exp5_lookup exp7_polynomial: PREPRO_OPTIONS = $(RETRAIN_OPTION)
exp3_nmt_program: PREPRO_OPTIONS = $(RETRAIN_OPTION) $(JOBS_OPTION)

$(EXPERIMENTS): $(INSTALLED)
	@$(BIN)/python $@/prepro.py $(PREPRO_OPTIONS) $(WORKSPACE)
	@$(KEEP_MEMORY) $(BIN)/python $@/train.py $(TRAIN_OPTIONS) $(WORKSPACE)
	@$(BIN)/python $@/submit.py $(SUBMIT_OPTIONS) $(WORKSPACE)

# exp1 stands for exp1_number, and so on.
$(foreach folder,$(EXPERIMENTS),$(eval .PHONY: $(call number,$(folder)))$(eval $(call number,$(folder)): $(folder)))

smoke: $(INSTALLED)
	rm -rf runs/smoke
	$(MAKE) --no-print-directory $(EXPERIMENTS) WORKSPACE=--toy PREDICT=all
	$(BIN)/python ensemble.py --toy --refit

bench: $(INSTALLED)
	$(BIN)/python benchmarks/interfaces.py --out results/speed.md

ship: $(INSTALLED)
	$(BIN)/python -m nextterm.experiment.checkpoints ship $(NAMES) $(WORKSPACE)

test: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy nextterm ensemble.py benchmarks examples $(EXPERIMENTS)
	$(BIN)/pytest -q -n 2 --dist loadfile
