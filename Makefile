# A thin front to the CMake presets. `make help` lists the targets.

PRESET ?= release
JOBS ?= $(shell nproc)
TORCH_VERSION := 2.10

BUILD := $(CURDIR)/build/$(PRESET)
STAGE := $(BUILD)/stage
TEST_ENV ?= $(CURDIR)/build/python-test
BENCH_ENV ?= $(CURDIR)/build/python-bench
WITH_STAGE := ASCEND_HOME_PATH="$(STAGE)"
# Each worker runs consecutive tests, which may share a costly fixture, and then steals from others.
IN_PARALLEL := -n $(JOBS) --dist worksteal

CXX_FILES = $(shell find include src examples packaging tests tools bench -regex '.*\.\(h\|cpp\|cuh?\)')

.DEFAULT_GOAL := build
.NOTPARALLEL:
.PHONY: help configure build stage demo install test test-cpp test-python test-large test-env \
        bench bench-check lint format clean

help: ## List the targets
	@sed -n 's/^\([a-z0-9-]*\):.*## \(.*\)/\1\t\2/p' $(MAKEFILE_LIST) | expand -t 22

# All other presets build the tests too.
configure:
	@scripts/install-packages build $(if $(filter-out release,$(PRESET)),test)
	cmake --preset $(PRESET) --log-level=WARNING $(CMAKE_FLAGS)

build: configure ## Build all that is installed
	cmake --build "$(BUILD)" -j $(JOBS) --target foothill_product

stage: build
	@cmake --install "$(BUILD)" --prefix "$(STAGE)" >/dev/null

demo: ## Build the core operators for this CPU, and run a tour of them
	@scripts/install-packages build
	cmake --preset demo --log-level=WARNING $(CMAKE_FLAGS)
	cmake --build build/demo -j $(JOBS) --target foothill_tour
	@build/demo/examples/foothill_tour

# The shell leaves a tilde after PREFIX= alone in some modes.
install: DESTINATION = $(if $(filter ~/%,$(firstword $(PREFIX))),$(HOME)$(subst ~/,/,$(PREFIX)),$(PREFIX))
install: ## Build, and install into PREFIX=DIR
	$(if $(PREFIX),,$(error Say where to install: make install PREFIX=DIR))
	@$(MAKE) --no-print-directory build
	cmake --install "$(BUILD)" --prefix "$(DESTINATION)"

test: test-cpp test-python test-pytorch test-activation test-distributed ## Set up what is missing, and run the tests

test-cpp: ## Run the C++ tests alone
	@scripts/install-packages build test
	cmake --preset $(PRESET) --log-level=WARNING -DFOOTHILL_BUILD_TESTS=ON $(CMAKE_FLAGS)
	cmake --build "$(BUILD)" -j $(JOBS)
	ctest --test-dir "$(BUILD)" -j $(JOBS) --output-on-failure --progress --no-tests=error

test-env:
	@scripts/install-packages build test
	@scripts/make-python-env "$(TEST_ENV)" $(TORCH_VERSION) \
	  numpy scipy matplotlib pytest pytest-xdist hypothesis jsonschema pyyaml ruff mypy

test-python: stage test-env ## Run the differential suite alone; ARGS go to pytest
	cmake --build "$(BUILD)" --target foothill_plan_facts
	$(WITH_STAGE) "$(TEST_ENV)/bin/python" -m pytest -q $(IN_PARALLEL) $(ARGS)

test-large: stage test-env ## Test tensors of more than 2^31 elements (needs 12 GiB)
	$(WITH_STAGE) "$(TEST_ENV)/bin/python" -m pytest -q -m large $(ARGS)

# $(call calls_folder,ENV) is where bench/calls is built against that environment's libtorch.
calls_folder = $(BUILD)/calls-$(notdir $(1))
configure_calls = cmake -S bench/calls -B "$(call calls_folder,$(1))" -G Ninja --log-level=WARNING \
  -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH="$(STAGE)" -DPython_EXECUTABLE="$(1)/bin/python"
define run_benchmark
$(call configure_calls,$(1))
cmake --build "$(call calls_folder,$(1))" -j $(JOBS)
$(WITH_STAGE) PYTHONPATH=tools:bench "$(1)/bin/python" -m speed \
  --calls-program "$(call calls_folder,$(1))/calls" $(2)
endef

bench: stage ## Time Foothill beside PyTorch and NumPy; ROW="remainder f32" picks rows, ARGS=--help
	@scripts/install-packages test
	@scripts/make-python-env "$(BENCH_ENV)" newest numpy matplotlib
	$(call run_benchmark,$(BENCH_ENV),--output build/bench $(if $(ROW),--row "$(ROW)") $(ARGS))

bench-check: stage test-env ## Check that the benchmark runs, on tiny inputs
	$(call run_benchmark,$(TEST_ENV),--output "$(BUILD)/bench-check" --side 48 --seconds 0.002 >/dev/null)

lint: stage test-env ## Run the formatters' checks, the linters and the type checker
	@scripts/install-packages lint
	@clang-format --dry-run --Werror $(CXX_FILES)
	"$(TEST_ENV)/bin/ruff" format --check .
	"$(TEST_ENV)/bin/ruff" check .
	"$(TEST_ENV)/bin/mypy"
	cmake --preset $(PRESET) --log-level=WARNING -DFOOTHILL_BUILD_TESTS=ON $(CMAKE_FLAGS)
	$(call configure_calls,$(TEST_ENV))
	"$(TEST_ENV)/bin/python" tools/tidy.py --jobs $(JOBS) "$(BUILD)" "$(call calls_folder,$(TEST_ENV))"

format: test-env ## Format all C++ and Python
	@scripts/install-packages lint
	@clang-format -i $(CXX_FILES)
	"$(TEST_ENV)/bin/ruff" format .

clean: ## Remove the preset's build, but not the Python environments
	rm -rf "$(BUILD)"

include $(wildcard make/*.mk)
