"""The legacy operators and the private formats, as torch-npu uses them."""

import math
from pathlib import Path

import pytest
import torch
import torch_npu
from torch.testing import assert_close

TRAINING = Path(__file__).with_name("legacy_training.py")


@pytest.mark.parametrize(
    ("modes", "chip"),
    [("jit", ""), ("formats", ""), ("jit formats", ""), ("", "Ascend910A"), ("", "Ascend310P3")],
)
def test_example_models_train(script, modes, chip):
    finished = script(TRAINING, *modes.split(), FOOTHILL_SOC=chip)
    assert finished.stdout == "equal\n"


def test_the_checker_finds_nothing_in_that_training(script):
    finished = script(TRAINING, "jit", "formats", FOOTHILL_CHECK=1)
    assert (finished.returncode, finished.stdout) == (0, "equal\n")
    assert "error:" not in finished.stderr


FORMATS = """
import torch, torch_npu
torch.npu.config.allow_internal_format = True
shapes = {29: (19, 37), 3: (2, 19, 3, 5), 4: (18, 35, 3, 2), 32: (2, 19, 2, 3, 5)}
for number, shape in shapes.items():
    x = torch.randn(shape)
    blocked = torch_npu.npu_format_cast(x.npu(), number)
    assert torch_npu.get_npu_format(blocked) == number
    assert blocked.cpu().equal(x) and (blocked[1:] * 2).cpu().equal(x[1:] * 2)
x, weight = (torch.randint(-9, 9, shape, dtype=torch.int8) for shape in ((5, 70), (70, 40)))
nz = torch_npu.npu_format_cast(weight.npu(), 29)
product = torch_npu.npu_quant_matmul(x.npu(), nz, torch.ones(40).npu(), output_dtype=torch.float16)
assert product.cpu().equal((x.float() @ weight.float()).half())
for shape in (1, 16), (1, 8), (8, 1), (16, 1), (17, 5):
    x, weight = (torch.randint(-9, 9, each).half() for each in ((3, shape[1]), shape))
    nz = torch_npu.npu_format_cast(weight.npu(), 29)
    assert (x.npu() @ nz.T).cpu().equal(x @ weight.T), shape
    assert (x.npu()[:, :1].repeat(1, shape[0]) @ nz).cpu().equal(x[:, :1] * weight.sum(0)), shape
print("equal")
"""

JIT = """
import copy, torch, torch_npu
from torch.testing import assert_close
torch.npu.set_compile_mode(jit_compile=True)
torch.manual_seed(0)
def work(x, lstm):
    columns = torch.tensor([2, 0], device=x.device)
    seen = [x[:, columns], x[..., columns], x[x > 0], x[:0].prod(0)]
    # The wheel gives the result of `any` the input's dtype.
    seen += [x[0, 0].median(), x.any().bool(), (x * 0).any().bool()]
    x[:, columns] = 7
    x[x < 0] = -1
    lstm(x)[0].sum().backward()
    return [each.cpu() for each in (*seen, x, *(each.grad for each in lstm.parameters()))]
x, lstm = torch.randn(5, 3, 4), torch.nn.LSTM(4, 6)
assert_close(work(x.npu(), copy.deepcopy(lstm).npu()), work(x, lstm), rtol=1e-4, atol=1e-4)
print("equal")
"""


def test_example_indexing_and_an_lstm_under_jit(script):
    assert script("-c", JIT).stdout == "equal\n"


def test_example_rarer_layers_under_jit(script):
    assert script(TRAINING.with_name("legacy_layers.py")).stdout == "equal\n"


def test_example_formats_convert_and_are_computed_with(script):
    assert script("-c", FORMATS).stdout == "equal\n"


def boxes_of(count):
    corners = torch.rand(count, 2) * 20
    return torch.cat([corners, corners + 4 + torch.rand(count, 2) * 9], 1)


def shared_area(a, b):
    sides = torch.min(a[..., 2:], b[..., 2:]) - torch.max(a[..., :2], b[..., :2])
    return sides.clamp(min=0).prod(-1)


def iou_of(a, b):
    shared = shared_area(a, b)
    return shared / (shared_area(a, a) + shared_area(b, b) - shared)


def survivors(boxes, scores, threshold, least):
    kept = []
    for i in scores.argsort(descending=True).tolist():
        if scores[i] > least and all(iou_of(boxes[i], boxes[j]) <= threshold for j in kept):
            kept.append(i)
    return kept


def test_suppression():
    boxes, scores = boxes_of(60), torch.rand(60)
    kept = survivors(boxes, scores, 0.3, 0.2)
    limits = (torch.tensor(each).npu() for each in (0.3, 0.2))
    positions, count = torch_npu.npu_nms_v4(boxes.npu(), scores.npu(), 50, *limits)
    assert (positions.tolist(), count.item()) == (kept + [0] * (50 - len(kept)), len(kept))

    order = scores.argsort(descending=True)
    rows = torch.cat([boxes, scores[:, None]], 1)[order]
    mask = torch_npu.npu_nms_with_mask(rows.npu(), 0.3)[2].cpu()
    assert order[mask.bool()].tolist() == survivors(boxes, scores, 0.3, -1)

    # A quarter turn with the sizes swapped is the same box.
    sizes = (boxes[:, 2:] - boxes[:, :2]).flip(1)
    turned = torch.cat([(boxes[:, :2] + boxes[:, 2:]) / 2, sizes, torch.full((60, 1), 90.0)], 1)
    assert torch_npu.npu_nms_rotated(turned.npu(), scores.npu(), 0.3, 0.2)[0].tolist() == kept


def test_suppression_by_class():
    boxes, scores = boxes_of(30), torch.rand(30, 3)
    kept = [(i, c) for c in range(3) for i in survivors(boxes, scores[:, c], 0.3, 0.5)[:4]]
    rows, classes = zip(*sorted(kept, key=lambda each: -scores[each]), strict=True)
    given = boxes[None, :, None].npu(), scores[None].npu()
    *found, count = torch_npu.npu_batch_nms(*given, 0.5, 0.3, 4, 20)
    assert count.tolist() == [len(kept)]
    expected = boxes[rows, :], scores[rows, classes], torch.tensor(classes).float()
    for actual, wanted in zip(found, expected, strict=True):
        assert_close(actual[0, : len(kept)].cpu().float(), wanted, rtol=1e-3, atol=0)
        assert not actual[0, len(kept) :].any()


def test_a_square_and_its_eighth_turn_share_an_octagon():
    boxes = torch.tensor([[[5.0, 7, 2, 2, 0], [5, 7, 2, 2, 45]]]).npu()
    octagon = 8 * (math.sqrt(2) - 1)
    ratio = octagon / (8 - octagon)
    ious = torch_npu.npu_rotated_iou(boxes, boxes, False, 0, True, 0.0, 0.0)
    assert_close(ious.cpu(), torch.tensor([[[1, ratio], [ratio, 1]]]))
    areas = torch_npu.npu_rotated_overlaps(boxes, boxes, False)
    assert_close(areas.cpu(), torch.tensor([[[4, octagon], [octagon, 4]]]))


def test_a_rotated_box_of_negative_area_overlaps_nothing():
    boxes = torch.tensor([[[5.0, 7, 2, 2, 0], [5, 7, -2, 2, 0]]]).npu()
    assert torch_npu.npu_rotated_overlaps(boxes, boxes, False).tolist() == [[[4, 0], [0, 0]]]


@pytest.mark.parametrize("kind", ["giou", "diou"])
def test_overlap_losses_and_their_gradients(kind):
    leaves = [boxes_of(9).requires_grad_() for _ in "ab"]
    a, b = leaves
    hull = torch.cat([torch.min(a, b)[:, :2], torch.max(a, b)[:, 2:]], 1)
    if kind == "giou":
        union = shared_area(a, a) + shared_area(b, b) - shared_area(a, b)
        penalty = 1 - union / shared_area(hull, hull)
    else:
        apart = (a[:, :2] + a[:, 2:] - b[:, :2] - b[:, 2:]) / 2
        penalty = apart.square().sum(1) / (hull[:, 2:] - hull[:, :2]).square().sum(1)
    expected = iou_of(a, b) - penalty
    # The wheel's gradients are for boxes by their centres.
    given = (torch.cat([(x[:, :2] + x[:, 2:]) / 2, x[:, 2:] - x[:, :2]], 1).T.npu() for x in leaves)
    actual = getattr(torch_npu, f"npu_{kind}")(*given, True, False, 0).cpu().flatten()
    assert_close(actual, expected)
    assert_close(*(torch.autograd.grad(each.sin().sum(), leaves) for each in (actual, expected)))


@pytest.mark.parametrize("samples", [0, 2])
def test_roi_align_is_the_mean_of_bilinear_samples(samples):
    images = torch.randn(2, 3, 9, 11, requires_grad=True)
    rois = torch.tensor([[1, 2.0, 3, 18, 15]])
    # At half the scale, the region is 8 by 6 pixels, so each bin of 2 by 2 has two samples a side.
    ys, xs = torch.meshgrid(1.5 + torch.arange(6.0), 1 + torch.arange(8.0), indexing="ij")
    grid = torch.stack([xs / 5 - 1, ys / 4 - 1], -1)[None]
    sampled = torch.nn.functional.grid_sample(images[1:], grid, align_corners=True)
    expected = torch.nn.functional.avg_pool2d(sampled, 2)
    actual = torch_npu.npu_roi_align(images.detach().npu(), rois.npu(), 0.5, 3, 4, samples, 3)
    assert_close(actual.cpu(), expected)
    gradient = torch_npu.npu_roi_alignbk(actual, rois.npu(), images.shape, 4, 3, 0.5, samples, 3)
    assert_close(gradient.cpu(), torch.autograd.grad(expected, images, expected)[0])


def test_decoding_boxes_undoes_their_encoding():
    anchors, boxes = boxes_of(7).npu(), boxes_of(7).npu()
    coding = (0.1, 0.2, 0.3, 0.4, 0.1, 0.1, 0.2, 0.2)
    offsets = torch_npu.npu_bounding_box_encode(anchors, boxes, *coding)
    assert_close(
        offsets[0, 2].item(),
        (math.log((boxes[0, 2] - boxes[0, 0] + 1) / (anchors[0, 2] - anchors[0, 0] + 1)) - 0.3)
        / 0.2,
        rtol=1e-4,
        atol=1e-4,
    )
    decoded = torch_npu.npu_bounding_box_decode(anchors, offsets, *coding, (99, 99), 0.016)
    assert_close(decoded.cpu(), boxes.cpu(), rtol=1e-4, atol=1e-4)
