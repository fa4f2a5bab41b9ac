"""Script -> IR. Each variable stands for its latest value, which makes the program pure SSA."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from piragua.errors import FormatError, PiraguaError
from piragua.formats import limits
from piragua.formats.joins import Content, Form, common_form, conformed, has_form, parts, rebuilt
from piragua.formats.script import (
    Branch,
    Call,
    Input,
    Loop,
    Name,
    Script,
    Statement,
    forward_part,
    forward_results,
    prune,
)
from piragua.ir import Array, Block, Function, Module, Origin, TensorType, flatten
from piragua.ir.core import Slot
from piragua.ir.dims import Atom, fresh_size, symbol
from piragua.passes.cleanup import remove_dead_code
from piragua.schema import OpInfo
from piragua.tracing import Tensor
from piragua.tracing.builder import current
from piragua.tracing.calls import Namespace
from piragua.tracing.control import insert_if, while_loop
from piragua.tracing.recorder import Recorder

_MAX_PROBLEMS = 20
_MAX_LOOP_ATTEMPTS = 4

builtin = Namespace("builtin.")


def build_module(script: Script, weights: Mapping[str, Array]) -> Module:
    outputs = script.outputs or forward_results(script.body)
    if not outputs:
        raise FormatError("the program has no outputs")
    if len({given.name for given in script.inputs}) < len(script.inputs):
        raise FormatError("two inputs have the same name")
    live = {variable for _, variable in outputs}
    body = prune(script.body if script.outputs else forward_part(script.body), live)
    stored = [variable for variable in script.stored if variable.variable in live]
    if missing := [variable.name for variable in stored if variable.name not in weights]:
        raise FormatError(f"the weights lack {len(missing)} of its tensors, such as {missing[0]!r}")
    block, runner = Block(), Runner(script.declared)
    with _Seeding(block):
        for position, given in enumerate(script.inputs):
            arg = block.add_arg(_input_type(given, position), given.name)
            runner.variables[given.variable] = Tensor(arg)
        for variable in stored:
            array = weights[variable.name]
            x = builtin.parameter(variable.name, array.shape, array.dtype)
            x.stop_gradient = variable.stop_gradient
            runner.variables[variable.variable] = x
        runner.run(body)
        if problems := runner.report():
            raise FormatError("\n".join([*problems, *_misfits(script, weights)][:_MAX_PROBLEMS]))
        block.finish([runner.tensor(variable).value for _, variable in outputs])
    remove_dead_code(block)
    names = (op.attrs["name"] for op in block if op.name == "builtin.parameter")
    parameters = {name: weights[name] for name in names}
    return Module(Function(block), parameters, [name for name, _ in outputs])


def _misfits(script: Script, weights: Mapping[str, Array]) -> list[str]:
    """As in Paddle, a record's shape overrides the program's; but it may explain an error."""
    for stored in script.stored:
        type, array = script.declared.get(stored.variable), weights.get(stored.name)
        if type is not None and array is not None and type.size != array.size:
            return [
                f"hint: the program declares {stored.name!r} as {type}, but the weights hold "
                f"{list(array.shape)}; they may be those of another model"
            ]
    return []


def _input_type(given: Input, position: int) -> TensorType:
    limits.check_shape(given.type.shape)
    limits.check_limit("the number of LoD levels", given.lod_level, limits.MAX_LOD_LEVELS)
    sizes = enumerate(given.type.shape)
    shape = tuple(symbol(f"d{position}_{axis}") if size < 0 else size for axis, size in sizes)
    return TensorType(given.type.dtype, shape, tuple(fresh_size() for _ in range(given.lod_level)))


class _Seeding(Recorder):
    """A random op is a function of its seed, so those without one must not all share 0."""

    def __init__(self, block: Block) -> None:
        super().__init__(block, origin=Origin("the weights"))
        self.seeds = itertools.count(-1, -1)

    def apply(
        self, info: OpInfo, operands: Sequence[Slot], attrs: Mapping[str, Any]
    ) -> tuple[Slot, ...]:
        if "Random" in info.traits and attrs.get("seed") == 0:
            attrs = {**attrs, "seed": next(self.seeds)}
        return super().apply(info, operands, attrs)


class Runner:
    """Runs statements under a Recorder. It goes on after a problem, so as to report them all."""

    def __init__(self, declared: Mapping[Name, TensorType]) -> None:
        self.declared = declared
        self.variables: dict[Name, Content] = {}
        self.unsupported: set[str] = set()
        self.problems: dict[str, str] = {}

    def read(self, name: Name) -> Any:
        if (content := self.variables.get(name)) is None:
            raise FormatError(f"the variable {name!r} is read before anything assigns it")
        return content

    def tensor(self, name: Name) -> Tensor:
        if not isinstance(content := self.read(name), Tensor):
            raise FormatError(f"the variable {name!r} is a tensor array, where a tensor must be")
        return content

    def run(self, body: Sequence[Statement]) -> None:
        builder = current()
        for statement in body:
            try:
                with builder.located(statement.origin):
                    self._run(statement)
            except (PiraguaError, *limits.MALFORMED) as error:
                self._note(error, statement.origin)
                self._assume_declared(statement.writes)
            if len(self.problems) >= _MAX_PROBLEMS:
                return

    def _run(self, statement: Statement) -> None:
        match statement:
            case Branch():
                self._branch(statement)
            case Loop():
                self._loop(statement)
            case Call():
                self._call(statement)

    def _branch(self, branch: Branch) -> None:
        predicate, builder = self.tensor(branch.condition), current()
        if predicate.constant is not None:
            self.run(branch.if_true if predicate else branch.if_false)
            return
        assert isinstance(builder, Recorder)
        builders, paths = [builder.nested(), builder.nested()], []
        for inner, body in zip(builders, (branch.if_true, branch.if_false), strict=True):
            with inner, self._scope(branch):
                self.run(body)
                paths.append(list(map(self.variables.get, branch.writes)))
        visible = self._symbols(branch)
        forms = [common_form(a, b, visible) for a, b in zip(*paths, strict=True)]
        for inner, path in zip(builders, paths, strict=True):
            with inner:
                contents = list(map(conformed, path, forms))
                inner.block.finish(x.value for x in flatten(map(parts, contents)))
        results = insert_if(builder, predicate, [inner.block for inner in builders])
        self._set(branch.writes, contents, results)

    def _loop(self, loop: Loop) -> None:
        """A body that finds a variable in the wrong form is left dead, and recorded again."""
        predicate, visible = self.tensor(loop.condition), self._symbols(loop)
        initial = list(map(self.variables.get, loop.writes))
        forms: list[Form | None] = []

        def step(*carried: Tensor) -> list[Tensor]:
            with self._scope(loop):
                self._set(loop.writes, initial, carried)
                self.run(loop.body)
                again = self.tensor(loop.condition)
                final = list(map(self.variables.get, loop.writes))
            forms[:] = [common_form(*pair, visible) for pair in zip(initial, final, strict=True)]
            if not all(map(has_form, initial, forms)):
                return [again, *carried]
            return [again, *flatten(map(parts, map(conformed, final, forms)))]

        for _ in range(_MAX_LOOP_ATTEMPTS):
            results = while_loop(predicate, step, flatten(map(parts, initial)))
            if all(map(has_form, initial, forms)):
                return self._set(loop.writes, initial, results)
            initial = list(map(conformed, initial, forms))
        raise FormatError("the types of the loop's variables change with every pass")

    @contextmanager
    def _scope(self, statement: Branch | Loop) -> Iterator[None]:
        outer = self.variables
        self.variables = {name: outer.get(name) for name in statement.reads}
        try:
            yield
        finally:
            self.variables = outer

    def _symbols(self, statement: Branch | Loop) -> set[Atom]:
        tensors = flatten(parts(self.variables.get(name)) for name in statement.reads)
        return {name for x in tensors for name in x.type.symbols}

    def _set(
        self, names: Sequence[Name], like: Sequence[Content], tensors: Iterable[Tensor]
    ) -> None:
        tensors = iter(tensors)
        self.variables |= zip(names, [rebuilt(content, tensors) for content in like], strict=True)

    def _call(self, call: Call) -> None:
        if call.build is None:
            self.unsupported.add(call.op)
            self._assume_declared(call.writes)
            return
        inputs = {
            slot: list(map(self.read, names))
            for slot, names in call.inputs.items()
            # A gradient op may name scratch results that only Paddle's own kernels make.
            if not call.op.endswith("_grad")
            or any(self.variables.get(n) is not None for n in names)
        }
        results = call.build(inputs)
        for slot, names in call.outputs.items():
            contents = flatten([results.get(slot)])
            if names and contents and len(names) != len(contents):
                raise FormatError(f"the op has {len(contents)} results, but {len(names)} are named")
            for x in flatten(map(parts, contents)):
                limits.check_shape(x.shape)
            self.variables |= zip(names, contents, strict=False)

    def _note(self, error: Exception, origin: Origin) -> None:
        text = str(error) if isinstance(error, PiraguaError) else f"the op is malformed: {error!r}"
        if origin.source not in text:
            text += f"\n  from {origin.source}"
        self.problems.setdefault(text.partition("\n")[0], text)

    def _assume_declared(self, names: Iterable[Name]) -> None:
        """The only use of a file's own types: to check the ops after one that failed."""
        for name in names:
            if (type := self.declared.get(name)) is not None:
                shape = (fresh_size() if size < 0 else size for size in type.shape)
                self.variables[name] = Tensor(Block().add_arg(type.with_shape(shape)))

    def report(self) -> list[str]:
        names = ", ".join(name or "one without a name" for name in sorted(self.unsupported))
        return [f"unsupported ops: {names}"] * bool(names) + list(self.problems.values())
