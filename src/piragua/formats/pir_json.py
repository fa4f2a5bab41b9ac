"""Reads PIR JSON, the program format of Paddle 3.

Versions differ only in the kinds and the presence of attributes, so coercing each attribute to
its declared type and filling in defaults reads them all alike.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from piragua.errors import FormatError
from piragua.formats import limits
from piragua.formats.pir_names import DIALECTS, ELEMENT_TYPES, NEWEST_VERSION, UNSET_DTYPE
from piragua.formats.script import (
    Branch,
    Call,
    Input,
    Loop,
    Name,
    Script,
    Statement,
    Stored,
    copies,
    select,
    structural,
)
from piragua.formats.structural import STRUCTURAL
from piragua.ir import Origin, TensorType, flatten
from piragua.ir.types import as_dtype
from piragua.schema import OpInfo, registry
from piragua.schema.attributes import coerce
from piragua.schema.roles import BACKWARD
from piragua.tracing.calls import OpFunction


def read_pir_json(data: bytes) -> Script:
    limits.check_count("JSON values", data, b"{[,", limits.MAX_JSON_VALUES)
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise FormatError(f"the JSON is damaged or cut short: {error}") from None
    if "base_code" not in document or document["base_code"]["magic"] != "pir":
        raise FormatError("this is JSON, but no PIR program: it lacks the magic word 'pir'")
    if (version := document["base_code"]["version"]) not in range(1, NEWEST_VERSION + 1):
        raise FormatError(f"the PIR version is {version!r}; 1 to {NEWEST_VERSION} can be read")
    reader = _Reader()
    body = reader.block(document["program"]["regions"][0])
    outputs = [output for _, output in sorted(reader.fetches, key=lambda fetch: fetch[0])]
    return Script(reader.inputs, reader.stored, body, outputs, reader.declared)


class _Reader:
    """A value id stands for variables: one, or a vector's members, or none if it is absent.

    The result of an in-place op stands for the variable of its operand.
    """

    def __init__(self) -> None:
        self.variables: dict[int, Sequence[Name]] = {0: ()}
        self.declared: dict[Name, TensorType] = {}
        self.inputs: list[Input] = []
        self.stored: list[Stored] = []
        self.fetches: list[tuple[int, tuple[str, Name]]] = []
        self.op_count = 0
        self.nesting = limits.Nesting()

    def block(self, region: Mapping[str, Any], yielded: Sequence[Name] = ()) -> list[Statement]:
        """Its `cf.yield` assigns the variables `yielded`."""
        (block,) = region["blocks"]
        body: list[Statement] = []
        limits.check_limit("the number of ops", self.op_count + len(block["ops"]), limits.MAX_OPS)
        for op in block["ops"]:
            self.op_count += 1
            body += self._parameter(op) if op["#"] == "p" else self._op(op, yielded)
        return body

    def _parameter(self, op: Mapping[str, Any]) -> list[Statement]:
        persistable, stop_gradient, _ = op.get("OA", (1, 0, 1))
        (variable,) = self._define(op["O"]["%"], op["O"]["TT"])
        if persistable:
            self.stored.append(Stored(variable, op["A"][3], bool(stop_gradient)))
            return []
        # Scratch space, such as an RNN's dropout state, has no record. It is left empty.
        attrs = {"shape": [0], "value": 0, "dtype": self.declared[variable].dtype}
        origin = Origin(f"the parameter {op['A'][3]!r}")
        return [self._call("full", origin, [], attrs, [op["O"]["%"]])]

    def _op(self, op: Mapping[str, Any], yielded: Sequence[Name]) -> list[Statement]:
        dialect, _, name = op["#"].partition(".")
        name = DIALECTS.get(dialect, f"{dialect}.") + name
        attrs = _attributes(op["A"])
        scope = str(attrs.get("struct_name", "")).strip("/")
        role = BACKWARD if name.endswith("_grad") else ""
        origin = Origin(f"PIR op {name} (op {self.op_count - 1})", scope, role)
        operands = [self._operand(operand["%"], origin) for operand in op["I"]]
        ids = [result["%"] for result in op["O"]]
        results = [self._define(result["%"], result["TT"]) for result in op["O"]]
        match name:
            case "data" | "feed":
                self._data(results[0][0], attrs, _attributes(op.get("OA", ())))
            case "fetch":
                self.fetches.append((attrs["col"], (attrs["name"], operands[0][0])))
                self.variables |= zip(ids, operands, strict=False)
            case "builtin.combine":
                self.variables[ids[0]] = [member for (member,) in operands]
            case "builtin.split":
                self.variables |= zip(ids, ([member] for member in operands[0]), strict=True)
            case "builtin.slice":
                self.variables[ids[0]] = [operands[0][attrs["index"]]]
            case "cf.yield":
                return copies(origin, flatten(operands), yielded)
            case "if":
                with self.nesting.inside(is_loop=False):
                    if_true, if_false = (self.block(r, flatten(results)) for r in op["regions"])
                return [Branch(origin, operands[0][0], if_true, if_false)]
            case "while":
                return self._while(origin, op["regions"][0], flatten(operands), flatten(results))
            case "select_input":
                return [select(origin, operands[0][0], flatten(operands[1:]), results[0][0])]
            case _ if name in STRUCTURAL:
                if (updated := STRUCTURAL[name].updates) is not None:
                    self.variables[ids[0]] = results[0] = operands[updated]
                return [structural(name, origin, flatten(operands), results, attrs)]
            case "assign_value_" | "full_":  # Their first operand is only a destination.
                self.variables[ids[0]] = operands[0]
                return [self._call(name[:-1], origin, operands[1:], attrs, ids)]
            case "share_data_":  # It is Paddle's `detach`: the operand keeps its gradient.
                return [self._call(name[:-1], origin, operands, attrs, ids)]
            case _:
                return [self._call(name, origin, operands, attrs, ids)]
        return []

    def _data(self, variable: Name, attrs: Mapping[str, Any], flags: Mapping[str, Any]) -> None:
        if flags.get("persistable") == [True]:
            self.stored.append(Stored(variable, attrs["name"], stop_gradient=True))
        elif "shape" in attrs:
            type = TensorType(as_dtype(attrs["dtype"]), coerce("IntArray", attrs["shape"]))
            self.inputs.append(Input(variable, attrs["name"], type))
        elif variable in self.declared:
            self.inputs.append(Input(variable, attrs["name"], self.declared[variable]))
        else:
            raise FormatError(f"the input {attrs['name']!r} is not a tensor of a supported type")

    def _while(
        self, origin: Origin, region: Mapping[str, Any], operands: list[Name], results: list[Name]
    ) -> list[Statement]:
        args = flatten(self._define(arg["#"], arg["TT"]) for arg in region["blocks"][0]["args"])
        state = [f"the condition of {origin.source}", *args]
        with self.nesting.inside(is_loop=True):
            loop = Loop(origin, state[0], self.block(region, state))
        return [*copies(origin, operands, state), loop, *copies(origin, args, results)]

    def _call(
        self,
        name: str,
        origin: Origin,
        operands: Sequence[Sequence[Name]],
        attrs: Mapping[str, Any],
        ids: Sequence[int],
    ) -> Call:
        info = registry.find(name) or registry.find(name.removesuffix("_"))
        if info is None or "." in name:
            written = [v for id in ids for v in self.variables[id]]
            read = [v for operand in operands for v in operand]
            written += read if name.endswith("_") else []
            return Call(name, origin, {"": read}, {"": written}, None)
        inputs = dict(zip((port.name for port in info.inputs), operands, strict=False))
        result_ids = dict(zip((port.name for port in info.outputs), ids, strict=False))
        if name.endswith("_"):
            for source, target in info.inplace.items():
                if inputs.get(source) and target in result_ids:
                    self.variables[result_ids[target]] = inputs[source]
        outputs = {port: self.variables[id] for port, id in result_ids.items()}
        return Call(name, origin, inputs, outputs, partial(_build, info, attrs))

    def _operand(self, id: int, origin: Origin) -> Sequence[Name]:
        if id not in self.variables:
            raise FormatError(f"{origin.source} uses the value {id}, which nothing defines")
        return self.variables[id]

    def _define(self, id: int, type: Mapping[str, Any]) -> Sequence[Name]:
        members = type["D"] if type["#"] == "0.t_vec" else [] if type["#"] == "NULL" else [type]
        names = [f"%{id}.{position}" for position in range(len(members))]
        for name, member in zip(names, members, strict=True):
            if member["#"] == "0.t_dtensor" and member["D"][0]["#"] in ELEMENT_TYPES:
                element, shape = member["D"][:2]
                self.declared[name] = TensorType(
                    ELEMENT_TYPES[element["#"]], coerce("IntArray", shape)
                )
        self.variables[id] = names
        return names


def _build(info: OpInfo, attrs: Mapping[str, Any], inputs: dict[str, list[Any]]) -> dict[str, Any]:
    keywords = {attr.name: attrs[attr.name] for attr in info.attrs if attr.name in attrs}
    for port in info.inputs:
        if members := inputs.get(port.name):
            keywords[port.name] = members if port.is_list or len(members) > 1 else members[0]
    results = OpFunction(info).results(**keywords)
    return {port.name: result for port, result in zip(info.outputs, results, strict=True)}


def _attributes(listed: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    return {attr["N"]: _attribute(attr["AT"]) for attr in listed}


def _attribute(attr: Mapping[str, Any]) -> Any:
    if "VD" in attr:
        return float(attr["VD"])
    value = attr.get("D")
    match attr["#"]:
        case "0.a_array":
            return list(map(_attribute, attr["D"]))
        case "1.a_dtype":
            return None if value == UNSET_DTYPE else value
        case "1.a_place":
            return "cpu"
        case "1.a_scalar":
            _, *parts = attr["D"]
            return parts[0] if len(parts) == 1 else complex(*parts)
        case "0.a_c64" | "0.a_c128":
            return complex(*attr["D"])
    return value
