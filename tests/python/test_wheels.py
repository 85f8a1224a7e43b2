"""Every supported torch-npu finds all that it binds, by a list and without being installed."""

import re
from pathlib import Path

import pytest

import wheel_symbols
from pyacl import installed_tree

WHEELS = wheel_symbols.recorded()


def test_the_list_has_the_wheels_that_the_matrix_runs():
    makefile = (Path(__file__).parents[2] / "make/pytorch.mk").read_text()
    assert set(WHEELS) == set(re.search(r"TORCH_NPU_WHEELS \?= (.*)", makefile)[1].split())


@pytest.mark.parametrize("version", WHEELS)
def test_nothing_that_a_wheel_binds_is_missing(version):
    libraries = {name for name in WHEELS[version] if name.endswith(".so")}
    exported = [wheel_symbols.exported(installed_tree() / "lib64" / name) for name in libraries]
    assert "aclrtMalloc" in WHEELS[version]
    assert WHEELS[version].difference(libraries, *exported) == set()
