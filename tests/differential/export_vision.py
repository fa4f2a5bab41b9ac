"""Run by Paddle's Python: saves the model NAME of `paddle.vision.models` in FOLDER/NAME.

Usage: `export_vision.py FOLDER NAME...`. Without arguments it lists the models.
"""

import sys
from pathlib import Path

import numpy as np
import paddle
from paddle.vision import models

SIDES = {"LeNet": 28, "alexnet": 224, "googlenet": 224, "inception_v3": 107}


def export(name, folder):
    paddle.seed(0)
    model, side = getattr(models, name)(), SIDES.get(name, 64)
    shape = [1 if name == "LeNet" else 3, side, side]
    rng = np.random.default_rng(0)
    # With its initial statistics, a deep network's outputs vanish or explode and prove nothing.
    # Without biases it is chaotic, and magnifies any float32 rounding past the tolerance.
    for layer in model.sublayers():
        if hasattr(layer, "_momentum"):
            layer._momentum = 0.0
            layer.bias.set_value(paddle.ones_like(layer.bias))
    with paddle.no_grad():
        model(paddle.to_tensor(rng.normal(size=[8, *shape]), "float32"))
        model.eval()
        x = rng.normal(size=[2, *shape]).astype("float32")
        outputs = paddle.utils.flatten(model(paddle.to_tensor(x)))
    paddle.jit.save(
        model, str(folder / "model"), [paddle.static.InputSpec([None, *shape], name="x")]
    )
    np.savez(folder / "inputs0.npz", x=x)
    np.savez(folder / "outputs0.npz", *(y.numpy() for y in outputs))


if __name__ == "__main__":
    for name in sys.argv[2:]:
        export(name, Path(sys.argv[1]) / name)
    if not sys.argv[1:]:
        print("LeNet", *filter(str.islower, models.__all__))
