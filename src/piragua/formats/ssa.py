"""Script -> IR. Each variable stands for its latest value, which makes the program pure SSA."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from piragua.errors import FormatError, PiraguaError
from piragua.formats import limits
from piragua.formats.script import Call, Input, Name, Script, Statement, prune
from piragua.ir import Array, Block, Function, Module, Origin, TensorType, flatten
from piragua.ir.dims import fresh_size, symbol
from piragua.passes.cleanup import remove_dead_code
from piragua.tracing import Tensor
from piragua.tracing.builder import current
from piragua.tracing.calls import Namespace
from piragua.tracing.recorder import Recorder

# What a rule raises when a damaged file gives it something that no real op has.
MALFORMED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
_MAX_PROBLEMS = 20

builtin = Namespace("builtin.")


def build_module(script: Script, weights: Mapping[str, Array]) -> Module:
    live = {variable for _, variable in script.outputs}
    body = prune(script.body, live)
    block, runner = Block(), Runner()
    with Recorder(block, origin=Origin("the weights")):
        for position, given in enumerate(script.inputs):
            arg = block.add_arg(_input_type(given, position), given.name)
            runner.variables[given.variable] = Tensor(arg)
        for stored in script.stored:
            if stored.variable in live:
                array = weights[stored.name]
                x = builtin.parameter(stored.name, array.shape, array.dtype)
                x.stop_gradient = stored.stop_gradient
                runner.variables[stored.variable] = x
        runner.run(body)
        runner.report()
        block.finish([runner.read(variable).value for _, variable in script.outputs])
    remove_dead_code(block)
    names = (op.attrs["name"] for op in block if op.name == "builtin.parameter")
    parameters = {name: weights[name] for name in names}
    return Module(Function(block), parameters, [name for name, _ in script.outputs])


def _input_type(given: Input, position: int) -> TensorType:
    limits.check_shape(given.type.shape)
    limits.check_limit("the number of LoD levels", given.lod_level, limits.MAX_LOD_LEVELS)
    sizes = enumerate(given.type.shape)
    shape = tuple(symbol(f"d{position}_{axis}") if size < 0 else size for axis, size in sizes)
    return TensorType(given.type.dtype, shape, tuple(fresh_size() for _ in range(given.lod_level)))


class Runner:
    """Runs statements under a Recorder. It goes on after a problem, so as to report them all."""

    def __init__(self) -> None:
        self.variables: dict[Name, Any] = {}
        self.unsupported: Counter[str] = Counter()
        self.problems: dict[str, str] = {}

    def read(self, name: Name) -> Any:
        if name not in self.variables:
            raise FormatError(f"the variable {name!r} is read before anything assigns it")
        return self.variables[name]

    def run(self, body: Sequence[Statement]) -> None:
        builder = current()
        for statement in body:
            builder.origin = statement.origin
            if isinstance(statement, Call):
                self._call(statement)
            else:
                self.unsupported["control flow"] += 1

    def _call(self, call: Call) -> None:
        if call.build is None:
            self.unsupported[call.op] += 1
            return self._assume_declared(call)
        try:
            inputs = {slot: list(map(self.read, names)) for slot, names in call.inputs.items()}
            results = call.build(inputs)
            for slot, names in call.outputs.items():
                self._assign(names, flatten([results.get(slot)]))
        except (PiraguaError, *MALFORMED) as error:
            self._note(error, call)
            self._assume_declared(call)

    def _assign(self, names: Sequence[Name], contents: Sequence[Any]) -> None:
        if names and contents and len(names) != len(contents):
            raise FormatError(f"the op has {len(contents)} results, but {len(names)} are named")
        for name, content in zip(names, contents, strict=False):
            limits.check_shape(content.shape)
            self.variables[name] = content

    def _note(self, error: Exception, call: Call) -> None:
        text = str(error) if isinstance(error, PiraguaError) else f"{call.op}: malformed: {error!r}"
        if call.origin.source not in text:
            text += f"\n  from {call.origin.source}"
        self.problems.setdefault(text.partition("\n")[0], text)
        if len(self.problems) >= _MAX_PROBLEMS:
            self.report()

    def _assume_declared(self, call: Call) -> None:
        """The only use of a file's own types: to check the ops after one that failed."""
        for name in call.writes:
            if (type := call.declared.get(name)) is not None:
                shape = (fresh_size() if size < 0 else size for size in type.shape)
                self.variables[name] = Tensor(Block().add_arg(type.with_shape(shape)))

    def report(self) -> None:
        problems = list(self.problems.values())
        if self.unsupported:
            problems.insert(0, f"unsupported ops: {', '.join(sorted(self.unsupported))}")
        if problems:
            raise FormatError("\n".join(problems))
