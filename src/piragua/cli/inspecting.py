"""`inspect` and `graph`."""

from __future__ import annotations

import subprocess
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import piragua as pg
from piragua.cli import dot, report
from piragua.cli.options import Json, ModelPath
from piragua.cli.running import compiled
from piragua.errors import PiraguaError
from piragua.ir import Value
from piragua.ir.printer import to_text

Fused = Annotated[bool, Option("--fused", help="After lowering, optimisation and fusion.")]


def inspect(
    model: ModelPath,
    ir: Annotated[bool, Option("--ir", help="Print the program's text instead.")] = False,
    fused: Fused = False,
    json: Json = False,
) -> None:
    """Show a model's inputs, outputs, parameters, ops and host calls."""
    program = pg.load(model)
    function = program.module.function
    if fused or not ir:
        executable: Any = compiled(program).executable
        function = executable.optimized() if fused else function
    if ir:
        text = to_text(function, lambda array: "...") if fused else to_text(function)
        report.say_json({"ir": text}) if json else report.say(text.rstrip())
        return
    arrays = program.parameters.values()
    parameters = {
        "tensors": len(arrays),
        "elements": sum(array.size for array in arrays),
        "bytes": sum(array.nbytes for array in arrays),
    }
    names = (op.name for op in function.body.walk())
    ops = Counter(name for name in names if name not in ("return", "builtin.parameter"))
    host_calls = Counter(executable.host_ops)
    if json:
        ports = {"inputs": program.inputs, "outputs": program.outputs}
        document = {kind: list(map(_described, values)) for kind, values in ports.items()}
        report.say_json(document | {"parameters": parameters, "ops": ops, "host_calls": host_calls})
        return
    for title, values in (("Inputs", program.inputs), ("Outputs", program.outputs)):
        report.say("\n  ".join([title, *(f"{value.name}: {value.type}" for value in values)]))
    sizes = f"{parameters['elements']:,} elements, {parameters['bytes'] / 1e6:.2f} MB"
    report.say(f"Parameters\n  {len(arrays)} tensors, {sizes}")
    report.say(f"Ops\n  {ops.total()} of {len(ops)} kinds")
    for name, count in ops.most_common():
        report.say(f"  {count:5} {name}")
    listed = ", ".join(f"{count} {name}" for name, count in host_calls.most_common())
    report.say(f"Host calls\n  {listed or 'none: all of it runs as machine code'}")


def _described(value: Value) -> dict[str, Any]:
    shape = [size if isinstance(size, int) else str(size) for size in value.shape]
    levels = len(value.type.lod)
    return {"name": value.name, "dtype": value.dtype.name, "shape": shape, "lod_level": levels}


def graph(
    model: ModelPath,
    output: Annotated[
        Path, Option("--output", "-o", help="A .svg, .png or .pdf file, or Graphviz's .dot.")
    ] = Path("graph.svg"),
    fused: Fused = False,
) -> None:
    """Draw a model, before or after fusion. It needs Graphviz."""
    if output.suffix not in (".svg", ".png", ".pdf", ".dot"):
        raise PiraguaError(f"--output must end in .svg, .png, .pdf or .dot, got {output}")
    program = pg.load(model)
    function, kernels = program.module.function, []
    if fused:
        executable: Any = compiled(program).executable
        function, kernels = executable.optimized(), executable.kernels()
    picture = dot.describe(function, program.module.output_names, kernels).encode()
    if output.suffix != ".dot":
        with report.working("Laying out the graph"):
            picture = _graphviz(picture, output.suffix[1:])
    with report.writing(output):
        output.write_bytes(picture)
    report.say(f"wrote {output}")


def _graphviz(source: bytes, format: str) -> bytes:
    try:
        done = subprocess.run(["dot", f"-T{format}"], input=source, capture_output=True)
    except FileNotFoundError:
        raise PiraguaError("drawing needs Graphviz's `dot`; a .dot --output does not") from None
    if done.returncode:
        raise PiraguaError(f"Graphviz failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
