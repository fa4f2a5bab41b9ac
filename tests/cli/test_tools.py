import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import piragua as pg
from piragua.ir.parser import parse

AWKWARD = '[bold]<b>&"\\N\x1b[2J'
needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")


@pytest.fixture
def awkward(monkeypatch):
    """Any model is one with a branch, a host call and a name that is markup in three languages."""

    def function(x):
        return {AWKWARD: pg.cond(x.sum() > 0, lambda: [x[x > 0]], lambda: [-x])[0]}

    program = pg.trace(function, pg.Spec([4], name=AWKWARD))
    monkeypatch.setattr(pg, "load", lambda path: program)


def test_inspect(piragua):
    found = piragua.json("inspect", "digits")
    assert [(x["name"], x["shape"][1:]) for x in found["inputs"]] == [("image", [1, 28, 28])]
    assert found["parameters"] == {"tensors": 17, "elements": 7042, "bytes": 28168}
    assert (found["ops"]["conv2d"], found["host_calls"]) == (3, {})
    assert "3 conv2d" in piragua("inspect", "digits")


def test_inspect_while_watching_for_nans(piragua, monkeypatch):
    monkeypatch.setenv("PIRAGUA_DEBUG_NANS", "1")
    assert piragua.json("inspect", "digits")["host_calls"] == {}


def test_inspect_prints_ir_that_parses(piragua):
    names = [op.name for op in parse(piragua("inspect", "digits", "--ir")).body.ops]
    assert names == [op.name for op in pg.load("digits").ops]
    assert "batch_norm(" not in piragua("inspect", "digits", "--ir", "--fused")


@pytest.mark.usefixtures("awkward")
def test_inspect_names_host_calls(piragua):
    assert "nonzero" in piragua("inspect", "model").partition("Host calls")[2]


@pytest.mark.usefixtures("awkward")
@pytest.mark.parametrize("command", ["inspect", "compare", "run --random"])
def test_names_are_printed_as_text(piragua, command):
    assert AWKWARD.replace("\x1b", "\\x1b") in piragua(*command.split(), "model")


def boxes(path):
    groups = ElementTree.parse(path).iterfind(".//{*}g[@class='node']")
    return [[text.text for text in group.iterfind("{*}text")] for group in groups]


@needs_graphviz
def test_graph_before_and_after_fusion(piragua):
    piragua("graph", "digits", "-o", "plain.svg")
    piragua("graph", "digits", "-o", "fused.svg", "--fused")
    assert boxes("plain.svg").count(["relu"]) == 3
    assert sum("batch_norm" in box and "relu" in box for box in boxes("fused.svg")) == 3


@needs_graphviz
@pytest.mark.usefixtures("awkward")
@pytest.mark.parametrize("options", [[], ["--fused"]])
def test_graph_draws_regions_and_names_as_text(piragua, options):
    piragua("graph", "model", *options)
    assert boxes("graph.svg").count([AWKWARD.replace("\x1b", "\\x1b")]) == 2
    assert "if: region 1" in Path("graph.svg").read_text()


def test_graph_without_graphviz(piragua, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "needs Graphviz" in piragua.error("graph", "digits")
    piragua("graph", "digits", "-o", "graph.dot")
    assert Path("graph.dot").read_text().startswith("digraph")


def test_compare_finds_that_backends_agree(piragua):
    found = piragua.json("compare", "digits")
    assert (found["agree"], found["first_divergence"]) == (True, None)


@pytest.mark.parametrize("layer", [0, 2])
def test_compare_names_the_first_op_whose_weights_differ(piragua, layer):
    program = pg.load("digits")
    conv = [op for op in program.ops if op.name == "conv2d"][layer]
    name = conv.inputs[1].producer.attrs["name"]
    pg.save(program.with_parameters({name: -program.parameters[name]}), "other/model.pdmodel")
    arguments = (
        "compare",
        "digits",
        "digits/seven.npy",
        "--against",
        "other",
        "--backend",
        "reference",
    )
    first = piragua.json(*arguments, status=1)["first_divergence"]
    assert (first["op"], first["origin"]) == ("conv2d", conv.origin.source)
    assert first["difference"] == pytest.approx(2)
    assert conv.origin.source in piragua(*arguments, status=1)


def test_bench(piragua):
    found = piragua.json("bench", "digits", "8x1x28x28", "--seconds", 0)
    seconds = found["seconds"]
    assert found["calls"] == 3
    assert 0 < seconds["fastest"] <= seconds["median"] <= seconds["p95"]
    assert "median" in piragua("bench", "digits", "--seconds", 0)


def test_profile_counts_the_work_of_each_kernel(piragua):
    found = piragua.json("profile", "digits", "--runs", 1)
    assert sum(k["flops"] for k in found["kernels"] if "matmul" in k["ops"]) == 2 * 216 * 10
    assert found["total"]["seconds"] == pytest.approx(sum(k["seconds"] for k in found["kernels"]))
    assert piragua("profile", "digits", "--runs", 1, "--top", 2).count("\n") == 5


def test_convert(piragua):
    options = "digits/seven.npy", "--shape", "image=1x1x28x28", "--fold"
    found = piragua.json("convert", "digits", "legacy/model.pdmodel", *options)
    assert "legacy/model.pdmodel" in found["files"]
    assert found["difference"] < 1e-5
    converted = pg.load("legacy")
    assert converted.inputs[0].shape == (1, 1, 28, 28)
    assert pg.compile(converted, "reference")(np.load("digits/seven.npy"))[0].argmax() == 7
    assert ".txt" in piragua.error("convert", "digits", "model.txt")


def test_ops(piragua):
    assert "\nsoftmax " in piragua("ops")
    assert piragua("ops", "elementwise_add") == piragua("ops", "add")
    assert piragua.json("ops", "gather")["has_gradient"] == {
        "x": True,
        "index": False,
        "axis": False,
    }
    assert "try 'softmax'" in piragua.error("ops", "sofmax")


def test_check_ops_on_built_in_ops(piragua):
    found = piragua.json("check-ops", "--op", "exp", "--order", 0)
    assert found == {"passed": ["exp"], "failed": {}}
    assert "cannot import absent.py" in piragua.error("check-ops", "absent.py")


def test_check_ops_catches_an_authors_wrong_gradient(piragua):
    Path("mine.py").write_text("""
import piragua as pg
from piragua.tracing.samples import case, f32

for name in "cube", "miscube":
    pg.define_ops(f"- {{op: {name}, args: (Tensor x), output: Tensor(out)}}")

@pg.rules("cube")
class Cube:
    samples = [case(f32[3])]
    def reference(x): return x**3
    def decompose(x): return x * x * x

@pg.rules("miscube")
class Miscube(Cube):
    def vjp(grad, out, x): return 2 * grad * x * x
""")
    # Its ops would stay in this process's registry.
    command = [sys.executable, "-m", "piragua", "check-ops", "mine.py", "--order", "1"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.startswith("ok   cube\nFAIL miscube")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "1 passed, 1 failed")
