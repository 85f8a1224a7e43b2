# The part of the manual that is generated from the code.

.PHONY: reference

reference: build ## Write docs/operator-list.md from `foothill ops`
	"$(BUILD)/bin/foothill" ops --json | python3 tools/operator_reference.py >"$(BUILD)/operator-list.md"
	mv "$(BUILD)/operator-list.md" docs/operator-list.md
