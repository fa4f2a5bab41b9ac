import inspect
import subprocess
import sys
import textwrap

import numpy as np
import pytest

import piragua as pg
from piragua import ops
from piragua.errors import DefinitionError
from piragua.schema import checks, describe, op_names, registry
from piragua.testing import case, check_op, f32

pytestmark = pytest.mark.usefixtures("scratch_registry")

CUBE = """
- op: cube
  args: (Tensor x)
  output: Tensor(out)
"""


def derivatives(function, x, order, backend="reference"):
    def all_orders(x):
        found = [function(x)]
        for _ in range(order):
            found += pg.grad(found[-1], x)
        return found

    return pg.jit(all_orders, backend=backend)(np.float32(x))


@pytest.mark.parametrize("backend", ["reference", "native"])
def test_an_op_by_its_decomposition_alone(backend):
    assert pg.define_ops(CUBE) == pg.define_ops(CUBE) == ["cube"]
    assert not pg.op_info("cube").inputs[0].with_grad_semantic

    @pg.rules("cube")
    class Cube:
        def decompose(x):
            return x * x * x

    assert pg.op_info("cube").inputs[0].with_grad_semantic
    assert derivatives(ops.cube, 2, 3, backend) == [8, 12, 12, 6]
    assert ops.cube_grad(np.float32(2), np.float32(10)) == 120


@pytest.mark.parametrize("backend", ["reference", "native"])
def test_a_host_call(backend):
    pg.define_ops(CUBE)

    @pg.rules("cube")
    class Cube:
        def infer(x):
            return x.with_shape(x.shape)

        def reference(x):
            return x**3

        def vjp(grad, out, x):
            return grad * 3 * x * x

    assert derivatives(lambda x: ops.cube(x + 1) * 2, 1, 3, backend) == [16, 24, 24, 12]


def test_a_kernel_of_ones_own():
    from piragua import kernel

    pg.define_ops(CUBE)

    @pg.rules("cube")
    class Cube:
        samples = [case(f32[3, 21])]

        def infer(x):
            return x.with_shape(x.shape)

        def reference(x):
            return x**3

        def vjp(grad, out, x):
            return grad * 3 * x * x

        def kernel(out, x):
            for (row,) in kernel.parallel(x.shape[0]):
                for column in kernel.vectors(x.shape[1]):
                    out[row, column] = x[row, column] * x[row, column] * x[row, column]

    check_op("cube")


def test_entries_as_paddle_writes_them_in_separate_files(tmp_path):
    files = {
        "op_compat.yaml": """
            - op : shift (legacy_shift)
              backward : shift_grad (legacy_shift_backward)
              inputs : {x : X}
              outputs :
                out : Out
              attrs : {by : offset}
              scalar :
                by : {data_type : float, tensor_name : OffsetTensor}
              extra :
                attrs : [bool use_mkldnn = false, 'int[] notes = {1, 2}']
            """,
        "ops.yaml": """
            - op : shift
              args : (Tensor x, Tensor unused, Scalar by = 1.0f, str mode = "a,b")
              output : Tensor(out)
              infer_meta : {func : UnchangedInferMeta, param : [x], spmd_rule : Unary}
              kernel :
                func : shift {dense -> dense}, shift_sr {selected_rows -> selected_rows}
                param : [by, x]
                data_type : x
              optional : unused
              inplace : (x -> out)
              data_transform : {skip_transform : x}
              backward : shift_grad
              interfaces : paddle::dialect::InferSymbolicShapeInterface
            """,
        "backward.yaml": """
            - backward_op : shift_grad
              forward : shift (Tensor a, Tensor b, Scalar by, str mode) -> Tensor(c)
              args : (Tensor a, Tensor c_grad)
              output : Tensor(a_grad)
              no_need_buffer : a
              invoke : scale(c_grad, 1.0f, 0.0f, true)
            """,
        "onednn.yaml": """
            - op : shift
              extra_args : str mkldnn_data_type="float32", float scale_x=1.0
              data_format_tensors : x
              dynamic_fallback : True
            """,
    }
    for name, text in files.items():
        (tmp_path / name).write_text(textwrap.dedent(text))
        pg.define_ops(tmp_path / name)
    pg.op_function("shift")(lambda by, x: x + by)

    info = pg.op_info("shift")
    flags = [(port.name, port.with_grad_semantic) for port in info.inputs]
    assert flags == [("x", True), ("unused", False), ("by", False)]
    assert info.onednn.dynamic_fallback and info.onednn.extra_args[1].default == 1
    assert derivatives(lambda x: ops.shift(x, by=3) ** 2, 1, 2) == [16, 8, 2]
    array = np.zeros(2)
    ops.shift_(array)
    assert array.tolist() == [1, 1]

    proto = pg.op_proto("legacy_shift")
    assert [slot.name for slot in proto.inputs] == ["X", "unused", "OffsetTensor"]
    assert {"offset": 1, "mode": "a,b", "notes": (1, 2)}.items() <= proto.defaults.items()
    assert [slot.name for slot in pg.op_proto("legacy_shift_backward").outputs] == ["X@GRAD"]


BACKWARD = (
    CUBE
    + """  backward: cube_grad
- backward_op: cube_grad
  forward: cube (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)
"""
)


def test_a_kernel_that_is_another_op():
    pg.define_ops(BACKWARD.replace("  backward:", "  kernel: {func: exp}\n  backward:"))
    assert derivatives(ops.cube, 0, 2) == [1, 1, 1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("output: Tensor(out)", "outptu: Tensor(out)", ":4: unknown key 'outptu'.*'output'"),
        ("args: (Tensor x)", "args: (Tensor x, flaot y)", ":3: args: y has the unknown type"),
        ("args: (Tensor x)", "args: (int n, Tensor x)", ":3: .*move x forward"),
        ("args: (Tensor x)", "args: (Tensor x, int n = a)", ":3: .*default of n"),
        ("args: (Tensor x)", "args: (Tensor x, int n = 1, int m)", ":2: .*m follows"),
        ("args: (Tensor x)", "args: (Tensor x, int x)", ":2: .*x is duplicated"),
        ("args: (Tensor x)", "args: [1]", ":3: args cannot be"),
        ("  args: (Tensor x)\n", "", ":2: .*needs.*args"),
        ("args: (Tensor x)", "args: {", r":\d: "),
        ("backward: cube_grad", "optional: y", ":2: .*y is not an argument"),
        ("backward: cube_grad", "inplace: (y -> out)", ":2: .*must pair"),
        ("backward: cube_grad", "kernel: {fun: a}", ":5: .*did you mean 'func'"),
        ("backward: cube_grad", "compat: {inputs: {x: A}, outputs: {out: A}}", "A is duplicated"),
        ("backward: cube_grad", "compat: {inputs: {x: op_role}}", "op_role is duplicated"),
        ("cube (Tensor x)", "cube (Tensor x, Tensor y)", ":6: .*copy them from .*:2"),
        ("cube (Tensor x)", "cub (Tensor x)", ":6: .*write cube"),
        ("x, Tensor out_grad", "x, Tensor y_grad", ":6: .*choose among x, out, out_grad"),
        ("Tensor out_grad", "Tensor out_grad, int n", ":6: .*needs a default"),
        ("Tensor(x_grad)", "Tensor(y_grad)", ":6: .*cannot return y_grad"),
        ("- op: cube", "- op: relu", ":2: relu is defined at"),
    ],
)
def test_errors_give_the_file_the_line_and_the_fix(tmp_path, old, new, message):
    (tmp_path / "mine.yaml").write_text(BACKWARD.replace(old, new, 1))
    with pytest.raises(DefinitionError, match=rf"mine\.yaml.*{message}"):
        pg.define_ops(tmp_path / "mine.yaml")
    assert registry.find("cube") is None


def test_a_backward_op_that_lacks_what_its_gradient_needs():
    pg.define_ops(BACKWARD.replace("(Tensor x, Tensor out_grad)", "(Tensor out, Tensor out_grad)"))

    @pg.rules("cube")
    class Cube:
        def decompose(x):
            return x * x * x

    with pytest.raises(DefinitionError, match=r"needs x.*recover"):
        ops.cube_grad(np.float64(8), np.float64(1))
    Cube.recover = lambda out, **_: {"x": out ** (1 / 3)}
    assert ops.cube_grad(np.float64(8), np.float64(1)) == pytest.approx(12)


def test_the_built_in_entries_pass_the_same_checks():
    infos = filter(None, map(registry.declared, op_names()))
    problems = [
        f"{info.where}: {problem}"
        for info in infos
        for problem in checks.problems(
            info, registry.declared(info.forward[0]) if info.forward else None
        )
    ]
    assert not problems


@pytest.mark.parametrize(
    ("name", "flags"),
    {
        "multiply": "TT",
        "where": "FTT",
        "gather": "TFF",
        "embedding": "FT",
        "clip": "TFF",
        "scale": "TF",
        "concat": "TF",
        "full_like": "FF",
        "floor": "T",
        "batch_norm": "TFFTT",
    }.items(),
)
def test_grad_semantics(name, flags):
    assert "".join("FT"[port.with_grad_semantic] for port in pg.op_info(name).inputs) == flags


def test_a_built_op_has_its_grad_semantics():
    program = pg.trace(lambda x: ops.where(x > 0, x, x), pg.Spec([2]))
    assert program.ops[-1].get_input_grad_semantics() == [False, True, True]


def test_the_higher_gradients_of_add():
    x, y, seed = np.ones((2, 3)), np.full(3, 2.0), np.full((2, 3), 5.0)
    np.testing.assert_equal(ops.add_grad(x, y, seed), (seed, [10] * 3))
    np.testing.assert_equal(ops.add_double_grad(y, seed, x, y), x + y)
    np.testing.assert_equal(ops.add_double_grad(y, seed, None, y), 0 * x + y)
    np.testing.assert_equal(ops.add_triple_grad(x, y, seed), (seed, [10] * 3))


def test_a_package_registers_ops_by_an_entry_point(tmp_path):
    (tmp_path / "cubes.py").write_text(
        f"import piragua as pg\npg.define_ops({CUBE!r})\n"
        "pg.rules('cube')(type('Cube', (), {'decompose': lambda x: x * x * x}))"
    )
    (metadata := tmp_path / "cubes-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: cubes\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[piragua.ops]\ncubes = cubes\n")
    code = "import piragua as pg; print(pg.ops.cube(2.0))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).strip() == b"8.0"


def test_docstrings_and_signatures():
    assert str(inspect.signature(ops.log_softmax)) == "(x, axis=-1)"
    for fact in ("legacy Filter", "has a gradient", "row_conv_grad", "Backends: native"):
        assert fact in ops.row_conv.__doc__


@pytest.mark.slow
def test_mypy_reads_the_stub(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "ops.pyi").write_text(describe.stub())
    uses = ["ops.softmax(np.ones(2), axis=0).tobytes()", "ops.softmax(np.ones(2), axes=0)"]
    (tmp_path / "use.py").write_text("\n".join(["import ops, numpy as np", *uses]))
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", "use.py"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    wrong = {line.partition(": error")[0] for line in output.splitlines() if ": error" in line}
    assert wrong == {"use.py:3"}, output
