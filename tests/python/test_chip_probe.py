"""chip_probe.cpp, which tries each operator's dtypes on a chip. Here the chip is Foothill."""

import json
import signal
import subprocess
from pathlib import Path

import pytest

from harness.case import c_name
from harness.command import foothill
from operator_generator import declarations, dtypes
from operator_generator.probe import TRIED, load_samples, operator_table, parse_samples
from pyacl import installed_tree

SOURCES = Path(__file__).resolve().parents[2] / "src"
OPERATORS = {each.c_name: each for each in declarations.load(SOURCES / "ops")}
DTYPES = {dtypes.FULL_NAMES[short]: short for short in TRIED}

# A libopapi.so with aclnnAbs alone, which goes wrong in another way for each of several dtypes.
MOCK = r"""
#include <aclnn/acl_meta.h>
#include <unistd.h>
#include <csignal>
#include <string>

static aclDataType dtype;
static bool has_faulted;
static std::string message;

extern "C" const char* aclGetRecentErrMsg() { return message.c_str(); }

extern "C" int aclnnAbsGetWorkspaceSize(aclTensor* self, aclTensor*, uint64_t* size, void**) {
  aclGetDataType(self, &dtype);
  *size = 64;
  if (dtype == ACL_INT8) raise(SIGSEGV);
  if (dtype == ACL_INT32) _exit(3);
  if (dtype == ACL_BOOL) message = "\"\\\n\t \xe4\xb8\xad \xff \xed\xa0\x80";
  if (dtype == ACL_UINT8) message = std::string(499, 'x') + "\xe4\xb8\xad";
  return dtype == ACL_BOOL || dtype == ACL_UINT8 ? 161002 : 0;
}

extern "C" int aclnnAbs(void* workspace, uint64_t, void*, void*) {
  if (dtype == ACL_FLOAT16) pause();
  if (dtype == ACL_COMPLEX128) raise(SIGABRT);
  if (dtype == ACL_FLOAT || workspace == nullptr) has_faulted = true;
  message = "a fault";
  return has_faulted ? 507015 : 0;
}
"""


def compile_against_tree(source, output, *flags):
    tree = installed_tree()
    paths = [f"-I{tree}/include", f"-L{tree}/lib64"]
    libraries = ["-lascendcl", "-lnnopbase", "-ldl"]
    subprocess.run(["g++", *flags, source, "-o", output, *paths, *libraries], check=True)
    return output


@pytest.fixture(scope="session")
def probe(tmp_path_factory):
    """The program, built as C++14 because machines with NPUs often have old compilers."""
    source = installed_tree() / "share/foothill/chip_probe.cpp"
    program = tmp_path_factory.mktemp("probe") / "chip_probe"
    return compile_against_tree(source, program, "-std=c++14", "-Wall", "-Wextra")


def write_report(probe, path, *arguments, under=("run",), env=None):
    """Runs the probe under a subcommand of foothill, such as ("run", "--soc", "Ascend310P3")."""
    finished = foothill(*under, "--", probe, "--output", path, *arguments, env=env)
    assert finished.returncode == 0, finished.stderr
    return path


def lines_of(path):
    return [json.loads(line) for line in path.read_bytes().decode().split("\n")[:-1]]


@pytest.fixture(scope="session")
def plain_report(probe, tmp_path_factory):
    return write_report(probe, tmp_path_factory.mktemp("report") / "plain.jsonl")


@pytest.fixture(scope="session")
def trials(plain_report):
    return lines_of(plain_report)[1:]


def test_every_operator_is_tried_with_every_dtype(trials):
    tried = [(each["operator"], each["dtype"]) for each in trials]
    assert tried == [(name, dtype) for name in sorted(OPERATORS) for dtype in DTYPES]
    assert {each["result"] for each in trials} == {"ok", "refused"}


def test_every_operator_has_a_valid_sample(trials):
    working = {each["operator"] for each in trials if each["result"] == "ok"}
    assert not OPERATORS.keys() - working, "add or correct their lines in src/ops/*/samples.txt"


def is_declared(trial):
    """Whether every tensor of the tried dtype lists that dtype."""
    return all(
        DTYPES[trial["dtype"]] in parameter.dtypes
        for parameter in OPERATORS[trial["operator"]].parameters
        if parameter.dtypes and trial["arguments"].get(parameter.name) == trial["dtype"]
    )


def test_declared_dtypes_are_ok(trials):
    refused = [each for each in trials if each["result"] != "ok" and is_declared(each)]
    # An elementwise operator lists dtypes that it takes only beside an operand of a wider one.
    assert [each for each in refused if " promote " not in each["message"]] == []


@pytest.mark.parametrize(
    ("operator", "dtype", "arguments"),
    [
        ("Sin", "int32", {"self": "int32", "out": "float32"}),
        ("InplaceSin", "float16", {"selfRef": "float16"}),
        ("ForeachAbs", "complex64", {"x": "complex64", "out": "float32"}),
        ("ReduceSum", "int8", {"self": "int8", "dtype": "int64", "out": "int64"}),
        ("Take", "bool", {"self": "bool", "index": "int64", "out": "bool"}),
        ("Bincount", "uint8", {"self": "uint8", "out": "int64"}),
    ],
)
def test_arguments_have_pytorchs_dtypes(trials, operator, dtype, arguments):
    trial = {"operator": f"aclnn{operator}", "dtype": dtype, "arguments": arguments}
    assert trial | {"result": "ok"} in trials


def test_options_choose_the_device_and_the_operators(probe, tmp_path):
    under = ("run", "--soc", "Ascend310P3", "--devices", "2")
    path = write_report(probe, tmp_path / "report", "--device", "1", "Mm", "aclnnAbs", under=under)
    header, *trials = lines_of(path)
    assert header.pop("runtime").count(".") == 2
    assert header == {"format": "foothill-chip-report", "version": 1, "soc": "Ascend310P3"}
    assert [each["operator"] for each in trials] == ["aclnnAbs"] * 15 + ["aclnnMm"] * 15


def test_the_checker_finds_no_misuse(probe, tmp_path):
    findings = tmp_path / "findings"
    under = ("check", "--workspace", "--json", findings)
    _, *trials = lines_of(write_report(probe, tmp_path / "report", under=under))
    assert {each["result"] for each in trials} == {"ok", "refused"}
    # It tries dtypes that chips refuse on purpose.
    assert {each.get("id") for each in lines_of(findings)} == {"chip-limit", None}


def test_a_bad_trial_costs_only_itself(probe, tmp_path):
    (tmp_path / "mock.cpp").write_text(MOCK)
    flags = ["-shared", "-fPIC", "-Wl,-soname,libopapi.so"]
    mock = compile_against_tree(tmp_path / "mock.cpp", tmp_path / "libopapi.so", *flags)
    path = tmp_path / "report"
    words = ["env", f"LD_PRELOAD={mock}", probe, "--output", path, "--timeout", "1", "Abs", "Neg"]
    finished = foothill("run", "--", *words)
    assert finished.returncode == 0, finished.stderr

    _, *trials, absent = lines_of(path)
    assert absent == {"operator": "aclnnNeg", "result": "absent"}
    assert [each["dtype"] for each in trials] == list(DTYPES)
    assert {
        each["dtype"]: (each["result"], each["status"], each["message"])
        for each in trials
        if each["result"] != "ok"
    } == {
        "bool": ("refused", 161002, '"\\\n\t \u4e2d \ufffd \ufffd\ufffd\ufffd'),
        "uint8": ("refused", 161002, "x" * 499 + "\ufffd"),
        "int8": ("crashed", 128 + signal.SIGSEGV, signal.strsignal(signal.SIGSEGV)),
        "int32": ("crashed", 3, "the process exited"),
        "float16": ("crashed", 128 + signal.SIGKILL, "the call did not return"),
        "float32": ("failed", 507015, "a fault"),
        "complex128": ("crashed", 128 + signal.SIGABRT, signal.strsignal(signal.SIGABRT)),
    }


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("", 2, "--output is required"),
        ("--output", 2, "--output needs a value"),
        ("--output report --fast", 2, "unknown option '--fast'"),
        ("--output report Abz", 2, "unknown operator 'Abz'"),
        ("--output report --device 1x", 2, "--device must be a number"),
        ("--output report --timeout 0", 2, "--timeout must be a number"),
        ("--output report --device 99", 1, "cannot start on device 99"),
        ("--output nowhere/report", 1, "cannot write nowhere/report"),
    ],
)
def test_bad_usage(probe, tmp_path, words, status, cause):
    finished = foothill("run", "--", probe, *words.split(), cwd=tmp_path)
    assert finished.returncode == status
    assert cause in finished.stderr
    assert status != 2 or not list(tmp_path.iterdir())


def test_every_sample_names_an_operator():
    assert {name for name in load_samples() if c_name(name) not in OPERATORS} == {"default"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Flip dims=1", "must be"),
        ("Flip Flip: dims=1", "Flip has two samples"),
        ("", "Flip: its sample must give dims a list"),
        ("Flip: dim=1", "no parameter 'dim'"),
        ("Flip: dims=1 out=half", "'half' must be like"),
        ("Flip: dims=1 out=[2][2]", "out must have one shape"),
        ("Flip: dims=1 *=f32[2]", "must give the tried dtype"),
    ],
)
def test_a_wrong_sample_is_explained(line, cause):
    with pytest.raises(ValueError, match=cause):
        operator_table([OPERATORS["aclnnFlip"]], parse_samples(f"default: *=[2]\n{line}"))
