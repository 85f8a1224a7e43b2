# llama.cpp on Foothill. These download llama-cpp-python and a model, so CI leaves them out.

LLAMA ?= $(CURDIR)/build/llama
WITH_LLAMA = . "$(STAGE)/set_env.sh" && PYTHONPATH=tools:examples/llama "$(LLAMA)/env/bin/python"

.PHONY: llama-env test-llama test-llama-cuda bench-llama
test-llama bench-llama: SHELL := bash

llama-env: stage
	@scripts/install-packages test
	JOBS=$(JOBS) scripts/install-llama "$(LLAMA)" "$(STAGE)"

test-llama: llama-env ## Build llama.cpp against Foothill, and compare it with its CPU back end
	$(WITH_LLAMA) -m pytest -q tests/llama $(ARGS)

test-llama-cuda: llama-env stage-emulated ## Generate with llama.cpp on the emulated GPU
	$(ON_EMULATED_GPU) PYTHONPATH=tools:examples/llama \
	  "$(LLAMA)/env/bin/python" -m pytest -q tests/llama/test_gpu.py $(ARGS)

bench-llama: llama-env ## Time llama.cpp on Foothill beside its CPU back end; ARGS=--help
	$(WITH_LLAMA) bench/llama_speed.py $(ARGS)
