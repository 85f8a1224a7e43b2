"""The model's files, which are converted when they are first wanted."""

import sys
from pathlib import Path

from convert import FORMATS, convert, download

__all__ = ["FORMATS", "model_file"]


def model_file(format_name: str, as_float32: bool = False) -> Path:
    folder = Path(sys.prefix) / "share" / "models"
    path = folder / f"smollm2-{format_name}{'-as-F32' if as_float32 else ''}.gguf"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        convert(download(), format_name, path, as_float32)
    return path
