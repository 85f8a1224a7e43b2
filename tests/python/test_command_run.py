"""What `foothill run`, `check` and `trace` share: the program runs as if they were not there."""

import os
import pty
import select
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from harness.command import (
    CANNOT_EXECUTE,
    FOOTHILL,
    NOT_FOUND,
    OWN_FAILURE,
    assert_fails,
    bare_environment,
    foothill,
    output,
    reset_signals,
    variables_in,
)

AWKWARD_WORDS = ["", "--", "--help", "--soc", "[a,b]", "++", "a b\n'\"$x", "\udcff", "info", "-o"]

# Prints the number of each signal that it gets, until SIGTERM.
LISTENER = """
import os, signal
awaited = signal.valid_signals()
signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
print(os.getpid(), flush=True)
while (number := signal.sigwait(awaited)) != signal.SIGTERM:
    print(int(number), flush=True)
raise SystemExit(7)
"""


@pytest.fixture(params=["run", "check", "trace"])
def launcher(request, tmp_path):
    name = request.param
    return [name, "-o", str(tmp_path / "trace.json")] if name == "trace" else [name]


@contextmanager
def started(*command, own_group=False, **options):
    def set_up():
        reset_signals()
        if own_group:
            os.setpgrp()

    with subprocess.Popen(
        command,
        env=bare_environment(),
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=set_up,
        **options,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("separator", [[], ["--"]], ids=["bare", "dashes"])
def test_arguments_pass_through(launcher, separator):
    words = [*launcher, "--threads", "1", *separator, "printf", r"%s\0", *AWKWARD_WORDS]
    assert output(*words).split("\0")[:-1] == AWKWARD_WORDS


def test_options_become_settings_and_override_inherited_ones(launcher):
    options = ["--soc=Ascend310P", "--device", "cpu", "--devices", "3", "--threads", "9"]
    inherited = {"FOOTHILL_THREADS": "nonsense", "OTHER": "kept"}
    seen = variables_in(output(*launcher, *options, "--threads", "2", "env", "-0", env=inherited))
    expected = {"FOOTHILL_SOC": "Ascend310P", "FOOTHILL_DEVICE": "cpu", "OTHER": "kept"}
    expected |= {"FOOTHILL_DEVICE_COUNT": "3", "FOOTHILL_THREADS": "2"}
    assert seen.items() >= expected.items()


def test_the_program_gets_the_runtime_that_was_asked_for(launcher):
    script = """if True:
        import ctypes
        name = ctypes.CDLL("libascendcl.so").aclrtGetSocName
        name.restype = ctypes.c_char_p
        print(name().decode())"""
    assert output(*launcher, "--soc", "Ascend310B", sys.executable, "-c", script) == "Ascend310B1\n"


@pytest.mark.parametrize("status", [0, 1, 66, 125, 127, 255])
def test_the_exit_status_passes_through(launcher, status):
    assert foothill(*launcher, "sh", "-c", f"exit {status}").returncode == status


@pytest.mark.parametrize("name", ["TERM", "KILL", "SEGV", "INT", "PIPE"])
def test_death_by_a_signal_passes_through(launcher, name):
    finished = foothill(*launcher, "sh", "-c", f"ulimit -c 0; kill -{name} $$")
    assert finished.returncode == -getattr(signal, f"SIG{name}")


def test_the_program_has_the_same_files_open_and_no_others(launcher):
    script = "cat; ls /proc/self/fd"
    assert output(*launcher, "sh", "-c", script, input="typed\n") == "typed\n0\n1\n2\n3\n"


def test_blocked_and_ignored_signals_are_inherited(launcher):
    def set_up():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
        for number in (signal.SIGHUP, signal.SIGCHLD):
            signal.signal(number, signal.SIG_IGN)

    program = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
    direct = subprocess.check_output(program, text=True, preexec_fn=set_up)
    assert output(*launcher, *program, preexec_fn=set_up) == direct


def test_signals_reach_the_program(launcher):
    with started(FOOTHILL, *launcher, sys.executable, "-c", LISTENER) as process:
        process.stdout.readline()
        for number in (signal.SIGINT, signal.SIGHUP, signal.SIGUSR2, signal.SIGRTMIN + 1):
            process.send_signal(number)
            assert int(process.stdout.readline()) == number
        process.terminate()
        assert (process.stdout.read(), process.wait()) == ("", 7)


def test_a_key_at_the_terminal_signals_the_program_once(launcher):
    keyboard, terminal = pty.openpty()
    command = ["setsid", "--ctty", FOOTHILL, *launcher, sys.executable, "-c", LISTENER]
    with started(*command, stdin=terminal) as process:
        process.stdout.readline()
        # While the command is stopped, what it would pass on cannot merge with the terminal's own.
        supervises = launcher != ["run"]
        if supervises:
            process.send_signal(signal.SIGSTOP)
            os.waitpid(process.pid, os.WUNTRACED)
        os.write(keyboard, b"\x03")
        assert int(process.stdout.readline()) == signal.SIGINT
        process.send_signal(signal.SIGCONT)
        assert int(process.stdout.readline()) == signal.SIGCONT
        process.terminate()
        assert (process.stdout.read(), process.wait()) == ("", 7)
    os.close(keyboard)
    os.close(terminal)


def test_the_job_can_be_suspended_and_resumed(launcher):
    command = [FOOTHILL, *launcher, "sh", "-c", "echo ready; read line; echo $line"]
    with started(*command, stdin=subprocess.PIPE, own_group=True) as process:
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGTSTP)
        assert os.WSTOPSIG(os.waitpid(process.pid, os.WUNTRACED)[1]) == signal.SIGTSTP
        os.killpg(process.pid, signal.SIGCONT)
        assert process.communicate("resumed\n", timeout=60)[0] == "resumed\n"


def test_the_program_does_not_outlive_a_killed_command(launcher, tmp_path):
    command = ["env", f"TMPDIR={tmp_path}", FOOTHILL, *launcher, sys.executable, "-c", LISTENER]
    with started(*command) as process:
        process.stdout.readline()
        process.kill()
        assert select.select([process.stdout], [], [], 60)[0]
        assert process.stdout.read() == ""


def test_programs_that_cannot_be_started(launcher, tmp_path):
    for name, mode in {"data": 0o644, "orphan": 0o755}.items():
        (tmp_path / name).write_text("#!/no/such/interpreter\n")
        (tmp_path / name).chmod(mode)
    for program, status, cause in [
        ("no-such\x1b[2J", NOT_FOUND, "on the PATH"),
        ("./missing", NOT_FOUND, "not found"),
        ("orphan", NOT_FOUND, "put ./ before"),
        ("./orphan", NOT_FOUND, "interpreter"),
        ("./data", CANNOT_EXECUTE, "Permission denied"),
        ("/", CANNOT_EXECUTE, "cannot be run"),
    ]:
        assert_fails(foothill(*launcher, program, cwd=tmp_path), status, cause)


@pytest.mark.parametrize(
    ("options", "inherited", "cause"),
    [
        (["--threads", "0"], {}, "1 to 1024"),
        (["--devices", "65"], {}, "1 to 64"),
        (["--device", "tpu"], {}, "cpu or cuda"),
        (["--soc", "\x1b[31m"], {}, "Ascend910B"),
        ([], {"FOOTHILL_SIMD": "mmx"}, "FOOTHILL_SIMD"),
        (["--thread\n"], {}, "--help"),
    ],
    ids=["threads", "devices", "device", "soc", "inherited", "unknown"],
)
def test_bad_settings_are_refused_before_the_program_runs(launcher, options, inherited, cause):
    finished = foothill(*launcher, *options, "--", "echo", "ran", env=inherited)
    assert_fails(finished, OWN_FAILURE, cause)


@pytest.mark.parametrize(
    ("rest", "cause"), [([], "no program"), (["--"], "no program"), (["--soc"], "--soc")], ids=str
)
def test_an_unfinished_command_line(launcher, rest, cause):
    assert_fails(foothill(*launcher, *rest), OWN_FAILURE, cause)
