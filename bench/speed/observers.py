"""What the checker and the tracer cost. Settings are read once, so each mode has a process."""

import os
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from multiprocessing import get_context
from pathlib import Path

from pyacl import Device, Library

from .contestants import Contestant, FoothillRun
from .measure import measure_calls
from .results import CHECKED, GROWTH_LAUNCHES, PLAIN, TRACED, ObservedResult
from .rows import TABLE, Inputs, Row
from .timing import ROUNDS, Timing, sample
from .usage import resident_bytes


class _Worker:
    """The state of one mode's process."""

    device: Device
    contestant: Contestant
    resources = ExitStack()

    @classmethod
    def start(cls, settings: dict[str, str]) -> None:
        os.environ.update(settings)
        cls.device = Device(Library())

    @classmethod
    def set_up(cls, name: str, side: int) -> None:
        cls.resources.close()
        case = next(row for row in TABLE if row.name == name).build(Inputs(side))
        run = FoothillRun(cls.device, case, cls.resources)
        cls.contestant = Contestant(run.run, run.restore)
        run.run()

    @classmethod
    def time(cls, budget: float) -> list[float]:
        return sample(cls.contestant, budget)

    @classmethod
    def growth(cls) -> int:
        """Of the resident size, over many launches that follow as many."""
        cls.set_up(TABLE[0].name, 16)
        sizes = []
        for _ in range(2):
            for _ in range(GROWTH_LAUNCHES):
                cls.contestant.run()
            sizes.append(resident_bytes("VmRSS"))
        return sizes[1] - sizes[0]


@contextmanager
def _modes() -> Iterator[dict[str, dict[str, str]]]:
    with tempfile.TemporaryDirectory() as folder:
        # The table's duplicate indices and large int32 remainders are warnings, rightly.
        suppressions = Path(folder) / "suppressions"
        suppressions.write_text("portability\nleak\n")
        yield {
            PLAIN: {},
            CHECKED: {"FOOTHILL_CHECK": "1", "FOOTHILL_CHECK_SUPPRESSIONS": str(suppressions)},
            TRACED: {"FOOTHILL_TRACE": str(Path(folder) / "trace.json")},
        }


def measure_observed_rows(
    rows: list[Row], side: int, budget: float
) -> tuple[list[ObservedResult], int]:
    """Also returns by how many bytes the checked process grew over GROWTH_LAUNCHES."""
    results = []
    with _modes() as modes, ExitStack() as stack:
        workers = {
            mode: stack.enter_context(
                ProcessPoolExecutor(1, get_context("spawn"), _Worker.start, (settings,))
            )
            for mode, settings in modes.items()
        }
        for row in rows:
            for done in [each.submit(_Worker.set_up, row.name, side) for each in workers.values()]:
                done.result()
            samples: dict[str, list[float]] = {mode: [] for mode in workers}
            for _ in range(ROUNDS):
                for mode, worker in workers.items():
                    samples[mode] += worker.submit(_Worker.time, budget / ROUNDS).result()
            seconds = {mode: Timing.of(times).seconds for mode, times in samples.items()}
            results.append(ObservedResult(row.name, seconds))
        return results, workers[CHECKED].submit(_Worker.growth).result()


def measure_observed_calls(program: Path, budget: float) -> list[ObservedResult]:
    with _modes() as modes:
        calls = {mode: measure_calls(program, budget, settings) for mode, settings in modes.items()}
    return [
        ObservedResult(call.name, {mode: calls[mode][n].foothill / 1e9 for mode in calls})
        for n, call in enumerate(calls[PLAIN])
    ]
