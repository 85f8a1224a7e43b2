"""The back end under test, and which values of FOOTHILL_SIMD this CPU supports."""

import os
from pathlib import Path

ON_CUDA = os.environ.get("FOOTHILL_DEVICE") == "cuda"

_FLAGS = set(Path("/proc/cpuinfo").read_text().split())
_NEEDED_FLAGS = {
    "sse4": {"sse4_1", "sse4_2"},
    "avx2": {"avx2", "fma", "f16c", "bmi2"},
    "avx512": {"avx512f", "avx512vl", "avx512dq", "avx512bw"},
    "neon": {"asimd"},
}

INSTRUCTION_SETS = {name: needed <= _FLAGS for name, needed in _NEEDED_FLAGS.items()}
