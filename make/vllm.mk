# vLLM on Foothill. These download vLLM and a model, so CI leaves them out.

VLLM_VERSIONS ?= 0.23.0 0.25.1rc1
# $(call with_vllm,VERSION). That Python's own PyTorch is the reference, and must not load torch-npu.
with_vllm = scripts/install-vllm build/vllm-$(1) $(1) && $(WITH_STAGE) PYTHONPATH=tools \
  TORCH_DEVICE_BACKEND_AUTOLOAD=0 build/vllm-$(1)/bin/python

.PHONY: test-vllm bench-vllm

test-vllm: stage ## Serve models with each supported vllm-ascend, and compare them with the CPU
	@failed=; for version in $(VLLM_VERSIONS); do \
	  $(call with_vllm,$$version) -m pytest -q -rP tests/vllm $(ARGS) || failed="$$failed $$version"; \
	done; [ -z "$$failed" ] || { echo "These versions failed:$$failed" >&2; exit 1; }

bench-vllm: stage ## Time vLLM on Foothill beside transformers on the CPU; ARGS=--help
	$(call with_vllm,$(firstword $(VLLM_VERSIONS))) bench/vllm_speed.py $(ARGS)
