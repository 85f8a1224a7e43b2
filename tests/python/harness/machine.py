"""Which values of FOOTHILL_SIMD this CPU supports, by the kernel's account."""

from pathlib import Path

_FLAGS = set(Path("/proc/cpuinfo").read_text().split())
_NEEDED_FLAGS = {
    "sse4": {"sse4_1", "sse4_2"},
    "avx2": {"avx2", "fma", "f16c", "bmi2"},
    "avx512": {"avx512f", "avx512vl", "avx512dq", "avx512bw"},
    "neon": {"asimd"},
}

INSTRUCTION_SETS = {name: needed <= _FLAGS for name, needed in _NEEDED_FLAGS.items()}
