"""Times llama.cpp on Foothill beside llama.cpp's own CPU back end."""

import argparse
import statistics
import time
from contextlib import ExitStack, closing

from llama_client import FORMATS, ON_CPU, Child, model_file

PROMPT = list(range(1000, 1512))
WORK = {"prompt": [PROMPT], "generation": [[token] for token in PROMPT[:64]]}
CONTESTANTS = {"cpu": ON_CPU, "eager": {"GGML_CANN_ACL_GRAPH": "off"}, "graph": {}}
# Lets the last contestant's threads stop spinning.
PAUSE_SECONDS = 0.05


def race(children: dict[str, Child], work: str, rounds: int) -> str:
    """The cells of one row. Contestants take turns, and a ratio is the median of the rounds'."""
    batches = WORK[work]
    seconds: dict[str, list[float]] = {name: [] for name in children}
    for child in children.values():
        child.call("seconds", batches[:4])
    for _ in range(rounds):
        for name, child in children.items():
            time.sleep(PAUSE_SECONDS)
            seconds[name].append(child.call("seconds", batches))
    cells = []
    for name, own in seconds.items():
        cells.append(f"{sum(map(len, batches)) / statistics.median(own):.0f}")
        if name != "cpu":
            ratios = [peer / mine for peer, mine in zip(seconds["cpu"], own, strict=True)]
            cells[-1] += f" ({statistics.median(ratios):.2f}x)"
    return " | ".join(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    parser.add_argument("--work", nargs="+", choices=WORK, default=list(WORK))
    parser.add_argument("--attention", nargs="+", choices=("flash", "plain"), default=["flash"])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    threads = arguments.threads
    print("| Format | Attention | Tokens a second | CPU back end | Foothill | With graphs |")
    print("|---|---|---|--:|--:|--:|")
    for format_name in arguments.formats:
        for attention in arguments.attention:
            with ExitStack() as stack:
                children = {}
                for name, settings in CONTESTANTS.items():
                    child = Child(
                        model_file(format_name),
                        {**settings, "FOOTHILL_THREADS": str(threads)},
                        n_threads=threads,
                        n_threads_batch=threads,
                        flash_attn=attention == "flash",
                    )
                    children[name] = stack.enter_context(closing(child))
                for work in arguments.work:
                    cells = race(children, work, arguments.rounds)
                    print(f"| {format_name} | {attention} | {work} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
