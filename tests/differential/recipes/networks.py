"""Small networks with the structure of published ones, written as their authors write them."""

import paddle
import paddle.nn.functional as F
from paddle import nn

from recipes import evaluated


def unit(x, channels, window=1, stride=1, groups=1, activation=F.silu):
    x = nn.Conv2D(x.shape[1], channels, window, stride, window // 2, groups=groups)(x)
    return activation(evaluated(nn.BatchNorm2D(channels))(x))


def picture(d, multiple):
    """An image whose sides are multiples of the network's stride."""
    sides = [d.size(2, 4).times(multiple) for _ in range(2)]
    return d.x(d.size(1, 2), 3, *sides)


def tokens_of(x):
    return x.flatten(2).transpose([0, 2, 1])


def as_image(tokens, like):
    shape = paddle.shape(like)
    return tokens.transpose([0, 2, 1]).reshape([shape[0], tokens.shape[2], shape[2], shape[3]])


def cell_centres(x):
    shape = paddle.shape(x)
    rows, columns = (paddle.arange(shape[n]).astype("float32") + 0.5 for n in (2, 3))
    return paddle.stack(paddle.meshgrid(rows, columns)[::-1], -1).reshape([1, -1, 2])


def self_attention(x, heads, mask=None):
    width = x.shape[-1]
    qkv = nn.Linear(width, 3 * width)(x).reshape([0, 0, 3, heads, width // heads])
    q, k, v = (qkv.transpose([2, 0, 3, 1, 4])[n] for n in range(3))
    scores = (q * (width // heads) ** -0.5).matmul(k.transpose([0, 1, 3, 2]))
    weights = F.softmax(scores if mask is None else scores + mask)
    return nn.Linear(width, width)(weights.matmul(v).transpose([0, 2, 1, 3]).reshape([0, 0, width]))


def mixer(x, mask=None):
    width = x.shape[-1]
    x = x + self_attention(nn.LayerNorm(width)(x), 2, mask)
    return x + nn.Linear(2 * width, width)(
        F.gelu(nn.Linear(width, 2 * width)(nn.LayerNorm(width)(x)))
    )


def yolo(d):
    def split_stage(x):
        parts = paddle.split(unit(x, 16), 2, 1)
        return unit(paddle.concat([*parts, parts[1] + unit(unit(parts[1], 8, 3), 8, 3)], 1), 16)

    x = picture(d, 8)
    x = paddle.concat([x[:, :, row::2, column::2] for row in (0, 1) for column in (0, 1)], 1)
    fine = split_stage(unit(x, 16, 3, 2))
    pyramid = [split_stage(unit(fine, 16, 3, 2))]
    for _ in range(3):
        pyramid.append(F.max_pool2d(pyramid[-1], 5, 1, 2))
    coarse = unit(paddle.concat(pyramid, 1), 16)
    fine = split_stage(paddle.concat([F.interpolate(coarse, scale_factor=2), fine], 1))
    boxes, scores = [], []
    for level, stride in ((fine, 4), (coarse, 8)):
        bins = nn.Conv2D(16, 32, 1)(level).reshape([0, 4, 8, -1]).transpose([0, 3, 1, 2])
        near, far = paddle.split(F.softmax(bins) @ paddle.arange(8, dtype="float32"), 2, -1)
        centres = cell_centres(level)
        boxes.append(paddle.concat([centres - near, centres + far], -1) * stride)
        scores.append(F.sigmoid(nn.Conv2D(16, 5, 1)(level)).flatten(2))
    return paddle.concat(boxes, 1), paddle.concat(scores, -1)


def detection_transformer(d):
    heads, queries, points = 2, 6, 3
    fine = unit(unit(picture(d, 8), 8, 3, 2, activation=F.relu), 16, 3, 2)
    coarse = unit(F.avg_pool2d(fine, 2, 2, ceil_mode=True), 16)
    angles = (cell_centres(coarse).unsqueeze(-1) / 100 ** (paddle.arange(4.0) / 4)).flatten(2)
    encoder = evaluated(nn.TransformerEncoderLayer(16, heads, 32, activation="gelu"))
    coarse = as_image(
        encoder(tokens_of(coarse) + paddle.concat([angles.sin(), angles.cos()], -1)), coarse
    )
    levels = [fine + F.interpolate(coarse, scale_factor=2.0), coarse]
    memory = paddle.concat(list(map(tokens_of, levels)), 1)
    _, best = paddle.topk(nn.Linear(16, 4)(memory).max(-1), queries, 1)
    batch = paddle.arange(paddle.shape(memory)[0], dtype="int64").unsqueeze(-1).tile([1, queries])
    target = paddle.gather_nd(memory, paddle.stack([batch, best], -1))
    anchors = F.sigmoid(nn.Linear(16, 4)(target))
    for level in levels:
        moves = nn.Linear(16, heads * points * 2)(target).reshape([0, queries, heads, points, 2])
        places = anchors[:, :, None, None, :2] + moves / points * anchors[:, :, None, None, 2:]
        grid = (2 * places - 1).transpose([0, 2, 1, 3, 4]).flatten(0, 1)
        shape = paddle.shape(level)
        read = F.grid_sample(level.reshape([-1, 8, shape[2], shape[3]]), grid, align_corners=False)
        weights = F.softmax(
            nn.Linear(16, heads * points)(target).reshape([0, queries, heads, points])
        )
        mixed = (read * weights.transpose([0, 2, 1, 3]).reshape([-1, 1, queries, points])).sum(-1)
        target = mixer(target + mixed.reshape([-1, 16, queries]).transpose([0, 2, 1]))
    logit = paddle.log(anchors.clip(min=1e-5) / (1 - anchors).clip(min=1e-5))
    scores, chosen = paddle.topk(F.sigmoid(nn.Linear(16, 4)(target)).flatten(1), queries)
    boxes = F.sigmoid(nn.Linear(16, 4)(target) + logit)
    return scores, chosen % 4, paddle.gather_nd(boxes, paddle.stack([batch, chosen // 4], -1))


def text_recognizer(d):
    x = unit(unit(d.x(d.size(1, 3), 3, 16, 40), 8, 3, 2, activation=F.gelu), 16, 3, 2)
    places = paddle.arange(40)
    far = (places.unsqueeze(0) % 10 - places.unsqueeze(1) % 10).abs() > 2
    local = paddle.where(far, paddle.full([40, 40], -float("inf")), paddle.zeros([40, 40]))
    x = mixer(tokens_of(x) + paddle.create_parameter([1, 40, 16], "float32"), local)
    x = nn.Conv2D(16, 24, 3, (2, 1), 1)(x.transpose([0, 2, 1]).reshape([0, 16, 4, 10]))
    x = mixer(nn.LayerNorm(24)(tokens_of(x))).transpose([0, 2, 1]).reshape([0, 24, 2, 10])
    x = F.hardswish(nn.Conv2D(24, 16, 1)(F.adaptive_avg_pool2d(x, [1, 8])))
    return F.softmax(nn.Linear(16, 11)(x.squeeze(2).transpose([0, 2, 1])), 2)


def latent_decoder(d):
    def normalized(x, channels):
        return nn.Conv2D(x.shape[1], channels, 3, padding=1)(
            F.silu(nn.GroupNorm(4, x.shape[1], 1e-6)(x))
        )

    x = nn.Conv2D(4, 16, 3, padding=1)(d.x(d.size(1, 2), 4, d.size(), d.size()) / 0.18215)
    x = x + as_image(self_attention(tokens_of(nn.GroupNorm(4, 16)(x)), 1), x)
    for channels in (16, 8):
        x = nn.Conv2D(16, channels, 1)(x) + normalized(normalized(x, channels), channels)
        x = nn.Conv2D(channels, channels, 3, padding=1)(F.interpolate(x, scale_factor=2.0))
    return (normalized(x, 3) / 2 + 0.5).clip(0, 1).transpose([0, 2, 3, 1])


def segmenter(d):
    x = d.x(d.size(1, 2), 3, d.size(17, 40), d.size(17, 40))
    fine = unit(x, 8, 3, 2, activation=F.relu)
    coarse = nn.Conv2D(8, 8, 3, padding=2, dilation=2)(unit(fine, 8, 3, 2, groups=8))
    pooled = [unit(F.adaptive_avg_pool2d(coarse, bins), 4) for bins in (1, 2, 3, 6)]
    size = paddle.shape(fine)[2:]
    parts = [
        F.interpolate(part, size, mode="bilinear", align_corners=d.flag())
        for part in (coarse, *pooled)
    ]
    context = paddle.concat(parts, 1)
    gate = F.sigmoid(unit(paddle.concat([context.mean(1, True), context.max(1, True)], 1), 1, 3))
    logits = nn.Conv2DTranspose(32, 5, 2, 2)(paddle.concat([context * gate, fine], 1))
    return F.interpolate(logits, paddle.shape(x)[2:], mode="bilinear")


def video_classifier(d):
    clips = d.x(d.size(1, 2), 4, 3, side := d.size(12, 20), side)
    shape = paddle.shape(clips)
    frames = unit(clips.reshape([-1, 3, shape[3], shape[4]]), 16, 3, 2)
    frames = frames + unit(F.temporal_shift(frames, 4, 0.125), 16, 3)
    flat = F.adaptive_avg_pool2d(frames, 1).reshape([-1, 4, 16])
    fast = F.relu(
        nn.Conv3D(3, 4, (3, 5, 5), (1, 2, 2), (1, 2, 2))(clips.transpose([0, 2, 1, 3, 4]))
    )
    fast = F.max_pool3d(evaluated(nn.BatchNorm3D(4))(fast), (1, 3, 3), (1, 2, 2), (0, 1, 1))
    slow = F.adaptive_avg_pool3d(nn.Conv3D(4, 8, (3, 1, 1), (2, 1, 1), (1, 0, 0))(fast), 1)
    return nn.Linear(24, 7)(paddle.concat([mixer(flat).mean(1), slow.flatten(1)], 1))


def forecaster(d):
    series = d.x(d.size(1, 3), 24, 3)
    mean, spread = series.mean(1, True), (series.var(1, False, True) + 1e-5).sqrt()
    x = ((series - mean) / spread).transpose([0, 2, 1])
    trend = F.avg_pool1d(F.pad(x, [2, 2], "replicate", data_format="NCL"), 5, 1)
    causal = nn.Conv1D(3, 8, 3, padding=4, dilation=2)(x - trend)[:, :, :-4]
    states, _ = nn.LSTM(8, 8, direction="bidirect")(causal.transpose([0, 2, 1]))
    patches = paddle.stack([x[..., start : start + 8] for start in range(0, 17, 4)], 2)
    encoded = mixer(nn.Linear(8, 8)(patches.flatten(0, 1))).reshape([-1, 3, 40])
    periods = paddle.abs(paddle.fft.rfft(x))
    future = nn.Linear(40 + 24 + 13, 6)(paddle.concat([encoded, trend, periods], -1))
    return (future.transpose([0, 2, 1]) + nn.Linear(16, 3)(states[:, -6:])) * spread + mean


RECIPES = {
    recipe.__name__: recipe
    for recipe in (
        yolo,
        detection_transformer,
        text_recognizer,
        latent_decoder,
        segmenter,
        video_classifier,
        forecaster,
    )
}
