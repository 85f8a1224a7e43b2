# The tests under AddressSanitizer with UBSan (asan), and under ThreadSanitizer (tsan).

SANITIZERS ?= asan tsan
# The one instruction set of the quick run.
SANITIZED_SIMD ?= $(if $(filter aarch64,$(shell uname -m)),neon,$(or $(shell grep -m1 -ow avx2 /proc/cpuinfo),sse4))
# Its test programs. Running out of memory is slow, and has little to show ThreadSanitizer.
SANITIZED_tsan := api internal abuse
SANITIZED_asan := $(SANITIZED_tsan) out_of_memory
# The rest of the Python suite builds and starts programs of its own, which have no sanitizer.
DIFFERENTIAL_TESTS := chips determinism edge_cases faults launch random refusals results settings

# Tests ask for more memory than there is, and start threads in forked children.
sanitize%: export ASAN_OPTIONS = allocator_may_return_null=1:detect_stack_use_after_return=1
sanitize%: export UBSAN_OPTIONS = print_stacktrace=1
sanitize%: export TSAN_OPTIONS = allocator_may_return_null=1:die_after_fork=0:halt_on_error=1:atexit_sleep_ms=0

# $(call test_sanitized,PRESET,OPTIONS TO CONFIGURE,OPTIONS TO BUILD,OPTIONS TO TEST)
define test_sanitized
@scripts/install-packages build test
cmake --preset $(1) --log-level=WARNING $(2) $(CMAKE_FLAGS)
cmake --build "build/$(1)" -j $(JOBS) $(3)
ctest --test-dir "build/$(1)" -j $(JOBS) --output-on-failure --progress --no-tests=error $(4)
endef

.PHONY: sanitize sanitize-asan sanitize-tsan sanitize-all

sanitize: $(SANITIZERS:%=sanitize-%) ## Test the runtime, and every operator in brief, under the sanitizers; SANITIZERS=tsan picks one

sanitize-all: $(SANITIZERS:%=sanitize-all-%) ## The same for all C++ tests and instruction sets, and the differential suite

sanitize-asan: CORE_ONLY := OFF
sanitize-tsan: CORE_ONLY := ON

define test_sanitized_briefly
$(call test_sanitized,$(1),-DFOOTHILL_SIMD_TARGETS=$(SANITIZED_SIMD) -DFOOTHILL_CORE_OPERATORS_ONLY=$(CORE_ONLY),\
  --target $(SANITIZED_$(1):%=%_tests) abandon foothill_tour $(2),\
  -R '^($(subst $() ,|,$(SANITIZED_$(1)) abandon tour))(\.|_tests|$$)')
endef

# $(call pytest_sanitized,PRESET,ARGUMENTS)
# Python has no sanitizer, so it is loaded first. Python's leaks and PyTorch's threads are not ours.
define pytest_sanitized
@cmake --install "build/$(1)" --prefix "$(CURDIR)/build/$(1)/stage" >/dev/null
LD_PRELOAD="$$($(CXX) -print-file-name=lib$(1).so) libstdc++.so.6" \
  ASAN_OPTIONS=$$ASAN_OPTIONS:detect_leaks=0 OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 \
  ASCEND_HOME_PATH="$(CURDIR)/build/$(1)/stage" "$(TEST_ENV)/bin/python" -m pytest -q --capture=sys \
  $(2) $(ARGS)
endef

sanitize-asan: test-env
	$(call test_sanitized_briefly,asan,foothill_product)
	$(call pytest_sanitized,asan,-n $(JOBS) --brief tests/python/test_results.py -k test_small_tensors)

sanitize-tsan:
	$(call test_sanitized_briefly,tsan)

sanitize-all-%: test-env
	$(call test_sanitized,$*,-UFOOTHILL_SIMD_TARGETS -UFOOTHILL_CORE_OPERATORS_ONLY)
	$(call pytest_sanitized,$*,$(DIFFERENTIAL_TESTS:%=tests/python/test_%.py))
