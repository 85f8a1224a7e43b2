"""Results are the same bits whatever the threads, instruction set and floating-point mode.

The children run on the CPU, so with FOOTHILL_DEVICE=cuda this holds the GPU to the CPU's bits.
Where it adds in another order, it is held to its own.
"""

import os
import pickle
from random import Random

import pytest

from harness import probes, shapes
from harness.child import in_child
from harness.execution import execute
from harness.machine import INSTRUCTION_SETS, ON_CUDA
from harness.plans import facts_of_case
from operators import OPERATORS

OWN_SETTINGS = {name: value for name, value in os.environ.items() if name.startswith("FOOTHILL_")}


def cases_of(operator, share, seed):
    random = Random(f"{operator} {seed}")
    for shape_source, count in ((shapes.small, 40), (shapes.threaded, 3)):
        for _ in range(share(operator, count)):
            yield operator.draw_case(random, shape_source, overlapping=random.random() < 0.1)
    if share(operator, 3):
        yield from operator.hard_cases()


def recorded(path, cases):
    """A file of cases, and each one's description and fingerprint under this process's settings."""
    described = []
    with path.open("wb") as file:
        for operator, case in cases:
            pickle.dump(case, file)
            described.append((operator, repr(case)))
    # Not in this process, where the kernels get the version of SLEEF that PyTorch has loaded.
    fingerprints = in_child(OWN_SETTINGS, probes.fingerprints, path, False)
    return path, [(*each, own) for each, own in zip(described, fingerprints, strict=True)]


@pytest.fixture(scope="module")
def baseline(device, share, pytestconfig, tmp_path_factory):
    path = tmp_path_factory.mktemp("determinism") / "cases.pickle"
    cases = (
        (operator, case)
        for operator in OPERATORS.values()
        if not ON_CUDA or operator.same_bits_everywhere
        for case in cases_of(operator, share, pytestconfig.getoption("case_seed"))
        if not ON_CUDA or not facts_of_case(device, case).summing_steps
    )
    yield recorded(path, cases)
    path.unlink()


def assert_same_results(baseline, settings, odd_float_mode=False):
    path, results = baseline
    fingerprints = in_child(settings, probes.fingerprints, path, odd_float_mode)
    pairs = zip(results, fingerprints, strict=True)
    differing = [
        case
        for (operator, case, expected), actual in pairs
        if actual != expected and (operator.same_bits_everywhere or "FOOTHILL_SIMD" not in settings)
    ]
    names = sorted({case.split()[0] for case in differing})
    assert not differing, f"{len(differing)} cases of {names} differ, among them {differing[0]}"


@pytest.mark.parametrize("threads", ["1", "2", "3", "7"])
def test_thread_counts(baseline, threads):
    assert_same_results(baseline, {"FOOTHILL_THREADS": threads})


@pytest.mark.parametrize("name", [name for name, present in INSTRUCTION_SETS.items() if present])
def test_instruction_sets(baseline, name):
    assert_same_results(baseline, {"FOOTHILL_SIMD": name})


@pytest.mark.parametrize("name", [name for name, present in INSTRUCTION_SETS.items() if present])
def test_results_that_depend_on_the_instruction_set(share, pytestconfig, name):
    operators = [each for each in OPERATORS.values() if not each.same_bits_everywhere]
    seed = pytestconfig.getoption("case_seed")
    cases = [(each, case) for each in operators for case in cases_of(each, share, seed)]
    _, outcomes = in_child(
        {"FOOTHILL_SIMD": name}, probes.chip_and_outcomes, [case for _, case in cases]
    )
    for (operator, case), outcome in zip(cases, outcomes, strict=True):
        operator.expectation(case).check(case, outcome)


def test_a_program_that_rounds_upwards_and_flushes_subnormals(baseline):
    assert_same_results(baseline, {"FOOTHILL_THREADS": "2"}, odd_float_mode=True)


def test_sums_on_a_gpu_are_repeatable(gpu, pytestconfig):
    """The emulation changes the order of blocks and of threads with each launch."""
    for operator in OPERATORS.values():
        random = Random(f"{operator} {pytestconfig.getoption('case_seed')}")
        case = operator.draw_case(random, shapes.body_and_tail)
        if facts_of_case(gpu, case).summing_steps:
            results = set()
            for _ in range(3):
                results.add(probes.fingerprint(case, execute(gpu, case)))
                execute(gpu, OPERATORS["Reciprocal"].plain_case())
            assert len(results) == 1, case
