"""The installed tree, moved elsewhere, as a client's build meets it."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from harness.case import headers
from pyacl import installed_tree
from pyacl.library import LIBRARY_NAMES

CONSUMER = Path(__file__).parent / "consumer"
INCLUDE = installed_tree() / "include"
HEADERS = sorted(str(path.relative_to(INCLUDE)) for path in INCLUDE.rglob("*.h"))
USED_BY_THE_APP = {"libascendcl.so", "libnnopbase.so", "libopapi.so"}
SYSTEM_LIBRARY = re.compile(r"lib(c|m|dl|pthread|stdc\+\+|gcc_s)\.so|ld-linux")
OWN_SYMBOL = re.compile(r"_Z(T[VISHW])?NK?8foothill|foothill_")
# ATB's interface is C++, and has no header. tests/pytorch has the wheel bind each of these.
ATB_SYMBOL_COUNT = 12


def run(*command, stdin=None, **variables):
    """The output of a command that knows nothing of the original tree."""
    finished = subprocess.run(
        [str(word) for word in command],
        input=stdin,
        env={"PATH": os.environ["PATH"], "LC_ALL": "C", **variables},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert finished.returncode == 0, f"{command}\n{finished.stdout}{finished.stderr}"
    return finished.stdout


def run_with_set_env(tree, *command):
    return run("bash", "-euc", '. "$0/set_env.sh" && "$@"', tree, *command)


def dynamic_entries(path, tag):
    return re.findall(rf"\({tag}\).*\[(.*)\]", run("readelf", "--dynamic", path))


def assert_works(program, output):
    assert output == "1 0.5 0.25 0.125\n"
    recorded = {
        name for name in dynamic_entries(program, "NEEDED") if not SYSTEM_LIBRARY.match(name)
    }
    assert recorded == USED_BY_THE_APP


def copy_tree(target):
    return shutil.copytree(installed_tree(), target, symlinks=True)


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    return copy_tree(tmp_path_factory.mktemp("install") / "moved here")


@pytest.mark.parametrize("operator_library", ["opapi", "opapi_math"])
def test_plain_compiler_command(tree, tmp_path, operator_library):
    app, libraries = tmp_path / "app", ["-lascendcl", "-lnnopbase", f"-l{operator_library}"]
    paths = [f"-I{tree}/include", f"-L{tree}/lib64"]
    run_with_set_env(tree, "g++", CONSUMER / "app.cpp", *paths, *libraries, "-o", app)
    assert_works(app, run_with_set_env(tree, app))
    loaded = run_with_set_env(tree, "ldd", app)
    assert all(f"{name} => {tree}/lib64/{name}" in loaded for name in USED_BY_THE_APP), loaded


def test_set_env_names_the_tree_where_it_now_is(tree):
    assert run_with_set_env(tree, "printenv", "ASCEND_HOME_PATH") == f"{tree}\n"


def test_cmake_package(tree, tmp_path):
    run("cmake", "-S", CONSUMER, "-B", tmp_path, f"-DFoothill_DIR={tree}/lib64/cmake/Foothill")
    run("cmake", "--build", tmp_path)
    assert_works(tmp_path / "app", run(tmp_path / "app"))


def test_pkg_config(tmp_path):
    # pkg-config's versions differ in how they quote a space.
    tree, app = copy_tree(tmp_path / "moved"), tmp_path / "app"
    search = f"{tree}/lib64/pkgconfig"
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "foothill", PKG_CONFIG_PATH=search))
    assert all(flag[2:].startswith(str(tree)) for flag in flags if flag[:2] in ("-I", "-L")), flags
    run("g++", CONSUMER / "app.cpp", *flags, "-o", app)
    assert_works(app, run_with_set_env(tree, app))


@pytest.mark.parametrize("name", LIBRARY_NAMES)
def test_a_library_has_the_vendors_soname_and_finds_its_neighbours(tree, name):
    path = tree / "lib64" / name
    assert dynamic_entries(path, "SONAME") == [name]
    loaded = run("ldd", path)
    assert "not found" not in loaded
    for neighbour in set(dynamic_entries(path, "NEEDED")) & set(LIBRARY_NAMES):
        assert f"{neighbour} => {tree}/" in loaded


def test_the_declared_functions_are_exported_once_and_nothing_foreign(tree):
    listings = [run("nm", "-DP", "--defined-only", tree / "lib64" / name) for name in LIBRARY_NAMES]
    symbols = [line.split()[0] for listing in listings for line in listing.splitlines()]
    of_atb = {s for s in symbols if s.startswith("_ZN3atb")}
    assert len(of_atb) == ATB_SYMBOL_COUNT
    public = [s for s in symbols if not OWN_SYMBOL.match(s) and s not in of_atb]
    assert sorted(public) == sorted(headers().functions)


@pytest.mark.parametrize("header", HEADERS)
@pytest.mark.parametrize(("language", "standard"), [("c", "c99"), ("c++", "c++11")])
def test_a_header_compiles_alone(tree, header, language, standard):
    source = f"#include <{header}>\n#include <{header}>\nint main(void) {{ return 0; }}\n"
    flags = [f"-std={standard}", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{tree}/include"]
    assert run("gcc", "-x", language, *flags, "-fsyntax-only", "-", stdin=source) == ""


GGML_HEADERS = """
abs add add_rms_norm addcdiv arange argmax argsort avgpool2d batch_matmul cast cat clamp
constant_pad_nd convolution copy cos cumsum div elu embedding eq_tensor exp fill_scalar
fused_infer_attention_score_v2 gather_v2 geglu gelu gelu_v2 ger group_norm grouped_matmul_v3
gt_scalar hardsigmoid hardswish im2col index_copy index_fill_tensor index_select layer_norm
leaky_relu log logical_not logsoftmax masked_fill_scalar matmul max_pool mean mm mul mv neg norm
permute pow pow_tensor_tensor recurrent_gated_delta_rule reduce_sum reflection_pad1d relu repeat
repeat_interleave rms_norm roll scatter sigmoid sign silu sin slice softmax
softmax_cross_entropy_with_logits softplus sqrt sub sum swi_glu tanh threshold trans_matmul_weight
triangular_solve tril triu upsample_nearest_2d weight_quant_batch_matmul_v2 zero
"""


def test_the_tree_has_what_ggml_includes_and_links(tree, tmp_path):
    source = "".join(f"#include <aclnnop/aclnn_{name}.h>\n" for name in GGML_HEADERS.split())
    # ggml has its own declaration, which any other would contradict.
    source += 'extern "C" int aclnnRotaryPositionEmbeddingGetWorkspaceSize();\nint main() {}\n'
    flags = [f"-I{tree}/include", f"-L{tree}/lib64", "-o", tmp_path / "app"]
    libraries = ["-lascendcl", "-lnnopbase", "-lopapi", "-lacl_op_compiler"]
    assert run("g++", "-x", "c++", "-", *flags, *libraries, stdin=source) == ""


def test_the_tree_has_the_other_names_of_headers_and_libraries(tree, tmp_path):
    headers = ["acl/acl_base_rt.h", "acl/acl_prof.h", "aclnnop/level2/aclnn_add.h"]
    source = "".join(f"#include <{name}>\n" for name in headers)
    source += "void* used[] = {(void*)aclnnAdd, (void*)aclprofInit};\nint main() {}\n"
    flags = [f"-I{tree}/include", f"-L{tree}/lib64", "-o", tmp_path / "app"]
    libraries = ["-lruntime", "-lascend_hal", "-lopapi_nn", "-lmsprofiler"]
    assert run("g++", "-x", "c++", "-", *flags, *libraries, stdin=source) == ""


def test_npu_smi_names_the_chip_where_ggml_looks(tree):
    for settings, chip in (({}, "910B3"), ({"FOOTHILL_SOC": "Ascend310P"}, "310P3")):
        assert run(tree / "bin/npu-smi", "info", **settings).splitlines()[6].split()[2] == chip


@pytest.fixture(scope="module")
def abandon(tree):
    program = tree.parent / "abandon"
    run("g++", "-std=c++17", CONSUMER / "abandon.cpp", f"-I{tree}/include", "-ldl", "-o", program)
    return program


@pytest.mark.parametrize("way", ["exit", "dlclose"])
def test_a_program_can_leave_with_work_queued(tree, abandon, way):
    for _ in range(3):
        assert run_with_set_env(tree, abandon, way) == "left\n"
