"""pip's install of the wheel and of a git URL, each into a new environment."""

import os
import re
import shutil
import signal
import sys
import zipfile

import clients
import pytest
import yaml
from clients import BARE, CONSUMER, ROOT, package, run, tree_of

WHEEL = f"foothill-*_{os.uname().machine}.whl"
SYSTEM_LIBRARY = re.compile(r"lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s)\.so")


def new_environment(folder):
    run(sys.executable, "-m", "venv", folder / "new env")
    return folder / "new env"


def install(environment, *words, status=0, **variables):
    # pip clones and builds in TMPDIR, where ccache then sees the paths that it sees in a checkout.
    folder = environment.parent
    variables = os.environ | {"TMPDIR": folder, "CCACHE_BASEDIR": folder} | variables
    pip = [environment / "bin/python", "-m", "pip", "install", "--no-cache-dir"]
    return run(*pip, *words, status=status, env=variables, cwd=folder)


@pytest.fixture(scope="module", params=["wheel", "git"])
def foothill(request, tmp_path_factory):
    environment = new_environment(tmp_path_factory.mktemp(request.param))
    if request.param == "wheel":
        install(environment, "--no-index", package(WHEEL))
    else:
        install(environment, f"git+{ROOT.as_uri()}")
    assert tree_of(environment / "bin/foothill") == environment / "libexec/foothill"
    return environment / "bin/foothill"


def test_the_cpp_examples(foothill, tmp_path):
    clients.assert_runs_the_examples(foothill, tmp_path)


def test_the_pytorch_example(foothill):
    clients.assert_trains(foothill)


def test_the_distributed_example(foothill):
    clients.assert_trains_on_two_ranks(foothill)


def test_the_whole_interface_is_there(foothill):
    clients.assert_has_the_whole_interface(foothill)


def test_cmake_finds_the_tree(foothill, tmp_path):
    run(foothill, "run", "--", "cmake", "-S", CONSUMER, "-B", tmp_path)
    run("cmake", "--build", tmp_path)
    assert run(tmp_path / "app") == "1 0.5 0.25 0.125\n"


def loaded_with(binary):
    """Names and paths. glibc's ldd aborts on a filter, so a library is preloaded instead."""
    tracing = BARE | {"LD_TRACE_LOADED_OBJECTS": 1}
    if ".so" in binary.suffixes:
        listing = run("true", env=tracing | {"LD_PRELOAD": f"./{binary.name}"}, cwd=binary.parent)
    else:
        listing = run(binary, env=tracing)
    assert "ERROR" not in listing
    return re.findall(r"(\S+) => (.*?)(?: \(0x\w+\))?$", listing, re.MULTILINE)


def test_only_the_c_and_cpp_runtimes_come_from_outside(foothill):
    tree = tree_of(foothill)
    bundled = set(tree.glob("lib64/bundled/*"))
    used = set()
    for binary in [foothill, *tree.glob("bin/*"), *tree.glob("lib64/*.so"), *bundled]:
        for name, path in loaded_with(binary):
            assert SYSTEM_LIBRARY.match(name) or path.startswith(f"{tree}/"), (binary, name, path)
            used.add(name)
        for folders in re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", run("readelf", "-d", binary)):
            assert all(folder.startswith("$ORIGIN") for folder in folders.split(":")), binary
    assert {path.name for path in bundled} <= used


def test_other_projects_code_has_its_licence(foothill):
    tree = tree_of(foothill)
    projects = ["hwy", "cli11", "nlohmann", "libgcc"]
    projects += [re.match(r"lib[a-z]+", path.name)[0] for path in tree.glob("lib64/bundled/*")]
    projects += ["cuda"] if (tree / "lib64/libfoothill_cuda.so").exists() else []
    for project in projects:
        assert any(text.stat().st_size for text in tree.glob(f"share/licenses/*{project}*/*"))


def test_a_program_links_by_the_other_names(foothill, tmp_path):
    names = ("opapi_math", "nnopbase", "acl_op_compiler")
    app = clients.build(foothill, CONSUMER / "app.cpp", tmp_path, names)
    assert run(foothill, "run", "--", app) == "1 0.5 0.25 0.125\n"


@pytest.mark.parametrize("mode", ["RTLD_LOCAL", "RTLD_GLOBAL"])
@pytest.mark.parametrize("order", [1, -1])
def test_every_name_leads_to_the_same_function(foothill, mode, order):
    libraries = sorted(map(str, tree_of(foothill).glob("lib64/*.so")))[::order]
    script = f"""if True:
        import ctypes, sys
        loaded = [ctypes.CDLL(path, ctypes.{mode}) for path in sys.argv[1:]]
        for name in ("aclInit", "aclnnTake", "HcclGroupStart"):
            found = [each[name] for each in loaded if hasattr(each, name)]
            found = [ctypes.cast(each, ctypes.c_void_p).value for each in found]
            print(len(found) > 1, len(set(found)))
    """
    assert run(sys.executable, "-c", script, *libraries) == "True 1\n" * 3


def test_the_launcher_changes_nothing_that_a_program_inherits(foothill, tmp_path):
    def inherited(command):
        options = {
            "env": {"PATH": BARE["PATH"], "not-a-name": "kept"},
            "preexec_fn": lambda: signal.signal(signal.SIGPIPE, signal.SIG_IGN),
        }
        programs = (["env"], ["grep", "^Sig[IB]", "/proc/self/status"])
        return [run(command, "run", "--", *program, **options) for program in programs]

    # As pipx reaches it.
    (tmp_path / "link").symlink_to(foothill)
    assert inherited(tmp_path / "link") == inherited(tree_of(foothill) / "bin/foothill")


def test_the_wheel_puts_only_its_own_package_on_the_path():
    folders = {name.partition("/")[0] for name in zipfile.ZipFile(package(WHEEL)).namelist()}
    assert {name for name in folders if not name.endswith((".data", ".dist-info"))} == {"foothill"}


SUITE = """
import torch

def test_the_device():
    print("the device is", torch.accelerator.current_accelerator())
"""


def test_from_nothing_to_a_suite_on_the_npu(tmp_path):
    """The action's steps, in an environment that already has conda-forge's PyTorch."""
    environment = tmp_path / "env"
    run(sys.executable, "-m", "venv", "--system-site-packages", environment)
    python = environment / "bin/python"
    github = {name: tmp_path / name for name in ("GITHUB_OUTPUT", "GITHUB_PATH", "RUNNER_TEMP")}
    inputs = {"PYTHON": python, "TORCH": "", "WHEEL": "", "REPOSITORY": "", "REF": ""}
    variables = os.environ | github | inputs | {"GITHUB_ACTION_PATH": ROOT}
    # As if the cache had the wheel.
    (github["RUNNER_TEMP"] / "foothill-wheel").mkdir(parents=True)
    shutil.copy(package(WHEEL), github["RUNNER_TEMP"] / "foothill-wheel")
    for step in yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]:
        if "run" in step and "cache-hit" not in step.get("if", ""):
            run("bash", "-eo", "pipefail", "-c", step["run"], env=variables)
    assert re.match(r"key=foothill-\w+-\w{32}\n", github["GITHUB_OUTPUT"].read_text())
    assert github["GITHUB_PATH"].read_text() == f"{environment}/bin\n"

    facts = run(environment / "bin/foothill", "info")
    assert "x.npu() works" in facts
    assert not re.search("^(error|warning): (?!huge pages)", facts, re.MULTILINE)
    (tmp_path / "test_suite.py").write_text(SUITE)
    pytest_there = [python, "-m", "pytest", "-s"]
    assert "the device is None" in run(*pytest_there, cwd=tmp_path)
    assert "the device is npu" in run(*pytest_there, "--npu", cwd=tmp_path)
    race = [environment / "bin/foothill", "check", python, ROOT / "examples/pytorch/race.py"]
    assert "race.py:8" in run(*race, status=clients.FINDINGS)


def test_on_an_older_debian():
    root = ROOT / "build/debian-11"
    if os.getuid() != 0:
        pytest.skip("debootstrap and chroot need root")
    if not (root / "usr/bin/g++").exists():
        fields = ["--format", "$(REPO_URI)", "Label: Debian"]
        mirror = run("apt-get", "indextargets", *fields).split()[0]
        options = ["--variant=minbase", "--include=g++,python3-venv", "bullseye", root, mirror]
        run("debootstrap", *options, env=os.environ)
    shutil.rmtree(root / "work", ignore_errors=True)
    (root / "work").mkdir()
    for file in (package(WHEEL), ROOT / "examples/race.cpp", ROOT / "tests/packages/allreduce.cpp"):
        shutil.copy(file, root / "work")
    script = """
        cd /work && python3 -m venv env && env/bin/pip install --quiet --no-index *.whl
        eval "$(env/bin/foothill env)"
        for name in race allreduce; do
          g++ -g $name.cpp -o $name -I$ASCEND_HOME_PATH/include -L$ASCEND_HOME_PATH/lib64 \\
            -lhccl -lopapi -lnnopbase -lascendcl
        done
        HCCL_IF_IP=127.0.0.1 ./allreduce
        foothill check ./race
    """
    inside = (
        'mount --rbind /dev "$0/dev" && mount --rbind /proc "$0/proc" && chroot "$0" sh -ec "$1"'
    )
    variables = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
    output = run(
        "unshare",
        "--mount",
        "sh",
        "-c",
        inside,
        root,
        script,
        env=variables,
        status=clients.FINDINGS,
    )
    assert "the sum is 3, with glibc 2.31" in output
    assert "race.cpp:31" in output


def test_uninstalling_leaves_nothing(tmp_path):
    environment = new_environment(tmp_path)
    install(environment, "--no-index", package(WHEEL))
    run(environment / "bin/foothill", "info")
    run(environment / "bin/python", "-m", "pip", "uninstall", "--yes", "foothill")
    assert not list(environment.rglob("*foothill*"))


def test_a_source_install_names_what_it_lacks(tmp_path):
    environment = new_environment(tmp_path)

    def advice(**variables):
        output = install(environment, ROOT, status=1, SKBUILD_BUILD_DIR="", **variables)
        return [line.split() for line in re.findall(r"sudo apt-get install (.*)", output)]

    assert advice(CMAKE_ARGS="-DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON")[0] == ["libcli11-dev"]
    only_below_root = [f"-DCMAKE_FIND_ROOT_PATH_MODE_{k}=ONLY" for k in ("INCLUDE", "LIBRARY")]
    only_below_root += ["-DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY"]
    libraries = advice(
        CMAKE_ARGS=" ".join([f"-DCMAKE_FIND_ROOT_PATH={tmp_path}", *only_below_root])
    )
    assert advice(CXX="no-such-compiler") == [["g++", *libraries[0]]]
    known = (ROOT / "scripts/install-packages").read_text().split()
    assert all(name in known for name in libraries[0])
