"""An operator's entry in the table, and the cases made from it."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

import numpy as np

from harness import shapes
from harness.case import parameters, typed_names
from harness.draw import Draw
from harness.execution import execute
from harness.expectations import Results
from harness.placement import place
from pyacl import dtypes


def signature_of(operator, arguments):
    """The dtype of each argument that is present. A list has its first member's."""
    present = {name: arguments[name] for name in typed_names(operator) if arguments.get(name)}
    return {
        name: (value[0] if isinstance(value, list) else value).dtype
        for name, value in present.items()
    }


def mixes(*groups):
    """Each group is names, and the dtypes that they may share. None stands for their absence."""
    return [
        {
            name: dtype
            for (names, _), dtype in zip(groups, chosen, strict=True)
            for name in names.split()
            if dtype is not None
        }
        for chosen in itertools.product(*(dtypes for _, dtypes in groups))
    ]


@dataclass(frozen=True)
class BadCall:
    """Arguments that break one rule. It is left out for operators that lack `blamed[0]`."""

    label: str
    blamed: tuple
    arguments: dict
    seen: str | None = None


@dataclass(frozen=True)
class Operator:
    """Arguments are dicts by parameter name, and may hold more than the operator takes."""

    name: str
    # (the dtype of each tensor and scalar) -> whether the contract allows them. None with `mixes`.
    accepts: Callable | None
    # (Draw, dtypes) -> valid arguments
    generate: Callable
    # (arguments) -> Result, a dict of them by output, or Fault
    reference: Callable
    # Rules beyond those on nulls, dtypes, formats, ranks and the shape of `out`.
    bad_calls: Sequence = ()
    # () -> arguments that chance would not find
    hard_calls: Callable = tuple
    # The argument whose values can cause a fault.
    indices: str | None = None
    # Arguments whose rank may exceed 8.
    any_rank: Sequence = ()
    # The accepted signatures, where trying all would take too long. They lack absent arguments.
    mixes: Sequence = ()
    # () -> the signatures to offer to `accepts`, if not all.
    candidates: Callable | None = None
    # () -> accepted Cases whose dtypes suit only one mode or layout, and so are no signatures.
    special_cases: Callable = tuple
    # Whether other instruction sets and a GPU give the same bits.
    same_bits_everywhere: bool = True
    # Whether an output's shape may differ from the result's in dimensions of size 1.
    loose_shapes: bool = False
    # Whether the output's shape says what to compute.
    free_shapes: bool = False
    # (Values) -> an operand that the reference can judge, where the operands promote to complex.
    tame_complex: Callable | None = None

    def __repr__(self):
        return self.name

    @cached_property
    def signatures(self):
        """Every accepted assignment of dtypes."""
        if self.accepts is None:
            return list(self.mixes)
        if self.candidates:
            return list(filter(self.accepts, self.candidates()))
        names = typed_names(self.name)
        mixes = itertools.product(dtypes.ALL, repeat=len(names))
        return list(filter(self.accepts, (dict(zip(names, mix, strict=True)) for mix in mixes)))

    def allows(self, signature):
        return self.accepts(signature) if self.accepts else signature in self.mixes

    def some_signatures(self, count):
        """About `count` of them, and each dtype of each argument in at least one."""
        shuffled = Random(self.name).sample(self.signatures, len(self.signatures))
        uniform = [each for each in shuffled if len(set(each.values())) == 1]
        chosen, seen = [], set()
        for signature in uniform + [each for each in shuffled if len(set(each.values())) != 1]:
            if len(chosen) < count or not seen.issuperset(signature.items()):
                chosen.append(signature)
                seen.update(signature.items())
        return chosen

    @cached_property
    def _signatures_by_variety(self):
        # Mixes far outnumber the signatures of one dtype, which have the fast paths.
        groups = {}
        for signature in self.signatures:
            groups.setdefault(len(set(signature.values())), []).append(signature)
        return [groups[variety] for variety in sorted(groups)]

    def applicable_bad_calls(self):
        return [call for call in self.bad_calls if call.blamed[0] in parameters(self.name)]

    def draw_arguments(self, draw):
        return self.generate(draw, draw.pick(draw.pick(self._signatures_by_variety)))

    def draw_case(self, random, shape_source, overlapping=False):
        draw = Draw(random, shape_source)
        return place(self.name, self.draw_arguments(draw), draw, overlapping)

    def plain_case(self, signature=None):
        """A small valid call in which every tensor is row-major and has elements."""
        signature = signature or self.signatures[0]
        for attempt in range(1000):
            draw = Draw(Random(f"{self.name} {signature} {attempt}"), shapes.body_and_tail)
            case = place(self.name, self.generate(draw, signature))
            if all(0 not in view.shape for view in case.views.values()):
                return case
        raise AssertionError(f"{self.name} generates only calls with an empty tensor")

    def hard_cases(self):
        """The hard calls whose dtypes this operator accepts."""
        for arguments in self.hard_calls():
            if self.allows(signature_of(self.name, arguments)):
                yield place(self.name, arguments)

    def expectation(self, case):
        with np.errstate(all="ignore"):
            expected = self.reference(case.logical_arguments())
        return Results(expected) if isinstance(expected, dict) else expected

    def verify(self, device, case):
        self.expectation(case).check(case, execute(device, case))
