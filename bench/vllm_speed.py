"""Times generation by `vllm serve` on Foothill beside transformers on PyTorch's CPU device."""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from vllm_client import MODEL, plain_transformers, serve

PROMPT_TOKENS = 32
NEW_TOKENS = 64
# Lets the last contestant's threads stop spinning.
PAUSE_SECONDS = 0.3


def generate(model: Any, prompts: list[list[int]]) -> None:
    tokens = torch.tensor(prompts)
    model.generate(
        tokens,
        attention_mask=torch.ones_like(tokens),
        do_sample=False,
        min_new_tokens=NEW_TOKENS,
        max_new_tokens=NEW_TOKENS,
    )


def race(contestants: dict[str, Callable[[Any], object]], batch: int, rounds: int) -> str:
    """One row. Contestants take turns. The ratio is to each round's faster peer, as a median."""
    seconds: dict[str, list[float]] = {name: [] for name in contestants}
    for _ in range(1 + rounds):
        # New prompts each time, so that prefix caching saves nothing.
        prompts = torch.randint(100, 40000, (batch, PROMPT_TOKENS)).tolist()
        for name, run in contestants.items():
            time.sleep(PAUSE_SECONDS)
            start = time.perf_counter()
            run(prompts)
            seconds[name].append(time.perf_counter() - start)
    rates = [batch * NEW_TOKENS / statistics.median(each[1:]) for each in seconds.values()]
    ratios = [min(peers) / own for *peers, own in zip(*seconds.values(), strict=True)]
    cells = [batch, *(f"{rate:.0f}" for rate in rates), f"{statistics.median(ratios[1:]):.2f}x"]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to vLLM.")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    arguments, options = parser.parse_known_args()
    torch.set_num_threads(arguments.threads)
    contestants: dict[str, Callable[[Any], object]] = {
        f"transformers, {dtype}": partial(
            generate, plain_transformers().AutoModelForCausalLM.from_pretrained(MODEL, dtype=dtype)
        )
        for dtype in ("bfloat16", "float32")
    }
    foothill = ("run", "--threads", arguments.threads)
    with serve(MODEL, "--max-num-seqs", "16", *options, foothill=foothill) as server:
        contestants["vLLM on Foothill, bfloat16"] = partial(server.complete, count=NEW_TOKENS)
        print(f"| Requests | {' | '.join(contestants)} | Over the faster |")
        print("|--:" * (2 + len(contestants)) + "|")
        for batch in (1, 16):
            print(race(contestants, batch, arguments.rounds), flush=True)


if __name__ == "__main__":
    main()
