"""Calls a function in a fresh process, since the library reads its settings only once."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import pyacl

_SETTING_PREFIXES = ("FOOTHILL_", "ASCEND_RT_")


def in_child(settings, function, *arguments, status=0, python=(sys.executable,)):
    """`function(*arguments)` under exactly these settings. All three must be picklable."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(_SETTING_PREFIXES)}
    roots = [str(Path(file).parents[1]) for file in (__file__, pyacl.__file__)]
    finished = subprocess.run(
        [*python, "-m", __name__],
        input=pickle.dumps((function, arguments)),
        env={**inherited, **settings, "PYTHONPATH": os.pathsep.join(roots)},
        capture_output=True,
        timeout=1800,
        check=False,
    )
    assert finished.returncode == status, finished.stderr.decode(errors="replace")
    return pickle.loads(finished.stdout)


if __name__ == "__main__":
    function, arguments = pickle.load(sys.stdin.buffer)
    pickle.dump(function(*arguments), sys.stdout.buffer)
