"""One call with its memory, complete on the host."""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from harness.values import Values
from pyacl import DType, Headers, Scalar, Tensor, installed_tree

TENSOR, SCALAR = "aclTensor*", "aclScalar*"


@cache
def headers():
    return Headers(installed_tree() / "include")


@cache
def parameters(operator):
    """An operator's parameters by name. `selfRef` goes by `self`, so both forms share a rule."""
    return {
        "self" if parameter.name == "selfRef" else parameter.name: parameter
        for parameter in headers().operator_parameters(operator)
    }


def names_of_type(operator, *c_types):
    return [name for name, parameter in parameters(operator).items() if parameter.type in c_types]


def output_name(operator):
    return "out" if "out" in parameters(operator) else "self"


def row_major_strides(shape):
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


@dataclass(frozen=True)
class View:
    """A tensor inside one of a case's storages."""

    storage: str
    first_byte: int
    dtype: DType
    shape: tuple
    strides: tuple
    # The descriptor's offset; its pointer lies that many elements before `first_byte`.
    offset: int = 0
    null_strides: bool = False
    format: str = "ACL_FORMAT_ND"
    storage_shape: tuple | None = None

    def elements(self, storages):
        """A writable NumPy view of the stored bits."""
        if 0 in self.shape:
            return np.empty(self.shape, self.dtype.stored)
        strides = [stride * self.dtype.size for stride in self.strides]
        storage = storages[self.storage]
        return np.ndarray(self.shape, self.dtype.stored, storage, self.first_byte, strides)

    def read(self, storages):
        return Values(self.dtype, self.dtype.decode(self.elements(storages).copy()))

    def on_device(self, storage_address):
        return Tensor(
            storage_address + self.first_byte - self.offset * self.dtype.size,
            self.dtype,
            self.shape,
            None if self.null_strides else self.strides,
            self.offset,
            self.format,
            self.storage_shape,
        )


@dataclass(frozen=True, repr=False)
class Case:
    operator: str
    # Views for tensors, Values for scalars, and plain numbers, in the prototype's order.
    arguments: dict
    # Bytes by name. Views that share a storage may overlap.
    storages: dict

    @property
    def output(self):
        return self.arguments[output_name(self.operator)]

    def logical_arguments(self):
        """The arguments as the operator sees them, whatever their layout and overlap."""
        return {
            name: value.read(self.storages) if isinstance(value, View) else value
            for name, value in self.arguments.items()
        }

    def device_arguments(self, buffers):
        def convert(value):
            if isinstance(value, View):
                return value.on_device(buffers[value.storage].address)
            return Scalar.of(value.dtype, value.array) if isinstance(value, Values) else value

        return {name: convert(value) for name, value in self.arguments.items()}

    def with_argument(self, name, value):
        return replace(self, arguments={**self.arguments, name: value})

    def with_view(self, name, **changes):
        return self.with_argument(name, replace(self.arguments[name], **changes))

    def __repr__(self):
        lines = [f"  {name} = {value}" for name, value in self.arguments.items()]
        return "\n".join([f"aclnn{self.operator}", *lines])
