"""No plan grows with its tensors, and its temporaries stay within the declared bound.

Each operator's sample call (src/ops/*/samples.txt) is enlarged in every way that phase 1 accepts:
some of the sizes that occur in it are multiplied, wherever they occur.
"""

import itertools
import math
from dataclasses import replace
from pathlib import Path

import pytest

from harness.plans import plan_facts
from operator_generator import declarations, probe
from operator_generator.dtypes import FULL_NAMES
from pyacl import AclError, Scalar, Tensor, dtypes

DECLARED = declarations.load(Path(__file__).parents[2] / "src/ops")
SAMPLES = probe.load_samples()

USUAL_ELEMENTS = 2**20
# For what does not grow, such as scalars and the alignment of each temporary.
FIXED_BYTES = 16 * 1024
ANY_ADDRESS = 4096
# They hold sizes, which grow with the tensors' own.
SIZE_PARAMETERS = {
    *("outputSize", "inputSize", "inputSizes", "size", "shape", "normalizedShape", "splitSize"),
    *("N", "C", "HxW", "n", "m", "k", "steps", "end", "bins", "numsamples", "numClasses"),
    *("numWeights", "inputLengths", "targetLengths", "biasSizesOptional", "count"),
}

# Calls whose sizes are no multiples of one another, for a number n.
OTHER_SAMPLES = {
    "Pdist": lambda n: f"self=[{n},16] p=2 out=[{n * (n - 1) // 2}]",
    "Range": lambda n: f"start=1 end={n} out=[{n}]",
    "ReflectionPad1dBackward": lambda n: f"*=[1,1,{n}] gradOutput=[1,1,{n + 8}] padding=4,4",
    "ReplicationPad1dBackward": lambda n: f"*=[1,1,{n}] gradOutput=[1,1,{2 * n}] padding={n},0",
    "ReplicationPad2dBackward": lambda n: f"*=[1,1,8,8] padding={n},-{n},0,0",
    "AvgPool2dBackward": lambda n: (
        f"*=[1,1,1,{2 * n}] gradOutput=[1,1,1,{n + 1}] kernelSize=1,{n} strides=1,1 paddings=0,0"
    ),
    "UnfoldGrad": lambda n: (
        f"gradOutput=[{n + 1},{n}] inputSizes={2 * n} dim=0 size={n} step=1 out=[{2 * n}]"
    ),
    "AdaptiveMaxPool2d": lambda n: f"*=[1,1,7,7] self=[1,1,{n},{n}] outputSize=7,7",
    "DropoutGenMask": lambda n: f"shape={n},128 out=tried[{16 * n}]",
    "DropoutGenMaskV2": lambda n: f"shape={n},128 out=[{16 * n}]",
    "DropoutGenMaskV2Tensor": lambda n: (
        f"shape={n},128 seedTensor=[1] offsetTensor=[1] out=[{16 * n}]"
    ),
    "DropoutV3": lambda n: f"*=[{n},128] p=0.5 maskOut=[{16 * n}]",
    "FlashAttentionScoreGrad": lambda n: (
        f"*=[1,2,{n},64] dropMaskOptional=[{n * n // 4}] attenMaskOptional=[2048,2048] "
        f"softmaxMax=[1,2,{n},8] softmaxSum=[1,2,{n},8] softmaxInOptional=null "
        "prefixOptional=empty keepProb=0.9 headNum=2 inputLayout=BNSD sparseMode=3 "
        "dpseOutOptional=[0]"
    ),
}


def shapes_of(argument):
    return [tuple(map(int, text.split())) for text in argument.shapes.split(";")]


def all_shapes(call):
    return [shape for each in call if each.kind.startswith("kTensor") for shape in shapes_of(each)]


def largest_count(call):
    return max(map(math.prod, all_shapes(call)))


def resized(call, new_sizes):
    def changed(text):
        return ";".join(
            " ".join(str(new_sizes.get(word, word)) for word in part.split())
            for part in text.split(";")
        )

    return [
        replace(
            each,
            shapes=changed(each.shapes),
            values=changed(each.values) if each.name in SIZE_PARAMETERS else each.values,
        )
        for each in call
    ]


def value_of(argument, parameter, tried):
    dtype = dtypes.BY_NAME[FULL_NAMES[argument.dtype(tried)]]
    words = argument.values.split()
    if argument.kind.startswith("kTensor"):
        members = [Tensor(ANY_ADDRESS, dtype, shape) for shape in shapes_of(argument)]
    elif argument.kind.startswith("kScalar"):
        members = [Scalar.of(dtype, float(word)) for word in words]
    elif argument.kind in ("kNull", "kDType", "kString"):
        return {"kNull": None, "kDType": dtype, "kString": argument.values}[argument.kind]
    else:
        members = [(float if parameter.kind in ("float", "double") else int)(w) for w in words]
    return members if argument.kind.endswith("s") else members[0]


def facts_if_accepted(device, operator, call, tried):
    values = [value_of(*pair, tried) for pair in zip(call, operator.parameters, strict=True)]
    try:
        return plan_facts(device, operator.name, values)
    except AclError:
        return None


def subsets_of_sizes(call):
    sizes = sorted({size for shape in all_shapes(call) for size in shape if size > 0})
    for count in range(1, len(sizes) + 1):
        yield from itertools.combinations(sizes, count)


def enlargements(operator):
    """Pairs of calls: one of a usual size, and one with some sizes ten times as large."""
    sample = probe.sample_arguments(operator, SAMPLES)
    for sizes in subsets_of_sizes(sample):

        def times(factor, sizes=sizes):
            return resized(sample, {str(size): size * factor for size in sizes})

        factor = next(2**k for k in range(1, 21) if largest_count(times(2**k)) >= USUAL_ELEMENTS)
        yield times(factor), times(10 * factor)
    if line := OTHER_SAMPLES.get(operator.name):
        own = (probe.parse_samples(f"{operator.name}: {line(n)}") for n in (4096, 40960))
        yield tuple(probe.sample_arguments(operator, SAMPLES | each) for each in own)


def tried_dtypes(device, operator):
    sample = probe.sample_arguments(operator, SAMPLES)
    accepted = [each for each in probe.TRIED if facts_if_accepted(device, operator, sample, each)]
    return [each for each in accepted if each in ("f32", "f16", "i64")] or accepted[:1]


def assert_within_bound(operator, call, facts):
    bound = operator.scratch * largest_count(call) + FIXED_BYTES
    needed = math.ceil((facts.scratch_bytes - FIXED_BYTES) / max(largest_count(call), 1))
    assert facts.scratch_bytes <= bound, f"{all_shapes(call)} needs scratch = {needed}"


@pytest.mark.parametrize("operator", DECLARED, ids=lambda operator: operator.name)
def test_ten_times_the_size_takes_no_more_steps_and_bounded_scratch(device, operator):
    compared = 0
    for tried in tried_dtypes(device, operator):
        for calls in enlargements(operator):
            usual, large = (facts_if_accepted(device, operator, call, tried) for call in calls)
            if usual is None:
                continue
            assert_within_bound(operator, calls[0], usual)
            if large is None:
                # Only attention has a limit in reach: its head size.
                assert operator.family == "attention", f"{all_shapes(calls[1])} is refused"
                assert all_shapes(calls[1])[0][-1] > 16384
                continue
            assert large.steps <= usual.steps
            assert_within_bound(operator, calls[1], large)
            compared += 1
    assert compared > 0 or operator.name == "AmpUpdateScale"  # Its tensors have one element.


@pytest.mark.parametrize("operator", DECLARED, ids=lambda operator: operator.name)
def test_the_other_sizes_of_an_empty_tensor_cost_nothing(device, operator):
    sample = probe.sample_arguments(operator, SAMPLES)
    tried = tried_dtypes(device, operator)[0]
    sizes = {str(size) for shape in all_shapes(sample) for size in shape}
    for emptied, grown in itertools.permutations(sorted(sizes - {"0"}), 2):
        call = resized(sample, {emptied: 0, grown: 2**31 - 1})
        if facts := facts_if_accepted(device, operator, call, tried):
            assert_within_bound(operator, call, facts)
            if largest_count(call) == 0:
                pairs = zip(call, operator.parameters, strict=True)
                device.run(operator.name, *(value_of(*pair, tried) for pair in pairs))
                device.synchronize()
