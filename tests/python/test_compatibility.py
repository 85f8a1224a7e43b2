"""The installed tree against the recorded interface, and proof that each kind of break is seen."""

import functools
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from compatibility import facts, headers, interface
from compatibility.interface import PARTS, RECORDS
from pyacl import installed_tree


@functools.cache
def difference(part):
    return interface.difference(part, installed_tree())


@pytest.mark.parametrize("part", PARTS)
def test_nothing_recorded_is_gone_or_changed(part):
    assert facts.read(RECORDS / f"{part}.txt")
    assert not difference(part).broken, "\n".join(difference(part).broken)


@pytest.mark.parametrize("part", PARTS)
def test_additions_are_recorded(part):
    assert not difference(part).added, "run `make record-interface`, and commit the result"


@pytest.fixture
def tree(tmp_path):
    return shutil.copytree(installed_tree(), tmp_path / "tree", symlinks=True)


def replace(path, old, new):
    content = path.read_bytes()
    assert old.encode() in content, old
    path.write_bytes(content.replace(old.encode(), new.encode()))


def build_library(path, source, *options):
    path.unlink()
    command = ["cc", "-shared", "-fPIC", "-w", "-o", path, "-x", "c", "-", "-x", "none", *options]
    subprocess.run(command, input=source, text=True, check=True)


def breaks(part, tree):
    return {sentence.split("\n")[0] for sentence in interface.difference(part, tree).broken}


HEADER = """
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include "inner.h"
#ifdef __cplusplus
extern "C" {
#endif
#define FLAG 0x8U
#define BIG (1ULL << 63)
#define LOWEST (-FIRST - 1)
#define NAME "text"
#define TWICE(x) (2 * (x))
static const uint32_t kBytes = 12;
typedef enum { FIRST = 1, SECOND, NONE = -1 } Kind;
typedef void (*Callback)(void* data);
typedef struct Pair { int32_t left; int32_t right; const char tag[3]; } Pair;
typedef struct { unsigned low : 3; union { long wide; float real; } value; } Packed;
int launch(const Pair* pair, int64_t seed, int64_t offset, bool wait);
int stop(void);
#ifdef __cplusplus
}
constexpr int kFine = 0;
#endif
"""
# What to replace, with what, and the report.
HEADER_BREAKS = [
    ("int stop(void);", "", "gone: outer.h: function stop"),
    ("int stop(", "long stop(", "changed: outer.h: function stop"),
    ("int64_t seed", "int32_t seed", "changed: outer.h: function launch"),
    ("const Pair*", "Pair*", "changed: outer.h: function launch"),
    ("seed, int64_t offset", "offset, int64_t seed", "changed: outer.h: function launch"),
    ('extern "C" {', 'extern "C++" {', "changed: outer.h: function stop"),
    ("(void* data)", "(void* data, int)", "changed: outer.h: type Callback"),
    ("SECOND,", "BETWEEN, SECOND,", "changed: outer.h: enumerator SECOND"),
    ("SECOND,", "", "gone: outer.h: enumerator SECOND"),
    ("NONE = -1", "NONE = -1, HUGE = 1L << 40", "changed: outer.h: size of Kind"),
    ("0x8U", "0x4U", "changed: outer.h: macro FLAG"),
    ("0x8U", "0x8", "changed: outer.h: macro FLAG"),
    ("<< 63", "<< 62", "changed: outer.h: macro BIG"),
    ("FIRST = 1", "FIRST = 0", "changed: outer.h: macro LOWEST"),
    ('"text"', '"other"', "changed: outer.h: macro NAME"),
    ("(2 * (x))", "(3 * (x))", "changed: outer.h: macro TWICE"),
    ("kBytes = 12", "kBytes = 16", "changed: outer.h: object kBytes"),
    ("left; int32_t right", "right; int32_t left", "changed: outer.h: member struct Pair.left"),
    ("tag[3];", "tag[3]; int more;", "changed: outer.h: size of struct Pair"),
    ("tag[3]", "tag[4]", "changed: outer.h: member struct Pair.tag"),
    (
        "struct Pair {",
        "struct __attribute__((packed)) Pair {",
        "changed: outer.h: alignment of struct Pair",
    ),
    ("kFine = 0", "kFine = 1", "gone: outer.h: for C++, constexpr int kFine=0;"),
    ("low : 3", "low : 4", "changed: outer.h: member Packed.low"),
    ("float real", "double real", "changed: outer.h: member Packed.value.real"),
    ('#include "inner.h"', "", "gone: outer.h: includes inner.h"),
]


@pytest.fixture
def small_tree(tmp_path):
    """Only headers, with every kind of declaration, and their records beside them."""
    (tmp_path / "lib64").mkdir()
    (tmp_path / "include").mkdir()
    (tmp_path / "include/outer.h").write_text(HEADER)
    (tmp_path / "include/inner.h").write_text("#pragma once\n#define INNER 1\n")
    facts.write(tmp_path / "headers.txt", headers.collect(tmp_path, tmp_path).stated)
    return tmp_path


@pytest.mark.parametrize(("old", "new", "report"), HEADER_BREAKS)
def test_a_change_to_a_header_is_seen(small_tree, old, new, report):
    replace(small_tree / "include/outer.h", old, new)
    broken = interface.difference("headers", small_tree, small_tree).broken
    assert report in [sentence.split("\n")[0] for sentence in broken]


def test_a_renamed_header_is_seen(tree):
    (tree / "include/aclnnop/aclnn_take.h").rename(tree / "include/aclnnop/aclnn_took.h")
    (tree / "include/aclnnop/level2/aclnn_take.h").unlink()
    assert "gone: aclnnop/aclnn_take.h" in breaks("headers", tree)


def test_a_header_may_be_respelt_and_split(small_tree):
    outer = small_tree / "include/outer.h"
    replace(outer, "0x8U", "(1U << 3)")
    replace(outer, "int64_t seed", "const int64_t /* any */\nseed")
    replace(outer, "long wide", "signed long int wide")
    outer.rename(small_tree / "include/moved.h")
    outer.write_text('#include "moved.h"\n')
    assert interface.difference("headers", small_tree, small_tree).broken == []


@pytest.mark.parametrize("compiler", ["clang", "aarch64-linux-gnu-gcc"])
def test_other_compilers_give_the_same_facts(small_tree, monkeypatch, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    expected = difference("headers")
    monkeypatch.setenv("CC", compiler)
    assert interface.difference("headers", small_tree, small_tree) == facts.Difference([], {})
    assert interface.difference("headers", installed_tree()) == expected


def test_recording_adds_and_never_drops_or_alters(small_tree):
    def record():
        words = ["record", small_tree, "--records", small_tree, "--part", "headers"]
        command = [sys.executable, "-m", "compatibility", *words]
        tools = Path(interface.__file__).parents[1]
        status = subprocess.run(command, cwd=tools, capture_output=True, check=False).returncode
        return status, facts.read(small_tree / "headers.txt")

    header, before = small_tree / "include/outer.h", facts.read(small_tree / "headers.txt")
    replace(header, "NONE = -1", "NONE = -1, THIRD = 3")
    after = before | {"outer.h: enumerator THIRD": "Kind 3"}
    assert record() == (0, after)
    replace(header, "THIRD = 3", "THIRD = 4, FOURTH")
    assert record() == (1, after)
    replace(header, "THIRD = 4, FOURTH", "FOURTH")
    assert record() == (1, after)


def test_changes_to_the_libraries_are_seen(tree):
    folder = tree / "lib64"
    replace(folder / "libnnopbase.so", "\0aclCreateScalar\0", "\0aclCreateScalaR\0")
    replace(folder / "libge_runner.so", "libge_runner.so", "libge_runner.s0")
    (folder / "libacl_tdt_channel.so").unlink()
    (folder / "libgraph.so").unlink()
    shutil.copy(folder / "libascendcl.so", folder / "libgraph.so")
    build_library(folder / "libopapi_math.so", "void aclnnTake() {}", "-Wl,--filter=libopapi.so")
    shutil.rmtree(tree / "opp")
    replace(tree / "set_env.sh", "ASCEND_TOOLKIT_HOME ASCEND_OPP_PATH", "ASCEND_OPP_PATH")
    replace(folder / "pkgconfig/foothill.pc", " -lnnopbase", "")
    assert breaks("libraries", tree) == {
        "gone: set_env.sh: ASCEND_TOOLKIT_HOME starts with",
        "gone: foothill.pc: Libs has -lnnopbase",
        "gone: libnnopbase.so: exports aclCreateScalar",
        "changed: libge_runner.so: soname",
        "gone: libacl_tdt_channel.so",
        "gone: libacl_tdt_channel.so: loads libascendcl.so",
        "gone: libgraph.so: loads libascendcl.so",
        "changed: libopapi_math.so: exports all of libopapi.so",
        "gone: folder opp",
    }


def test_changes_to_the_command_are_seen(tree):
    command = tree / "bin/foothill"
    replace(command, "--strict\0", "--severe\0")
    replace(command, "-o,--output\0", "-O,--output\0")
    replace(command, "\0env\0", "\0var\0")
    replace(command, "FOOTHILL_DEVICE_COUNT\0", "FOOTHILL_DEVICE_TOTAL\0")
    assert breaks("command", tree) >= {
        "gone: foothill check --strict",
        "changed: status of a warning, with --strict",
        "gone: foothill trace -o",
        "gone: foothill env",
        "gone: foothill run --devices: sets FOOTHILL_DEVICE_COUNT",
    }


def test_changes_to_the_settings_are_seen(tree):
    library = tree / "lib64/libascendcl.so"
    replace(library, "FOOTHILL_DEVICE_COUNT\0", "FOOTHILL_DEVICE_TOTAL\0")
    replace(library, "Ascend910ProB\0", "Ascend910ProC\0")
    assert breaks("settings", tree) >= {
        "gone: FOOTHILL_DEVICE_COUNT is read",
        "changed: FOOTHILL_DEVICE_COUNT=64: devices",
        "changed: FOOTHILL_SOC=Ascend910ProB: chip",
    }


def test_changes_to_ids_and_suppressions_are_seen(tree):
    library = tree / "lib64/libascendcl.so"
    replace(library, "missing-sync\0", "missing-wait\0")
    replace(library, "module\0", "object\0")
    assert breaks("checker", tree) >= {
        "gone: id missing-sync",
        "gone: condition module",
        'changed: suppression "leak module=client"',
    }


OTHER_OFFSETS = """
#define _GNU_SOURCE
#include <dlfcn.h>
#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
int aclnnRandpermGetWorkspaceSize(long n, long seed, long offset, void* to, void* size, void* run) {
  return NEXT(aclnnRandpermGetWorkspaceSize)(n, seed, offset + 1, to, size, run);
}
int aclnnInplaceNormalGetWorkspaceSize(void* self, float mean, float std, long seed, long offset,
                                       void* size, void* run) {
  return NEXT(aclnnInplaceNormalGetWorkspaceSize)(self, mean, std, seed, (int)offset, size, run);
}
"""


def test_changes_to_the_random_stream_are_seen(tree):
    front, behind = tree / "lib64/libopapi.so", tree / "lib64/libopapo.so"
    replace(shutil.copy(front, behind), "libopapi.so\0", "libopapo.so\0")
    build_library(front, OTHER_OFFSETS, "-Wl,--no-as-needed,-rpath,$ORIGIN", behind, "-ldl")
    assert breaks("random", tree) == {
        f"changed: {operator} {dtype}"
        for operator in ("Randperm", "InplaceNormal")
        for dtype in ("float32", "float64")
    }
