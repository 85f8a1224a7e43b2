"""The child's side: one loaded model, which does as it is told on standard input."""

import os
import pickle
import sys
import time
from collections.abc import Sequence
from typing import Any

import llama_cpp
import numpy as np
from numpy.typing import NDArray


class Session:
    def load(self, path: str, options: dict[str, Any]) -> None:
        self._llama = llama_cpp.Llama(path, n_gpu_layers=-1, n_ctx=1024, **options)

    def tokenize(self, text: str) -> list[int]:
        return list(self._llama.tokenize(text.encode(), special=True))

    def text_of(self, tokens: Sequence[int]) -> str:
        return str(self._llama.detokenize(tokens).decode(errors="replace"))

    def logits(self, prompt: Sequence[int], later: Sequence[int]) -> NDArray[np.float32]:
        """After the prompt, and after each later token."""
        self._llama.reset()
        return np.stack([self._feed(prompt), *(self._feed([token]) for token in later)])

    def greedy(self, prompt: Sequence[int], count: int) -> list[int]:
        self._llama.reset()
        tokens = [int(self._feed(prompt).argmax())]
        while len(tokens) < count:
            tokens.append(int(self._feed(tokens[-1:]).argmax()))
        return tokens

    def seconds(self, batches: Sequence[Sequence[int]]) -> float:
        """The time to feed these to an empty context."""
        self._llama.reset()
        start = time.perf_counter()
        for batch in batches:
            self._feed(batch)
        return time.perf_counter() - start

    def close(self) -> None:
        self._llama.close()

    def _feed(self, tokens: Sequence[int]) -> NDArray[np.float32]:
        self._llama.eval(tokens)
        last = llama_cpp.llama_get_logits_ith(self._llama.ctx, -1)
        return np.array(np.ctypeslib.as_array(last, (self._llama.n_vocab(),)))


def serve() -> None:
    # Whatever the libraries print must not get among the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    session = Session()
    while True:
        try:
            method, arguments = pickle.load(sys.stdin.buffer)
        except EOFError:
            return session.close()
        pickle.dump(getattr(session, method)(*arguments), answers)
        answers.flush()


if __name__ == "__main__":
    serve()
