"""Judges a device by PyTorch's own samples (op_db, module_db), with the CPU as the reference.
Each operator runs in a forked child, and gets the worst verdict among its samples.

A failure that is not in the list of expected ones fails the run, and so does a pass that is.
"""

import argparse
import os
import re
import signal
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

# Errors come from the call that caused them, and the wheel logs each aclnn symbol that it misses.
os.environ.update(ASCEND_LAUNCH_BLOCKING="1", ASCEND_GLOBAL_LOG_LEVEL="2", OMP_NUM_THREADS="1")

import torch
from torch.testing._internal import common_methods_invocations as database
from torch.testing._internal.common_modules import module_db
from torch.testing._internal.common_utils import noncontiguous_like
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only

# Best first. "shape": random or unwritten values, so only shapes and dtypes were compared.
PASSES = ["pass", "shape", "fallback"]
VERDICTS = [*PASSES, "wheel", "legacy", "aclnn", "refused", "WRONG", "timeout", "crash"]
ERRORS = {
    "legacy": r"lacks the legacy operator \W?(\w+)",
    "aclnn": r"lacks the operator (\w+)|(acl\w+) or \w+ not in",
    "refused": r"(?m)^\W*(acl\w+: .*)",
    "wheel": r"(.+)",
}
ABSENT = r"dlsym (acl\w+)GetWorkspaceSize from libaclnn_rand"  # where the wheel looks last
ON_CPU = r"([\w:.]+)\W? is (?:currently )?not .*run\w* on (?:the )?CPU"
UNWRITTEN = r"(new_)?empty.*|resize_.*"
TIED = {"sort", "argsort", "topk", "kthvalue", "median", "nanmedian", "mode"}
TOLERANCE = {torch.bfloat16: (1.6e-2, 1e-2), torch.float16: (2e-3, 2e-3)}  # relative, absolute
# These factors are free up to signs and null spaces, so their product is compared.
PRODUCT: dict[str, Callable[..., Any]] = {
    "svd": lambda u, s, v: (s, (u[..., : s.size(-1)] * s[..., None, :]) @ v[..., : s.size(-1)].mH),
    "linalg.svd": lambda u, s, vh: PRODUCT["svd"](u, s, vh.mH),
    "linalg.eigh": lambda w, v: PRODUCT["svd"](v, w, v),
    **dict.fromkeys(["qr", "linalg.qr"], lambda q, r: (r.abs(), q @ r if q.numel() else q)),
}
# What to call, its args and kwargs, and a function that picks what to differentiate.
Sample = tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any], Callable[[Any], Any]]


def samples_of(info: Any, dtype: torch.dtype, suite: str) -> Iterator[Sample]:
    grad = dtype == torch.float32 and suite in ("samples", "modules")
    if suite == "modules":
        for training in (True, False) if info.train_and_eval_differ else (True,):
            for s in info.module_inputs_func(info, "cpu", dtype, grad, training):
                made, given = s.constructor_input, s.forward_input
                module = info.module_cls(*made.args, **made.kwargs).to(dtype).train(training)
                if info.is_lazy:
                    module(*given.args, **given.kwargs)
                state = dict(module.requires_grad_(grad).state_dict(keep_vars=True))
                call = partial(torch.func.functional_call, module)
                yield call, (state, tuple(given.args), given.kwargs), {}, lambda result: result
        return
    call = info.inplace_variant if suite == "inplace" else info.op
    make = info.reference_inputs_func if suite == "reference" else info.sample_inputs_func
    if call and make:
        for s in make(info, "cpu", dtype, grad and dtype in info.supported_backward_dtypes("cpu")):
            yield call, (s.input, *s.args), s.kwargs, s.output_process_fn_grad


def place(x: torch.Tensor, device: str, wide: bool, gaps: bool) -> torch.Tensor:
    """A fresh copy with the same strides and offset, which `to` would not keep."""
    y = x.detach().resolve_conj().resolve_neg()
    dtype = torch.float64 if wide and y.is_floating_point() else y.dtype
    if gaps and y.layout == torch.strided:
        y = noncontiguous_like(y)  # type: ignore[no-untyped-call]
    if y.layout != torch.strided or (y.is_contiguous() and y.untyped_storage().size() == y.nbytes):
        return y.to(dtype, copy=True).to(device).requires_grad_(x.requires_grad)
    whole = y.new_empty(0).set_(y.untyped_storage()).to(dtype, copy=True).to(device)
    y = whole.as_strided(y.shape, y.stride(), y.storage_offset())
    return y.detach().requires_grad_(x.requires_grad)


def tensors(tree: Any) -> list[torch.Tensor]:
    return [x for x in tree_leaves(tree) if isinstance(x, torch.Tensor)]


def fetch(x: Any) -> Any:
    x = torch.tensor(x) if isinstance(x, int | float | complex) else x
    return x.detach().cpu().to_dense().clone() if isinstance(x, torch.Tensor) else x


def run(name: str, sample: Sample, device: str, gaps: bool, wide: bool = False) -> Iterator[Any]:
    """Yields the results, with the inputs as they are afterwards; then any gradients."""
    call, given, options, differentiable = sample
    move = partial(place, device=device, wide=wide, gaps=gaps and "as_strided" not in name)
    args, kwargs = tree_map_only(torch.Tensor, move, (given, options))
    if "device" in kwargs or name.startswith("signal."):
        kwargs["device"] = device
    if wide and kwargs.get("dtype") in (torch.float32, *TOLERANCE):
        kwargs["dtype"] = torch.float64
    if name == "tensor_split":  # Its indices must stay on the CPU.
        args = (args[0], *given[1:])
    result = call(*args, **kwargs)
    seen, inputs = tree_map(fetch, result), tensors((args, kwargs))
    tied = name in TIED and not kwargs.get("stable") and len(given[0].unique()) < given[0].numel()
    if tied:  # Any of the equal elements' indices is right.
        dim = kwargs.get("dim", args[1] if len(args) > 1 else -1)
        seen = fetch(given[0]).gather(dim, seen) if name == "argsort" else tensors(seen)[0]
    yield tensors((PRODUCT[name](*seen) if name in PRODUCT else seen, tree_map(fetch, inputs)))
    leaves = [x for x in inputs if x.requires_grad and not tied]
    if leaves and (outputs := [y for y in tensors(differentiable(result)) if y.requires_grad]):
        draw = partial(torch.rand, generator=torch.Generator().manual_seed(1))
        weights = [(draw(y.shape) + 0.5).to(y.dtype).to(y.device) for y in outputs]
        yield tree_map(fetch, torch.autograd.grad(outputs, leaves, weights, materialize_grads=True))


def difference(got: Any, want: Any, wide: Any, dtype: torch.dtype, values: bool) -> str:
    """An element must be near the CPU's, or within 4 times the CPU's error of the float64 one."""
    if got.shape != want.shape or got.dtype != want.dtype:
        return f"is {got.dtype}{list(got.shape)}, not {want.dtype}{list(want.shape)}"
    if not values or (good := got == want).all():
        return ""
    if got.is_floating_point() or got.is_complex():
        rtol, atol = TOLERANCE.get(got.dtype, TOLERANCE.get(dtype, (1e-4, 1e-5)))
        good = torch.isclose(got.cdouble(), want.cdouble(), rtol, atol, equal_nan=True)
        if wide is not None and wide.shape == got.shape:
            atol += 4 * (want.cdouble() - wide.cdouble()).abs().nan_to_num(0, 0).max().item()
            good |= torch.isclose(got.cdouble(), wide.cdouble(), rtol, atol, equal_nan=True)
    a, b = got[~good].tolist(), want[~good].tolist()
    return f"has {a[0]:.7g} for {b[0]:.7g}, in {len(a)} of {good.numel()} elements" if a else ""


def judge(name: str, sample: Sample, dtype: torch.dtype, o: Any) -> tuple[str, str]:
    state, wanted, wides = torch.get_rng_state(), list[Any](), list[Any]()
    for stages in wanted, wides:
        with suppress(Exception):  # What the CPU cannot do is not asked of the device.
            stages.extend(run(name, sample, "cpu", o.noncontiguous, wide=stages is wides))
    values = torch.equal(state, torch.get_rng_state()) and not re.fullmatch(UNWRITTEN, name)
    results = run(name, sample, o.device, o.noncontiguous)
    for stage, want in zip(("forward", "backward"), wanted, strict=False):
        wide = dict(enumerate(wides.pop(0) if wides else []))
        try:
            got: list[Any] = next(results, [])
        except Exception as error:
            for verdict, pattern in ERRORS.items():
                if found := re.search(pattern, str(error) or repr(error)):
                    return verdict, f"{stage}: {found[found.lastindex or 0][:240]}"
        if len(got) != len(want):
            return "WRONG", f"{stage}: {len(got)} tensors, not {len(want)}"
        for i, (a, b) in enumerate(zip(got, want, strict=True)):
            if text := difference(a, b, wide.get(i), dtype, values):
                return "WRONG", f"{stage}: tensor {i} {text}"
    return "skip" if not wanted else "pass" if values else "shape", ""


def child(name: str, info: Any, dtype: torch.dtype, o: Any) -> None:
    signal.alarm(o.timeout)
    torch.default_generator.manual_seed(o.seed)
    if o.jit:
        torch.npu.set_compile_mode(jit_compile=True)
        torch.npu.config.allow_internal_format = True
    samples = list(samples_of(info, dtype, o.suite))
    count = min(o.samples or len(samples), len(samples))
    for i in (k * (len(samples) - 1) // max(count - 1, 1) for k in range(count)):
        shown = tree_map_only(torch.Tensor, lambda x: f"{x.dtype}{list(x.shape)}", samples[i][1:3])
        print(f"sample {i}: {shown}", flush=True)
        verdict, detail = judge(name, samples[i], dtype, o)
        print(f"@\t{verdict}\t{i}\t{' '.join(detail.split())}", flush=True)


def isolate(name: str, info: Any, dtype: torch.dtype, o: Any) -> list[str]:
    """Forks a child, and makes the columns from `verdict` on out of what that printed."""
    with tempfile.TemporaryFile("w+", errors="replace") as file:
        if not (pid := os.fork()):
            for descriptor in 1, 2:
                os.dup2(file.fileno(), descriptor)
            try:
                child(name, info, dtype, o)
            except BaseException as error:
                print(f"@\tcrash\t0\tin the harness: {error!r}", flush=True)
            os._exit(0)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        file.seek(0)
        log = file.read()
    absent = " ".join(sorted(set(re.findall(ABSENT, log))))
    log = re.sub(r"(?m)^.*\[PTA\]:.*\n", "", log)  # The wheel's log.
    print(f"== {name}\n{log}" if o.verbose else "", end="", flush=True)
    rows = [row for row in re.findall(r"@\t(\w+)\t(\d+)\t(.*)", log) if row[0] != "skip"]
    if status:
        last = ["0", *re.findall(r"sample (\d+): ", log)][-1]
        rows.append(("timeout" if status == -signal.SIGALRM else "crash", last, f"status {status}"))
    rows.sort(key=lambda row: -VERDICTS.index(row[0]))
    on_cpu = " ".join(sorted(set(re.findall(ON_CPU, log))))
    verdict = "skip" if not rows else "fallback" if on_cpu and rows[0][0] in PASSES else rows[0][0]
    kinds = {re.sub(r"-?\b\d[\d.e+-]*", "", v + d): f"{v} #{i} {d}" for v, i, d in rows if d}
    passed = f"{sum(row[0] in PASSES for row in rows)}/{len(rows)}"
    return [verdict, passed, " | ".join(kinds.values()), absent, on_cpu]


@cache
def infos_of(suite: str) -> dict[str, Any]:
    infos = list[Any](module_db if suite == "modules" else database.op_db)
    return {getattr(info, "full_name", info.name): info for info in infos}


def row_of(o: Any, dtype: torch.dtype, name: str) -> list[str]:
    return isolate(name, infos_of(o.suite)[name], dtype, o)


def expected_failures(path: Path | None) -> set[str]:
    """Each line that is no comment has names. The comment above them gives the reason."""
    return set(re.sub(r"#.*", "", path.read_text(encoding="utf-8")).split()) if path else set()


def main() -> int:
    add = (parser := argparse.ArgumentParser(description=__doc__)).add_argument
    add("names", nargs="*", default=["*"], help="shell patterns for the names to run")
    add("-o", "--output", type=Path, default="opinfo.tsv")
    add("-v", "--verbose", action="store_true", help="show each sample and all that it printed")
    add("--expected", type=Path, help="the list of expected failures")
    add("--suite", choices=["samples", "reference", "inplace", "modules"], default="samples")
    add("--dtype", default="float32")
    add("--device", default="npu")
    add("--jit", action="store_true", help="use the legacy operators and the private formats")
    add("--samples", type=int, default=20, help="at most so many, evenly spread; 0 for all")
    add("--noncontiguous", action="store_true", help="put gaps between the inputs' elements")
    add("--seed", type=int, default=0)
    add("--timeout", type=int, default=60, help="seconds for one operator")
    add("--jobs", type=int, default=1)
    o = parser.parse_args()
    # op_db hides that an operator draws random numbers, which is how `judge` knows one.
    vars(database)["wrapper_set_seed"] = lambda call, *args, **kwargs: call(*args, **kwargs)
    dtype = getattr(torch, o.dtype)
    names = [
        name
        for name, info in infos_of(o.suite).items()
        if dtype in info.supported_dtypes("cpu") and any(fnmatchcase(name, p) for p in o.names)
    ]
    with get_context("fork").Pool(o.jobs) as pool:
        rows = dict(zip(names, pool.map(partial(row_of, o, dtype), names, 1), strict=True))
    lines = ("\t".join([name, *row]) + "\n" for name, row in rows.items())
    heading = "name\tverdict\tsamples\tfailures\tabsent symbols\ton the CPU\n"
    o.output.write_text("".join([heading, *lines]), encoding="utf-8")

    tally = Counter(row[0] for row in rows.values())
    print(", ".join(f"{tally[v]} {v}" for v in [*VERDICTS, "skip"] if tally[v]))
    print(
        f"{sum(tally[v] for v in PASSES)} of {tally.total() - tally['skip']} pass; see {o.output}"
    )
    failures = {name for name, row in rows.items() if row[0] not in (*PASSES, "skip")}
    surprises = sorted(failures ^ (expected_failures(o.expected) & rows.keys()))
    for name in surprises:
        print(name, rows[name][2][:200] if name in failures else "passes; take it off the list")
    return int(bool(surprises) or not rows)


if __name__ == "__main__":
    raise SystemExit(main())
