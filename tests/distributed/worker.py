"""What each rank does. Its arguments name the functions to run."""

import copy
import os
import signal
import sys

import pytest
import torch
import torch.distributed as dist
import torch_npu
from torch import nn
from torch.distributed.fsdp import FullyShardedDataParallel, fully_shard
from torch.nn.parallel import DistributedDataParallel

RANK, SIZE = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
OP = dist.ReduceOp
REDUCTIONS = {OP.SUM: torch.sum, OP.PRODUCT: torch.prod, OP.MAX: torch.amax, OP.MIN: torch.amin}
# torch-npu itself refuses to reduce others.
REDUCED = [torch.int8, torch.int16, torch.int32, torch.int64]
REDUCED += [torch.float16, torch.bfloat16, torch.float32]
MOVED = [*REDUCED, torch.float64, torch.bool, torch.uint8, torch.uint16, torch.uint32, torch.uint64]
MOVED += [torch.float8_e4m3fn, torch.float8_e5m2]


def everyones(dtype=torch.float32):
    """Small numbers, which every type holds. Rank r has row r, with a part for each rank."""
    generator = torch.Generator().manual_seed(1)
    return torch.randint(4, (SIZE, SIZE, 5), generator=generator).to(dtype)


def same(result, expected):
    assert result.dtype == expected.dtype
    assert torch.equal(result.cpu().view(torch.uint8), expected.contiguous().view(torch.uint8))


def blank(like):
    return torch.empty(like.shape, dtype=like.dtype, device="npu")


def reductions():
    for dtype in REDUCED:
        rows = everyones(dtype)
        for op, reference in REDUCTIONS.items():
            expected = reference(rows.double(), 0).to(dtype)
            dist.all_reduce(own := rows[RANK].npu(), op)
            same(own, expected)
            dist.reduce(own := rows[RANK].npu(), SIZE - 1, op)
            if RANK == SIZE - 1:
                same(own, expected)
            dist.reduce_scatter_tensor(part := blank(rows[0, 0]), rows[RANK].flatten().npu(), op)
            same(part, expected[RANK])
    dist.all_reduce(own := everyones()[RANK].npu(), OP.AVG)
    same(own, everyones().mean(0))
    dist.all_reduce(own := everyones(torch.bool)[RANK].npu(), OP.MIN)
    same(own, everyones(torch.bool).all(0))


def movements():
    for dtype in MOVED:
        rows = everyones(dtype)
        dist.broadcast(own := rows[RANK].npu(), 1)
        same(own, rows[1])
        dist.all_gather_into_tensor(whole := blank(rows), rows[RANK].npu())
        same(whole, rows)
        dist.all_to_all_single(column := blank(rows[0]), rows[RANK].npu())
        same(column, rows[:, RANK])
    rows = everyones()
    dist.all_gather(parts := [blank(row) for row in rows], rows[RANK].npu())
    same(torch.stack(parts), rows)
    dist.scatter(part := blank(rows[0, 0]), list(rows[0].npu()) if RANK == 0 else None)
    same(part, rows[0, RANK])
    dist.all_gather_object(names := [None] * SIZE, "rank " * RANK)
    assert names == ["rank " * rank for rank in range(SIZE)]
    # Each rank sends r + 1 elements to rank r.
    sent, expected = list(range(1, SIZE + 1)), torch.arange(SIZE).repeat_interleave(RANK + 1)
    own = torch.full([sum(sent)], RANK).npu()
    dist.all_to_all_single(received := blank(expected), own, [RANK + 1] * SIZE, sent)
    same(received, expected)
    # Rank r has r + 1 elements.
    uneven = [torch.full([rank + 1], float(rank)) for rank in range(SIZE)]
    dist.all_gather(parts := [blank(each) for each in uneven], uneven[RANK].npu())
    same(torch.cat(parts), torch.cat(uneven))
    dist.reduce_scatter(part := blank(uneven[RANK]), parts)
    same(part, uneven[RANK] * SIZE)
    dist.barrier()


def messages():
    rows = everyones()
    if RANK % 2 == 0:
        dist.send(rows[RANK].npu(), RANK + 1)
    else:
        dist.recv(received := blank(rows[0]), RANK - 1)
        same(received, rows[RANK - 1])
    received = blank(rows[0])
    ring = [
        dist.P2POp(dist.isend, rows[RANK].npu(), (RANK + 1) % SIZE),
        dist.P2POp(dist.irecv, received, (RANK - 1) % SIZE),
    ]
    for request in dist.batch_isend_irecv(ring):
        request.wait()
    same(received, rows[RANK - 1])


def subgroups():
    groups = [dist.new_group(range(first, SIZE, 2)) for first in (0, 1)]
    dist.all_reduce(own := everyones()[RANK].npu(), group=groups[RANK % 2])
    same(own, everyones()[RANK % 2 :: 2].sum(0))


def train(model, inputs, labels, steps):
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    for _ in range(steps):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(inputs), labels).backward()
        optimizer.step()


def expect_the_weights_of_one_process(wrap, weights_of, steps):
    torch.manual_seed(0)
    inputs, labels = torch.randn(32, 1, 8, 8), torch.randint(10, [32])
    layers = [nn.Conv2d(1, 3, 3), nn.Tanh(), nn.Flatten(), nn.Linear(108, 31), nn.Tanh()]
    alone = nn.Sequential(*layers, nn.Linear(31, 10))
    before = copy.deepcopy(alone)
    model = wrap(copy.deepcopy(alone).npu())
    train(alone, inputs, labels, steps)
    train(model, inputs.chunk(SIZE)[RANK].npu(), labels.chunk(SIZE)[RANK].npu(), steps)
    for weight, expected, initial in zip(
        weights_of(model), alone.parameters(), before.parameters(), strict=True
    ):
        torch.testing.assert_close(weight, expected, rtol=0, atol=1e-6)
        assert (expected - initial).abs().max() > 1e-4


def data_parallel():
    def wrap(model):
        # The first rank's weights must replace these.
        with torch.no_grad():
            model[0].weight += RANK
        return DistributedDataParallel(model, bucket_cap_mb=0.001)

    expect_the_weights_of_one_process(wrap, lambda model: [w.cpu() for w in model.parameters()], 10)


def sharded():
    def summoned(model):
        with FullyShardedDataParallel.summon_full_params(model):
            return [weight.cpu() for weight in model.parameters()]

    expect_the_weights_of_one_process(FullyShardedDataParallel, summoned, 2)
    expect_the_weights_of_one_process(
        fully_shard, lambda model: [w.full_tensor().cpu() for w in model.parameters()], 2
    )


def expect_failure(tensor, cause):
    """The error comes before the value does. PyTorch cannot shut down cleanly after it."""
    with pytest.raises(RuntimeError, match=cause):
        dist.all_reduce(tensor) or tensor.sum().item()
    print(f"rank {RANK} was told", flush=True)
    os._exit(0)


def mismatch():
    expect_failure(torch.ones(4 + RANK).npu(), r"rank 1 calls HcclAllReduce\(5 float32, sum\)")


def death():
    dist.barrier()
    if RANK == 1:
        os.kill(os.getpid(), signal.SIGKILL)
    expect_failure(torch.ones(4).npu(), "the connection to rank 1 has closed")


def without_gloo():
    expect_failure(torch.ones(4).npu(), "collectives need Gloo.*libgloo-dev")


if __name__ == "__main__":
    device = int(os.environ["LOCAL_RANK"]) + int(os.getenv("DEVICE_SHIFT", "0"))
    torch_npu.npu.set_device(device % torch.npu.device_count())
    dist.init_process_group("hccl")
    for name in sys.argv[1:]:
        globals()[name]()
    dist.destroy_process_group()
    print(f"rank {RANK} of {SIZE} is done", flush=True)
