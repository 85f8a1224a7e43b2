import math
import os
import re
import shlex
from random import Random

import hypothesis
import pytest

import pyacl
from harness.machine import ON_CUDA

DOCUMENTED = re.compile("Random|Uniform|Reciprocal|Remainder|Renorm|Scatter|Take")

pytest.register_assert_rewrite("harness.expectations")


def pytest_addoption(parser):
    parser.addoption("--effort", type=int, default=1, help="multiplies the generated cases")
    parser.addoption("--case-seed", type=int, default=0, help="picks other generated cases")
    parser.addoption("--on-device", action="store_true", help="only what FOOTHILL_DEVICE affects")


def pytest_collection_modifyitems(config, items):
    if config.getoption("on_device"):
        others = [item for item in items if "device" not in item.fixturenames]
        config.hook.pytest_deselected(items=others)
        items[:] = [item for item in items if "device" in item.fixturenames]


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
        if operator is not None and not DOCUMENTED.search(str(operator)):
            documented = math.ceil(documented / 4) if others is None else others
        return documented * pytestconfig.getoption("effort")

    return count


@pytest.fixture
def explore(request, share):
    """Calls `check(random)` many times, with choices that depend only on the test and the seed.

    Hypothesis shrinks a failing case, but its examples stay near each other and cost milliseconds.
    Plain seeds spread further in the same time, and suit cases that are meant to stay big.
    """
    seed = f"{request.node.name} {request.config.getoption('case_seed')}"
    operator = getattr(request.node, "callspec", None) and request.node.callspec.params.get(
        "operator"
    )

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
