# The part of the manual that is generated.

.PHONY: reference

reference: ## Write docs/reference/operator-list.md from the operators' declarations
	PYTHONPATH=tools python3 -B -m operator_generator --reference docs/reference/operator-list.md
