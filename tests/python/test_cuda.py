"""What only the CUDA back end has: its loading, its refusals, and the borders of its kernels."""

import ctypes
import shutil
import subprocess

import numpy as np
import pytest

from harness import probes
from harness.child import in_child
from harness.execution import attempt
from harness.expectations import INVALID_ARGUMENT, mentions
from harness.placement import place
from harness.values import Values, zeros
from operators import OPERATORS, assignment, pointwise, random, renorm, scatter, scatter_nd, take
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


def test_staging_gives_one_notice_and_kernels_none(gpu):
    families = (assignment, pointwise, random, scatter, scatter_nd, take)
    native = [operator.plain_case() for family in families for operator in family.ENTRIES]
    # Other orders are staged.
    native += [place("Renorm", renorm.renorm_call(p=p)) for p in range(4)]
    native.append(OPERATORS["InplaceRenorm"].plain_case())
    native.append(OPERATORS["Mm"].plain_case(dict.fromkeys(("self", "mat2", "out"), FLOAT32)))
    staged = OPERATORS["Reciprocal"].plain_case().with_view("out", strides=(0, 1))
    assert in_child(CUDA, probes.standard_error, native) == ""
    notices = in_child(CUDA, probes.standard_error, [staged, staged]).splitlines()
    assert len(notices) == 1
    assert mentions(notices[0], "aclnnReciprocal")
    OPERATORS["Reciprocal"].verify(gpu, staged)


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
