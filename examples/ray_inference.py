"""Batch inference with Ray Data. The program is pickled; each worker compiles it for its own CPU.

python examples/ray_inference.py
"""

from collections import Counter
from pathlib import Path

import numpy as np
import ray

import piragua as pg

DIGITS = Path(__file__).with_name("digits")


class Classifier:
    def __init__(self, program):
        self.model = pg.compile(program, threads=1)

    def __call__(self, batch):
        (probabilities,) = self.model(batch["data"])
        return {"digit": probabilities.argmax(1)}


def main():
    # Two workers on this machine. Use ray.init(address="auto") to join a cluster.
    ray.init(address="local", num_cpus=3, include_dashboard=False)
    noise = np.random.default_rng(0).normal(0, 0.03, (1000, 1, 28, 28))
    pictures = ray.data.from_numpy(np.split(np.load(DIGITS / "seven.npy") + noise, 10))
    digits = pictures.map_batches(
        Classifier,
        fn_constructor_args=[pg.load(DIGITS)],
        batch_size=100,
        compute=ray.data.ActorPoolStrategy(size=2),
    )
    print(dict(Counter(int(row["digit"]) for row in digits.take_all())))


if __name__ == "__main__":
    main()
