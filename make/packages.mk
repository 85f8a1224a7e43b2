# The wheel and the Debian package. Their tests build Foothill several times, so CI leaves them out.

PACKAGES ?= $(CURDIR)/build/packages
WITH_PACKAGES = PACKAGES="$(PACKAGES)" TORCH_NPU="$(TORCH_NPU)" CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) \
  "$(TEST_ENV)/bin/python" -m pytest -q

.PHONY: wheel deb test-packages test-wheel test-deb test-subproject

# Like the presets' builds in depth, flags and compiler name, so that ccache serves one from another.
wheel test-wheel: export CXX := $(if $(filter default,$(origin CXX)),c++,$(CXX))
wheel test-wheel: export SKBUILD_BUILD_DIR := build/wheel
wheel test-wheel: export CMAKE_ARGS := \
  -DFOOTHILL_WERROR=$(if $(filter dev,$(PRESET)),ON,OFF) $(CMAKE_FLAGS)

wheel: ## Build a wheel, in build/packages
	@scripts/install-packages build wheel
	@[ -x build/python-wheel/bin/pip ] || python3 -m venv build/python-wheel
	@rm -f "$(PACKAGES)"/foothill-*.whl
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) build/python-wheel/bin/pip wheel --wheel-dir "$(PACKAGES)" .

deb: build ## Build a Debian package, in build/packages
	@scripts/install-packages deb
	@rm -f "$(PACKAGES)"/foothill_*.deb
	cpack --config "$(BUILD)/CPackConfig.cmake" -B "$(PACKAGES)"
	@rm -rf "$(PACKAGES)/_CPack_Packages"

test-packages: test-wheel test-deb test-subproject ## Test all three ways below

test-wheel: wheel torch-npu-env ## Test pip's install of the wheel, and of the last commit
	$(WITH_PACKAGES) tests/packages/test_wheel.py $(ARGS)

test-deb: deb torch-npu-env ## Test the Debian package; as root, also install and remove it
	$(WITH_PACKAGES) tests/packages/test_deb.py $(ARGS)

test-subproject: test-env ## Test use through add_subdirectory
	$(WITH_PACKAGES) tests/packages/test_subproject.py $(ARGS)
