"""The table of operators, from each module's ENTRIES. Every generic test runs on each entry."""

import importlib
import pkgutil

OPERATORS = {
    operator.name: operator
    for module in pkgutil.iter_modules(__path__)
    for operator in getattr(importlib.import_module(f"{__name__}.{module.name}"), "ENTRIES", ())
}
