"""What each operator that takes a seed draws. Run as a program, it prints that as JSON."""

import hashlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyacl import AclError, Device, DType, Library, Parameter, Scalar, Tensor, dtypes
from pyacl.dtypes import BOOL, FLOAT32, FLOATS, INT64, SIGNED, UINT8

from .facts import Facts
from .programs import output

_COUNT = 2048
_NUMBERS: dict[str, Any] = {
    "seed": 2**32 + 5,
    "offset": 2**40 + 12,
    "prob": 0.3,
    "p": 0.3,
    "mean": 1.0,
    "std": 2.0,
    "lower": 0.125,
    "upper": 0.375,
    "training": True,
    "n": _COUNT,
    "count": _COUNT,
    "lambd": 1.5,
    "numsamples": _COUNT,
    "shape": [_COUNT],
    "probDataType": FLOAT32,
    "noiseShapeOptional": None,
}
# The last bits of these depend on the instruction set.
_INEXACT = ("Normal", "RRelu", "Exponential")
_Arguments = dict[str, Any]


def collect(tree: Path, _scratch: Path) -> Facts:
    # A process can load only one tree.
    tools = Path(__file__).parents[1]
    return Facts(json.loads(output(sys.executable, "-m", __name__, tree, PYTHONPATH=tools)))


def _variants(operator: str, names: list[str]) -> Iterator[tuple[DType, _Arguments]]:
    """The result's dtype, and the arguments that choose one way to draw."""
    if "Uniform" in operator:
        yield from ((dtype, {"from": -1.5, "to": 3.0}) for dtype in FLOATS)
    elif "from" in names:
        yield from ((dtype, {"from": 1, "to": 100}) for dtype in (*FLOATS, *SIGNED, UINT8))
        # Each side of the ranges at which a draw takes more bits.
        yield from ((INT64, {"from": 0, "to": 2**n + k}) for n in (16, 48) for k in (0, 1))
    elif "WithoutFromTo" in operator:
        yield from ((dtype, {}) for dtype in (*FLOATS[:3], *SIGNED, UINT8, BOOL))
    elif "replacement" in names:
        yield from ((INT64, {"replacement": each}) for each in (False, True))
    elif "GenMask" in operator:
        yield UINT8, {}
    elif "Exponential" in operator:
        yield FLOAT32, {}
    elif any(word in operator for word in (*_INEXACT, "Randperm")):
        # In 16 bits, a change of rounding would look like a break, and positions do not fit.
        yield from ((dtype, {}) for dtype in (FLOAT32, dtypes.FLOAT64))
    else:
        yield from ((dtype, {}) for dtype in FLOATS)


def _draw(device: Device, operator: str, dtype: DType, chosen: _Arguments) -> NDArray[Any]:
    results = []

    def tensor(kind: DType, values: ArrayLike) -> Tensor:
        stored = kind.encode(values)
        return Tensor(device.upload(stored).address, kind, stored.shape)

    def argument(parameter: Parameter) -> object:
        name, value = parameter.name, (_NUMBERS | chosen).get(parameter.name)
        if parameter.type == "aclScalar*":
            return Scalar.of(FLOAT32, _NUMBERS[name])
        if parameter.type != "aclTensor*" or name.endswith("Optional"):
            return value
        if name in ("seedTensor", "offsetTensor"):
            return tensor(INT64, [_NUMBERS["seed"] if name == "seedTensor" else 8])
        if "Multinomial" in operator and name == "self":
            return tensor(FLOAT32, np.arange(_COUNT) % 7 + 1)
        is_mask = name == "maskOut" or "GenMask" in operator
        kind, count = (UINT8, _COUNT // 8) if is_mask else (dtype, _COUNT)
        # RReLU draws only for what is not positive.
        start = value or (-1 if "RRelu" in operator else 1)
        buffer = device.upload(kind.encode(np.full(count, start)))
        if name in ("out", "selfRef"):
            results.append(buffer)
        return Tensor(buffer.address, kind, (count,))

    device.run(operator, *map(argument, device.library.headers.operator_parameters(operator)))
    return dtype.decode(results[0].read().view(dtype.stored))


def _describe(values: NDArray[Any], is_exact: bool) -> str:
    first = " ".join(f"{float(each):.3g}" for each in values[:3])
    if is_exact:
        return f"{first} ... SHA-256 {hashlib.sha256(values.tobytes()).hexdigest()[:16]}"
    # Any other stream, or order, moves this by far more than the last bits do.
    signs = np.sign(np.cos(np.arange(values.size, dtype=np.float64) ** 2))
    return f"{first} ... signed sum {values.astype(np.float64) @ signs:.1f}"


def main() -> None:
    described = {}
    with Device(Library(Path(sys.argv[1]))) as device:
        headers = device.library.headers
        for operator in headers.operators:
            names = [parameter.name for parameter in headers.operator_parameters(operator)]
            # Attention's seed gives the mask of DropoutGenMask, which its own tests check.
            if not {"seed", "seedTensor"} & set(names) or "Attention" in operator:
                continue
            for dtype, chosen in _variants(operator, names):
                subject = " ".join([operator, dtype.name, *(f"{k}={v}" for k, v in chosen.items())])
                try:
                    values = _draw(device, operator, dtype, chosen)
                except AclError as error:
                    sys.exit(f"{subject}: {error}\nIf it is new, give it arguments in {__file__}")
                is_exact = not any(word in operator for word in _INEXACT)
                described[subject] = _describe(values, is_exact)
    print(json.dumps(described))


if __name__ == "__main__":
    main()
