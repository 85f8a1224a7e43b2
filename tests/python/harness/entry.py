"""An operator's entry in the table, and the cases made from it."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

import numpy as np

from harness import shapes
from harness.case import SCALAR, TENSOR, names_of_type, parameters
from harness.draw import Draw
from harness.execution import execute
from harness.placement import place
from pyacl import dtypes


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
    # (the dtype of each tensor and scalar) -> whether the contract allows them
    accepts: Callable
    # (Draw, dtypes) -> valid arguments
    generate: Callable
    # (arguments) -> Result or Fault
    reference: Callable
    # Rules beyond those on nulls, dtypes, formats, ranks and the shape of `out`.
    bad_calls: Sequence = ()
    # () -> arguments that chance would not find
    hard_calls: Callable = tuple
    # The argument whose values can cause a fault.
    indices: str | None = None
    # Arguments whose rank may exceed 8.
    any_rank: Sequence = ()

    def __repr__(self):
        return self.name

    @cached_property
    def signatures(self):
        """Every accepted assignment of dtypes."""
        names = names_of_type(self.name, TENSOR, SCALAR)
        mixes = itertools.product(dtypes.ALL, repeat=len(names))
        return list(filter(self.accepts, (dict(zip(names, mix, strict=True)) for mix in mixes)))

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
        for attempt in itertools.count():
            draw = Draw(Random(f"{self.name} {signature} {attempt}"), shapes.body_and_tail)
            case = place(self.name, self.generate(draw, signature))
            if all(0 not in case.arguments[n].shape for n in names_of_type(self.name, TENSOR)):
                return case
        raise AssertionError("unreachable")

    def hard_cases(self):
        """The hard calls whose dtypes this operator accepts."""
        for arguments in self.hard_calls():
            names = names_of_type(self.name, TENSOR, SCALAR)
            if self.accepts({name: arguments[name].dtype for name in names}):
                yield place(self.name, arguments)

    def expectation(self, case):
        with np.errstate(all="ignore"):
            return self.reference(case.logical_arguments())

    def verify(self, device, case):
        self.expectation(case).check(case, execute(device, case))
