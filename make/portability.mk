# Other processors, compilers and systems: see docs/development/testing.md. CI leaves them out.

# The preset aarch64 names the first folder too, and the preset highway the second.
SYSROOT := $(CURDIR)/build/arm64-sysroot
NEWEST_HIGHWAY := $(CURDIR)/build/newest-highway
ARM_NUMPY := $(SYSROOT)/usr/lib/python3/dist-packages

EMULATOR_aarch64 := qemu-aarch64 -cpu cortex-a72 -L $(SYSROOT)
EMULATOR_nehalem := qemu-x86_64 -cpu Nehalem

# $(call test_cell,PRESET,OPTIONS TO TEST)
define test_cell
@scripts/install-packages ccache
cmake --preset $(1) --log-level=WARNING $(CMAKE_FLAGS)
cmake --build build/$(1) -j $(JOBS)
@cmake --install build/$(1) --prefix "$(CURDIR)/build/$(1)/stage" >/dev/null
ctest --test-dir build/$(1) -j $(JOBS) --output-on-failure --progress --no-tests=error $(2)
endef

# $(call test_operators,PRESET,THE PYTHON THAT LOADS THE LIBRARIES)
test_operators = ASCEND_HOME_PATH="$(CURDIR)/build/$(1)/stage" TESTED_PYTHON="$(2)" \
  "$(TEST_ENV)/bin/python" -m pytest -q -n $(JOBS) tests/portability $(ARGS)

# $(call test_emulated,PRESET,THE KERNELS THAT MUST BE CHOSEN,PYTHON)
define test_emulated
$(call test_cell,$(1),-E '^($(shell sed '/^\#/d' tests/cpp/not-under-qemu.txt | paste -sd'|'))$$')
$(EMULATOR_$(1)) build/$(1)/stage/bin/foothill info | grep -F 'CPU ($(2))'
$(call test_operators,$(1),$(EMULATOR_$(1)) $(3))
endef

CELLS := gcc highway clang aarch64 nehalem
.PHONY: portability $(CELLS:%=portability-%) newest-highway test-minimal-debian

portability: $(CELLS:%=portability-%) ## Test with both compilers and Highways, on Arm, and without AVX2

portability-gcc: test-env ## Test with GCC and Debian's Highway
	$(call test_cell,dev)
	$(call test_operators,dev,$(TEST_ENV)/bin/python)

newest-highway:
	@[ -e "$(NEWEST_HIGHWAY)/include/hwy" ] || scripts/conda-create "$(NEWEST_HIGHWAY)" libhwy

portability-highway: test-env newest-highway ## Test with GCC and the newest Highway
	$(call test_cell,highway)
	$(call test_operators,highway,$(TEST_ENV)/bin/python)

portability-clang: test-env newest-highway ## Test with Clang and the newest Highway
	@scripts/install-packages clang
	$(call test_cell,clang)
	$(call test_operators,clang,$(TEST_ENV)/bin/python)

portability-aarch64: test-env ## Cross-build for Arm, and test the NEON kernels under qemu
	@scripts/install-packages cross qemu
	@scripts/make-sysroot "$(SYSROOT)" arm64 libhwy-dev libsleef-dev liblapack-dev libkissfft-dev libfmt-dev \
	  nlohmann-json3-dev libcli11-dev libgtest-dev libboost-context-dev libgloo-dev python3
	@[ -e "$(ARM_NUMPY)/numpy" ] || $(call pip_into,$(ARM_NUMPY)) --only-binary=:all: \
	  --platform manylinux_2_28_aarch64 --no-compile \
	  --python-version $$(readlink "$(SYSROOT)/usr/bin/python3" | tr -d a-z) numpy
	$(call test_emulated,aarch64,neon,$(SYSROOT)/usr/bin/python3)

portability-nehalem: test-env ## Test on an emulated x86 CPU without AVX2
	@scripts/install-packages qemu
	$(call test_emulated,nehalem,sse4,$(TEST_ENV)/bin/python)

test-minimal-debian: ## As root: run `make demo` and `make test` on a new, minimal Debian
	@scripts/install-packages debootstrap
	scripts/test-minimal-debian build/minimal-debian demo test
