"""Saved programs, run by Paddle itself."""

from pathlib import Path

import numpy as np
import pytest
from write.programs import examples, run

import piragua as pg
from piragua.schema import op_info, rule
from piragua.testing.calls import assert_same, decomposed, traced
from piragua.testing.sweep import checked_ops, samples_of

pytestmark = pytest.mark.paddle

# The ops that are respelled for Paddle. The primitives stand for the rest.
RESPELLED = [
    *("assign_value", "bicubic_interp", "cast", "crop", "cumprod", "embedding", "full"),
    *("isclose", "layer_norm", "nearest_interp", "rint", "roll", "round", "set_value"),
    *("shape64", "split", "strided_slice", "unstack", "where"),
]
SORTS = ("prim.argsort", "prim.rank_above")


def jobs():
    for name, (program, cases) in examples().items():
        yield name, program, cases
        yield f"{name}-decomposed", decomposed(program), cases
    for name in checked_ops():
        traits = op_info(name).traits
        if name in RESPELLED or ("Primitive" in traits and not traits & {"SetsLoD", "SideEffect"}):
            for n, call in enumerate(samples_of(name) if rule(name, "samples") else ()):
                # Paddle 2 takes no empty tensors, and orders ties as it likes.
                has_ties = name in SORTS and call.arrays[0].dtype.kind != "f"
                if all(x.size for x in call.arrays + call(*call.arrays)[:1]) and not has_ties:
                    yield f"{name}-{n}", traced(call, call.arrays, dynamic=True), [call.arrays]


@pytest.mark.parametrize(
    ("paddle", "file", "version"),
    [("paddle2", "m.pdmodel", 1), ("paddle3", "m.json", 1), ("paddle3", "m.json", 4)],
)
def test_paddle_computes_the_same(paddle, file, version, tmp_path, request):
    paddle, todo, problems = request.getfixturevalue(paddle), list(jobs()), []
    for name, program, cases in todo:
        pg.save(program, tmp_path / name / file, pir_version=version)
        for n, inputs in enumerate(cases):
            named = zip((x.name for x in program.inputs), inputs, strict=True)
            np.savez(tmp_path / name / f"in-{n}.npz", **dict(named))
    paddle(Path(__file__).with_name("run_in_paddle.py"), *tmp_path.glob(f"*/{file}"))
    for name, program, cases in todo:
        if (log := tmp_path / name / "error.txt").exists():
            problems.append(f"{name}: {log.read_text()[-500:]}")
            continue
        for n, inputs in enumerate(cases):
            found = dict(np.load(tmp_path / name / f"out-{n}.npz"))
            assert found.pop("names").tolist() == program.module.output_names
            try:
                assert_same(list(found.values()), run(program, inputs), name)
            except AssertionError as error:
                problems.append(f"{name}: {error}")
    assert not problems, "\n".join(problems)
