"""One call with its memory, complete on the host."""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from harness.values import Values
from pyacl import DType, Headers, Scalar, Tensor, installed_tree

TENSOR, SCALAR, TENSOR_LIST = "aclTensor*", "aclScalar*", "aclTensorList*"
SCALAR_LIST = "aclScalarList*"


@cache
def headers():
    return Headers(installed_tree() / "include")


def c_name(operator):
    return headers().c_name(operator)


@cache
def parameters(operator):
    """An operator's parameters by name. `selfRef` goes by `self`, so both forms share a rule."""
    return {
        "self" if parameter.name == "selfRef" else parameter.name: parameter
        for parameter in headers().operator_parameters(operator)
    }


def names_of_type(operator, *c_types):
    return [name for name, parameter in parameters(operator).items() if parameter.type in c_types]


def typed_names(operator):
    """The parameters that have a dtype."""
    return names_of_type(operator, TENSOR, SCALAR, TENSOR_LIST, SCALAR_LIST)


def is_optional(name):
    return name.endswith("Optional")


def is_pure_output(label):
    name = name_in(label)
    return name == "out" or name.removesuffix("Optional").endswith("Out")


def output_names(operator):
    """An operator without an output of its own works in place. What ends in Ref is written too."""
    tensors = names_of_type(operator, TENSOR, TENSOR_LIST)
    updated = [name for name in tensors if "Ref" in name]
    in_place = [] if updated and tensors[0] != "self" else tensors[:1]
    return ([name for name in tensors if is_pure_output(name)] or in_place) + updated


def output_name(operator):
    return output_names(operator)[0]


def members(arguments):
    """Each argument under its label. Those of a list's members are `name[0]` and so on."""
    flat = {}
    for name, value in arguments.items():
        if isinstance(value, list):
            flat |= {f"{name}[{position}]": member for position, member in enumerate(value)}
        else:
            flat[name] = value
    return flat


def name_in(label):
    return label.partition("[")[0]


def map_members(function, arguments):
    """The arguments, each replaced by function(label, argument)."""
    return {
        name: [function(f"{name}[{position}]", each) for position, each in enumerate(value)]
        if isinstance(value, list)
        else function(name, value)
        for name, value in arguments.items()
    }


def with_member(arguments, label, member):
    return map_members(lambda own, value: member if own == label else value, arguments)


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
    # Views for tensors, Values for scalars, lists and plain values, in the prototype's order.
    arguments: dict
    # Bytes by name. Views that share a storage may overlap.
    storages: dict

    @property
    def output(self):
        return next(iter(self.outputs.values()))

    @property
    def outputs(self):
        """Those that are present, by label."""
        names = output_names(self.operator)
        everything = members({name: self.arguments[name] for name in names}).items()
        return {label: view for label, view in everything if view is not None}

    @property
    def views(self):
        """Every tensor by its label, in the prototype's order."""
        everything = members(self.arguments).items()
        return {label: value for label, value in everything if isinstance(value, View)}

    def logical_arguments(self):
        """The arguments as the operator sees them, whatever their layout and overlap."""
        return map_members(
            lambda _, value: value.read(self.storages) if isinstance(value, View) else value,
            self.arguments,
        )

    def device_arguments(self, buffers):
        def convert(_, value):
            if isinstance(value, View):
                return value.on_device(buffers[value.storage].address)
            return Scalar.of(value.dtype, value.array) if isinstance(value, Values) else value

        return map_members(convert, self.arguments)

    def with_argument(self, name, value):
        return replace(self, arguments={**self.arguments, name: value})

    def with_view(self, label, **changes):
        """A list's name stands for all of its members."""

        def change(own, view):
            return replace(view, **changes) if label in (own, name_in(own)) else view

        return replace(self, arguments=map_members(change, self.arguments))

    def __repr__(self):
        lines = [f"  {name} = {value}" for name, value in self.arguments.items()]
        return "\n".join([c_name(self.operator), *lines])
