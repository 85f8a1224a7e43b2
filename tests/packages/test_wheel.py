"""pip's install of the wheel and of a git URL, each into a new environment."""

import os
import re
import signal
import sys
import zipfile

import clients
import pytest
from clients import BARE, CONSUMER, ROOT, package, run, tree_of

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
        install(environment, "--no-index", package("foothill-*.whl"))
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


def test_the_wheel_suits_any_python():
    wheel = package("foothill-*.whl")
    assert wheel.name.endswith(f"-py3-none-linux_{os.uname().machine}.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if name.endswith(".py")]


def test_uninstalling_leaves_nothing(tmp_path):
    environment = new_environment(tmp_path)
    install(environment, "--no-index", package("foothill-*.whl"))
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
