"""`compare`."""

from __future__ import annotations

from typing import Annotated, Any

import typer
from typer import Option

import piragua as pg
from piragua.api.convert import distance
from piragua.cli import report
from piragua.cli.divergence import Side, first_divergence
from piragua.cli.inputs import read_inputs
from piragua.cli.options import Backend, Inputs, Json, ModelPath, Precision
from piragua.errors import PiraguaError


def compare(
    model: ModelPath,
    inputs: Inputs = None,
    backend: Backend = "native",
    precision: Precision = "float32",
    against: Annotated[
        str | None, Option(metavar="MODEL", help="The second model; by default the same.")
    ] = None,
    against_backend: Annotated[str, Option(help="The second run's backend.")] = "reference",
    against_precision: Annotated[str, Option(help="The second run's precision.")] = "float32",
    tolerance: Annotated[float, Option(help="Largest error over largest value.")] = 1e-3,
    json: Json = False,
) -> None:
    """Find the op where two backends, precisions or files diverge."""
    program = pg.load(model)
    other = pg.load(against) if against else program
    if len(other.outputs) != len(program.outputs):
        raise PiraguaError(f"the outputs cannot be paired: {program.outputs} and {other.outputs}")
    given = read_inputs(program, inputs, random=True)
    by_name = given.keys() == {value.name for value in other.inputs}
    ordered = [given[value.name] for value in (other if by_name else program).inputs]
    left = Side(program, lambda p: pg.compile(p, backend, None, precision)(given))
    right = Side(other, lambda p: pg.compile(p, against_backend, None, against_precision)(*ordered))

    with report.working("Running both"):
        pairs = zip(right.run(other), left.run(program), strict=True)
        differences = [distance([theirs], [ours]) for theirs, ours in pairs]
    agree = all(found <= tolerance for found in differences)
    first: dict[str, Any] | None = None
    if not agree:
        with report.working("Looking for the first op that diverges"):
            if found := first_divergence(left, right, tolerance):
                op, size = found
                first = {"op": op.name, "result": op.result.name, "origin": op.origin.source}
                first |= {"difference": size}

    rows = [(value.name, d) for value, d in zip(program.outputs, differences, strict=True)]
    if json:
        outputs = [{"name": name, "difference": size} for name, size in rows]
        report.say_json({"agree": agree, "outputs": outputs, "first_divergence": first})
    else:
        report.table(["output", ">difference"], ((name, f"{size:.1e}") for name, size in rows))
        report.say(f"They {'agree within' if agree else 'differ by more than'} {tolerance:g}.")
        if first:
            line = "First to diverge, by {difference:.1e}: {op} -> %{result}, from {origin}"
            report.say(line.format_map(first))
        elif not agree:
            report.say("All the ops that they share agree.")
    raise typer.Exit(0 if agree else 1)
