"""A function as Graphviz source: a box per op or fused kernel, a frame per region."""

from __future__ import annotations

import html
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from piragua.cli.report import printable
from piragua.ir import Block, Function, Operation, Value

_STYLE = """\
graph [ranksep=0.3, fontname="Helvetica", fontsize=10, color="#999999"]
node [shape=box, style="rounded,filled", fontname="Helvetica", fontsize=11, color="#667788"]
edge [fontname="Helvetica", fontsize=9, color="#667788", fontcolor="#445566", arrowsize=0.6]"""
_PORT, _WEIGHTED, _PLAIN, _FREE = "#fdf0c8", "#cfe3f7", "#e4e8ec", "#ffffff"
_MAX_LINE = 48


def describe(
    function: Function, output_names: Sequence[str], kernels: Iterable[Sequence[Operation]] = ()
) -> str:
    drawing = _Drawing(kernels)
    lines = list(drawing.block(function.body))
    for position, name in enumerate(output_names):
        lines.append(_node(f"output{position}", [name], _PORT))
        drawing.connect(function.body.results[position], f"output{position}")
    return "\n".join(["digraph {", _STYLE, *lines, *drawing.edges, "}\n"])


class _Drawing:
    def __init__(self, kernels: Iterable[Sequence[Operation]]) -> None:
        self.kernels = [list(kernel) for kernel in kernels]
        self.nodes: dict[object, str] = {}
        # A cheap op may be repeated in several kernels. If it ends one, its value comes from there.
        for kernel in self.kernels:
            self.node(kernel[-1])
        self.nodes = {op: self.nodes[k[-1]] for k in self.kernels for op in k} | self.nodes
        self.edges: dict[str, None] = {}

    def node(self, key: object) -> str:
        return self.nodes.setdefault(key, f"n{len(self.nodes)}")

    def block(self, block: Block) -> Iterator[str]:
        for arg in block.args:
            yield _node(self.node(arg), [arg.name or "argument"], _PORT)
        kernels = [kernel for kernel in self.kernels if kernel[-1].block is block]
        fused = {op for kernel in kernels for op in kernel}
        alone = [[op] for op in block.ops if op not in fused and op.outputs and not _is_stored(op)]
        for ops in kernels:
            yield from self.box(ops, _PLAIN)
        for ops in alone:
            yield from self.box(ops, _FREE if self.kernels else _PLAIN)

    def box(self, ops: list[Operation], colour: str) -> Iterator[str]:
        node = self.node(ops[-1])
        inputs = [value for op in ops for value in op.inputs if value.producer not in ops]
        stored = (value.type for value in inputs if value.producer and _is_stored(value.producer))
        weights = [type for type in stored if sum(size != 1 for size in type.shape) > 1]
        names = [name for name, _ in groupby(op.origin.op or op.name for op in ops)]
        parts = dict.fromkeys(op.name.rpartition(".")[2] for op in ops if op.name not in names)
        notes = [*textwrap.wrap(" ".join(parts), _MAX_LINE), *map(str, weights[:1])]
        yield _node(node, names, _WEIGHTED if weights else colour, notes)
        for value in inputs:
            self.connect(value, node)
        for position, region in enumerate(ops[-1].regions):
            yield f"subgraph cluster_{self.node(region)} {{"
            yield f"label=<{html.escape(ops[-1].name)}: region {position}>"
            yield from self.block(region)
            yield "}"
            for value in region.results:
                self.connect(value, node)

    def connect(self, value: Value, target: str) -> None:
        if value.producer and _is_stored(value.producer):
            return
        type = str(value.type.with_content(None))
        label = type if len(type) <= _MAX_LINE else type[:_MAX_LINE] + "…"
        source = self.node(value.producer or value)
        self.edges[f"{source} -> {target} [label=< {_text(label)}>]"] = None


def _is_stored(op: Operation) -> bool:
    """Weights and constants would crowd out the flow of data."""
    return op.name in ("builtin.parameter", "prim.constant", "full", "full_int_array")


def _node(name: str, lines: Sequence[str], colour: str, notes: Sequence[str] = ()) -> str:
    small = [f'<font point-size="9">{_text(note)}</font>' for note in notes]
    return f'{name} [label=<{"<br/>".join([*map(_text, lines), *small])}>, fillcolor="{colour}"]'


def _text(text: str) -> str:
    # Graphviz expands backslash escapes even in HTML labels.
    return html.escape(printable(text)).replace("\\", "\\\\")
