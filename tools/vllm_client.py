"""Starts `vllm serve` on Foothill, on the loopback interface, and sends it requests."""

import importlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

# Without the first, vLLM aims a socket at a public address to learn its own.
_PRIVATE = {
    "VLLM_HOST_IP": "127.0.0.1",
    "VLLM_LOOPBACK_IP": "127.0.0.1",
    "GLOO_SOCKET_IFNAME": "lo",
    "HCCL_SOCKET_IFNAME": "lo",
    "VLLM_NO_USAGE_STATS": "1",
    "DO_NOT_TRACK": "1",
}
_START_SECONDS = 1200
_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass
class Server:
    process: subprocess.Popen[bytes]
    port: int
    log_path: Path

    @property
    def log(self) -> str:
        return self.log_path.read_text(errors="replace")

    def request(self, path: str, body: object = None) -> bytes:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(
            f"http://127.0.0.1:{self.port}{path}", data, {"Content-Type": "application/json"}
        )
        try:
            with _OPENER.open(request, timeout=600) as response:
                return bytes(response.read())
        except urllib.error.HTTPError as error:
            raise RuntimeError(f"{error.read()!r}\n{self.log[-8000:]}") from None

    def complete(self, prompts: Sequence[Sequence[int]], count: int, **options: Any) -> list[Any]:
        """One choice for each prompt, with `count` tokens. It is greedy unless told otherwise."""
        body = {"prompt": prompts, "max_tokens": count, "temperature": 0, "ignore_eos": True}
        answer = self.request("/v1/completions", body | {"return_token_ids": True} | options)
        return list(json.loads(answer)["choices"])

    def await_start(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(urllib.error.URLError):
                self.request("/health")
                return
            time.sleep(0.5)
        raise RuntimeError(f"vLLM did not start:\n{self.log[-16000:]}")

    def stop(self) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(60)
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def foothill_command(*words: object) -> list[str]:
    return [f"{os.environ['ASCEND_HOME_PATH']}/bin/foothill", *map(str, words)]


def plain_transformers() -> Any:
    """As it is without torch-npu, which it would otherwise import, and adapt itself to."""
    sys.modules["torch_npu"] = None  # type: ignore[assignment]
    return importlib.import_module("transformers")


def environment(**variables: str) -> dict[str, str]:
    """For a child, which unlike this process loads torch-npu."""
    return {**os.environ, **_PRIVATE, "TORCH_DEVICE_BACKEND_AUTOLOAD": "1", **variables}


@contextmanager
def serve(
    model: object, *options: str, foothill: Sequence[object] = ("run",), **variables: str
) -> Iterator[Server]:
    """`foothill` is that command's words, and `options` are vLLM's."""
    port = _free_port()
    command = foothill_command(
        *(*foothill, "--memory", "3G", "--", Path(sys.prefix, "bin/vllm"), "serve", model),
        *("--host", "127.0.0.1", "--port", port, *options),
    )
    descriptor, log_path = tempfile.mkstemp(prefix="vllm-", suffix=".log")
    with open(descriptor, "wb") as log:
        process = subprocess.Popen(
            command, env=environment(**variables), stdout=log, stderr=log, start_new_session=True
        )
    server = Server(process, port, Path(log_path))
    try:
        server.await_start()
        yield server
    finally:
        server.stop()
