# Each target first builds .venv with what it needs, at the versions in constraints.txt.
# To use the active environment instead (conda, say), add VENV= to the command.
# To let pip choose the versions, on a system that has no wheels for the pinned ones, add PINS=.
PYTHON ?= python3
VENV ?= .venv
PINS ?= constraints.txt
ARGS ?=

ifeq ($(VENV),)
PY := $(PYTHON)
else
PY := $(VENV)/bin/python
endif
needs = $(if $(VENV),$(VENV)/.installed-$(1))
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 VECLIB_MAXIMUM_THREADS=1

.PHONY: figures test test-oldest test-all test-slow lint lint-js lab playground lessons handouts slides site notebooks benchmarks lock
.NOTPARALLEL:

# The paper profile computes face features and sentence embeddings. Given data, quick checks the faces too.
PAPER := $(filter paper --profile=paper,$(ARGS))
DATA := $(SEAML_DATA)$(filter --data --data=%,$(ARGS))
figures: $(call needs,$(if $(PAPER),faces+text,$(if $(DATA),faces,base)))
	$(PY) -m seaml_lib reproduce $(ARGS)

# loadscope keeps the cells of a notebook together, in one kernel.
test: lint
	$(ONE_THREAD) $(PY) -m pytest -q -n auto --dist loadscope --nbval --nbval-current-env -m "not slow" tests notebooks $(ARGS)

test-all: test test-slow test-oldest lint-js
	tools/check_install.sh wheel

test-slow: $(call needs,test)
	$(ONE_THREAD) $(PY) -m pytest -q -n auto --dist loadscope -m slow tests $(ARGS)

# The learners and solvers on the lowest version of each dependency that pyproject.toml allows.
OLDEST ?= tests/learners tests/solvers tests/suite
test-oldest:
	$(PYTHON) -m venv .venv-oldest
	$(PYTHON) -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")' \
		| sed 's/>=/==/' > .venv-oldest/oldest.txt
	.venv-oldest/bin/python -m pip install --quiet --constraint .venv-oldest/oldest.txt --editable . hypothesis pytest pytest-xdist
	$(ONE_THREAD) .venv-oldest/bin/python -m pytest -q -n auto -m "not slow" $(OLDEST) $(ARGS)

lint: $(call needs,test)
	$(PY) -m ruff check
	$(PY) -m ruff format --check
	$(PY) -m mypy

# Needs Node.js, whose npx fetches the linter.
lint-js:
	npx --yes @biomejs/biome@2.6.11 check --error-on-warnings $(ARGS)

playground: $(call needs,test)
	$(PY) tools/build_playground.py

# The whole checkout is served, so that the notebooks' links to the manual and the report open.
lab: $(call needs,lab)
	$(PY) -m jupyterlab --ServerApp.root_dir=. --LabApp.default_url=/lab/tree/notebooks/start.ipynb $(ARGS)

lessons: $(call needs,base)
	$(PY) tools/lessons.py

handouts: $(call needs,base)
	$(PY) tools/build_handouts.py $(ARGS)

slides: $(call needs,slides)
	$(PY) tools/build_slides.py $(ARGS)

site: $(call needs,site)
	$(PY) tools/build_site.py $(ARGS)

notebooks: $(call needs,test)
	$(PY) tools/refresh_notebooks.py $(ARGS)

benchmarks: $(call needs,test)
	$(PY) -m benchmarks $(ARGS)

# Needs uv. Keeps the present pins where they still fit; ARGS=--upgrade moves to the newest.
lock:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt $(ARGS)

ifneq ($(VENV),)
$(VENV)/.created:
	@$(PYTHON) tools/check_platform.py $(PINS)
	$(PYTHON) -m venv $(VENV)
	@touch $@

comma := ,
ADVISE := { echo 'If pip found no wheel for a pinned version, add PINS= to the command.' >&2; exit 1; }

# The font cache is built now, because its notice would otherwise turn up in a notebook's output.
$(VENV)/.installed-%: pyproject.toml constraints.txt $(VENV)/.created
	$(PY) -m pip install --quiet $(if $(PINS),--only-binary :all: --constraint $(PINS),--prefer-binary) \
		--editable '.$(if $(filter base,$*),,[$(subst +,$(comma),$*)])' $(if $(PINS),|| $(ADVISE))
	@$(PY) -c 'import matplotlib.font_manager'
	@touch $@
endif
