"""Each limit on formats, ranks and sizes: a call that meets it, and a near one that does not."""

import json
from dataclasses import dataclass, replace

import pytest

from harness.child import in_child
from harness.command import FINDINGS, output
from harness.execution import attempt
from pyacl import Device, Library, Scalar, Tensor
from pyacl.dtypes import (
    BFLOAT16,
    BOOL,
    COMPLEX64,
    FLOAT16,
    FLOAT32,
    INT8,
    INT16,
    INT32,
    INT64,
)
from test_chips import FAMILIES


def tensor(dtype, *shape):
    """Phase 1 reads no memory."""
    return Tensor(
        1 << 20, dtype, shape, format="ACL_FORMAT_NCHW" if len(shape) == 4 else "ACL_FORMAT_ND"
    )


def f16(*shape):
    return tensor(FLOAT16, *shape)


def f32(*shape):
    return tensor(FLOAT32, *shape)


def each(names, value):
    return dict.fromkeys(names.split(), value)


def product(name, mode):
    return name, each("self mat2 out", f32(2, 2)) | {"cubeMathType": mode}


def gelu_mul(half):
    return "GeluMul", {"input": f16(2, 2 * half), "approximate": "none", "out": f16(2, half)}


def transposed_product(depth):
    tensors = {"x1": f16(2, 3, depth), "x2": f16(2, depth, 16), "out": f16(3, 2, 16)}
    orders = each("permX1 permX2", [0, 1, 2]) | {"permY": [1, 0, 2]}
    return "TransposeBatchMatMul", tensors | orders | {"batchSplitFactor": 1}


def convolution(x, weight, out, name="Convolution", **others):
    ones, zeros = [1] * (len(x.shape) - 2), [0] * (len(x.shape) - 2)
    window = {"stride": ones, "dilation": ones, "padding": zeros, "outputPadding": zeros}
    tensors = {"input": x, "weight": weight, "out": out, "gradOutput": out}
    gradient = {"outputMask": [True, False, False], "gradInputOutOptional": x}
    return name, window | tensors | gradient | {"groups": 1} | others


def labelled(label, name="Convolution"):
    image = replace(f16(1, 1, 4, 4), format=f"ACL_FORMAT_{label}")
    return convolution(image, f16(1, 1, 1, 1), image, name)


def average_pooling(image, mode=1):
    window = {"kernelSize": [1, 1], "strides": [1, 1], "paddings": [0, 0]}
    return "AvgPool2d", window | each("self out", image) | {"cubeMathType": mode}


def max_pooling(name, dilation):
    shape = (1, 1, 8 - dilation, 8 - dilation)
    tensors = {"self": f32(1, 1, 8, 8), "out": f32(*shape), "indicesOut": tensor(INT32, *shape)}
    window = each("kernelSize kernelShape", [2, 2]) | each("stride strides", [1, 1])
    dilations = each("dilation dilations", [dilation] * 2)
    return name, tensors | window | dilations | {"padding": [0, 0], "pads": [0] * 4}


def training(batch=1, heads=1, queries=2, keys=2, size=16, value_size=None, mask=None, **others):
    out = f16(batch, heads, queries, value_size or size)
    query, key = f16(batch, heads, queries, size), f16(batch, heads, keys, size)
    value = f16(batch, heads, keys, value_size or size)
    return others.pop("name", "FlashAttentionScore"), {
        **each("query dqOut", query),
        **each("key dkOut", key),
        **each("value dvOut", value),
        **each("attentionOut attentionIn dy", out),
        **each("softmaxMax softmaxSum", f32(batch, heads, queries, 8)),
        **each("scaleValue keepProb", 1.0),
        **each("preTokens nextTokens", 2**31 - 1),
        "attenMaskOptional": mask and tensor(BOOL, *mask),
        "headNum": heads,
        "inputLayout": "BNSD",
        **others,
    }


def inference(batch=1, heads=1, queries=2, keys=2, size=16, value_size=None, **others):
    shared = others.get("numKeyValueHeads", heads)
    out = (queries, heads) if others.get("inputLayout") == "BNSD_BSND" else (heads, queries)
    return others.pop("name", "FusedInferAttentionScoreV2"), {
        "query": f16(batch, heads, queries, size),
        "key": [f16(batch, shared, keys, size)],
        "value": [f16(batch, shared, keys, value_size or size)],
        "attentionOut": f16(batch, *out, value_size or size),
        "numHeads": heads,
        "scaleValue": 1.0,
        "inputLayout": "BNSD",
        **others,
    }


def banded(side=2048, mode=3, **others):
    mask = {"attenMaskOptional": tensor(BOOL, side, side), "sparseMode": mode}
    return inference(name="FusedInferAttentionScoreV3", **mask, **others)


def rotation(x, angles=None, mode=0):
    tensors = each("x out", x) | each("cos sin", angles or x)
    return "RotaryPositionEmbedding", tensors | {"mode": mode}


def merging(parts=2, size=16):
    lists = {"lse": [f32(2)] * parts, "localOutputs": [f16(2, size)] * parts}
    return "AttentionUpdate", lists | {"out": f16(2, size)}


def rotation_in_place(size=64, layout=1, mode="half"):
    tensors = each("queryRef keyRef cos sin", f16(1, 1, 1, size))
    return "ApplyRotaryPosEmbV2", tensors | {"layout": layout, "rotaryMode": mode}


def rotation_by_table(size):
    tensors = each("queryIn keyIn cosSinCache queryOut keyOut", f16(2, size))
    return "RopeWithSinCosCacheV2", tensors | {"positions": tensor(INT64, 2), "headSize": size}


def interleaving(size):
    return "InterleaveRope", each("x cos sin out", f16(1, 1, 2, size))


def latent_cache(size=512, **others):
    tensors = each("cos sin kCacheRef kRopeOut", f16(1, 1, 1, 64))
    tensors |= each("ckvCacheRef ckvOut", f16(1, 1, 1, size))
    tensors |= {"kv": f16(1, 1, 1, size + 64), "gamma": f16(size), "index": tensor(INT64, 1, 1)}
    return "KvRmsNormRopeCache", tensors | others


def advance(queries):
    tensors = each("inputTokensRef inputPositionsRef seqLensRef slotMappingRef", tensor(INT64, 2))
    tensors |= {"sampledTokenIds": tensor(INT64, queries, 1), "blockTables": tensor(INT64, 2, 1)}
    return "AdvanceStep", tensors | {"numSeqs": 2, "numQueries": queries, "blockSize": 8}


def rms_norm(name, x, gamma=None):
    tensors = each("x x1 x2 yOut xOut", x) | {"rstdOut": f32(x.shape[0], 1)}
    return name, tensors | {"gamma": gamma or tensor(x.dtype, x.shape[1]), "epsilon": 1e-5}


def quantised(rows=1, depth=64, columns=16, dtype=FLOAT16, group=0, bias=None):
    return "WeightQuantBatchMatmulV2", {
        "x": tensor(dtype, rows, depth),
        "weight": tensor(INT8, depth, columns),
        "antiquantScale": tensor(dtype, depth // (group or depth), columns),
        "biasOptional": bias and tensor(bias, columns),
        "antiquantGroupSize": group,
        "yOut": tensor(dtype, rows, columns),
    }


def static_quant(scale):
    tensors = {"x": f16(2, 8), "scale": tensor(scale, 8), "yOut": tensor(INT8, 2, 8)}
    return "AscendQuantV3", tensors | {"roundMode": "round", "dstType": INT8, "axis": -1}


def dynamic_quant(mode):
    tensors = {"x": f16(8, 8), "yOut": tensor(INT8, 8, 8), "scaleOut": f32(8)}
    return "DynamicQuantV3", tensors | {"dstType": INT8, "isSymmetrical": True, "quantMode": mode}


def block_quant(columns):
    tensors = {"x": f16(2, 8), "yOut": tensor(INT8, 2, 8), "scaleOut": f32(2, 1)}
    modes = {"roundMode": "rint", "dstType": INT8, "rowBlockSize": 1, "colBlockSize": columns}
    return "DynamicBlockQuant", tensors | modes


def byte_product(depth=8, scale=FLOAT32, bias=INT32):
    operands = {"x1": tensor(INT8, 2, depth), "x2": tensor(INT8, depth, 8), "out": f16(2, 8)}
    return "QuantMatmulV5", operands | {
        "x2Scale": tensor(scale, 8),
        "biasOptional": tensor(bias, 8),
    }


def quantised_norm(scales):
    tensors = each("x1 x2 xOut", f16(2, 8)) | each("y1Out y2Out", tensor(INT8, 2, 8))
    return "AddRmsNormQuant", tensors | {"gamma": f16(8), "scales1": tensor(scales, 8), "axis": -1}


def resize(name, size, resized):
    source, target = f32(1, 1, size, 4), f32(1, 1, resized, 4)
    sizes = {"outputSize": [resized, 4], "inputSize": list(source.shape)}
    if name.endswith("AA"):
        return name, sizes | {"self": source, "out": target}
    return name, sizes | {"gradOutput": target, "out": source}


def addcmul(*first):
    operands = {"tensor1": tensor(INT64, 1, 2, 1), "tensor2": tensor(INT64, 1, 1, 2)}
    ends = {"self": tensor(INT64, *first), "out": tensor(INT64, 2, 2, 2)}
    return "Addcmul", operands | ends | {"value": Scalar.of(INT64, 1)}


def ctc_loss(length):
    tensors = {"logProbs": f32(4, 2, 3), "targets": tensor(INT64, 2, 1)}
    results = {"negLogLikelihoodOut": f32(2), "logAlphaOut": f32(2, 4, 3)}
    return "CtcLoss", tensors | results | {"inputLengths": [4, 4], "targetLengths": [1, length]}


def group_norm(eps):
    sizes = {"N": 1, "C": 4, "HxW": 2, "group": 2, "eps": eps}
    return "GroupNorm", sizes | each("self out", f32(1, 4, 2)) | each("meanOut rstdOut", f32(1, 2))


def margin_loss(rows):
    tensors = each("self isTargetOut", f32(rows, 2)) | {"target": tensor(INT64, rows, 2)}
    return "MultilabelMarginLoss", tensors | {"reduction": 1, "out": f32()}


def unpooling(*size):
    tensors = {"self": f32(1, 1, 2, 2), "indices": tensor(INT64, 1, 1, 2, 2)}
    return "MaxUnpool2d", tensors | {"outputSize": size, "out": f32(1, 1, *size)}


def repeat(*counts):
    return "Repeat", {"self": f32(*[1] * 5), "repeats": counts, "out": f32(*counts)}


def spread(name, correction):
    return name, {"self": f32(4), "dim": [0], "correction": correction, "out": f32()}


def selection(rank):
    shape = [1] * rank
    return "SWhere", each("self other out", f32(*shape)) | {"condition": tensor(BOOL, *shape)}


def swiglu(rows, columns):
    return "SwiGlu", {"x": f16(rows, columns), "dim": -1, "out": f16(rows, columns // 2)}


def update(*indices):
    tensors = {"indices": tensor(INT64, *indices), "updates": f32(*indices[:-1], 2)}
    return "ScatterNdUpdate", tensors | {"dataRef": f32(3, 2)}


def seeded(offset):
    words = each("seedTensor offsetTensor", tensor(INT64, 1))
    return "InplaceRandomWithoutFromToTensor", words | {"selfRef": f32(2), "offset": offset}


def copy(rank):
    return "InplaceCopy", {"selfRef": tensor(INT16, *[2] * rank), "src": f32(*[2] * rank)}


def renorm(limit):
    tensors = {"selfRef": f32(2, 4), "indices": tensor(INT64, 1)}
    return "EmbeddingRenorm", tensors | {"maxNorm": limit, "normType": 2.0}


def polar(*angle):
    return "Polar", {"abs": f32(2, 3), "angle": f32(*angle), "out": tensor(COMPLEX64, 2, 3)}


def addcdiv(scalars):
    return "ForeachAddcdivScalarList", each("x1 x2 x3 out", [f16(2)]) | {"scalars": scalars}


def cube(rank):
    return "Matmul", each("self mat2 out", f16(*[2] * rank))


def grouped(groups):
    image = f16(1, 4, 3, 3, 3)
    return convolution(image, f16(4, 4 // groups, 1, 1, 1), image, groups=groups)


def transposed(kernel):
    return convolution(f16(1, 1, 4), f16(1, 1, kernel), f16(1, 1, kernel + 3), transposed=True)


def masked(*mask, **others):
    return training(batch=2, heads=2, queries=4, keys=4, mask=mask, **others)


def gating(name, experts, k):
    chosen = {"yOut": f32(1, k)} | each("expertIdxOut rowIdxOut", tensor(INT32, 1, k))
    return name, chosen | {"x": f32(1, experts), "k": k, "kGroup": 1, "groupCount": 1}


def routed(experts):
    pairs = {"expertIdx": tensor(INT32, 1, 1), "expandedRowIdxOut": tensor(INT32, 1)}
    rows = each("x expandedXOut", f16(1, 8))
    return "MoeInitRoutingV3", pairs | rows | {"expertNum": experts, "quantMode": -1}


def counted(experts):
    tensors = {"sortedExperts": tensor(INT32, 1), "out": tensor(INT32, experts)}
    return "MoeComputeExpertTokens", tensors | {"numExperts": experts}


def rerouted(count_type):
    tensors = each("tokens permuteTokensOut", f16(1, 8))
    tensors |= each("permuteTokenIdxOut expertTokenNumOut", tensor(INT32, 1))
    counts = {"expertTokenNumPerRank": tensor(INT32, 1, 1), "expertTokenNumType": count_type}
    return "MoeReRouting", tensors | counts


def permuted(k):
    indices = {"indices": tensor(INT32, 1, k), "sortedIndicesOut": tensor(INT32, k)}
    return "MoeTokenPermute", indices | {"tokens": f16(1, 8), "permuteTokensOut": f16(k, 8)}


def listed_weights(count):
    return "GroupedMatmul", each("x weight out", [f16(2, 2)] * count)


def expert_product(groups=2, dtype=FLOAT16, out=FLOAT16, list_type=0, activation=0):
    return "GroupedMatmulV5", {
        "x": [tensor(dtype, 4, 8)],
        "weight": [tensor(dtype, groups, 8, 8)],
        "groupListOptional": tensor(INT64, groups, *[2] * (list_type == 2)),
        "splitItem": 3,
        "groupListType": list_type,
        "actType": activation,
        "out": [tensor(out, 4, 8)],
    }


def ffn(dtype, activation, mode=0):
    first = tensor(dtype, 8, 16 if activation.endswith("glu") else 8)
    modes = {"activation": activation, "innerPrecise": mode}
    return "FFNV2", each("x weight2 out", tensor(dtype, 8, 8)) | {"weight1": first} | modes


def two_layers(name, gates, dropout):
    state, sequences = f32(2, 1, 2), f32(1, 1, 2)
    return name, each("input out", sequences) | each("hyOut cyOut", state) | {
        "params": [f32(2 * gates, 2)] * 4,
        "hx": [state] * 2 if name == "LSTM" else state,
        "numLayers": 2,
        "dropout": dropout,
        "train": True,
    }


@dataclass(frozen=True)
class Limit:
    words: str
    """A part of its description."""
    meeting: tuple
    near: tuple
    family: str = "Ascend910B"
    status: int | None = None
    """If it is refused."""


BAD = 161002
P310 = "Ascend310P"
LIMITS = [
    Limit("cubeMathType 0", product("Matmul", 0), product("Matmul", 1), P310, BAD),
    Limit("cubeMathType 0", product("Mm", 0), product("Mm", 1), P310),
    Limit("cubeMathType 0", *(average_pooling(f32(1, 1, 4, 4), n) for n in (0, 1)), P310),
    Limit("6 dimensions", cube(7), cube(6)),
    Limit("dropout between", *(two_layers("LSTM", 4, each) for each in (0.5, 0.0))),
    Limit("dropout between", *(two_layers("GRU", 3, each) for each in (0.5, 0.0))),
    Limit("50 tensors", *(("ForeachSqrt", each("x out", [f32(2)] * n)) for n in (51, 50))),
    Limit("not the lists'", addcdiv(f32(1)), addcdiv(f16(1))),
    Limit("3-D convolution", grouped(2), grouped(4), status=BAD),
    Limit("longer than 255", transposed(256), transposed(255)),
    Limit("FORMAT_ND", labelled("ND"), labelled("NCHW")),
    Limit("FORMAT_ND", *(labelled(label, "ConvolutionBackward") for label in ("ND", "NCHW"))),
    Limit(
        "image labelled",
        average_pooling(replace(f16(1, 1, 4, 4), format="ACL_FORMAT_ND")),
        average_pooling(f16(1, 1, 4, 4)),
    ),
    Limit("dilation", *(max_pooling("MaxPool", n) for n in (2, 1))),
    Limit("dilation", *(max_pooling("MaxPool2dWithIndices", n) for n in (2, 1))),
    Limit("output plane", unpooling(1, 3), unpooling(2, 2)),
    Limit("mask whose shape", masked(2, 1, 1, 4), masked(2, 1, 4, 4), status=561103),
    Limit("mask whose shape", masked(1, 4), masked(4, 4), "Ascend910_93", 561103),
    Limit(
        "mask whose shape",
        masked(2, 1, 1, 4, name="FlashAttentionScoreGrad"),
        masked(2, 2, 4, 4, name="FlashAttentionScoreGrad"),
    ),
    Limit("triangle", masked(4, 4, sparseMode=2), masked(2048, 2048, sparseMode=2)),
    Limit("than 768", training(size=784), training(size=768), status=BAD),
    Limit("than 768", training(size=784), training(size=768), "Ascend910_93"),
    Limit("value heads", training(value_size=32), training(value_size=8), status=BAD),
    Limit("2048 heads", training(heads=2049), training(heads=2048)),
    Limit("2^20", training(keys=2**20 + 1), training(keys=2**20)),
    Limit("than 512", inference(size=528), inference(size=512), status=BAD),
    Limit("mask of one's own", banded(side=2), banded()),
    Limit("said to have no effect", *(banded(mode=4, queries=n) for n in (1, 2))),
    Limit("256 heads", inference(heads=257), inference(heads=256), status=BAD),
    Limit("batch", inference(batch=65537), inference(batch=65536), status=BAD),
    Limit("each key head", *(inference(heads=n, numKeyValueHeads=1) for n in (65, 64))),
    Limit("multiple of 16", inference(size=20), inference(size=32)),
    Limit("different head sizes", inference(value_size=32), inference()),
    Limit("innerPrecise", *(inference(queries=n, innerPrecise=2) for n in (1, 2))),
    Limit("BNSD_BSND", *(inference(queries=n, inputLayout="BNSD_BSND") for n in (1, 2))),
    Limit("262144 keys", *(inference(queries=1, keys=n) for n in (262145, 262144))),
    Limit("pseShift", *(inference(heads=2, pseShiftOptional=f16(1, n, 2, 2)) for n in (1, 2))),
    Limit("above 896", rotation(f16(1, 1, 1, 898)), rotation(f16(1, 1, 1, 896)), status=BAD),
    Limit("neither 3 nor 4", rotation(f16(4, 16)), rotation(f16(1, 4, 16)), status=BAD),
    Limit("x's rank", *(rotation(f16(1, 2, 4, 16), f16(*n, 4, 16)) for n in ((), (1, 1)))),
    Limit("interleaved", *(rotation(f16(2, 4, 2, 16), f16(n, 4, 1, 16), 1) for n in (2, 1))),
    Limit("cos and sin", *(rotation(f16(1, 2, 1, 16), t(1, 2, 1, 16)) for t in (f32, f16))),
    Limit("gamma", *(rms_norm("AddRmsNorm", f16(2, 32), t(32)) for t in (f32, f16)), status=BAD),
    Limit("empty input", *(rms_norm("AddRmsNorm", f16(n, 32)) for n in (0, 1))),
    Limit("gamma", *(rms_norm("RmsNorm", f16(2, 32), t(32)) for t in (f32, f16)), P310, BAD),
    Limit("32 bytes", *(rms_norm("RmsNorm", f32(2, n)) for n in (7, 8)), P310, BAD),
    Limit("eps of 0", group_norm(0.0), group_norm(1e-5)),
    Limit("above 65535", quantised(columns=65536), quantised(columns=65535), status=BAD),
    Limit("empty operand", quantised(rows=0), quantised(), status=BAD),
    Limit("bias", *(quantised(dtype=BFLOAT16, bias=t) for t in (BFLOAT16, FLOAT32)), status=BAD),
    Limit("spans all", quantised(group=64), quantised(group=32)),
    Limit("shrinking", *(resize("UpsampleBicubic2dAA", n, 1) for n in (51, 50))),
    Limit("shrinking", *(resize("UpsampleBilinear2dAA", n, 1) for n in (51, 50))),
    Limit("above 33", *(resize("UpsampleBicubic2dAAGrad", 1, n) for n in (34, 33))),
    Limit("above 8192", *(resize("UpsampleBicubic2dAAGrad", 4096, n) for n in (8193, 8192))),
    Limit("enlarging", *(resize("UpsampleBilinear2dAABackward", 1, n) for n in (51, 49))),
    Limit("all three", addcmul(2, 1, 1), addcmul(2, 2, 2)),
    Limit("empty target", ctc_loss(0), ctc_loss(1)),
    Limit("100000", margin_loss(50001), margin_loss(50000)),
    Limit("maxNorm", renorm(-1.0), renorm(1.0)),
    Limit("int16 copy", copy(6), copy(5)),
    Limit("different ranks", polar(3), polar(1, 3)),
    Limit("repeating", repeat(1, 2, 2, 2, 2), repeat(2, 2, 1, 2, 2)),
    Limit("8 dimensions", selection(8), selection(7)),
    Limit("one dimension", update(1), update(1, 1), status=BAD),
    Limit("scale of another dtype", static_quant(FLOAT32), static_quant(FLOAT16)),
    Limit("not per token", dynamic_quant("perchannel"), dynamic_quant("pertoken")),
    Limit("1 by 128", block_quant(64), block_quant(128), status=BAD),
    Limit("last dimension is above", byte_product(65536), byte_product(65535), status=BAD),
    Limit("bfloat16 scale", byte_product(scale=BFLOAT16), byte_product()),
    Limit("float bias", byte_product(bias=FLOAT32), byte_product()),
    Limit("scales that are not", quantised_norm(BFLOAT16), quantised_norm(FLOAT32)),
    Limit("correction", spread("Std", 2**31), spread("Std", 1)),
    Limit("correction", spread("VarCorrection", 2**31), spread("VarCorrection", 1)),
    Limit("empty input", swiglu(0, 32), swiglu(1, 32)),
    Limit("multiple of 32", swiglu(2, 48), swiglu(2, 64), P310),
    Limit("multiple of 4", seeded(2), seeded(4), "Ascend950", BAD),
    Limit("16 parts", merging(parts=17), merging(parts=16), status=BAD),
    Limit("multiple of 8", merging(size=12), merging(size=8), status=BAD),
    Limit("mode 2 or 3", *(rotation(f16(1, 2, 1, 16), mode=mode) for mode in (2, 0))),
    Limit("neither 64 nor 128", rotation_in_place(32), rotation_in_place(64), status=BAD),
    Limit("SBND or BNSD", rotation_in_place(layout=2), rotation_in_place()),
    Limit("other than half", rotation_in_place(mode="quarter"), rotation_in_place()),
    Limit("multiple of 64 bytes", rotation_by_table(16), rotation_by_table(32)),
    Limit("other than 64", interleaving(32), interleaving(64), status=BAD),
    Limit("512 normalised", latent_cache(256), latent_cache()),
    Limit("isOutputKv", latent_cache(isOutputKv=True), latent_cache()),
    Limit("sequence of padding", advance(2), advance(1)),
    Limit("longer than 1024", gelu_mul(513), gelu_mul(512)),
    Limit("no multiple of 16", transposed_product(24), transposed_product(32)),
    Limit("2048 experts", *(gating("MoeGatingTopK", n, 1) for n in (2049, 2048)), status=BAD),
    Limit("above 1024", *(gating("MoeGatingTopKSoftmax", k, k) for k in (1025, 1024)), status=BAD),
    Limit("above 10240", routed(10241), routed(10240), status=BAD),
    Limit("2048 experts", counted(2049), counted(2048), status=BAD),
    Limit("cumulative counts", rerouted(0), rerouted(1), status=BAD),
    Limit("512 experts", permuted(513), permuted(512), status=BAD),
    Limit("128 weights", listed_weights(129), listed_weights(128), status=BAD),
    Limit("1024 groups", expert_product(1025), expert_product(1024), status=BAD),
    Limit("an activation", expert_product(activation=1), expert_product()),
    Limit("groupListType 2", *(expert_product(list_type=n) for n in (2, 1)), status=BAD),
    Limit("int8 product", *(expert_product(dtype=INT8, out=t) for t in (FLOAT16, INT32))),
    Limit("gated", ffn(BFLOAT16, "swiglu"), ffn(FLOAT16, "swiglu"), status=BAD),
    Limit("innerPrecise 1", ffn(BFLOAT16, "relu", 1), ffn(BFLOAT16, "relu"), status=BAD),
]


def plan_each(calls, report):
    """For each call, phase 1's error and the messages of its findings."""
    results = []
    with Device(Library()) as device, report.open() as findings:
        for name, given in calls:
            parameters = device.library.headers.operator_parameters(name)
            values = [given.get(p.name, None if "*" in p.type else 0) for p in parameters]
            # The checker tells findings apart by their lines, so each call gets its own.
            code = compile("attempt(lambda: call.plan().destroy())", str(len(results)), "eval")
            with device.prepare(name, *values) as call:
                error = eval(code, {"attempt": attempt, "call": call})
            results.append((error, [json.loads(line) for line in findings.readlines()]))
    return results


def outcomes(folder, calls, family):
    report = folder / "findings"
    report.write_text("")
    settings = {"FOOTHILL_SOC": family, "FOOTHILL_CHECK": "1", "FOOTHILL_CHECK_JSON": str(report)}
    return in_child(settings, plan_each, calls, report, status=FINDINGS if family else 0)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    found = {}
    for family in sorted({limit.family for limit in LIMITS}):
        numbers = [n for n, limit in enumerate(LIMITS) if limit.family == family]
        calls = [call for n in numbers for call in (LIMITS[n].meeting, LIMITS[n].near)]
        made = outcomes(tmp_path_factory.mktemp("limits"), calls, family)
        found |= dict(zip(numbers, zip(made[::2], made[1::2], strict=True), strict=True))
    return found


@pytest.mark.parametrize("number", range(len(LIMITS)), ids=[each.words for each in LIMITS])
def test_a_limit(results, number):
    limit = LIMITS[number]
    (error, findings), near = results[number]
    assert (error and error.status) == limit.status, error
    (finding,) = findings
    assert (finding["id"], finding["level"]) == ("chip-limit", "error" if error else "warning")
    assert limit.words in finding["message"]
    assert near == (None, [])


def test_every_limit_is_tested(results):
    seen = " ".join(finding["message"] for (_, found), _ in results.values() for finding in found)
    for family in FAMILIES:
        for operator in json.loads(output("ops", "--soc", family, "--json"))["operators"]:
            for rule in operator["rules"]:
                assert rule.get("what", "") in seen, operator["name"]


def test_without_a_chip_a_refusal_is_a_warning(tmp_path):
    refused = [each for each in LIMITS if each.status and each.family == "Ascend910B"]
    made = outcomes(tmp_path, [each.meeting for each in refused], "")
    for limit, (error, (finding,)) in zip(refused, made, strict=True):
        assert (error, finding["level"]) == (None, "warning")
        assert "Ascend910B3 refuses" in finding["message"]
        assert limit.words in finding["message"]
