import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import piragua as pg
from piragua.cli.images import ImageOptions
from piragua.cli.inputs import read_inputs


@pytest.mark.parametrize("input", ["digits/seven.npy", "image=digits/seven.png"])
def test_the_summary_shows_the_digit(piragua, input):
    printed = piragua("run", "digits", input)
    assert "f32[1,10]" in printed
    assert "largest in row 0: 7 (" in printed


@pytest.mark.parametrize(("arguments", "batch"), [([], 1), (["3x1x28x28"], 3), (["2,1,28,28"], 2)])
def test_random_inputs(piragua, arguments, batch):
    (output,) = piragua.json("run", "digits", "--random", *arguments)["outputs"]
    assert (output["shape"], output["mean"]) == ([batch, 10], pytest.approx(0.1))


def test_files_in_and_out(piragua):
    x = np.random.default_rng(0).random((5, 1, 28, 28))
    np.savez("in.npz", image=x)
    (expected,) = pg.compile(pg.load("digits"), "reference")(x)
    piragua("run", "digits", "in.npz", "-o", "out.npy")
    piragua("run", "digits", "in.npz", "-o", "out.npz", "--backend", "reference")
    assert_allclose(np.load("out.npy"), expected, 1e-4)
    assert_allclose(np.load("out.npz")["fetch_name_0"], expected)


def test_lod_in_and_out_and_nan_in_json(piragua, monkeypatch):
    program = pg.trace(lambda x: {"file": pg.ops.sqrt(x)}, pg.Spec([None], name="x", lod_level=1))
    monkeypatch.setattr(pg, "load", lambda path: program)
    np.savez("in.npz", **{"x": [4.0, -1.0, 9.0], "x.lod0": [0, 1, 3]})
    (output,) = piragua.json("run", "model", "in.npz", "-o", "out.npz")["outputs"]
    assert (output["values"], output["lod"]) == ([2, None, 3], [[0, 1, 3]])
    assert np.load("out.npz")["file.lod0"].tolist() == [0, 1, 3]


@pytest.mark.parametrize(
    ("shape", "options", "found", "pixel"),
    [
        ([None, 3, None, None], {}, (1, 3, 10, 40), [1, 0.2, 0]),
        ([None, 3, 5, None], {"bgr": True}, (1, 3, 5, 20), [0, 0.2, 1]),
        (
            [1, 3, "H", "W"],
            {"size": (8, 8), "mean": [0.5], "std": [0.5]},
            (1, 3, 8, 8),
            [1, -0.6, -1],
        ),
        ([None, 6, 6, 3], {"mean": [1, 0, 0]}, (1, 6, 6, 3), [0, 0.2, 0]),
    ],
)
def test_an_image_is_fitted_to_the_input(tmp_path, shape, options, found, pixel):
    Image.new("RGB", (40, 10), (255, 51, 0)).save(path := tmp_path / "orange.png")
    program = pg.trace(abs, pg.Spec(shape))
    (x,) = read_inputs(program, [str(path)], images=ImageOptions(**options)).values()
    assert x.shape == found
    assert_allclose(x[0, :, 0, 0] if shape[1] == 3 else x[0, 0, 0], pixel, 1e-6)


def test_a_drawn_input_takes_its_sizes_from_the_others():
    program = pg.trace(lambda a, b: b, pg.Spec(["N", "T"], "int64"), pg.Spec(["N", "T", 2]))
    assert read_inputs(program, ["3x5"], random=True)["x1"].shape == (3, 5, 2)
    with pytest.raises(pg.PiraguaError, match="give a shape, such as x0=1x64"):
        read_inputs(program, [], random=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent --random", "absent"),
        ("digits", "'image' (f32["),
        ("digits absent.npy", "absent.npy: No such file"),
        ("digits absent.png", "absent.png: there is no such file"),
        ("digits cut.npy", "cut.npy: "),
        ("digits cut.npz", "cut.npz: "),
        ("digits digits/train.py", "expected a .npy file, a .npz file or an image"),
        ("digits x=digits/seven.npy", "the model has ['image']"),
        ("digits digits/seven.npy digits/seven.npy", "no input is left"),
        ("digits 1x3x28x28", "got [1, 3, 28, 28]"),
        ("digits 99999999999x99999999999x28x28", "too large"),
        ("digits digits/seven.png --mean a", "expected numbers"),
        ("digits digits/seven.png --std 1,2", "--mean and --std take"),
        ("digits digits/seven.png --size big", "expected a shape"),
        ("digits --random -o out.txt", "--output takes"),
        ("digits --random -o absent/out.npy", "cannot write absent/out.npy"),
        ("digits --random --backend cuda", "backend must be one of"),
    ],
)
def test_mistakes(piragua, arguments, message):
    for name in ("cut.npy", "cut.npz"):
        Path(name).write_bytes(Path("digits/seven.npy").read_bytes()[:-9])
    assert message in piragua.error("run", *arguments.split())


def command(*args):
    return subprocess.run([sys.executable, "-m", "piragua", *args], capture_output=True, text=True)


@pytest.mark.usefixtures("piragua")
def test_a_truncated_file_gets_one_line_on_stderr():
    os.truncate("digits/inference.pdiparams", 1000)
    done = command("run", "digits", "--random")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert done.stderr.startswith("error: digits/inference.pdiparams")


def test_compile_fills_the_cache_that_run_uses(piragua, monkeypatch):
    monkeypatch.setenv("PIRAGUA_CACHE", "elsewhere")
    assert piragua.json("compile", "digits", "--cache", "cache")["models"][0]["model"] == "digits"
    filled = {path: path.stat().st_ino for path in Path("cache").iterdir()}
    piragua("run", "digits", "--random")
    assert filled
    assert {path: path.stat().st_ino for path in Path("cache").iterdir()} == filled


@pytest.mark.usefixtures("piragua")
@pytest.mark.parametrize("launch", [["script.py"], ["-m", "script"]])
def test_exec_passes_arguments_and_the_exit_status(launch):
    Path("script.py").write_text(
        "import sys, paddle\nprint(__name__, sys.argv[1:], paddle.get_device())\nsys.exit(3)"
    )
    done = command("exec", *launch, "--help", "-m", "x")
    assert (done.returncode, done.stdout) == (3, "__main__ ['--help', '-m', 'x'] cpu\n")


def test_the_library_imports_nothing_heavy():
    script = "import sys, piragua.inference; print({'typer', 'rich', 'llvmlite'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
