"""`ops` and `check-ops`."""

from __future__ import annotations

from typing import Annotated, Any

import typer
from typer import Argument, Option

from piragua.cli import report
from piragua.cli.options import Json
from piragua.errors import InputError, PiraguaError
from piragua.schema import OpInfo, describe, registry


def ops(
    name: Annotated[str | None, Argument(metavar="NAME", help="A PIR or legacy name.")] = None,
    stub: Annotated[bool, Option("--stub", help="Print the type stub of pg.ops.")] = False,
    json: Json = False,
) -> None:
    """List the operators, or show the reference of one."""
    if stub:
        report.say(describe.stub())
        return
    if name:
        info = registry.find(name) or registry.find_legacy(name) or registry.op_info(name)
        report.say_json(_described(info)) if json else report.say(describe.reference(info))
        return
    infos = list(map(registry.op_info, describe.public_names()))
    if json:
        report.say_json({"ops": list(map(_described, infos))})
    else:
        rows = ((info.name, describe.summary(info).partition("\n")[0]) for info in infos)
        report.table(["op", "what it does"], rows)


def _described(info: OpInfo) -> dict[str, Any]:
    return {
        "name": info.name,
        "signature": describe.headline(info),
        "summary": describe.summary(info),
        "legacy_name": info.compat and info.compat.op,
        "has_gradient": {port.name: port.with_grad_semantic for port in info.inputs},
        "reference": describe.reference(info),
    }


def check_ops(
    module: Annotated[
        str | None,
        Argument(metavar="MODULE", help="A module or .py file that defines ops; else built-ins."),
    ] = None,
    op: Annotated[list[str] | None, Option(help="Only this op. Repeatable.")] = None,
    order: Annotated[int, Option(min=0, help="The highest derivative to check.")] = 3,
    json: Json = False,
) -> None:
    """Check ops on their samples: shapes, values, code and gradients."""
    from piragua.testing.sweep import check_op, checked_ops, ops_of

    names = ops_of(module) if module else checked_ops(with_users=True)
    names = [registry.op_info(name).name for name in op] if op else names
    if not names:
        raise InputError(f"{module} defines no ops")
    failures = {}
    for count, name in enumerate(names, 1):
        with report.working(f"{name} ({count} of {len(names)})"):
            try:
                check_op(name, order=order)
            except Exception as error:  # An author's rule may raise anything.
                expected = isinstance(error, AssertionError | PiraguaError)
                failures[name] = str(error).strip() if expected else repr(error)
        if not json:
            report.say(f"FAIL {name}: {failures[name]}" if name in failures else f"ok   {name}")
    passed = [name for name in names if name not in failures]
    if json:
        report.say_json({"passed": passed, "failed": failures})
    else:
        report.say(f"{len(passed)} passed, {len(failures)} failed")
    raise typer.Exit(1 if failures else 0)
