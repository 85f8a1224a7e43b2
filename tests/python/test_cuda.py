"""What only the CUDA back end has: its loading, its refusals, and the borders of its kernels."""

import ctypes
import json
import shutil
import subprocess
from random import Random

import numpy as np
import pytest

from harness import probes, shapes
from harness.child import in_child
from harness.execution import attempt
from harness.expectations import INVALID_ARGUMENT, mentions
from harness.foreign import cuda_runtime
from harness.placement import place
from harness.values import Values, zeros
from operators import OPERATORS
from pyacl import Tensor, installed_tree
from pyacl.dtypes import BFLOAT16, BOOL, COMPLEX128, FLOAT16, FLOAT32, FLOAT64, INT8, INT32, INT64
from pyacl.library import LIBRARY_NAMES

NO_DEVICE = 207004
CUDA = {"FOOTHILL_DEVICE": "cuda"}
PLUG_IN = "libfoothill_cuda.so"


def verify(device, operator, **arguments):
    OPERATORS[operator].verify(device, place(operator, arguments))


def near_one(dtype, shape, seed=0):
    """Their sums and products depend on the order."""
    values = np.random.default_rng(seed).uniform(0.9, 1.1, shape)
    return Values.of(dtype, values * 1.5 if dtype in (BOOL, INT8) else values)


def indices(limit, shape, dtype=INT64):
    return Values.of(dtype, np.random.default_rng(1).integers(limit, size=shape))


def assert_refused_for(cause, settings):
    for error in in_child(CUDA | settings, probes.start_up):
        assert error is not None
        assert error.status == NO_DEVICE
        assert cause in error.message, error


def has_driver():
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True


def test_the_libraries_do_not_need_cuda():
    for name in LIBRARY_NAMES:
        command = ["readelf", "--dynamic", "--wide", installed_tree() / "lib64" / name]
        lines = subprocess.check_output(command, text=True).splitlines()
        needed = [line for line in lines if "NEEDED" in line]
        assert needed
        assert not any("cuda" in line for line in needed)


def test_a_missing_plug_in_is_named(tmp_path):
    tree = tmp_path / "tree"
    shutil.copytree(installed_tree(), tree, symlinks=True, ignore=shutil.ignore_patterns(PLUG_IN))
    assert_refused_for(PLUG_IN, {"ASCEND_HOME_PATH": str(tree), "LD_LIBRARY_PATH": ""})


def test_a_missing_driver_is_named():
    if not (installed_tree() / "lib64" / PLUG_IN).exists() or has_driver():
        pytest.skip("needs the plug-in and no driver")
    assert_refused_for("no NVIDIA driver", {})


def test_a_missing_card_is_named(gpu):
    assert_refused_for("needs an NVIDIA GPU", {"CUDA_VISIBLE_DEVICES": ""})


def test_more_devices_than_gpus_share_them(gpu):
    count, errors = in_child(CUDA | {"FOOTHILL_DEVICE_COUNT": "9"}, probes.device_count)
    assert count == 9
    assert errors[:9] == [None] * 9


def test_host_memory_is_refused_and_the_gpu_works_afterwards(gpu):
    values = np.ones(8, np.float32)
    error = attempt(gpu.run, "InplaceReciprocal", Tensor(values.ctypes.data, FLOAT32, (8,)))
    assert error.status == INVALID_ARGUMENT
    assert mentions(error.message, "aclrtMalloc")
    verify(gpu, "InplaceReciprocal", self=near_one(FLOAT32, 8))


def test_a_copy_or_a_fill_of_no_memory_is_refused(gpu):
    nowhere, kind = 4096, gpu.library.constant("ACL_MEMCPY_DEVICE_TO_DEVICE")
    with gpu.allocate(8) as buffer:
        for name, *arguments in (
            ("aclrtMemcpy", nowhere, 8, buffer.address, 8, kind),
            ("aclrtMemcpyAsync", buffer.address, 8, nowhere, 8, kind, gpu.stream),
            ("aclrtMemset", nowhere, 8, 0, 8),
            ("aclrtMemsetAsync", nowhere, 8, 0, 8, gpu.stream),
        ):
            assert mentions(attempt(gpu.library.call, name, *arguments).message, "freed"), name
    gpu.synchronize()


def test_cublas_is_loaded(gpu):
    product = OPERATORS["Mm"].plain_case(dict.fromkeys(("self", "mat2", "out"), FLOAT32))
    assert in_child(CUDA, probes.standard_error, [product]) == ""


def test_products_are_right_without_cublas(gpu, tmp_path):
    tree = tmp_path / "tree"
    if not list((installed_tree() / "lib64").glob("libcublas*")):
        pytest.skip("only the emulation's can be taken away")
    shutil.copytree(
        installed_tree(), tree, symlinks=True, ignore=shutil.ignore_patterns("*cublas*")
    )
    settings = CUDA | {"ASCEND_HOME_PATH": str(tree), "LD_LIBRARY_PATH": ""}
    cases = [
        (operator, operator.draw_case(Random(seed), shapes.body_and_tail))
        for operator in map(OPERATORS.get, ("Matmul", "Addmm", "Convolution"))
        for seed in range(12)
    ]
    _, outcomes = in_child(settings, probes.chip_and_outcomes, [case for _, case in cases])
    for (operator, case), outcome in zip(cases, outcomes, strict=True):
        operator.expectation(case).check(case, outcome)
    said = in_child(settings, probes.standard_error, [case for _, case in cases])
    assert said.count("cuBLAS could not be loaded") == 1


@pytest.mark.parametrize("operator", OPERATORS.values(), ids=str)
def test_a_plain_call(gpu, operator):
    operator.verify(gpu, operator.plain_case())


def test_staging_gives_one_notice(gpu):
    staged = OPERATORS["Inverse"].plain_case()
    (notice,) = in_child(CUDA, probes.standard_error, [staged, staged]).splitlines()
    assert mentions(notice, "aclnnInverse")


def test_a_copy_reads_memory_that_the_program_has_pinned_before_it_returns(gpu):
    cuda, values = cuda_runtime(), np.ones(1024, np.float32)
    start, size = ctypes.c_void_p(values.ctypes.data), values.nbytes
    kind = gpu.library.constant("ACL_MEMCPY_HOST_TO_DEVICE")
    with gpu.allocate(size) as target, gpu.allocate(1 << 22) as other:
        assert cuda.cudaHostRegister(start, ctypes.c_size_t(size), 0) == 0
        with gpu.prepare("InplaceReciprocal", Tensor(other.address, FLOAT32, (1 << 20,))) as call:
            for _ in range(4):  # They keep the stream busy.
                call.plan().launch(gpu.stream)
        gpu.library.call("aclrtMemcpyAsync", target.address, size, start, size, kind, gpu.stream)
        values[:] = 2
        gpu.synchronize()
        assert cuda.cudaHostUnregister(start) == 0
        assert (target.read().view(np.float32) == 1).all()


def test_the_checker_is_quiet_on_a_gpu_but_for_a_bad_index(gpu, tmp_path):
    # Some of the cases have dtypes that no chip is known to take.
    known = tmp_path / "known"
    known.write_text("chip-limit\n")
    checked = CUDA | {"FOOTHILL_CHECK": "1", "FOOTHILL_CHECK_SUPPRESSIONS": str(known)}
    good = [operator.plain_case() for operator in OPERATORS.values()]
    arguments = {"self": zeros(FLOAT32, 2), "out": zeros(FLOAT32, 1)}
    bad = place("Take", arguments | {"index": Values.of(INT64, [7])})
    (notice,) = in_child(checked, probes.standard_error, good).splitlines()
    assert "staged through the CPU" in notice
    assert "error index-range" in in_child(checked, probes.standard_error, [bad], status=66)


@pytest.mark.parametrize("dtype", [FLOAT32, FLOAT16, COMPLEX128, BOOL, INT8], ids=str)
@pytest.mark.parametrize(
    ("shape", "dim", "updates"),
    [
        ((3, 3000), 1, 5000),  # Several chunks.
        ((700, 19), 0, 900),  # Interleaved lines.
        ((5, 14_000), 1, 14_000),  # More shared memory than a kernel gets unasked.
        ((3, 70_000), 1, 20_000),  # No room for a tile.
        ((40, 3000), 1, 2),  # Too few updates for a tile.
        ((2, 9), 1, 1500),  # Many rounds of claims.
        ((20, 1), 1, 300),  # Nothing but duplicates.
        ((50,), 0, 40_000),  # Sorted, with long runs.
        ((140_000,), 0, 140_000),  # Sorted, with keys that the emulation finds wide.
    ],
    ids=str,
)
def test_each_kind_of_scatter(gpu, shape, dim, updates, dtype):
    index_shape = (*shape[:dim], updates, *shape[dim + 1 :])
    arguments = {
        "self": near_one(dtype, shape),
        "index": indices(shape[dim], index_shape, INT32),
        "src": near_one(dtype, index_shape, seed=2),
        "out": zeros(dtype, *shape),
    }
    for reduce in range(3):
        verify(gpu, "Scatter", **arguments, dim=dim, reduce=reduce)


@pytest.mark.parametrize("dtype", [FLOAT32, FLOAT16, BFLOAT16], ids=str)
@pytest.mark.parametrize(
    ("shape", "dim"),
    [
        *(((3, length), 0) for length in (8, 520, 4095, 16_384, 32_768, 32_776)),
        ((5000, 40), 1),
        ((30_000, 3), 1),
        ((40, 6, 300), 1),
    ],
    ids=str,
)
def test_each_kind_of_renorm(gpu, shape, dim, dtype):
    for p in range(4):
        scalars = {"p": Values.of(FLOAT64, p), "maxNorm": Values.of(FLOAT64, 1.5)}
        verify(gpu, "InplaceRenorm", self=near_one(dtype, shape), dim=dim, **scalars)


@pytest.mark.parametrize("width", [1, 2, 4, 63, 64, 5000])
@pytest.mark.parametrize(("rows", "tuples"), [(40, 100), (90, 8)], ids=["direct", "hashed"])
def test_each_kind_of_scatter_nd(gpu, rows, tuples, width):
    verify(
        gpu,
        "ScatterNd",
        data=near_one(FLOAT32, (rows, width)),
        indices=indices(rows, (tuples, 1)),
        updates=near_one(FLOAT32, (tuples, width), seed=2),
        out=zeros(FLOAT32, rows, width),
    )


@pytest.mark.parametrize("dtype", [FLOAT32, FLOAT16], ids=str)
@pytest.mark.parametrize(
    ("shape", "dim"), [((4, 3000), 1), ((700, 9), 0), ((3, 70_000), 1)], ids=str
)
def test_each_kind_of_scatter_with_a_padding_index(gpu, shape, dim, dtype):
    index_shape = (*shape[:dim], 5000, *shape[dim + 1 :])
    random = np.random.default_rng(3)
    index = random.integers(shape[dim], size=index_shape) * (random.random(index_shape) < 0.3)
    arguments = {"self": near_one(dtype, shape), "out": zeros(dtype, *shape), "dim": dim}
    arguments |= {"index": Values.of(INT64, index), "src": near_one(dtype, index_shape, seed=2)}
    for reduce in range(2):
        verify(gpu, "Scatter", **arguments, reduce=reduce)


LINES = pytest.mark.parametrize(
    ("shape", "dim"),
    [
        ((300, 3), 1),  # A thread for each row.
        ((70, 130), 1),  # Part of a warp.
        ((3, 3001), 1),  # Several warps.
        ((1, 70_001), 1),  # Parts.
        ((40, 70), 0),  # Interleaved rows.
        ((9001, 3), 0),  # Both.
    ],
    ids=str,
)


@LINES
@pytest.mark.parametrize("dtype", [FLOAT32, BFLOAT16, FLOAT64], ids=str)
def test_each_kind_of_row(gpu, shape, dim, dtype):
    x = near_one(dtype, shape)
    kept = tuple(size for d, size in enumerate(shape) if d != dim)
    whole, positions = zeros(dtype, *shape), zeros(INT64, *shape)
    verify(
        gpu, "ReduceSum", self=x, dims=[dim], keepDims=False, dtype=dtype, out=zeros(dtype, *kept)
    )
    verify(gpu, "ArgMax", self=x, dim=dim, keepDim=False, out=zeros(INT64, *kept))
    verify(gpu, "Softmax", self=x, dim=dim, out=whole)
    verify(gpu, "Cumsum", self=x, dim=dim, dtype=dtype, out=whole)
    verify(gpu, "Cummax", self=x, dim=dim, valuesOut=whole, indicesOut=positions)
    order = {"stable": True, "dim": dim, "descending": True}
    verify(gpu, "Sort", self=x, **order, valuesOut=whole, indicesOut=positions)


@pytest.mark.parametrize("transposed", [False, True])
def test_each_kind_of_convolution_in_chunks(gpu, transposed):
    """Their patches exceed what the emulated GPU takes at once."""
    source, weight = (2, 8, 100, 100), (8, 8, 7, 7)
    window = {"stride": [1, 1], "padding": [3, 3], "dilation": [1, 1], "outputPadding": [0, 0]}
    given = {"input": near_one(FLOAT32, source), "weight": near_one(FLOAT32, weight, seed=2)}
    given |= window | {"transposed": transposed, "groups": 1, "cubeMathType": 0}
    verify(gpu, "Convolution", **given, biasOptional=None, out=zeros(FLOAT32, *source))
    if transposed:
        return
    given |= {"gradOutput": near_one(FLOAT32, source, seed=3), "biasSizesOptional": None}
    outputs = {"gradInputOutOptional": None, "gradBiasOutOptional": None}
    outputs |= {"gradWeightOutOptional": zeros(FLOAT32, *weight)}
    verify(gpu, "ConvolutionBackward", **given, **outputs, outputMask=[False, True, False])


def test_the_tracer_keeps_work_that_is_queued_at_exit(gpu, tmp_path):
    trace = tmp_path / "trace.json"
    in_child(CUDA | {"FOOTHILL_TRACE": str(trace)}, probes.leave_work_queued)
    events = json.loads(trace.read_text())["traceEvents"]
    ran = [event["name"] for event in events if event.get("cat") == "operator"]
    assert ran == ["aclnnMm", "aclnnInverse", "aclnnMm"]
