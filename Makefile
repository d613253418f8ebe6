# Each target does its own set-up, inside this folder, from Python 3.11+ alone.
PYTHON ?= python3
TESTED_PYTHONS := >=3.11,<3.15
UV := .tools/bin/uv
BIN := .venv/bin
INSTALL := $(UV) pip install --quiet --constraints constraints.txt --build-constraints constraints.txt
DEBIAN_ROOT := [ "$$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release
APT_INSTALL := apt-get update -qq \
	&& DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends

.PHONY: start solved quick lesson test test-platforms bench lint constraints dev-tools browser always

# make start ARGS="my-folder --port 9000"
start: .venv/has-lab
	$(BIN)/nmslab start $(ARGS)

# The notebooks with their model answers, in nms-solved/. make solved ARGS="1-chapter"
solved: dev-tools
	$(BIN)/nmsgrade solutions nms-solved $(ARGS)
	@echo 'To open them: make start ARGS=nms-solved'

# With a thread for each core, NumPy in one pytest worker would slow down the other.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile -r fEs

# The tests that start no kernel and no browser; conftest.py chooses them.
quick: dev-tools
	$(PYTEST) -m "not heavy and not slow" $(ARGS)

# make lesson NAME=F3
lesson: browser
	$(BIN)/nmsgrade build
	$(PYTEST) --lesson="$(NAME)" lab/tests grader/tests/authoring \
		--ignore grader/tests/authoring/test_site.py $(ARGS)

# make test ARGS="-k photos"
test: lint browser
	$(BIN)/nmsgrade build --check
	$(PYTEST) $(ARGS)

# Windows under Wine, Firefox, WebKit, JupyterHub, the lowest and the newest versions of our
# dependencies, and the slow tests. It needs Debian and micromamba.
GECKO := .tools/gecko
PROXY := .tools/proxy
test-platforms: browser $(GECKO)/bin/geckodriver
	@[ -d $(PROXY)/node_modules ] || ! command -v npm >/dev/null \
	|| npm install --silent --prefix $(PROXY) configurable-http-proxy@5
	@/usr/bin/python3 -c "import ensurepip" 2>/dev/null \
	|| ! { $(DEBIAN_ROOT); } || { $(APT_INSTALL) python3-venv; }
	@{ command -v firefox-esr && command -v WebKitWebDriver && command -v Xvfb; } >/dev/null \
	|| ! { $(DEBIAN_ROOT); } || { $(APT_INSTALL) firefox-esr webkit2gtk-driver xvfb; }
	PATH="$$PATH:$(CURDIR)/$(GECKO)/bin:$(CURDIR)/$(PROXY)/node_modules/.bin" \
		$(BIN)/pytest -r fEs platforms $(ARGS)
	$(BIN)/pytest -r fEs -n 2 -m slow $(ARGS) || [ $$? = 5 ] # 5: ARGS chose none of these

$(GECKO)/bin/geckodriver:
	micromamba create --quiet --yes --prefix $(CURDIR)/$(GECKO) \
		--override-channels --channel conda-forge geckodriver

# make bench ONLY=checking
ONLY ?= *
BENCH := .tools/bench
bench: browser
	$(UV) venv --quiet --allow-existing --python .venv $(BENCH)
	$(INSTALL) --python $(BENCH) --editable . --group dev
	$(UV) pip install --python $(BENCH) --requirements lab/benchmarks/peers.txt
	@for script in lab/benchmarks/$(ONLY).py grader/benchmarks/$(ONLY).py; do \
		if [ -f $$script ]; then echo "\n## $$script"; $(BENCH)/bin/python $$script || exit 1; fi; \
	done

lint: dev-tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Renews constraints.txt with the newest versions that the two pyproject.toml files allow.
# Without --no-config, it would leave out what pyproject.toml tells uv, but not pip, to skip.
constraints: $(UV)
	$(UV) pip compile --quiet --no-config --upgrade --universal --python-version 3.11 \
		pyproject.toml grader/pyproject.toml --group dev --group constraints \
		--no-emit-package nmslab --no-emit-package nmsgrade --no-annotate \
		--custom-compile-command "make constraints" --output-file constraints.txt

# Where Python may not write bytecode, each process of the tests would compile our code again.
dev-tools: .venv/has-dev-tools
	@$(BIN)/python -m compileall -q lab/nmslab grader/nmsgrade

# The tests use the `chromium` on the PATH, or else Playwright's own.
browser: dev-tools
	@command -v chromium >/dev/null \
	|| { $(DEBIAN_ROOT) && $(APT_INSTALL) chromium; } \
	|| $(BIN)/playwright install chromium $$([ "$$(id -u)" = 0 ] && echo --with-deps)

# An install needs the internet, so it is repeated only when one of these files has changed.
.venv/has-lab: pyproject.toml constraints.txt $(UV) .venv/place
	$(INSTALL) --python .venv --editable .
	@touch $@

.venv/has-dev-tools: pyproject.toml grader/pyproject.toml constraints.txt $(UV) .venv/place
	$(INSTALL) --python .venv --editable . --group dev
	@touch $@ .venv/has-lab

# It changes when this folder was moved or copied, since the install points at the old place.
.venv/place: always | $(BIN)/python
	@pwd -P | cmp -s - $@ || pwd -P > $@

# If this computer has none of the tested Pythons, uv fetches one.
$(BIN)/python: | $(UV)
	$(UV) venv --quiet --clear --python "$(TESTED_PYTHONS)" .venv

$(UV): constraints.txt
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt uv
	@touch $@
