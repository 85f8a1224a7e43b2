# PyTorch on Foothill, through the torch-npu wheel.

TORCH_NPU_VERSION := 2.10.0.post2
# Apart from the environment, since `import torch` loads the wheel wherever it finds it.
TORCH_NPU ?= $(CURDIR)/build/torch-npu-$(TORCH_NPU_VERSION)
TRANSFORMERS ?= $(CURDIR)/build/transformers
pip_into = "$(TEST_ENV)/bin/python" -m pip install --quiet --root-user-action=ignore --target "$(1)"
WITH_TORCH_NPU = PYTHONPATH="$(TORCH_NPU):$(CURDIR)/tools$(1)" \
  "$(STAGE)/bin/foothill" run --devices 2 -- "$(TEST_ENV)/bin/python"
PRETRAINED_TESTS = $(call WITH_TORCH_NPU,:$(TRANSFORMERS)) -m pytest -q tests/pretrained

.PHONY: torch-npu-env test-pytorch test-distributed test-pretrained bench-pytorch bench-allreduce

# The wheel asks for PyTorch's own CPU build by name, and conda-forge's serves as well.
torch-npu-env: stage test-env
	@[ -e "$(TORCH_NPU)/torch_npu" ] || \
	  $(call pip_into,$(TORCH_NPU)) --no-deps torch-npu==$(TORCH_NPU_VERSION) pyyaml

test-pytorch: torch-npu-env ## Test PyTorch through torch-npu, in its three modes of queueing
	TASK_QUEUE_ENABLE=1 $(WITH_TORCH_NPU) -m pytest -q -n $(JOBS) tests/pytorch $(ARGS)
	printf '%s\n' 0 2 | xargs -P $(JOBS) -I MODE env TASK_QUEUE_ENABLE=MODE $(WITH_TORCH_NPU) \
	  -m pytest -q tests/pytorch -k 'not (example or checker)' $(ARGS)

test-distributed: torch-npu-env ## Test torch.distributed on 2 and 4 ranks, and on two hosts
	$(WITH_TORCH_NPU) -m pytest -q -n $(JOBS) tests/distributed $(ARGS)

# Without the setting, torch-npu gives BERT the wrong one of the two GELUs.
test-pretrained: torch-npu-env ## Download three models, and compare them with PyTorch's CPU device
	@[ -e "$(TRANSFORMERS)/transformers" ] || $(call pip_into,$(TRANSFORMERS)) transformers
	TORCH_NPU_USE_COMPATIBLE_IMPL=1 $(PRETRAINED_TESTS) $(ARGS)
	for mode in 0 2; do TASK_QUEUE_ENABLE=$$mode $(PRETRAINED_TESTS) -k 'not bert' $(ARGS) || exit; done

bench-pytorch: torch-npu-env ## Time training steps beside PyTorch's CPU device; ARGS=--help
	$(WITH_TORCH_NPU) bench/training_speed.py $(ARGS)

bench-allreduce: torch-npu-env ## Time all-reduce on 2 ranks beside PyTorch's gloo back end
	GLOO_SOCKET_IFNAME=lo $(WITH_TORCH_NPU) -m torch.distributed.run --nproc-per-node 2 \
	  bench/allreduce_speed.py $(ARGS)
