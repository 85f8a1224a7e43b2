"""How the `foothill` command runs a module's `main`, in any Python environment."""

import importlib
import sys
from pathlib import Path

# In place of this folder, which Python has put first.
sys.path[0] = str(Path(__file__).parents[1])
if sys.version_info[:2] < (3, 10):  # noqa: UP036 (the user names the interpreter)
    sys.exit(f"foothill: {sys.executable} is older than Python 3.10, which torch-npu needs")
sys.exit(importlib.import_module(f"foothill.{sys.argv[1]}").main(sys.argv[2]))
