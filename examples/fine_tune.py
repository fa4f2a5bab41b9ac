"""Teaches an exported Paddle model of dark digits on light paper to read negatives too.

It needs `pip install 'piragua[train]'`, and writes fine_tune.png and the model `tuned/`.
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from rich.progress import track

import piragua as pg
from piragua import ops

STEPS, BATCH = 600, 32
FONTS = [ImageFont.load_default(size) for size in range(18, 27)]
program = pg.load(Path(__file__).parent / "digits")
optimizer = pg.optim.Adam(
    pg.optim.cosine_decay(5e-3, STEPS), grad_clip=pg.optim.clip_by_global_norm(1)
)


def examples(rng, count):
    """Every other picture is a negative."""
    digits, pictures = rng.integers(10, size=count), []
    for n, digit in enumerate(digits):
        ink, paper = (215, 40) if n % 2 else (40, 215)
        pictures.append(picture := Image.new("L", (28, 28), paper))
        place, font = tuple(14 + rng.uniform(-3, 3, 2)), FONTS[rng.integers(len(FONTS))]
        ImageDraw.Draw(picture).text(place, str(digit), ink, font, "mm")
    return np.stack(pictures)[:, None].astype("float32") / 255, digits


@pg.jit
def step(params, state, x, digits):
    (probabilities,) = program(x, parameters=params)
    loss = -ops.log(probabilities[np.arange(BATCH), digits] + 1e-12).mean()
    return loss, *optimizer.update(params, pg.grad(loss, params), state)


def accuracy(program, x, digits):
    (probabilities,) = pg.compile(program)(x)
    return (probabilities.argmax(1) == digits).mean()


def main():
    rng = np.random.default_rng(0)
    params = program.trainable_parameters  # Leave a name out, and it stays frozen.
    state, losses = optimizer.init(params), []
    for _ in track(range(STEPS), "Fine-tuning"):
        loss, params, state = step(params, state, *examples(rng, BATCH))
        losses.append(loss)
    pg.save(program.with_parameters(params), "tuned/inference.json")

    unseen = examples(rng, 1000)
    before, after = accuracy(program, *unseen), accuracy(pg.load("tuned"), *unseen)
    print(summary := f"Right on {before:.0%} of new digits before, and {after:.0%} after")
    figure, axes = plt.subplots(layout="constrained")
    axes.semilogy(losses)
    axes.set(title=summary, xlabel="step", ylabel="cross entropy")
    figure.savefig("fine_tune.png")
    assert after > 0.9


if __name__ == "__main__":
    main()
