# The recorded interface, which tests/python/test_compatibility.py holds every build to.

.PHONY: record-interface

record-interface: stage test-env ## Record additions to the interface; refuses to drop or alter any
	PYTHONPATH=tools "$(TEST_ENV)/bin/python" -m compatibility record "$(STAGE)"
