import math
import os
import re
import shlex
from random import Random

import hypothesis
import pytest

import pyacl
from harness.machine import ON_CUDA

DOCUMENTED = re.compile(r"^(Inplace)?(Random|Uniform|Reciprocal|Remainder|Renorm|Scatter|Take)")
BRIEF_TESTS = ("test_small_tensors", "test_hard_inputs", "test_the_cuda_column")

pytest.register_assert_rewrite("harness.expectations")


def pytest_addoption(parser):
    parser.addoption("--effort", type=int, default=1, help="multiplies the generated cases")
    parser.addoption("--case-seed", type=int, default=0, help="picks other generated cases")
    parser.addoption("--on-device", action="store_true", help="only what FOOTHILL_DEVICE affects")
    parser.addoption("--brief", action="store_true", help="little of undocumented operators")


def operator_of(item):
    return item.callspec.params.get("operator") if hasattr(item, "callspec") else None


def is_documented(operator):
    return operator is None or DOCUMENTED.search(str(operator)) is not None


def is_wanted(config, item):
    if config.getoption("on_device") and "device" not in item.fixturenames:
        return False
    is_spared = config.getoption("brief") and not is_documented(operator_of(item))
    return not is_spared or item.originalname in BRIEF_TESTS


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(config, item)])
    items[:] = [item for item in items if is_wanted(config, item)]


def pytest_configure():
    try:
        pyacl.installed_tree()
    except FileNotFoundError as error:
        raise pytest.UsageError(error) from None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed:
        option = item.config.getoption
        settings = [
            f"{name}={shlex.quote(value)}"
            for name, value in os.environ.items()
            if name.startswith("FOOTHILL_") or name == "ASCEND_HOME_PATH"
        ]
        words = ["pytest", item.nodeid, f"--effort={option('effort')}"]
        words += ["--brief"] if option("brief") else []
        words += [f"--case-seed={option('case_seed')}", "-m", option("markexpr")]
        report.sections.append(("Rerun with", " ".join([*settings, shlex.join(words)])))
    return report


@pytest.fixture(scope="session")
def device():
    with pyacl.Device(pyacl.Library()) as opened:
        yield opened


@pytest.fixture
def gpu(device):
    """The device, for tests of the CUDA back end alone."""
    if not ON_CUDA:
        pytest.skip("needs FOOTHILL_DEVICE=cuda, which `make test-cuda` emulates")
    return device


@pytest.fixture(scope="session")
def share(pytestconfig):
    """How many cases an operator gets. The documented ones get the most."""

    def count(operator, documented, others=None):
        if not is_documented(operator):
            documented = math.ceil(documented / 4) if others is None else others
            documented //= 4 if pytestconfig.getoption("brief") else 1
        return documented * pytestconfig.getoption("effort")

    return count


@pytest.fixture
def explore(request, share):
    """Calls `check(random)` many times, with choices that depend only on the test and the seed.

    Hypothesis shrinks a failing case, but its examples stay near each other and cost milliseconds.
    Plain seeds spread further in the same time, and suit cases that are meant to stay big.
    """
    seed = f"{request.node.name} {request.config.getoption('case_seed')}"
    operator = operator_of(request.node)

    def run(check, *, plain, shrinking=0):
        if shrinking and (examples := share(operator, shrinking, others=0)):

            @hypothesis.seed(seed)
            @hypothesis.settings(
                max_examples=examples,
                database=None,
                deadline=None,
                report_multiple_bugs=False,
                suppress_health_check=list(hypothesis.HealthCheck),
            )
            @hypothesis.given(hypothesis.strategies.randoms(use_true_random=False))
            def holds(random):
                check(random)

            holds()
        for example in range(share(operator, plain)):
            check(Random(f"{seed} {example}"))

    return run
