import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import piragua as pg
from piragua import ops

DIGITS = Path(__file__).parents[2] / "examples" / "digits"  # Exported by Paddle, with batch norm.
LABELS = np.arange(16) % 10
IMAGES = np.random.default_rng(0).uniform(size=(16, 1, 28, 28)).astype("float32")


@pytest.mark.parametrize("name", ["inference.json", "inference.pdmodel"])
def test_the_loss_of_a_loaded_model_falls(tmp_path, name):
    pg.save(pg.load(DIGITS), path := tmp_path / name)
    program, optimizer = pg.load(path), pg.optim.AdamW(0.01)
    params = {name: x for name, x in program.trainable_parameters.items() if x.ndim < 4}

    @pg.jit
    def step(params, state, x, labels):
        (probabilities,) = program(x, parameters=params)
        loss = -ops.log(probabilities[np.arange(16), labels]).mean()
        return loss, *optimizer.update(params, pg.grad(loss, params), state)

    state, losses = optimizer.init(params), []
    for _ in range(100):
        loss, params, state = step(params, state, IMAGES, LABELS)
        losses.append(loss)
    assert losses[-1] < losses[0] / 5

    pg.save(program.with_parameters(params), tuned := path.parent / "tuned" / path.name)
    np.testing.assert_equal(pg.load(tuned).parameters, program.parameters | params)
    (probabilities,) = pg.compile(pg.load(tuned))(IMAGES)
    assert -np.log(probabilities[np.arange(16), LABELS]).mean() < losses[0] / 5


def test_stored_statistics_get_no_gradient():
    program = pg.load(DIGITS)

    @pg.jit(backend="reference")
    def gradients(params):
        return pg.grad(program(IMAGES, parameters=params)[0][:, 0], params)

    moved = {name for name, gradient in gradients(program.parameters).items() if gradient.any()}
    assert moved == program.trainable_parameters.keys()
    assert len(moved) == len(program.parameters) - 6


@pytest.mark.slow
@pytest.mark.parametrize("example", ["pinn.py", "fine_tune.py"])
def test_the_examples_reach_their_goals(tmp_path, example):
    subprocess.run([sys.executable, DIGITS.parent / example], cwd=tmp_path, check=True)
    assert (tmp_path / example).with_suffix(".png").stat().st_size
