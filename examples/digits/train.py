"""Made the model in this folder. It needs paddlepaddle 3.3.1 and Pillow, and half a minute.

A small convolutional network learns to read digits that this script draws at random sizes, places
and angles. It takes 28x28 pictures of dark ink on light paper, with values from 0 to 1, and gives
the probability of each digit.
"""

from pathlib import Path

import numpy as np
import paddle
from paddle import nn
from PIL import Image, ImageDraw, ImageFont

HERE = Path(__file__).parent
STEPS, BATCH = 800, 64
FONTS = [ImageFont.load_default(size) for size in range(16, 29)]


def draw(rng, digit):
    ink, paper = int(rng.integers(0, 90)), int(rng.integers(170, 256))
    picture = Image.new("L", (28, 28), paper)
    place, font = tuple(14 + rng.uniform(-3, 3, 2)), FONTS[rng.integers(len(FONTS))]
    ImageDraw.Draw(picture).text(place, str(digit), ink, font, "mm", stroke_width=rng.random())
    return picture.rotate(rng.uniform(-20, 20), Image.Resampling.BILINEAR, fillcolor=paper)


def as_batch(pictures):
    return np.stack(pictures)[:, None].astype("float32") / 255


def examples(rng, count):
    digits = rng.integers(10, size=count)
    x = as_batch([draw(rng, digit) for digit in digits])
    x += 0.03 * rng.standard_normal(x.shape, "float32")
    return paddle.to_tensor(x), paddle.to_tensor(digits)


def block(inputs, outputs):
    conv = nn.Conv2D(inputs, outputs, 3, padding=1, bias_attr=False)
    return nn.Sequential(conv, nn.BatchNorm2D(outputs), nn.ReLU(), nn.MaxPool2D(2))


def main():
    paddle.seed(0)
    rng = np.random.default_rng(0)
    net = nn.Sequential(block(1, 8), block(8, 16), block(16, 24), nn.Flatten(), nn.Linear(216, 10))
    rate = paddle.optimizer.lr.CosineAnnealingDecay(5e-3, STEPS)
    optimizer = paddle.optimizer.Adam(rate, parameters=net.parameters())
    for _ in range(STEPS):
        x, digits = examples(rng, BATCH)
        nn.functional.cross_entropy(net(x), digits).backward()
        optimizer.step()
        optimizer.clear_grad()
        rate.step()

    classifier = nn.Sequential(net, nn.Softmax())
    classifier.eval()
    x, digits = examples(rng, 2000)
    print(f"right on {(classifier(x).argmax(1) == digits).numpy().mean():.1%} of 2,000 new digits")
    spec = paddle.static.InputSpec([None, 1, 28, 28], name="image")
    paddle.jit.save(classifier, str(HERE / "inference"), input_spec=[spec])
    seven = draw(rng, 7)
    seven.save(HERE / "seven.png")
    np.save(HERE / "seven.npy", as_batch([seven]))


if __name__ == "__main__":
    main()
