"""Entries whose outputs take their shapes from the reference."""

from dataclasses import dataclass

import numpy as np

from harness.case import is_pure_output, output_name
from harness.entry import Operator
from harness.expectations import Fault, Result
from harness.values import Values, zeros
from pyacl.dtypes import INT32, INT64

INDEX_TYPES = (INT64, INT32)


@dataclass(frozen=True)
class Prefix(Result):
    """Only the first `length` elements count. The others may be anything."""

    length: int = 0

    @classmethod
    def of(cls, dtype, found, shape):
        padded = zeros(dtype, *shape)
        padded.array.reshape(-1)[: found.size] = found.reshape(-1)
        return cls(padded, length=found.size)

    def check_output(self, case, outcome, view):
        array = np.array(view.read(outcome.storages).array, order="C")
        array.reshape(-1)[: self.length] = self.values.array.reshape(-1)[: self.length]
        Result(Values(view.dtype, array)).check_output(case, outcome, view)


def alike(*names, among, indices=()):
    """Accepts one dtype for all of `names` that are present, and any index dtype for `indices`."""

    def accepts(types):
        shared = {types[name] for name in names if name in types}
        are_indices = all(types[name] in INDEX_TYPES for name in indices if name in types)
        return len(shared) == 1 and shared.pop() in among and are_indices

    return accepts


def derived(name, accepts, generate, reference, bad_calls=(), hard_calls=tuple, **options):
    """The reference gives Values or a Result, a dict of them, or a Fault. It may read the dtypes of
    the outputs, but not their shapes."""

    def expect(arguments):
        results = reference(arguments)
        if isinstance(results, Fault):
            return results
        by_name = results if isinstance(results, dict) else {output_name(name): results}
        return {key: Result(r) if isinstance(r, Values) else r for key, r in by_name.items()}

    def with_outputs(draw, types):
        outputs = {key: zeros(dtype) for key, dtype in types.items() if is_pure_output(key)}
        arguments = outputs | generate(draw, types)
        if not outputs:
            return arguments
        with np.errstate(all="ignore"):
            results = expect(arguments)
        return arguments | {key: zeros(types[key], *results[key].values.shape) for key in outputs}

    return Operator(name, accepts, with_outputs, expect, bad_calls, hard_calls, **options)
