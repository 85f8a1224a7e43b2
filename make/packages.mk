# The wheel and the Debian package. Their tests build Foothill several times, so CI leaves them out.

PACKAGES ?= $(CURDIR)/build/packages
WITH_PACKAGES = PACKAGES="$(PACKAGES)" TORCH_NPU="$(TORCH_NPU)" CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) \
  "$(TEST_ENV)/bin/python" -m pytest -q

.PHONY: wheel-tools wheel deb test-packages test-wheel test-manylinux test-workflows test-deb \
        test-subproject

ARCH ?= x86_64
MANYLINUX = $(CURDIR)/build/manylinux-$(ARCH)
WHEEL_TOOLS := $(CURDIR)/build/python-wheel/bin

wheel-tools:
	@scripts/install-packages wheel
	@[ -x "$(WHEEL_TOOLS)/auditwheel" ] || { python3 -m venv build/python-wheel && \
	  "$(WHEEL_TOOLS)/pip" install --quiet 'auditwheel>=6.5' 'scikit-build-core>=1.0' patchelf; }

# The variable names the wheel's platform, which is not this machine's in a cross-build.
wheel: wheel-tools ## Build a manylinux wheel, in build/packages; ARCH=aarch64 cross-builds one
	@packaging/manylinux/make-toolchain "$(MANYLINUX)" $(ARCH)
	@rm -f "$(MANYLINUX)"/*.whl "$(PACKAGES)"/foothill-*_$(ARCH).whl
	PATH="$(WHEEL_TOOLS):$$PATH" _PYTHON_HOST_PLATFORM=linux-$(ARCH) CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) \
	  CMAKE_TOOLCHAIN_FILE="$(MANYLINUX)/toolchain.cmake" CMAKE_ARGS="-DFOOTHILL_CUDA=ON $(CMAKE_FLAGS)" \
	  pip wheel --verbose --no-build-isolation --config-settings build-dir="$(MANYLINUX)/build" \
	  --wheel-dir "$(MANYLINUX)" .
	PATH="$(WHEEL_TOOLS):$$PATH" auditwheel repair --only-plat --plat auto \
	  --wheel-dir "$(PACKAGES)" "$(MANYLINUX)"/*.whl

deb: build ## Build a Debian package, in build/packages
	@scripts/install-packages deb
	@rm -f "$(PACKAGES)"/foothill_*.deb
	cpack --config "$(BUILD)/CPackConfig.cmake" -B "$(PACKAGES)"
	@rm -rf "$(PACKAGES)/_CPack_Packages"

test-packages: test-wheel test-manylinux test-workflows test-deb test-subproject ## Run the five below

# Like the presets' builds in depth, flags and compiler name, so that ccache serves pip's build.
test-wheel: export CXX := $(if $(filter default,$(origin CXX)),c++,$(CXX))
test-wheel: export SKBUILD_BUILD_DIR := build/wheel
test-wheel: export CMAKE_ARGS := -DFOOTHILL_WERROR=$(if $(filter dev,$(PRESET)),ON,OFF) $(CMAKE_FLAGS)
test-wheel: wheel torch-npu-env ## Test pip's install of the wheel and of the last commit, and the action
	@scripts/install-packages debootstrap
	$(WITH_PACKAGES) tests/packages/test_wheel.py $(ARGS)

test-manylinux: wheel test-env ## Test the wheel with glibc 2.28 and GCC 8's libstdc++; takes ARCH
	@scripts/install-packages qemu
	ARCH=$(ARCH) $(WITH_PACKAGES) tests/packages/test_manylinux.py $(ARGS)

test-workflows: test-env ## Validate the action, the release workflow and the manual's with actionlint
	@[ -e build/actionlint/bin/actionlint ] || scripts/conda-create build/actionlint actionlint shellcheck
	PATH="$(CURDIR)/build/actionlint/bin:$$PATH" $(WITH_PACKAGES) tests/packages/test_workflows.py $(ARGS)

test-deb: deb torch-npu-env ## Test the Debian package; as root, also install and remove it
	$(WITH_PACKAGES) tests/packages/test_deb.py $(ARGS)

test-subproject: test-env ## Test use through add_subdirectory
	$(WITH_PACKAGES) tests/packages/test_subproject.py $(ARGS)
