"""The list of commands, and what becomes of their errors."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

import piragua
from piragua.cli import (
    comparing,
    converting,
    inspecting,
    operators,
    quantizing,
    report,
    running,
    timing,
)
from piragua.errors import PiraguaError

app = typer.Typer(
    help=piragua.__doc__,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("run")(running.run)
app.command("compile")(running.fill_cache)
app.command("exec", context_settings={"allow_interspersed_args": False})(running.execute)
app.command("inspect")(inspecting.inspect)
app.command("graph")(inspecting.graph)
app.command("compare")(comparing.compare)
app.command("bench")(timing.bench)
app.command("profile")(timing.profile)
app.command("convert")(converting.convert)
app.command("quantize")(quantizing.quantize)
app.command("ops")(operators.ops)
app.command("check-ops")(operators.check_ops)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        report.say(f"piragua {version('piragua')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def run(args: Sequence[str] | None = None) -> None:
    try:
        app(args, prog_name="piragua")
    except PiraguaError as error:
        sys.exit(report.printable(f"error: {error}"))
