"""Run by Paddle's Python: `export.py FOLDER SEED ROUNDS FAMILY[:RECIPE,...]`.

Each round of each recipe becomes a saved model, with inputs and Paddle's outputs beside it. Odd
rounds leave the free sizes dynamic, and are run at two sizes. `FOLDER/refused.json` says why
Paddle ran no draw of a recipe.
"""

import importlib
import json
import sys
import warnings
from pathlib import Path

import numpy as np
import paddle
from recipes import Draw

ATTEMPTS = 6


def export(recipe, seed, dynamic, folder):
    draw = Draw(seed, dynamic)
    main, startup = paddle.static.Program(), paddle.static.Program()
    executor, scope = paddle.static.Executor(paddle.CPUPlace()), paddle.static.Scope()
    paddle.seed(draw.int(1, 10**6))
    with paddle.static.scope_guard(scope), paddle.static.program_guard(main, startup):
        # Fresh variables, so that no result is an input, or is fetched twice.
        outputs = [paddle.assign(y) for y in paddle.utils.flatten(recipe(draw)) if y is not None]
        executor.run(startup)
        for name in sorted(parameter.name for parameter in main.global_block().all_parameters()):
            draw.shake(scope.find_var(name).get_tensor())
        prefix, stripped = str(folder / "model"), draw.flag()
        paddle.static.save_inference_model(
            prefix, draw.inputs, outputs, executor, clip_extra=stripped
        )
        saved, _, outputs = paddle.static.load_inference_model(prefix, executor)
        for run, feed in enumerate(draw.feeds):
            results = executor.run(saved, feed, outputs, return_numpy=False)
            np.savez(folder / f"inputs{run}.npz", **feed)
            np.savez(folder / f"outputs{run}.npz", *map(np.array, results))


def main(root, seed, rounds, selection):
    warnings.simplefilter("ignore")
    paddle.enable_static()
    family, _, names = selection.partition(":")
    recipes, refused = importlib.import_module(f"recipes.{family}").RECIPES, {}
    for name in names.split(",") if names else recipes:
        errors = []
        for turn in range(int(rounds) * getattr(recipes[name], "weight", 1)):
            folder = Path(root) / f"{name}.{turn}"
            for attempt in range(ATTEMPTS):
                dynamic = turn % 2 == 1 and attempt < ATTEMPTS - 2
                try:
                    export(recipes[name], f"{seed} {name} {turn} {attempt}", dynamic, folder)
                except Exception as error:  # Paddle raises nearly every kind.
                    errors.append(f"{type(error).__name__}: {str(error)[-300:]}")
                    for file in folder.glob("*"):
                        file.unlink()
                else:
                    break
        if not any(Path(root).glob(f"{name}.*/outputs0.npz")):
            refused[name] = errors[0]
    (Path(root) / "refused.json").write_text(json.dumps(refused))


if __name__ == "__main__":
    main(*sys.argv[1:])
