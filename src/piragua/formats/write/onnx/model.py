"""A module -> an ONNX file."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import onnx
from onnx import helper, numpy_helper

from piragua.errors import FormatError
from piragua.formats.write.names import Names
from piragua.formats.write.onnx import (  # noqa: F401
    elementwise,
    networks,
    ordering,
    primitives,
    quantization,
    recurrent,
)
from piragua.formats.write.onnx.graph import Graph, element_type
from piragua.formats.write.onnx.squeezing import Squeezing
from piragua.formats.write.translation import without_lod
from piragua.ir import Array, Block, Module, Operation, TensorType, Value
from piragua.ir.types import BOOL, INT64

OPSETS = range(13, 22)
# A protobuf message ends at 2 GiB; the rest is room for the nodes.
MAX_EMBEDDED_BYTES = 2**31 - 2**26
_MIN_EXTERNAL_BYTES = 1024


def write_onnx(module: Module, path: Path, opset: int) -> None:
    """Weights that do not fit in the file go to `data_file(path)`."""
    if opset not in OPSETS:
        raise FormatError(f"the opset must be from {OPSETS[0]} to {OPSETS[-1]}, got {opset}")
    module = without_lod(module)
    body = Graph(opset).translate(module.function, Squeezing(module.parameters)).body
    writer = _Writer(body, module.output_names)
    graph = writer.graph(body, module.function.name, module.output_names)
    imports = [helper.make_opsetid("", opset)]
    model = helper.make_model_gen_version(graph, opset_imports=imports, producer_name="piragua")
    external = sum(array.nbytes for array in writer.arrays.values()) > MAX_EMBEDDED_BYTES
    for name, array in writer.arrays.items():
        tensor = numpy_helper.from_array(array, name)
        if external and array.nbytes >= _MIN_EXTERNAL_BYTES:
            onnx.external_data_helper.set_external_data(tensor, data_file(path).name)
            onnx.external_data_helper.save_external_data(tensor, str(path.parent))
            tensor.ClearField("raw_data")
        model.graph.initializer.append(tensor)
    path.write_bytes(model.SerializeToString())


def data_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.data")


class _Writer:
    def __init__(self, body: Block, output_names: list[str]) -> None:
        self.names = Names(body, output_names)
        self.arrays: dict[str, Array] = {}

    def graph(self, block: Block, label: str, outputs: list[str] | None = None) -> onnx.GraphProto:
        nodes = []
        for op in block.ops:
            if op.name == "prim.constant":
                self.arrays[self.names[op.result]] = op.attrs["value"]
            else:
                nodes.append(self._node(op))
        # A region's results must be nodes of its own.
        outputs = outputs or [self.names.fresh("result") for _ in block.results]
        results = dict(zip(outputs, block.results, strict=True))
        for name, value in results.items():
            if name != self.names[value]:
                nodes.append(helper.make_node("Identity", [self.names[value]], [name]))
        return helper.make_graph(
            nodes,
            label,
            [_described(self.names[arg], arg.type) for arg in block.args],
            [_described(name, results[name].type) for name in outputs],
        )

    def _node(self, op: Operation) -> onnx.NodeProto:
        operands: tuple[Any, ...] = op.operands
        inputs = [self.names[value] if isinstance(value, Value) else "" for value in operands]
        kind, attrs = op.name.removeprefix("onnx."), op.attrs
        regions = [self.graph(region, self.names.fresh(op.name)) for region in op.regions]
        if op.name == "if":
            kind, attrs = "If", {"then_branch": regions[0], "else_branch": regions[1]}
        elif op.name == "while":
            for dtype in (BOOL, INT64):
                regions[0].input.insert(0, _described(self.names.fresh(), TensorType(dtype, ())))
            kind, attrs, inputs = "Loop", {"body": regions[0]}, ["", *inputs]
        elif op.name == "scan":
            read, written = (len(side) - attrs["carried"] for side in (op.inputs, op.outputs))
            kind, backwards = "Scan", [int(attrs["reverse"])]
            attrs = {
                "body": regions[0],
                "num_scan_inputs": read,
                "scan_input_directions": backwards * read,
                "scan_output_directions": backwards * written or None,
            }
        outputs = [self.names[value] for value in op.outputs]
        label = self.names.fresh(op.origin.op or kind)
        return helper.make_node(kind, inputs, outputs, label, **attrs)


def _described(name: str, type: TensorType) -> onnx.ValueInfoProto:
    shape = [size if isinstance(size, int) else str(size) for size in type.shape]
    return helper.make_tensor_value_info(name, element_type(type.dtype), shape)
