"""Compares an installed tree with the recorded interface, or records what it adds."""

import argparse
import sys
from pathlib import Path

from .facts import as_line
from .interface import PARTS, RECORDS, difference, record


def main() -> int:
    parser = argparse.ArgumentParser("compatibility", description=__doc__)
    parser.add_argument("action", choices=["check", "record"])
    parser.add_argument("tree", type=Path)
    parser.add_argument("--records", type=Path, default=RECORDS, help="the folder of facts")
    parser.add_argument("--part", choices=PARTS, action="append", help="by default, all")
    options = parser.parse_args()
    if not (options.tree / "lib64").is_dir():
        parser.error(f"{options.tree} is no installed tree: it has no lib64")

    parts = options.part or PARTS
    differences = {part: difference(part, options.tree, options.records) for part in parts}
    broken = [sentence for each in differences.values() for sentence in each.broken]
    if broken:
        print(*broken, "This would break programs. Nothing was recorded.", sep="\n")
        return 1
    for part, each in differences.items():
        for subject in sorted(each.added):
            print("new:", as_line(subject, each.added[subject]))
        if options.action == "record":
            record(part, each.added, options.records)
    return 0


if __name__ == "__main__":
    sys.exit(main())
