"""`foothill env`, `info`, `--help` and `--version`, from a tree that has been moved."""

import ctypes
import re
import shutil
import subprocess

import pytest

from harness.command import (
    FOOTHILL,
    OWN_FAILURE,
    assert_fails,
    bare_environment,
    foothill,
    output,
    variables_in,
)
from harness.machine import INSTRUCTION_SETS
from pyacl import installed_tree

SUBCOMMANDS = ["run", "check", "trace", "setup", "info", "env", "ops"]
PR_SET_THP_DISABLE = 41


def copy_without_cuda(target):
    no_plugin = shutil.ignore_patterns("libfoothill_cuda.so")
    return shutil.copytree(installed_tree(), target, symlinks=True, ignore=no_plugin)


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    return copy_without_cuda(tmp_path_factory.mktemp("command") / "it's `moved` $(here)")


def after_shell(script, *arguments, **inherited):
    command = ["bash", "-euc", f"{script}; env -0", *arguments]
    return variables_in(
        subprocess.check_output(command, env=bare_environment(**inherited)).decode()
    )


def info(tree, *options, **variables):
    """The exit status, the facts by label, and the problems apart from the machine's own."""
    sound = {"ASCEND_HOME_PATH": tree, "LD_LIBRARY_PATH": tree / "lib64"}
    finished = foothill("info", *options, command=tree / "bin/foothill", env=sound | variables)
    assert all(line.isprintable() for line in finished.stdout.splitlines())
    facts, verdict = finished.stdout.split("\n\n")
    problems = re.findall(r"^(?:error|warning): (?!huge pages).*", verdict, re.MULTILINE)
    labelled = {line[:11].strip(): line[11:] for line in facts.splitlines()}
    return finished.returncode, labelled, problems


def test_the_version_is_the_packages():
    package = (installed_tree() / "lib64/pkgconfig/foothill.pc").read_text()
    assert output("--version") == f"foothill {re.search(r'Version: (.*)', package)[1]}\n"


@pytest.mark.parametrize("name", SUBCOMMANDS)
def test_help(name):
    assert re.search(rf"^ +{name} +\w", output("--help"), re.MULTILINE)
    assert f"foothill {name} [OPTIONS]" in output(name, "--help")


@pytest.mark.parametrize("words", [[], ["./app"], ["--nonsense"]], ids=str)
def test_a_subcommand_is_needed(words):
    assert_fails(foothill(*words), OWN_FAILURE, *words, *SUBCOMMANDS)


@pytest.mark.parametrize(
    "inherited",
    [
        {},
        {"LD_LIBRARY_PATH": "", "PKG_CONFIG_PATH": "/a:/b", "CMAKE_PREFIX_PATH": "'\n$(x)\\"},
        {"PYTHONPATH": "/a", "VLLM_PLUGINS": "ascend"},
    ],
    ids=["unset", "set", "python"],
)
def test_run_and_env_set_what_set_env_does(tree, inherited):
    expected = after_shell('. "$0/set_env.sh"', tree, **inherited)
    command = tree / "bin/foothill"
    assert expected["ASCEND_HOME_PATH"] == str(tree)
    assert variables_in(output("run", "env", "-0", command=command, env=inherited)) == expected
    twice = 'eval "$("$0" env)"; eval "$(foothill env)"'
    assert after_shell(twice, command, **inherited) == expected


@pytest.mark.parametrize("listed", ["ascend", "ascend,foothill"])
def test_a_list_of_vllms_plug_ins_gains_foothills(listed):
    variables = variables_in(output("run", "env", "-0", env={"VLLM_PLUGINS": listed}))
    assert variables["VLLM_PLUGINS"] == "ascend,foothill"


def test_env_prints_settings_unless_they_are_bad():
    assert after_shell('eval "$("$0" env --devices 4)"', FOOTHILL)["FOOTHILL_DEVICE_COUNT"] == "4"
    assert_fails(foothill("env", "--soc", "x; true"), OWN_FAILURE, "FOOTHILL_SOC")


def test_output_that_is_lost_is_a_failure():
    with open("/dev/full", "w") as full:
        assert subprocess.run([FOOTHILL, "env"], stdout=full, check=False).returncode == OWN_FAILURE


def test_the_command_may_be_linked_from_elsewhere(tree, tmp_path):
    (tmp_path / "link").symlink_to(tree / "bin/foothill")
    assert output("run", "printenv", "ASCEND_HOME_PATH", command=tmp_path / "link") == f"{tree}\n"


def test_programs_are_found_without_a_path():
    assert subprocess.check_output([FOOTHILL, "run", "echo", "ran"], env={}) == b"ran\n"


def test_a_tree_that_no_search_path_can_name_is_refused(tmp_path):
    command = copy_without_cuda(tmp_path / "a:b") / "bin/foothill"
    assert_fails(foothill("run", "true", command=command), OWN_FAILURE, "colon")


def test_info_describes_the_machine(tree):
    simd = next(name for name, present in INSTRUCTION_SETS.items() if present)
    options = ["--soc", "Ascend310P", "--devices", "4", "--threads", "1"]
    status, facts, problems = info(
        tree, *options, FOOTHILL_SIMD=simd, ASCEND_RT_VISIBLE_DEVICES="0,3"
    )
    assert (status, problems) == (0, [])
    assert facts["Tree"] == f'"{tree}"'
    assert [text for label, text in facts.items() if label.startswith("Device")] == [
        f"CPU ({simd})",
        f"CPU ({simd}), the machine's 3",
    ]
    assert facts["Threads"] == "1"
    assert facts["Chip"].startswith("Ascend310P3")
    assert "without its CUDA plug-in" in facts["CUDA"]


@pytest.mark.parametrize(
    ("variables", "status", "causes"),
    [
        ({"FOOTHILL_SOC": "\x1b[2J", "FOOTHILL_THREADS": "0"}, 1, ["FOOTHILL_SOC", "1 to 1024"]),
        ({"FOOTHILL_SIMD": "mmx"}, 1, ["FOOTHILL_SIMD"]),
        ({"FOOTHILL_DEVICE": "cuda"}, 1, ["plug-in"]),
        ({"ASCEND_RT_VISIBLE_DEVICES": "3"}, 1, ["no device visible"]),
        ({"ASCEND_HOME_PATH": "/else\nwhere"}, 0, ["not this Foothill"]),
        ({"ASCEND_HOME_PATH": ""}, 0, ["ASCEND_HOME_PATH is not set"]),
        ({"LD_LIBRARY_PATH": ""}, 0, ["LD_LIBRARY_PATH lacks"]),
        ({"FOOTHILL_THREADS": "1024"}, 0, ["may use only"]),
        ({"FOOTHILL_THREAD": "1", "FOOTHILL_CHECK_STRICT": "0"}, 0, ["FOOTHILL_THREAD"]),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, dict) else "",
)
def test_info_names_each_problem(tree, variables, status, causes):
    seen_status, _, problems = info(tree, **variables)
    assert seen_status == status
    for problem, cause in zip(problems, causes, strict=True):
        assert problem.startswith("error: " if status else "warning: ")
        assert cause in problem


def test_another_library_is_named_only_if_it_comes_first(tree, tmp_path):
    (tmp_path / "libascendcl.so").write_text("the command must not load this")
    (problem,) = info(tree, LD_LIBRARY_PATH=f"{tmp_path}:{tree}/lib64")[2]
    assert f"{tmp_path}/libascendcl.so" in problem
    assert info(tree, LD_LIBRARY_PATH=f"{tree}/lib64:{tmp_path}")[2] == []


def test_info_says_when_huge_pages_are_off():
    def disable():
        ctypes.CDLL(None).prctl(PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (1, 0, 0, 0)))

    assert "warning: huge pages are off" in output("info", preexec_fn=disable)


def test_a_plugin_that_is_missing_or_broken_is_named(tree, tmp_path):
    finished = foothill("run", "--device", "cuda", "true", command=tree / "bin/foothill")
    assert_fails(finished, OWN_FAILURE, "CUDA plug-in")
    broken = copy_without_cuda(tmp_path / "broken")
    (broken / "lib64/libfoothill_cuda.so").write_text("")
    assert re.match("not available: .*libfoothill_cuda.so", info(broken)[1]["CUDA"])
