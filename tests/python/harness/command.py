"""Runs the installed `foothill` command, in an environment that knows nothing of Foothill."""

import json
import os
import signal
import subprocess

from pyacl import installed_tree

FOOTHILL = installed_tree() / "bin" / "foothill"
FINDINGS, OWN_FAILURE, CANNOT_EXECUTE, NOT_FOUND = 66, 125, 126, 127


def bare_environment(**variables):
    return {"PATH": os.environ["PATH"], **{name: str(value) for name, value in variables.items()}}


def reset_signals():
    """A suite that runs in the background inherits some as ignored."""
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, signal.SIGTERM, signal.SIGTSTP):
        signal.signal(number, signal.SIG_DFL)


def foothill(*words, command=FOOTHILL, env=None, **options):
    return subprocess.run(
        [command, *words],
        env=bare_environment(**(env or {})),
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        timeout=120,
        check=False,
        **{"preexec_fn": reset_signals, **options},
    )


def output(*words, **options):
    finished = foothill(*words, **options)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def findings_in(report):
    lines = map(json.loads, report.read_text().splitlines())
    return [line for line in lines if line["type"] == "finding"]


def variables_in(listing):
    """Parses what `env -0` prints, less what a shell sets for itself."""
    variables = dict(entry.split("=", 1) for entry in listing.split("\0") if entry)
    return {k: v for k, v in variables.items() if k not in ("_", "PWD", "OLDPWD", "SHLVL")}


def assert_fails(finished, status, *causes):
    """One line of explanation, and nothing from the program."""
    assert (finished.returncode, finished.stdout) == (status, ""), finished.stderr
    (line,) = finished.stderr.splitlines()
    assert line.startswith("foothill: ")
    assert line.isprintable()
    assert all(cause in line for cause in causes), line
