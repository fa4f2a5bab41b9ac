import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import piragua as pg
from piragua import inference
from piragua.backends.native import default_threads
from piragua.inference import Config, create_predictor

DIGITS = Path(__file__).parents[2] / "examples/digits"
PROGRAM, WEIGHTS = DIGITS / "inference.json", DIGITS / "inference.pdiparams"
SEVEN = np.load(DIGITS / "seven.npy")


@pytest.fixture(scope="module")
def shared():
    return create_predictor(Config(DIGITS))


@pytest.fixture
def predictor(shared):
    return shared.clone()


def predict(predictor, x):
    predictor.get_input_handle("image").copy_from_cpu(x)
    predictor.run()
    return predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu()


def test_every_way_to_name_a_model(tmp_path):
    renamed = Config(shutil.copy(PROGRAM, tmp_path / "a"), shutil.copy(WEIGHTS, tmp_path / "b"))
    by_parts, in_memory = Config(), Config()
    by_parts.set_prog_file(str(PROGRAM))
    by_parts.set_params_file(str(WEIGHTS))
    program, weights = PROGRAM.read_bytes(), WEIGHTS.read_bytes()
    in_memory.set_model_buffer(program, len(program), weights, len(weights))
    for config in (Config(DIGITS, "inference"), renamed, by_parts, Config(in_memory)):
        assert predict(create_predictor(config), SEVEN).argmax() == 7


def test_handles_are_valid_before_the_first_run_and_at_every_size(predictor):
    image = predictor.get_input_handle(*predictor.get_input_names())
    output = predictor.get_output_handle(*predictor.get_output_names())
    for batch in (1, 3):
        image.reshape([batch, 1, 28, 28])
        image.copy_from_cpu(SEVEN.repeat(batch, 0))
        assert predictor.run() is True
        predictor.try_shrink_memory()
        assert (output.shape(), output.type()) == ([batch, 10], inference.DataType.FLOAT32)
        assert output.copy_to_cpu().argmax(1).tolist() == [7] * batch


def test_arrays_that_go_in_and_come_out_are_the_callers_own(predictor):
    (expected,) = predictor.run([SEVEN])
    output = predictor.get_output_handle(*predictor.get_output_names())
    for _ in range(2):
        x = SEVEN.copy()
        predictor.get_input_handle("image").copy_from_cpu(x)
        x[:] = 0
        predictor.run()
        predictor.get_input_handle("image").copy_from_cpu(x)
        for _ in range(3):
            assert_array_equal(found := output.copy_to_cpu(), expected)
            found[:] = 0


def test_clones_serve_threads(predictor):
    batches = [np.random.default_rng(n).random((n, 1, 28, 28)) for n in range(1, 9)]
    expected = [predict(predictor, x) for x in batches]
    with ThreadPoolExecutor(4) as threads:
        found = threads.map(predict, [predictor.clone() for _ in batches], batches)
        assert_allclose(np.concatenate(list(found)), np.concatenate(expected), 1e-5)


def test_a_pool_has_separate_handles():
    first, second = map(inference.PredictorPool(Config(DIGITS), 2).retrieve, range(2))
    assert predict(first, SEVEN).argmax() == 7
    with pytest.raises(pg.PiraguaError, match="'image' has no data"):
        second.run()


def test_lod_goes_in_and_comes_out():
    spec = pg.Spec([None, 1], name="x", lod_level=1)
    program = pg.trace(lambda x: {"y": pg.ops.row_conv(x, np.float32([[1], [10]]))}, spec)
    predictor = inference.Predictor(pg.compile(program))
    predictor.get_input_handle("x").set_lod([[0, 2, 3]])
    predictor.get_input_handle("x").copy_from_cpu(np.float32([[1], [2], [3]]))
    predictor.run()
    y = predictor.get_output_handle("y")
    assert (y.copy_to_cpu().tolist(), y.lod()) == ([[21], [2], [3]], [[0, 2, 3]])


def test_threads_and_precision_reach_the_compiler(monkeypatch):
    monkeypatch.setattr(inference.config, "compile", lambda program, **options: options)
    config = Config(DIGITS)
    config.enable_mkldnn()
    config.set_cpu_math_library_num_threads(10_000)
    assert config.compile() == {"threads": default_threads(), "precision": "float32"}
    config.set_cpu_math_library_num_threads(1)
    config.enable_mkldnn_bfloat16()
    assert config.compile() == {"threads": 1, "precision": "bfloat16"}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda p: Config(DIGITS).enable_use_gpu(100, 0), "enable_use_gpu .* CPUs only"),
        (lambda p: create_predictor(Config()), "names no model"),
        (lambda p: create_predictor(Config(PROGRAM, "absent")), "absent"),
        (lambda p: p.get_input_handle("x"), r"no input 'x'; it has \['image'\]"),
        (lambda p: p.get_output_handle(*p.get_output_names()).copy_to_cpu(), "call run first"),
        (lambda p: predict(p, SEVEN[0]), "must have shape"),
    ],
)
def test_mistakes(predictor, mistake, message):
    with pytest.raises(pg.PiraguaError, match=message):
        mistake(predictor)


def test_install_makes_paddle_importable_without_importing_it():
    script = f"""
import importlib.util, sys
import piragua.inference

piragua.inference.install()
assert importlib.util.find_spec("paddle") and "paddle" not in sys.modules
import paddle
from paddle.inference import Config

assert Config is piragua.inference.Config and not paddle.device.is_compiled_with_cuda()
print(paddle.inference.create_predictor(Config({str(DIGITS)!r})).get_input_names())
paddle.nn
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "['image']\n"
    assert "no paddle.nn: Piragua stands in for paddle.inference only" in done.stderr


def test_install_comes_too_late_once_paddle_is_imported(monkeypatch):
    monkeypatch.setitem(sys.modules, "paddle", object())
    with pytest.raises(pg.PiraguaError, match="already imported"):
        inference.install()


@pytest.mark.paddle
def test_paddle_has_the_same_constants_and_answers(paddle3, predictor):
    script = f"""
import numpy as np
from paddle import inference as i

for kind in i.DataType, i.PrecisionType, i.PlaceType:
    print(sorted((name, member.value) for name, member in kind.__members__.items()))
p = i.create_predictor(i.Config({str(PROGRAM)!r}, {str(WEIGHTS)!r}))
p.get_input_handle("image").copy_from_cpu(np.load({str(DIGITS / "seven.npy")!r}))
p.run()
print(p.get_output_names())
print(*p.get_output_handle(p.get_output_names()[0]).copy_to_cpu()[0])
"""
    *constants, names, answer = paddle3("-c", script).splitlines()[-5:]
    kinds = inference.DataType, inference.PrecisionType, inference.PlaceType
    assert constants == [str(sorted((m.name, m.value) for m in kind)) for kind in kinds]
    assert names == str(predictor.get_output_names())
    assert_allclose(predict(predictor, SEVEN)[0], np.float32(answer.split()), 1e-4)
