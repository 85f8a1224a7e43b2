"""A job as aclnn calls, for machines on which torch-npu cannot run beside PyTorch for CUDA.

The job runs once on PyTorch's CPU device. Each of its ATen calls becomes the aclnn call that
torch-npu would make, with an executor that can be launched again and again.
"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

import pyacl
from pyacl.dtypes import BY_NAME, FLOAT32, FLOAT64

# From an ATen call's arguments and its results, the operator and its arguments.
Translation = Callable[[list[Any], list[Any]], Sequence[Any]]
_KEEP_DTYPE = 0  # cubeMathType
_NO_LIMIT = 2**31 - 1
_MASK_SIDE = 2048


def _same(name: str, count: int | None = None, *last: object) -> Translation:
    return lambda given, results: (name, *given[:count], *results, *last)


def _arithmetic(name: str) -> Translation:
    def translate(given: list[Any], results: list[Any]) -> Sequence[Any]:
        return (name if isinstance(given[1], Tensor) else f"{name}s", *given, *results)

    return translate


def _ones(like: Tensor) -> Tensor:
    return torch.ones(like.shape[1])


_TRANSLATIONS: dict[str, Translation] = {
    "addmm": _same("Addmm", None, _KEEP_DTYPE),
    "mm": _same("Mm", None, _KEEP_DTYPE),
    "bmm": _same("BatchMatMul", None, _KEEP_DTYPE),
    "convolution": _same("Convolution", None, _KEEP_DTYPE),
    "convolution_backward": lambda a, r: ("ConvolutionBackward", *a, _KEEP_DTYPE, *r),
    "sum": lambda a, r: ("ReduceSum", *a[:3], FLOAT32, *r),
    "mean": lambda a, r: ("Mean", *a[:3], FLOAT32, *r),
    "var": lambda a, r: ("VarCorrection", *a[:2], 1 if a[2] is None else a[2], a[3], *r),
    "cumsum": lambda a, r: ("Cumsum", *a[:2], FLOAT32, *r),
    "sort": lambda a, r: ("Sort", a[0], False, *a[1:], *r),
    "argmax": _same("ArgMax"),
    "native_layer_norm": _same("LayerNorm"),
    "native_layer_norm_backward": _same("LayerNormBackward"),
    # In evaluation, PyTorch's saved statistics are empty.
    "native_batch_norm": lambda a, r: (
        "BatchNorm",
        *a,
        *(r if a[5] else (r[0], _ones(a[0]), _ones(a[0]))),
    ),
    "native_batch_norm_backward": _same("BatchNormBackward"),
    "native_group_norm": _same("GroupNorm"),
    "native_group_norm_backward": _same("GroupNormBackward"),
    "_softmax": _same("Softmax", 2),
    "_softmax_backward_data": _same("SoftmaxBackward", 3),
    "_log_softmax": _same("LogSoftmax", 2),
    "_log_softmax_backward_data": _same("LogSoftmaxBackward", 3),
    "nll_loss_forward": lambda a, r: ("NLLLoss", *a[:2], _ones(a[0]), *a[3:], *r),
    "nll_loss_backward": lambda a, r: ("NLLLossBackward", *a[:3], _ones(a[1]), *a[4:], *r),
    "relu": _same("Relu"),
    "threshold_backward": _same("ThresholdBackward"),
    "gelu": lambda a, r: ("GeluV2", a[0], int(a[1] == "tanh"), *r),
    "gelu_backward": _same("GeluBackwardV2"),
    "silu": _same("Silu"),
    "silu_backward": _same("SiluBackward"),
    "pow": _same("PowTensorScalar"),
    "rsqrt": _same("Rsqrt"),
    "tanh": _same("Tanh"),
    "tanh_backward": _same("TanhBackward"),
    "add": _arithmetic("Add"),
    "add_": _arithmetic("Add"),
    "sub": _arithmetic("Sub"),
    "mul": _arithmetic("Mul"),
    "div": _arithmetic("Div"),
    "max_pool2d_with_indices": _same("MaxPool2dWithIndices"),
    "max_pool2d_with_indices_backward": lambda a, r: (
        "MaxPool2dWithIndicesBackward",
        *a[:2],
        a[7],
        *a[2:7],
        *r,
    ),
    "avg_pool2d": lambda a, r: ("AvgPool2d", *a[:6], 0, _KEEP_DTYPE, *r),
    "avg_pool2d_backward": lambda a, r: ("AvgPool2dBackward", *a[:7], 0, _KEEP_DTYPE, *r),
    "upsample_bilinear2d": _same("UpsampleBilinear2d"),
    "upsample_bilinear2d_backward": _same("UpsampleBilinear2dBackward"),
    "grid_sampler_2d": _same("GridSampler2D"),
    "grid_sampler_2d_backward": _same("GridSampler2DBackward"),
    "embedding": _same("Embedding", 2),
    "embedding_dense_backward": _same("EmbeddingDenseBackward"),
    "cat": _same("Cat"),
    "flip": _same("Flip"),
}


class UntranslatedError(Exception):
    """Names an ATen operator that has no single aclnn call."""


class Replay(TorchDispatchMode):
    """Records what runs inside a `with`. Its device memory lasts as long as `resources`."""

    def __init__(self, device: pyacl.Device, resources: ExitStack) -> None:
        super().__init__()
        self._device, self._resources = device, resources
        self._executors: list[pyacl.Executor] = []
        # With a tensor each, which keeps the storage's address from being used again.
        self._storages: dict[int, tuple[Tensor, pyacl.Buffer]] = {}
        self._statistics: list[Tensor] = []

    def run(self) -> None:
        for executor in self._executors:
            executor.launch(self._device.stream)
        self._device.synchronize()

    def result(self, tensor: Tensor) -> Tensor:
        """What the device has in place of one of the recorded tensors."""
        self._address(tensor, has_values=True)  # A gradient may be a mere view of an input.
        stored = torch.from_numpy(self._storages[tensor.untyped_storage().data_ptr()][1].read())
        layout = tensor.shape, tensor.stride(), tensor.storage_offset()
        return stored.view(tensor.dtype).as_strided(*layout)

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        returned = func(*args, **(kwargs or {}))
        name = func.overloadpacket.__name__
        if func.is_view or name in ("empty", "_unsafe_view"):
            return returned
        later = func._schema.arguments[len(args) :]
        given = [*args, *((kwargs or {}).get(each.name, each.default_value) for each in later)]
        results = list(returned) if isinstance(returned, tuple) else [returned]
        translate = self._attention if "flash_attention" in name else _TRANSLATIONS.get(name)
        if translate is None:
            raise UntranslatedError(name)
        for result in results:
            if result is not None:
                self._address(result, has_values=name.endswith("_"))
        self._add(*translate(given, results))
        return returned

    def _attention(self, given: list[Any], results: list[Any]) -> Sequence[Any]:
        is_backward = len(results) == 3
        query = given[is_backward]
        is_causal = given[7 if is_backward else 4]
        mask = torch.ones(_MASK_SIDE, _MASK_SIDE, dtype=torch.bool).triu(1) if is_causal else None
        form = (query.shape[3] ** -0.5, 1.0, _NO_LIMIT, _NO_LIMIT, query.shape[1], "BNSD", 0)
        form_and_mode = (None, *form, 2 if is_causal else 0)
        if is_backward:
            saved = (*self._statistics, None, given[4])
            inputs = (*given[1:4], given[0], None, None, None, mask, *saved)
            return ("FlashAttentionScoreGrad", *inputs, *form_and_mode, *results, None)
        self._statistics = [torch.zeros(*query.shape[:3], 8) for _ in range(2)]
        outputs = (*self._statistics, None, results[0])
        return ("FlashAttentionScore", *given[:3], None, None, None, mask, *form_and_mode, *outputs)

    def _add(self, operator: str, *values: Any) -> None:
        parameters = self._device.library.headers.operator_parameters(operator)
        arguments = [
            pyacl.Scalar.of(FLOAT64 if isinstance(value, float) else BY_NAME["int64"], value)
            if parameter.type == "aclScalar*"
            else self._converted(value)
            for parameter, value in zip(parameters, values, strict=True)
        ]
        with self._device.prepare(operator, *arguments) as call:
            executor = call.plan()
        executor.make_repeatable()
        self._resources.callback(executor.destroy)
        self._executors.append(executor)

    def _converted(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [self._converted(each) for each in value]
        if not isinstance(value, Tensor):
            return value
        dtype = BY_NAME[str(value.dtype).removeprefix("torch.")]
        layout = tuple(value.shape), value.stride(), int(value.storage_offset())
        return pyacl.Tensor(self._address(value, has_values=True), dtype, *layout)

    def _address(self, tensor: Tensor, *, has_values: bool) -> int | None:
        storage = tensor.untyped_storage()
        if storage.nbytes() == 0:
            return None
        if storage.data_ptr() not in self._storages:
            buffer = self._resources.enter_context(self._device.allocate(storage.nbytes()))
            if has_values:
                buffer.write(torch.empty(0, dtype=torch.uint8).set_(storage).numpy())
            self._storages[storage.data_ptr()] = tensor, buffer
        return self._storages[storage.data_ptr()][1].address
