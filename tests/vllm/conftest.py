import importlib.util
import shutil
import subprocess
from pathlib import Path

import pytest

from vllm_client import MODEL, plain_transformers

transformers = plain_transformers()

TRIPWIRE = """
#include <stdio.h>
__attribute__((constructor)) static void trip(void) { fopen(MARK, "w"); }
"""


@pytest.fixture(scope="session")
def tokenizer():
    return transformers.AutoTokenizer.from_pretrained(MODEL)


@pytest.fixture(scope="session")
def vendor_mark(tmp_path_factory):
    """A file that appears if anything loads the library that the wheel has in _cann_ops_custom.

    The installer has deleted that folder, and a library of our own takes its place.
    """
    folder = Path(importlib.util.find_spec("vllm_ascend").origin).with_name("_cann_ops_custom")
    library = folder / "vendors/custom_transformer/op_api/lib/libcust_opapi.so"
    mark = tmp_path_factory.mktemp("vendor") / "loaded"
    library.parent.mkdir(parents=True, exist_ok=True)
    command = ["cc", "-shared", "-fPIC", f'-DMARK="{mark}"', "-xc", "-", "-o", library]
    subprocess.run(command, input=TRIPWIRE, text=True, check=True)
    yield mark
    shutil.rmtree(folder)


@pytest.fixture(autouse=True)
def nothing_of_the_vendors_is_loaded(vendor_mark):
    yield
    assert not vendor_mark.exists()
