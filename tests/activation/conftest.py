"""Python is started without `foothill run`, in an environment as `foothill setup` leaves it."""

import os
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

TREE = Path(os.environ["ASCEND_HOME_PATH"])


@pytest.fixture(scope="session")
def python(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    (site / "foothill-torch-npu").symlink_to(metadata.distribution("torch_npu").locate_file(""))
    (site / "sitecustomize.py").write_text(
        "import os, sys\n"
        f"os.environ.get('ASCEND_HOME_PATH') and sys.path.append('{site}/foothill-torch-npu')\n"
    )
    plain = {
        "PATH": "/usr/bin:/bin",
        "PYTHONPATH": f"{site}:{TREE}/python/site-packages",
        "OMP_NUM_THREADS": "1",
        "COLUMNS": "200",
    }

    def run(*arguments, cwd=None, launcher=()):
        launcher = [TREE / "bin/foothill", *launcher] if launcher else []
        command = [*launcher, sys.executable, *arguments]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run(command, env=plain, cwd=cwd, timeout=300, check=False, **options)

    return run
