# PyTorch on Foothill, through the torch-npu wheel.

# The supported wheels, and the one that `make test` uses.
TORCH_NPU_WHEELS ?= 2.8.0.post5 2.9.1 2.10.0.post2 2.10.0.post4 2.10.0.post7 2.12.0.post3 2.13.0 2.14.0
TORCH_NPU_VERSION ?= 2.10.0.post2
# Apart from the environment, since `import torch` loads the wheel wherever it finds it.
TORCH_NPU ?= $(CURDIR)/build/torch-npu-$(TORCH_NPU_VERSION)
# A wheel's version starts with that of its PyTorch.
WHEELS_TORCH := $(shell echo $(TORCH_NPU_VERSION) | cut -d. -f1,2)
NPU_ENV := $(if $(filter $(TORCH_VERSION),$(WHEELS_TORCH)),$(TEST_ENV),$(CURDIR)/build/python-torch-$(WHEELS_TORCH))
TRANSFORMERS ?= $(CURDIR)/build/transformers
OPINFO := $(CURDIR)/build/opinfo
pip_into = "$(NPU_ENV)/bin/python" -m pip install --quiet --root-user-action=ignore --target "$(1)"
WITH_TORCH_NPU = PYTHONPATH="$(TORCH_NPU):$(CURDIR)/tools$(1)" \
  "$(STAGE)/bin/foothill" run --devices 2 -- "$(NPU_ENV)/bin/python"
PRETRAINED_TESTS = $(call WITH_TORCH_NPU,:$(TRANSFORMERS)) -m pytest -q tests/pretrained

.PHONY: torch-npu-env transformers-env test-pytorch test-distributed test-wheels record-wheels test-pretrained \
        test-activation test-pythons test-opinfo bench-pytorch bench-memory bench-checker bench-allreduce

# The wheel asks for PyTorch's own CPU build by name, and conda-forge's serves as well.
torch-npu-env: stage test-env
ifneq ($(filter 2.8 2.14,$(WHEELS_TORCH)),)
	@scripts/make-pypi-torch-env "$(NPU_ENV)" $(WHEELS_TORCH) "$(TEST_ENV)/bin/python" \
	  numpy pytest pytest-xdist
else ifneq ($(NPU_ENV),$(TEST_ENV))
	@scripts/make-python-env "$(NPU_ENV)" $(WHEELS_TORCH) numpy pytest pytest-xdist
endif
	@[ -e "$(TORCH_NPU)/torch_npu" ] || \
	  $(call pip_into,$(TORCH_NPU)) --no-deps torch-npu==$(TORCH_NPU_VERSION) pyyaml

test-pytorch: torch-npu-env ## Test PyTorch through torch-npu, in its three modes of queueing
	TASK_QUEUE_ENABLE=0 $(WITH_TORCH_NPU) -m pytest -q -n $(JOBS) --dist loadgroup tests/pytorch $(ARGS)
	printf '%s\n' 1 2 | xargs -P $(JOBS) -I MODE env TASK_QUEUE_ENABLE=MODE $(WITH_TORCH_NPU) \
	  -m pytest -q tests/pytorch -k 'not (example or checker)' $(ARGS)

test-activation: torch-npu-env ## Test the pytest plug-in and foothill.activate()
	$(WITH_TORCH_NPU) -m pytest -q -n $(JOBS) tests/activation $(ARGS)

test-distributed: torch-npu-env ## Test torch.distributed on 2 and 4 ranks, and on two hosts
	$(WITH_TORCH_NPU) -m pytest -q -n $(JOBS) tests/distributed $(ARGS)

test-opinfo: torch-npu-env ## Run PyTorch's own samples of its operators; ARGS=--help
	@[ -e "$(OPINFO)/expecttest" ] || $(call pip_into,$(OPINFO)) expecttest
	FOOTHILL_THREADS=1 $(call WITH_TORCH_NPU,:$(OPINFO)) tests/opinfo/opinfo.py --jobs $(JOBS) \
	  --output "$(BUILD)/opinfo.tsv" --expected tests/opinfo/expected-failures.txt $(ARGS)

test-wheels: ## Run the three targets above with every supported torch-npu (takes 20 GiB of disk)
	@failed=; for wheel in $(TORCH_NPU_WHEELS); do \
	  echo "torch-npu $$wheel"; \
	  $(MAKE) --no-print-directory -k test-pytorch test-activation test-distributed \
	    TORCH_NPU_VERSION=$$wheel || \
	    failed="$$failed $$wheel"; \
	done; [ -z "$$failed" ] || { echo "These wheels failed:$$failed" >&2; exit 1; }

record-wheels: ## Rewrite the list of symbols that each supported torch-npu binds
	for wheel in $(TORCH_NPU_WHEELS); do \
	  $(MAKE) --no-print-directory torch-npu-env TORCH_NPU_VERSION=$$wheel || exit; done
	"$(TEST_ENV)/bin/python" tools/wheel_symbols.py $(TORCH_NPU_WHEELS:%=build/torch-npu-%)

OTHER_PYTHONS := 3.10 3.11 3.12 3.14 3.15
test-pythons: stage test-env ## Test the checker's Python stacks with each version of Python
	@for version in $(OTHER_PYTHONS); do [ -e build/python-$$version/bin/python ] || \
	  scripts/conda-create build/python-$$version python=$$version || exit; done
	PYTHONS="$(OTHER_PYTHONS:%=$(CURDIR)/build/python-%/bin/python)" $(WITH_STAGE) \
	  "$(TEST_ENV)/bin/python" -m pytest -q tests/python/test_python_stacks.py

transformers-env: torch-npu-env
	@[ -e "$(TRANSFORMERS)/diffusers" ] || $(call pip_into,$(TRANSFORMERS)) transformers diffusers
	@[ -e "$(TRANSFORMERS)/peft" ] || $(call pip_into,$(TRANSFORMERS)) --no-deps peft accelerate psutil

# Without the setting, torch-npu gives BERT the wrong one of the two GELUs.
test-pretrained: transformers-env ## Compare three downloaded models with the CPU, and check 48 architectures
	TORCH_NPU_USE_COMPATIBLE_IMPL=1 $(PRETRAINED_TESTS) $(ARGS)
	for mode in 1 2; do TASK_QUEUE_ENABLE=$$mode $(PRETRAINED_TESTS) -k 'not (bert or checker)' $(ARGS) || exit; done

# The variables give PyTorch a warm allocator. Otherwise its page faults would count as our speed.
bench-pytorch: transformers-env ## Time layers and models beside PyTorch's CPU device; ARGS=--help
	MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=68719476736 \
	  $(call WITH_TORCH_NPU,:$(TRANSFORMERS):$(CURDIR)/bench) -m networks --output build/bench $(ARGS)

bench-memory: torch-npu-env ## Measure long jobs' memory and time beside PyTorch's CPU device
	$(WITH_TORCH_NPU) bench/memory_use.py $(ARGS)

bench-checker: torch-npu-env ## Time training steps under the checker, and watch its memory
	$(WITH_TORCH_NPU) bench/checker_cost.py $(ARGS)

bench-allreduce: torch-npu-env ## Time all-reduce on 2 ranks beside PyTorch's gloo back end
	GLOO_SOCKET_IFNAME=lo $(WITH_TORCH_NPU) -m torch.distributed.run --nproc-per-node 2 \
	  bench/allreduce_speed.py $(ARGS)
