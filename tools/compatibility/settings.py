"""The environment variables that the libraries read, and what their values do."""

import re
from pathlib import Path

from .client import Client
from .facts import Facts
from .programs import attempt

_INTERNAL = {"FOOTHILL_CHECK_LEDGER"}
_CHIPS = """
910 910A 910ProA 910ProB 910PremiumA 310P 310P1 310P2 310P3 310P4 310P5 310P7 310B 310B1 310B2 310B3
310B4 910B 910B1 910B2 910B2C 910B3 910B4 910B4-1 910_93 910_9362 910_9372 910_9381 910_9382
910_9391 910_9392 950 950PR 950DT 950PR_9599
"""
# Settings, and which of the client's observations they decide.
_TRIALS = [
    *(("", seen) for seen in ("chip", "devices", "workspace", "findings", "log", "status")),
    *((f"FOOTHILL_SOC=Ascend{chip}", "chip") for chip in _CHIPS.split()),
    ("FOOTHILL_SOC=", "chip"),
    ("FOOTHILL_DEVICE=cpu", "devices"),
    ("FOOTHILL_DEVICE_COUNT=1", "devices"),
    ("FOOTHILL_DEVICE_COUNT=64", "devices"),
    ("FOOTHILL_DEVICE_COUNT=4 ASCEND_RT_VISIBLE_DEVICES=2,3", "devices"),
    ("FOOTHILL_DEVICE_COUNT=4 ASCEND_RT_VISIBLE_DEVICES=1,7,2", "devices"),
    ("FOOTHILL_THREADS=1", "status"),
    ("FOOTHILL_THREADS=1024", "status"),
    ("ASCEND_GLOBAL_LOG_LEVEL=1", "log"),
    ("ASCEND_GLOBAL_LOG_LEVEL=2", "log"),
    ("FOOTHILL_CHECK=0", "findings"),
    ("FOOTHILL_CHECK=1", "findings"),
    ("FOOTHILL_CHECK=1", "status"),
    ("FOOTHILL_CHECK=1", "workspace"),
    ("FOOTHILL_CHECK=1 FOOTHILL_CHECK_STRICT=0", "status"),
    ("FOOTHILL_CHECK=1 FOOTHILL_CHECK_STRICT=1", "status"),
    ("FOOTHILL_CHECK=1 FOOTHILL_CHECK_WORKSPACE=0", "workspace"),
    ("FOOTHILL_CHECK=1 FOOTHILL_CHECK_WORKSPACE=1", "workspace"),
]
# Each value of FOOTHILL_SIMD, and the flags in /proc/cpuinfo that it needs.
_INSTRUCTION_SETS = {
    "sse4": {"sse4_2"},
    "avx2": {"avx2", "fma", "f16c", "bmi2"},
    "avx512": {"avx512f", "avx512bw", "avx512dq", "avx512vl"},
    "neon": {"asimd"},
}
_OF_COLLECTIVES = [
    "HCCL_IF_IP=127.0.0.1",
    "HCCL_SOCKET_IFNAME=lo",
    "HCCL_CONNECT_TIMEOUT=1",
    "HCCL_CONNECT_TIMEOUT=7200",
    "HCCL_EXEC_TIMEOUT=0",
    "HCCL_EXEC_TIMEOUT=7200",
]


def collect(tree: Path, scratch: Path) -> Facts:
    facts, client = Facts(), Client(tree, scratch)
    for name in client.variables_read(FOOTHILL_CHECK="1") - _INTERNAL:
        facts.add(f"{name} is read")
    for settings, seen in _TRIALS:
        observed = client.observe(**dict(each.split("=") for each in settings.split()))
        facts.add(f"{settings or 'By default'}: {seen}", observed.get(seen, "refused") or "none")

    # Whether this value works depends on the machine, but it is never refused as unknown.
    refusal = client.observe(FOOTHILL_DEVICE="cuda")["stderr"]
    facts.add("FOOTHILL_DEVICE=cuda", "refused" if "or unset it" in refusal else "known")
    info = attempt(tree / "bin/foothill", "info", FOOTHILL_THREADS="3").stdout
    facts.add("FOOTHILL_THREADS=3: threads", "".join(re.findall(r"^Threads +(\d+)", info, re.M)))
    client.observe(FOOTHILL_TRACE=(trace := scratch / "trace.json"))
    is_written = trace.exists() and "traceEvents" in trace.read_text()
    facts.add("FOOTHILL_TRACE=FILE: trace", "written" if is_written else "none")

    left_out = []
    flags = set(Path("/proc/cpuinfo").read_text().split())
    for name, needed in _INSTRUCTION_SETS.items():
        subject = f"FOOTHILL_SIMD={name}: status"
        if needed <= flags:
            facts.add(subject, client.observe(FOOTHILL_SIMD=name)["status"])
        else:
            left_out.append(subject)

    if (tree / "lib64/libfoothill_gloo.so").exists():
        for name in client.variables_read("collectives") - _INTERNAL:
            facts.add(f"{name} is read")
        for setting in _OF_COLLECTIVES:
            observed = client.observe("collectives", **dict([setting.split("=", 1)]))
            facts.add(f"{setting}: root info", observed.get("root_info", "refused"))
    else:
        left_out.append("HCCL_")
    facts.left_out = lambda subject: subject.startswith(tuple(left_out))
    return facts
