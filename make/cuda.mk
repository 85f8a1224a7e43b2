# The CUDA back end's tests that need no GPU, and a pack for those that do.

EMULATED := $(BUILD)/stage-emulated
# The sanitizer's runtime has to come first, and has to find the C++ runtime there.
WITH_ASAN = ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
  LD_PRELOAD="$(shell $(CXX) -print-file-name=libasan.so) libstdc++.so.6"
ON_EMULATED_GPU = FOOTHILL_DEVICE=cuda ASCEND_HOME_PATH="$(EMULATED)" \
  LD_LIBRARY_PATH="$(EMULATED)/lib64" $(WITH_ASAN)

CPU_ONLY = $(shell sed '/^\#/d' tests/cpp/cpu-only.txt | paste -sd:)

BRIEF = --brief

GPU_PACK := $(BUILD)/foothill-gpu

.PHONY: stage-emulated test-cuda test-cuda-all gpu-pack test-gpu-pack

test-cuda-all: BRIEF =
test-cuda-all: test-cuda ## Test on the emulated GPU, with every test of every operator

stage-emulated:
	@scripts/install-packages build test
	cmake --preset $(PRESET) --log-level=WARNING -DFOOTHILL_BUILD_TESTS=ON $(CMAKE_FLAGS)
	cmake --build "$(BUILD)" -j $(JOBS) --target foothill_product foothill_cuda_emulated api_tests \
	  foothill_plan_facts
	@cmake --install "$(BUILD)" --prefix "$(EMULATED)" >/dev/null
	@rm -f "$(EMULATED)/lib64/libfoothill_cuda.so"
	@cmake --install "$(BUILD)" --prefix "$(EMULATED)" --component emulation >/dev/null

test-cuda: stage-emulated torch-npu-env ## Test the CUDA back end on an emulated GPU; ARGS go to pytest
	$(ON_EMULATED_GPU) "$(BUILD)/tests/cpp/api_tests" --gtest_brief=1 --gtest_filter='-$(CPU_ONLY)'
	$(ON_EMULATED_GPU) "$(TEST_ENV)/bin/python" -m pytest -q $(IN_PARALLEL) --on-device $(BRIEF) --capture=sys $(ARGS)
	$(ON_EMULATED_GPU) PYTHONPATH="$(TORCH_NPU):$(CURDIR)/tools" "$(EMULATED)/bin/foothill" run -- \
	  "$(NPU_ENV)/bin/python" -m pytest -q -n $(JOBS) tests/pytorch/test_gpu.py

gpu-pack: ## Pack all that scripts/test-on-gpu needs on another machine
	@scripts/install-packages build test
	cmake --preset $(PRESET) --log-level=WARNING -DFOOTHILL_BUILD_TESTS=ON $(CMAKE_FLAGS)
	cmake --build "$(BUILD)" -j $(JOBS) --target foothill_product api_tests foothill_plan_facts
	scripts/pack-for-gpu "$(BUILD)" "$(GPU_PACK)"

test-gpu-pack: gpu-pack stage-emulated test-env ## Rehearse that pack's script on the emulated GPU; ARGS are its parts
	rm -rf "$(GPU_PACK)"
	tar --extract --file "$(GPU_PACK).tar.gz" --directory "$(BUILD)"
	rm "$(GPU_PACK)/tree/lib64/libfoothill_cuda.so"
	cmake --install "$(BUILD)" --prefix "$(GPU_PACK)/tree" --component emulation >/dev/null
	cd "$(GPU_PACK)" && $(WITH_ASAN) PYTHON="$(TEST_ENV)/bin/python" \
	  COMPUTE_SANITIZER=tests/emulation/compute-sanitizer \
	  SPEED_OPTIONS="--peer cpu --side 64 --seconds 0.003" \
	  LAYERS_OPTIONS="--peer cpu --seconds 0.003 --only chain|RMS" \
	  scripts/test-on-gpu tree results $(or $(ARGS),no-large)
