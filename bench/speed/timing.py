"""Medians of interleaved runs."""

import statistics
import time
from collections.abc import Mapping
from dataclasses import dataclass

from .contestants import Contestant

ROUNDS = 3
FAR_BEHIND = 3
"""A peer this many times slower than another is not timed again after the first round."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    spread: float
    """The interquartile range, as a fraction of the median."""
    runs: int

    @classmethod
    def of(cls, samples: list[float]) -> "Timing":
        median = statistics.median(samples)
        low, _, high = (
            statistics.quantiles(samples, method="inclusive") if samples[1:] else [0.0] * 3
        )
        return cls(median, (high - low) / median, len(samples))


def wait_until_idle() -> None:
    """OpenMP threads spin for a while after their work, and would take a core from the next."""
    pause = 0.005
    deadline = time.monotonic() + 1
    while time.monotonic() < deadline:
        before = time.process_time()
        time.sleep(pause)
        if time.process_time() - before < pause / 5:
            return


def sample(contestant: Contestant, budget: float) -> list[float]:
    """Runs for about `budget` seconds. The first fifth warms up, unless one run outlasts it all."""
    wait_until_idle()
    samples = []
    begun = time.perf_counter()
    while True:
        contestant.restore()
        start = time.perf_counter()
        contestant.run()
        end = time.perf_counter()
        if start - begun > budget / 5 or end - start > budget:
            samples.append(end - start)
        if samples and end - begun > budget:
            return samples


def race(
    contestants: Mapping[str, Contestant], peers: set[str], budget: float
) -> dict[str, Timing]:
    """Gives each about `budget` seconds, in turns, so that a noisy moment hits all alike."""
    samples: dict[str, list[float]] = {name: [] for name in contestants}
    running = dict(contestants)
    for contestant in running.values():
        contestant.run()  # Takes the first page faults.
    for _ in range(ROUNDS):
        for name, contestant in running.items():
            samples[name] += sample(contestant, budget / ROUNDS)
        best = {name: min(samples[name]) for name in peers & running.keys()}
        for name, seconds in best.items():
            if seconds > FAR_BEHIND * min(best.values()):
                del running[name]
    return {name: Timing.of(times) for name, times in samples.items()}
