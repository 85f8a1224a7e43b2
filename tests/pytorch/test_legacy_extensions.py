"""torch-npu's own functions that have only a legacy type, against their formulas."""

import pytest
import torch
import torch_npu
from torch.nn import functional
from torch.testing import assert_close


def on_npu(function, *arguments):
    return function(*(each.npu() if torch.is_tensor(each) else each for each in arguments))


def assert_same(actual, expected, **tolerances):
    assert_close(actual, expected, check_device=False, **tolerances)


def corners(*shape):
    low = torch.rand(*shape, 2) * 40
    return torch.cat([low, low + torch.rand(*shape, 2) * 20 + 1], -1)


def centres_and_sizes(boxes):
    return (boxes[..., :2] + boxes[..., 2:4]) / 2, boxes[..., 2:4] - boxes[..., :2]


def test_rotated_boxes_are_encoded_and_decoded():
    anchors, boxes = (torch.cat([corners(2, 7), torch.rand(2, 7, 1) * 120 - 60], -1) for _ in "ab")
    (centre, size), (own_centre, own_size) = map(centres_and_sizes, (anchors, boxes))
    turn = boxes[..., 4:].deg2rad().tan() - anchors[..., 4:].deg2rad().tan()
    weight = torch.tensor([1.0, 2, 3, 4, 5])
    expected = torch.cat([(own_centre - centre) / size, (own_size / size).log(), turn], -1) * weight
    anchors, boxes = anchors.mT.contiguous(), boxes.mT.contiguous()
    coded = on_npu(torch_npu.npu_rotated_box_encode, anchors, boxes, weight)
    assert_same(coded, expected.mT, rtol=1e-4, atol=1e-4)
    decoded = on_npu(torch_npu.npu_rotated_box_decode, anchors, coded, weight)
    assert_same(decoded, boxes, rtol=1e-4, atol=1e-3)


def test_yolo_boxes_are_encoded():
    anchors, boxes, strides = corners(9), corners(9), torch.randint(8, 64, (9,)).int()
    (centre, size), (own_centre, own_size) = map(centres_and_sizes, (anchors, boxes))
    places = ((own_centre - centre) / strides[:, None] + 0.5).clamp(1e-6, 1 - 1e-6)
    coded = on_npu(torch_npu.npu_yolo_boxes_encode, anchors, boxes, strides, False)
    assert_same(coded, torch.cat([places, (own_size / size).log()], 1))


def test_the_anchors_of_a_centres_cell_respond():
    boxes = torch.tensor([[0.0, 0, 6, 2], [8, 2, 14, 8]])
    expected = torch.zeros(3, 4, 2, dtype=torch.uint8)
    expected[0, 0] = expected[2, 2] = 1
    flags = on_npu(torch_npu.npu_anchor_response_flags, boxes, [3, 4], [4, 2], 2)
    assert_same(flags, expected.flatten())


@pytest.mark.parametrize("assigns_all", [True, False])
def test_positive_anchors_are_assigned(assigns_all):
    overlaps, responds = torch.randint(10, (5, 30)) / 10, torch.rand(30) < 0.7
    (best, boxes), (truths, anchors) = overlaps.max(0), overlaps.max(1)
    start = torch.full((30,), -1.0)
    expected = torch.where(responds & (best > 0.75), boxes + 1, start)
    for i in range(4):
        is_best = overlaps[i] == truths[i] if assigns_all else torch.arange(30) == anchors[i]
        expected[is_best & responds] = i + 1
    tensors = start, overlaps, responds.byte(), best, boxes.int(), truths, anchors.int()
    found = on_npu(torch_npu.npu_grid_assign_positive, *tensors, 4, 0.75, 0.0, assigns_all)
    assert_same(found, expected)


def test_a_later_range_is_filled_over_an_earlier_one():
    x = torch.randn(2, 3, 8)
    starts, ends = torch.tensor([[0, 2], [1, 7]]).int(), torch.tensor([[3, 4], [2, 7]]).int()
    expected = x.clone()
    expected[0, :, :3] = expected[1, :, 2:4] = 5
    expected[0, :, 1] = 6
    values = torch.tensor([5.0, 6])
    assert_same(on_npu(torch_npu.npu_masked_fill_range, x, starts, ends, values, 2), expected)


def test_blocks_of_channels_are_added():
    a, b = torch.randn(2, 2, 40, 3, 3)
    expected = functional.pad(a[:, 32:], (0, 0, 0, 0, 0, 8)) + b[:, 16:32]
    assert_same(on_npu(torch_npu.npu_stride_add, a, b, 2, 1, 1), expected)


@pytest.mark.parametrize(("mode", "step_size"), [(0, None), (1, 0.3)])
def test_berts_adam(mode, step_size):
    start, m, v, grad = torch.rand(4, 50)
    states = tuple(each.npu() for each in (start, m, v))
    numbers = 0.1, 0.9, 0.99, 1e-6, grad.npu(), 1.0, 4.0, 0.01, step_size, mode
    torch_npu.npu_bert_apply_adam(*numbers, out=states)
    m, v = m.lerp(grad / 4, 0.1), v.lerp((grad / 4) ** 2, 0.01)
    assert_same(states, (start * 0.999 - (step_size or 0.1) * m / (v.sqrt() + 1e-6), m, v))


def test_dropout_with_a_byte_mask():
    x = (torch.rand(100, 100) + 1).npu().requires_grad_()
    y = torch_npu.dropout_with_byte_mask(x, p=0.25, train=True)
    y.sum().backward()
    kept = y.detach().cpu() != 0
    assert 0.73 < kept.float().mean() < 0.77
    assert_same((y.detach(), x.grad), (x.detach().cpu() * kept / 0.75, kept / 0.75))


def test_dropout_of_the_softmax_of_a_sum():
    x, bias, weights = torch.randn(3, 2, 3, 32, 32)
    on_device = x.npu().requires_grad_()
    mask, softmax, out = torch_npu.npu_dropout_with_add_softmax(
        on_device, bias.npu(), 0.5, 0.25, -1
    )
    out.backward(weights.npu())
    expected = (bias + 0.5 * x.requires_grad_()).softmax(-1)
    dropped = expected * mask.cpu().view(x.shape) / 0.75
    dropped.backward(weights)
    assert_same((softmax, out, on_device.grad), (expected, dropped, x.grad))


def test_calibration_finds_the_scale_of_least_error():
    x = torch.randn(500)
    totals = torch.histc(x, 128).cumsum(0).int()
    search = 0.999999, 0.999999, 0.7, 1.25, 0.1, False
    scale, offset = on_npu(torch_npu.npu_ifmr, x, x.min()[None], x.max()[None], totals, *search)
    top = max(-x.min(), x.min().lerp(x.max(), 127 / 128))
    scales = (top * torch.linspace(0.7, 1.2, 6) / 127)[:, None]
    errors = ((x / scales).round().clamp(-128, 127) * scales - x).square().sum(1)
    assert_same((scale, offset), (scales[errors.argmin()], torch.zeros(1)))


def deformable_convolution(x, weight, offsets):
    """Of one group, tap by tap, by the hat function of each pixel."""
    shifts_x, shifts_y, factors = offsets.unflatten(1, (3, 3, 3)).unbind(1)
    taps, rows, columns = torch.arange(3), *(torch.arange(size) for size in offsets.shape[2:])
    ys = shifts_y + taps[:, None, None, None] + rows[:, None]
    xs = shifts_x + taps[:, None, None] + columns
    down, across = (
        (1 - (at[..., None] - torch.arange(size)).abs()).relu()
        for at, size in zip((ys, xs), x.shape[2:], strict=True)
    )
    samples = torch.einsum("nchw,nijrsh,nijrsw->ncijrs", x, down, across)
    return torch.einsum("ncijrs,nijrs,ocij->nors", samples, factors, weight)


def test_a_deformable_convolution_and_its_gradients():
    inputs = [torch.randn(shape) for shape in ((2, 4, 8, 9), (5, 4, 3, 3), (2, 27, 6, 7))]
    on_device = [each.npu().requires_grad_() for each in inputs]
    geometry = {"kernel_size": [3, 3], "stride": [1] * 4, "padding": [0] * 4}
    out, _ = torch_npu.npu_deformable_conv2d(*on_device, torch.zeros(5).npu(), **geometry)
    expected = deformable_convolution(*(each.requires_grad_() for each in inputs))
    weights = torch.randn(expected.shape)
    assert_same(
        (out, *torch.autograd.grad(out, on_device, weights.npu())),
        (expected, *torch.autograd.grad(expected, inputs, weights)),
        rtol=1e-4,
        atol=1e-4,
    )


def test_each_group_of_a_deformable_convolution_has_its_own_offsets():
    x, weight, offsets = torch.randn(1, 4, 5, 5), torch.randn(3, 4, 3, 3), torch.randn(1, 54, 3, 3)
    geometry = {"kernel_size": [3, 3], "stride": [1] * 4, "padding": [0] * 4}
    tensors = x.npu(), weight.npu(), offsets.npu(), None
    out, _ = torch_npu.npu_deformable_conv2d(*tensors, deformable_groups=2, **geometry)
    by_group = (each.flatten(1, 2) for each in offsets.unflatten(1, (3, 2, 9)).unbind(2))
    expected = sum(map(deformable_convolution, x.chunk(2, 1), weight.chunk(2, 1), by_group))
    assert_same(out, expected, rtol=1e-4, atol=1e-4)


def test_the_float_status_starts_clear():
    assert_same(torch_npu.npu_alloc_float_status(torch.ones(2).npu()), torch.zeros(8))
