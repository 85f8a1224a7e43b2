"""What a call must do: give a result, be refused, or fault. Each checks an Outcome."""

import re
from dataclasses import dataclass

import numpy as np

from harness.case import c_name, is_pure_output, members, output_name, parameters
from harness.values import FORMATS, Exact, Values

NULL_ARGUMENT = 161001
INVALID_ARGUMENT = 161002
DEVICE_FAULT = 507035


def _parts(array):
    """One row for each element, and a column for each of its real numbers."""
    flat = np.ascontiguousarray(array).reshape(-1, 1)
    return flat.view(flat.real.dtype)


def canonical_bits(values):
    """The bits of each real number, with every NaN made the same one."""
    parts = _parts(values.array)
    if parts.dtype.kind == "f":
        parts = np.where(np.isnan(parts), parts.dtype.type(np.nan), parts)
    return parts.view(f"u{parts.itemsize}")


def last_writers(places, count):
    """For each of `count` places, the position of its last mention in `places`, or -1."""
    last = np.full(count, -1)
    np.maximum.at(last, places, np.arange(places.size))
    return last


def _surviving_positions(view):
    """For each element, the row-major position of the last one that shares its address."""
    addresses = np.zeros((), np.int64)
    for length, stride in zip(view.shape, view.strides, strict=True):
        addresses = np.add.outer(addresses, np.arange(length) * stride)
    addresses = addresses.reshape(-1) - addresses.min(initial=0)
    return last_writers(addresses, addresses.max(initial=0) + 1)[addresses]


def assert_memory_unchanged(case, storages, but_for_outputs=False):
    """No byte differs from the case's."""
    for view in case.outputs.values() if but_for_outputs else ():
        storages = {**storages, view.storage: storages[view.storage].copy()}
        view.elements(storages)[...] = view.elements(case.storages)
    for name, before in case.storages.items():
        changed = np.flatnonzero(storages[name] != before)
        assert changed.size == 0, f"stray writes to storage {name!r}, bytes {changed}, in {case}"


def mentions(message, word):
    return re.search(rf"(?<![\w-]){re.escape(word)}(?!\w)", message) is not None


def _assert_error(case, outcome, function, status):
    error = outcome.error
    assert error is not None, f"no error from {case}"
    assert (error.function, error.status) == (function, status), f"{error}, from {case}"
    assert re.search(rf"\b(acl|aclnn)?{case.operator}(GetWorkspaceSize)?\b", error.message), (
        f"the operator is not named in {error.message!r}"
    )


@dataclass(frozen=True)
class Result:
    values: Values
    # The absolute error allowed, for all elements or for each. 0 asks for the same bits.
    tolerance: object = 0

    @classmethod
    def within_ulps(cls, values, ulps, where=True):
        """Zeros, infinities and NaNs must still be exact."""
        numbers = values.array.astype(np.float64)
        inexact = where & np.isfinite(numbers) & (numbers != 0)
        return cls(values, np.where(inexact, ulps * FORMATS[values.dtype].ulp(numbers), 0))

    def to(self, dtype):
        """Cast to the output's type, in whose units an inexact result may then be off by one."""
        values = self.values.to(dtype)
        if not np.any(self.tolerance) or FORMATS[dtype].digits >= FORMATS[self.values.dtype].digits:
            return Result(values, self.tolerance)
        unit = FORMATS[dtype].ulp(_parts(values.array).astype(Exact)).max(axis=1)
        inexact = np.asarray(self.tolerance) > FORMATS[self.values.dtype].smallest
        return Result(values, self.tolerance + np.where(inexact, unit.reshape(values.shape), 0))

    def check(self, case, outcome):
        Results({output_name(case.operator): self}).check(case, outcome)

    def check_output(self, case, outcome, view):
        assert (self.values.dtype, self.values.shape) == (view.dtype, view.shape), case
        positions = _surviving_positions(view)
        expected = Values(view.dtype, self.values.array.reshape(-1)[positions])
        tolerance = np.broadcast_to(self.tolerance, view.shape).reshape(-1)[positions]
        actual = view.read(outcome.storages)
        wrong = _wrong_positions(actual, expected, tolerance)
        assert wrong.size == 0, _describe(case, wrong, actual, expected)


@dataclass(frozen=True)
class Results:
    # A Result, or a list of them, for each output's name. Those of absent outputs are ignored.
    by_name: dict

    def check(self, case, outcome):
        assert outcome.error is None, f"{outcome.error}, from {case}"
        assert_memory_unchanged(case, outcome.storages, but_for_outputs=True)
        for label, view in case.outputs.items():
            members(self.by_name)[label].check_output(case, outcome, view)


def _wrong_positions(actual, expected, tolerance):
    rows, columns = np.nonzero(canonical_bits(actual) != canonical_bits(expected))
    if actual.dtype in FORMATS:
        # For the distance, infinity is the number after the largest.
        ceiling = np.ldexp(Exact(2), FORMATS[actual.dtype].max_exponent)
        left, right = (
            _parts(values.array)[rows, columns].astype(Exact).clip(-ceiling, ceiling)
            for values in (actual, expected)
        )
        rows = rows[~((tolerance[rows] > 0) & (np.abs(left - right) <= tolerance[rows]))]
    return np.unique(rows)


def _describe(case, wrong, actual, expected):
    lines = [f"{wrong.size} of {actual.array.size} elements are wrong in {case}"]
    tensors = {
        name: values.array
        for name, values in case.logical_arguments().items()
        if not is_pure_output(name) and isinstance(values, Values) and values.shape == actual.shape
    }
    for position in wrong[:5]:
        inputs = "".join(f", {name} {array.flat[position]!r}" for name, array in tensors.items())
        got, wanted = actual.array.flat[position], expected.array[position]
        lines.append(f"at {position}: got {got!r}, expected {wanted!r}{inputs}")
    return "\n".join(lines)


@dataclass(frozen=True)
class Refusal:
    """Phase 1 fails, changes nothing, names one of `blamed`, and quotes `seen`."""

    blamed: tuple
    seen: str | None = None
    status: int = INVALID_ARGUMENT

    def check(self, case, outcome):
        _assert_error(case, outcome, f"{c_name(case.operator)}GetWorkspaceSize", self.status)
        message, declared = outcome.error.message, parameters(case.operator)
        names = [declared[name].name if name in declared else name for name in self.blamed]
        assert any(mentions(message, name) for name in names), f"none of {names} in {message!r}"
        assert self.seen is None or mentions(message, self.seen), f"no {self.seen} in {message!r}"
        assert_memory_unchanged(case, outcome.storages)


@dataclass(frozen=True)
class Fault:
    """The stream reports the first bad index, and only the output may have changed."""

    position: tuple
    value: int
    limit: int

    @classmethod
    def find(cls, indices, limits):
        """The fault that these indices cause, or None. `limits` broadcasts against them."""
        limits = np.broadcast_to(limits, indices.shape)
        bad = np.flatnonzero((indices.array < 0) | (indices.array >= limits))
        if bad.size == 0:
            return None
        position = tuple(map(int, np.unravel_index(bad[0], indices.shape)))
        return cls(position, int(indices.array[position]), int(limits[position]))

    def check(self, case, outcome):
        _assert_error(case, outcome, "aclrtSynchronizeStream", DEVICE_FAULT)
        message = outcome.error.message
        for fact in (str(list(self.position)), str(self.value), f"[0, {self.limit})"):
            assert fact in message, f"no {fact} in {message!r}, from {case}"
        assert_memory_unchanged(case, outcome.storages, but_for_outputs=True)
