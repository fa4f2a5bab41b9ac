"""Kernels -> LLVM IR.

Every function is `i64 f(i64* arguments, begin, end, part_begin, part_end)`. Its arguments are the
memories and the sizes that the kernel mentions but does not define, in the order of first use, so
kernels that differ only in those come out as equal text.
"""

from __future__ import annotations

import struct
from collections import ChainMap
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

from piragua.backends.native.target import Dot
from piragua.ir import Dim, DType, Expr
from piragua.ir.dims import Atom, Monomial, bounds, from_terms, symbols_in, terms_of
from piragua.ir.types import BOOL, FLOAT32, INT32, INT64
from piragua.kernel import Scalar, Variable
from piragua.kernel.program import BEGIN, END, PART_BEGIN, PART_END, Instruction, Kernel

# Op -> its instruction for floats, signed integers and unsigned integers.
_BINARY = {
    "add": ("fadd", "add", "add"),
    "sub": ("fsub", "sub", "sub"),
    "mul": ("fmul", "mul", "mul"),
    "div": ("fdiv", "sdiv", "udiv"),
    "and": ("", "and", "and"),
    "or": ("", "or", "or"),
    "xor": ("", "xor", "xor"),
    "shl": ("", "shl", "shl"),
    "shr": ("", "ashr", "lshr"),
    "lt": ("fcmp olt", "icmp slt", "icmp ult"),
    "le": ("fcmp ole", "icmp sle", "icmp ule"),
    "eq": ("fcmp oeq", "icmp eq", "icmp eq"),
    "ne": ("fcmp une", "icmp ne", "icmp ne"),
}
Steps: TypeAlias = "Dim | tuple[Dim, ...] | None"

_ROUNDINGS = ("floor", "ceil", "trunc", "roundeven")
_BOUNDS = [str(bound) for bound in (BEGIN, END, PART_BEGIN, PART_END)]


@dataclass(frozen=True)
class Emitted:
    """`text` defines `@kernel`. An argument is a memory of the kernel, or a dim."""

    text: str
    declarations: frozenset[str]
    arguments: tuple[Any, ...]


def emit(kernel: Kernel) -> Emitted:
    return _Function(kernel).finish()


def module(functions: dict[str, Emitted], vector_bits: int) -> str:
    declarations = sorted(frozenset[str]().union(*(f.declarations for f in functions.values())))
    bodies = (f.text.replace("@kernel", f"@{name}") for name, f in functions.items())
    widths = f'"min-legal-vector-width"="{vector_bits}" "prefer-vector-width"="{vector_bits}"'
    return "\n".join([*bodies, *declarations, f"attributes #0 = {{ nounwind {widths} }}"])


def _element(dtype: DType) -> str:
    if dtype.kind == "f":
        return "float" if dtype == FLOAT32 else "double"
    return "i1" if dtype == BOOL else f"i{8 * dtype.itemsize}"


def _type(dtype: DType, lanes: int = 1) -> str:
    return _element(dtype) if lanes == 1 else f"<{lanes} x {_element(dtype)}>"


def _literal(value: Any, dtype: DType, lanes: int) -> str:
    if dtype.kind == "f":
        text = "0x" + struct.pack(">d", value).hex()
    else:
        text = str(value).lower() if dtype == BOOL else str(int(value))
    return text if lanes == 1 else f"splat ({_element(dtype)} {text})"


def _instructions(body: list[Instruction]) -> Iterator[Instruction]:
    for instruction in body:
        yield instruction
        yield from _instructions(instruction.body)


def _rounds(instruction: Instruction) -> bool:
    if instruction.op == "cast":
        return bool(instruction.args[0].dtype.kind == "f" != instruction.result.dtype.kind)
    return instruction.op == "intrinsic" and instruction.args[-1] in _ROUNDINGS


class _Function:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.entry: list[str] = ["%status = alloca i64", "store i64 0, ptr %status"]
        self.lines: list[str] = []
        self.declarations: set[str] = set()
        self.arguments: dict[Hashable, str] = {}
        self.names: dict[Any, str] = {name: f"%{name}" for name in _BOUNDS}
        self.order: dict[str, int] = dict.fromkeys(_BOUNDS, 1)  # Of definition: later is deeper.
        self.known: ChainMap[Hashable, str] = ChainMap()
        # A fused multiply-add can land on the other side of a rounding step.
        self.flags = "" if any(map(_rounds, _instructions(kernel.body))) else " contract"
        self.block(kernel.body)

    def finish(self) -> Emitted:
        bounds = [f"i64 %{name}" for name in _BOUNDS]
        typed = [
            f"{'i64' if isinstance(argument, Expr) else 'ptr noalias'} {name}"
            for argument, name in self.arguments.items()
        ]
        unpack = [
            f"%p{n} = getelementptr i64, ptr %arguments, i64 {n}\n"
            f"%a{n} = load {parameter.split()[0]}, ptr %p{n}"
            for n, parameter in enumerate(typed)
        ]
        # Only parameters can promise that they do not alias, so the body is a function of its own.
        text = [
            f"define internal i64 @kernel.body({', '.join(bounds + typed)}) noinline #0 {{",
            *(*self.entry, *self.lines, "%result = load i64, ptr %status", "ret i64 %result", "}"),
            f"define i64 @kernel(ptr %arguments, {', '.join(bounds)}) #0 {{",
            *(*unpack, f"%result = call i64 @kernel.body({', '.join(bounds + typed)})"),
            "ret i64 %result\n}",
        ]
        return Emitted("\n".join(text), frozenset(self.declarations), tuple(self.arguments))

    def assign(self, text: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name

    def pure(self, text: str) -> str:
        """Computed once per scope: less text is less time in LLVM."""
        return self.known.get(text) or self.known.setdefault(text, self.assign(text))

    def call(self, returns: str, name: str, args: Sequence[tuple[str, str]]) -> str:
        self.declarations.add(f"declare {returns} @{name}({', '.join(t for t, _ in args)})")
        return f"call {returns} @{name}({', '.join(' '.join(arg) for arg in args)})"

    def slot(self, type: str) -> str:
        self.entry.append(f"%s{len(self.entry)} = alloca {type}, align 64")
        return f"%s{len(self.entry) - 1}"

    def argument(self, item: Hashable) -> str:
        return self.arguments.setdefault(item, f"%a{len(self.arguments)}")

    def splat(self, name: str, dtype: DType, lanes: int) -> str:
        if lanes == 1:
            return name
        vector = _type(dtype, lanes)
        first = self.pure(f"insertelement {vector} poison, {_element(dtype)} {name}, i64 0")
        mask = f"<{lanes} x i32> zeroinitializer"
        return self.pure(f"shufflevector {vector} {first}, {vector} poison, {mask}")

    def value(self, x: Scalar, lanes: int) -> str:
        if x.literal is not None:
            return _literal(x.literal, x.dtype, lanes)
        return self.names[x] if x.lanes == lanes else self.splat(self.names[x], x.dtype, lanes)

    def typed(self, x: Scalar, lanes: int) -> str:
        return f"{_type(x.dtype, lanes)} {self.value(x, lanes)}"

    def lane_of(self, vector: str, dtype: DType, lanes: int, lane: int) -> str:
        if lanes == 1:
            return vector
        return self.assign(f"extractelement {_type(dtype, lanes)} {vector}, i64 {lane}")

    def from_lanes(self, elements: Sequence[str], dtype: DType) -> str:
        vector, type = "poison", _type(dtype, len(elements))
        for lane, x in enumerate(elements if len(elements) > 1 else ()):
            vector = self.assign(
                f"insertelement {type} {vector}, {_element(dtype)} {x}, i64 {lane}"
            )
        return vector if len(elements) > 1 else elements[0]

    def index(self, dim: Dim, lanes: int = 1) -> str:
        """Outer terms are summed first, so that loops can hoist them."""
        if not isinstance(dim, Expr):
            return _literal(dim, INT64, lanes)
        if lanes > 1 and self.kernel.lanes_of(dim) == 1:
            return self.splat(self.index(dim), INT64, lanes)
        coefficients: dict[Monomial, dict[Monomial, int]] = {}
        for monomial, factor in dim.terms.items():
            own = tuple(atom for atom in monomial if self.depth(atom))
            rest = tuple(atom for atom in monomial if not self.depth(atom))
            coefficients.setdefault(own, {})[rest] = factor
        type, result = _type(INT64, lanes), ""
        for own in sorted(coefficients, key=lambda m: max(map(self.depth, m), default=0)):
            factor_dim = from_terms(coefficients[own])
            if isinstance(factor_dim, Expr):
                term = self.splat(self.argument(factor_dim), INT64, lanes)
            else:
                term = "" if factor_dim == 1 and own else _literal(factor_dim, INT64, lanes)
            for atom in sorted(own, key=self.depth):
                name = self.atom(atom, lanes)
                term = self.pure(f"mul nsw {type} {name}, {term}") if term else name
            result = self.pure(f"add nsw {type} {result}, {term}") if result else term
        return result

    def depth(self, atom: Atom) -> int:
        """0 for what the caller knows."""
        return max(self.order.get(name, 0) for name in atom.symbols)

    def atom(self, atom: Atom, lanes: int) -> str:
        if lanes > 1 and self.kernel.lanes_of(atom.expr) == 1:
            return self.splat(self.atom(atom, 1), INT64, lanes)
        if atom.kind == "symbol":
            return self.names[atom]
        type, flag = _type(INT64, lanes), _type(BOOL, lanes)
        a, b = (self.index(arg, lanes) for arg in atom.args)
        if atom.kind != "//":
            test = self.pure(f"icmp {'slt' if atom.kind == 'min' else 'sgt'} {type} {a}, {b}")
            return self.pure(f"select {flag} {test}, {type} {a}, {type} {b}")
        zero, one = (_literal(n, INT64, lanes) for n in (0, 1))
        if isinstance(atom.args[1], Expr):  # Sizes are not negative, but may be zero.
            test = self.pure(f"icmp sgt {type} {b}, {zero}")
            b = self.pure(f"select {flag} {test}, {type} {b}, {type} {one}")
        if bounds(atom.args[0])[0] >= 0:
            return self.pure(f"udiv {type} {a}, {b}")
        sign = self.pure(f"ashr {type} {a}, {_literal(63, INT64, lanes)}")
        quotient = self.pure(f"udiv {type} {self.pure(f'xor {type} {a}, {sign}')}, {b}")
        return self.pure(f"xor {type} {quotient}, {sign}")

    def pointer(self, memory: Hashable, dtype: DType, address: Dim) -> str:
        """The constant part comes last, where it folds into the addressing mode."""
        pointer = self.names.get(memory) or self.argument(memory)
        constant = terms_of(address).get((), 0)
        for part in (address - constant, constant):
            if part != 0:
                offset = self.index(part)
                pointer = self.pure(f"getelementptr {_element(dtype)}, ptr {pointer}, i64 {offset}")
        return pointer

    def lane_pointers(
        self, memory: Hashable, dtype: DType, lanes: int, address: Dim, step: Steps
    ) -> list[str]:
        if isinstance(step, tuple):
            return [self.pointer(memory, dtype, address + offset) for offset in step]
        if step is None:
            base, addresses = self.pointer(memory, dtype, 0), self.index(address, lanes)
            offsets = [self.lane_of(addresses, INT64, lanes, lane) for lane in range(lanes)]
        else:
            base, stride = self.pointer(memory, dtype, address), self.index(step)
            offsets = [self.pure(f"mul i64 {stride}, {lane}") for lane in range(lanes)]
        return [self.pure(f"getelementptr {_element(dtype)}, ptr {base}, i64 {n}") for n in offsets]

    def define(self, index: Expr, name: str) -> None:
        (symbol,) = symbols_in(index)
        self.names[symbol], self.order[symbol] = name, len(self.order)

    def block(self, body: list[Instruction]) -> None:
        for instruction in body:
            op, result, args = instruction.op, instruction.result, instruction.args
            if op in _BINARY:
                name = self.binary(op, result, *args)
            elif op in ("loop", "if", "while"):
                name = getattr(self, f"on_{op}")(result, instruction.body, *args)
            else:
                name = getattr(self, f"on_{op}")(result, *args)
            if isinstance(result, Expr):
                self.define(result, name)
            elif result is not None:
                self.names[result] = name

    def binary(self, op: str, result: Scalar, a: Scalar, b: Scalar) -> str:
        instruction = _BINARY[op][{"f": 0, "i": 1}.get(a.dtype.kind, 2)]
        flags = self.flags if instruction in ("fadd", "fsub", "fmul") else ""
        text = f"{instruction}{flags} {self.typed(a, result.lanes)}, {self.value(b, result.lanes)}"
        if op in ("shl", "shr") and b.literal is None:
            text = f"freeze {_type(a.dtype, result.lanes)} {self.pure(text)}"
        return self.pure(text)

    def on_neg(self, result: Scalar, x: Scalar) -> str:
        return self.pure(f"fneg {self.typed(x, x.lanes)}")

    def on_select(self, result: Scalar, *args: Scalar) -> str:
        return self.pure(f"select {', '.join(self.typed(x, result.lanes) for x in args)}")

    def on_bitcast(self, result: Scalar, x: Scalar) -> str:
        return self.pure(f"bitcast {self.typed(x, x.lanes)} to {_type(result.dtype, result.lanes)}")

    def on_cast(self, result: Scalar, x: Scalar) -> str:
        old, new, type = x.dtype, result.dtype, _type(result.dtype, x.lanes)
        if old.kind == "f" and new.kind != "f":  # Out of range, the result is poison.
            wide = INT32 if new.itemsize < 4 or new == INT32 else INT64
            whole = self.pure(f"fptosi {self.typed(x, x.lanes)} to {_type(wide, x.lanes)}")
            frozen = Scalar(wide, x.lanes)
            self.names[frozen] = self.pure(f"freeze {_type(wide, x.lanes)} {whole}")
            return self.on_cast(result, frozen)
        if _element(old) == _element(new):
            return self.value(x, x.lanes)
        widens = old == BOOL or old.itemsize < new.itemsize
        if old.kind == "f":
            how = "fpext" if widens else "fptrunc"
        elif new.kind == "f":
            how = "sitofp" if old.kind == "i" else "uitofp"
        else:
            how = "trunc" if not widens else "sext" if old.kind == "i" else "zext"
        return self.pure(f"{how} {self.typed(x, x.lanes)} to {type}")

    def on_intrinsic(self, result: Scalar, *args: Any) -> str:
        lanes, type = result.lanes, _type(result.dtype, result.lanes)
        name = "rint" if args[-1] == "roundeven" else args[-1]  # Every C library has this one.
        suffix = f"{f'v{lanes}' if lanes > 1 else ''}f{8 * result.dtype.itemsize}"
        operands = [(type, self.value(x, lanes)) for x in args[:-1]]
        return self.pure(self.call(type, f"llvm.{name}.{suffix}", operands))

    def on_dot(self, result: Scalar, dot: Dot, so_far: Scalar, *words: Scalar) -> str:
        lanes, type = result.lanes, _type(result.dtype, result.lanes)
        element = "bfloat" if result.dtype == FLOAT32 else _element(dot.left)
        narrow = f"<{lanes * dot.pack} x {element}>"
        args = [(narrow, self.pure(f"bitcast {self.typed(x, lanes)} to {narrow}")) for x in words]
        if dot.accumulates:
            args.insert(0, (type, self.value(so_far, lanes)))
        name = self.assign(self.call(type, f"llvm.{dot.intrinsic}", args))
        return name if dot.accumulates else self.assign(f"add {self.typed(so_far, lanes)}, {name}")

    def on_libm(self, result: Scalar, *args: Any) -> str:
        dtype, lanes, type = result.dtype, result.lanes, _element(result.dtype)
        name = args[-1] + ("f" if dtype == FLOAT32 else "")
        vectors = [self.value(x, lanes) for x in args[:-1]]
        calls = (
            self.call(type, name, [(type, self.lane_of(x, dtype, lanes, lane)) for x in vectors])
            for lane in range(lanes)
        )
        return self.from_lanes(list(map(self.assign, calls)), dtype)

    def on_shuffle(self, result: Scalar, x: Scalar, lanes: tuple[int, ...]) -> str:
        if len(lanes) == 1:
            return self.lane_of(self.names[x], x.dtype, x.lanes, lanes[0])
        mask = f"<{len(lanes)} x i32> <{', '.join(f'i32 {lane}' for lane in lanes)}>"
        vector = _type(x.dtype, x.lanes)
        return self.pure(f"shufflevector {vector} {self.names[x]}, {vector} poison, {mask}")

    def on_index(self, result: Scalar, dim: Expr) -> str:
        return self.index(dim, result.lanes)

    def on_let(self, result: Expr, x: Scalar) -> str:
        return self.value(x, x.lanes)

    def on_lane(self, result: Expr, count: int) -> str:
        return f"<{', '.join(f'i64 {lane}' for lane in range(count))}>"

    def on_pointer(self, result: object, memory: Hashable, dtype: DType, address: Dim) -> str:
        return self.pointer(memory, dtype, address)

    def on_choose(self, result: object, condition: Scalar, a: object, b: object) -> str:
        return self.pure(
            f"select {self.typed(condition, 1)}, ptr {self.names[a]}, ptr {self.names[b]}"
        )

    def on_opaque(self, result: object, memory: object) -> str:
        return self.assign(f'call ptr asm "", "=r,0"(ptr {self.names[memory]}) memory(none)')

    def on_stack(self, result: object, size: int) -> str:
        return self.slot(f"[{size} x i8]")

    def on_load(self, result: Scalar, memory: Hashable, address: Dim, step: Steps) -> str:
        dtype, lanes = result.dtype, result.lanes
        if lanes == 1 or step == 1:
            pointer = self.pointer(memory, dtype, address)
            return self.assign(f"load {_type(dtype, lanes)}, ptr {pointer}, align {dtype.itemsize}")
        pointers = self.lane_pointers(memory, dtype, lanes, address, step)
        loads = [self.assign(f"load {_element(dtype)}, ptr {pointer}") for pointer in pointers]
        return self.from_lanes(loads, dtype)

    def on_store(
        self, result: None, x: Scalar, lanes: int, memory: Hashable, address: Dim, step: Steps
    ) -> None:
        if lanes == 1 or step == 1:
            pointer = self.pointer(memory, x.dtype, address)
            self.lines.append(
                f"store {self.typed(x, lanes)}, ptr {pointer}, align {x.dtype.itemsize}"
            )
            return
        for lane, pointer in enumerate(self.lane_pointers(memory, x.dtype, lanes, address, step)):
            element = self.lane_of(self.value(x, lanes), x.dtype, lanes, lane)
            self.lines.append(f"store {_element(x.dtype)} {element}, ptr {pointer}")

    def on_prefetch(
        self, result: None, memory: Hashable, dtype: DType, address: Dim, to_write: bool
    ) -> None:
        hints = "131" if to_write else "021"  # Write or read, how near to keep it, data.
        args = [("ptr", self.pointer(memory, dtype, address)), *(("i32", n) for n in hints)]
        self.lines.append(self.call("void", "llvm.prefetch.p0", args))

    def on_variable(self, result: Variable) -> str:
        return self.slot(_type(result.dtype, result.lanes))

    def on_get(self, result: Scalar, variable: Variable) -> str:
        return self.assign(f"load {_type(result.dtype, result.lanes)}, ptr {self.names[variable]}")

    def on_set(self, result: None, variable: Variable, x: Scalar) -> None:
        self.lines.append(f"store {self.typed(x, variable.lanes)}, ptr {self.names[variable]}")

    def on_check(self, result: None, holds: Scalar) -> None:
        status = self.assign("load i64, ptr %status")
        self.on_return(None, self.assign(f"select {self.typed(holds, 1)}, i64 {status}, i64 1"))

    def on_return(self, result: None, x: Scalar | str) -> None:
        """Sets what the function will return."""
        name = x if isinstance(x, str) else self.value(x, 1)
        self.lines.append(f"store i64 {name}, ptr %status")

    @contextmanager
    def guarded(self, condition: str) -> Iterator[str]:
        """A scope that is entered if the condition holds. It must branch; `.end` follows it."""
        label = f"b{len(self.lines)}"
        self.lines += [f"br i1 {condition}, label %{label}, label %{label}.end", f"{label}:"]
        self.known = self.known.new_child()
        yield label
        self.known = self.known.parents
        self.lines.append(f"{label}.end:")

    def on_if(self, result: None, body: list[Instruction], condition: Scalar) -> None:
        with self.guarded(self.value(condition, 1)) as label:
            self.block(body)
            self.lines.append(f"br label %{label}.end")

    def on_while(self, result: None, body: list[Instruction], condition: Variable) -> None:
        with self.guarded(self.assign(f"load i1, ptr {self.names[condition]}")) as label:
            self.block(body)
            again = self.assign(f"load i1, ptr {self.names[condition]}")
            self.lines.append(f"br i1 {again}, label %{label}, label %{label}.end")

    def on_loop(self, index: Expr, body: list[Instruction], *range: Dim) -> str:
        (start, stop, step), counter = map(self.index, range), self.slot("i64")
        self.lines.append(f"store i64 {start}, ptr {counter}")
        with self.guarded(self.pure(f"icmp slt i64 {start}, {stop}")) as label:
            self.define(index, now := self.assign(f"load i64, ptr {counter}"))
            self.block(body)
            after = self.assign(f"add nsw i64 {now}, {step}")
            self.lines.append(f"store i64 {after}, ptr {counter}")
            again = self.assign(f"icmp slt i64 {after}, {stop}")
            self.lines.append(f"br i1 {again}, label %{label}, label %{label}.end")
        return now

    # The rest serves the runtime alone.

    def on_address(self, result: object, address: Scalar) -> str:
        return self.pure(f"inttoptr {self.typed(address, 1)} to ptr")

    def on_address_of(self, result: Scalar, memory: object) -> str:
        return self.pure(f"ptrtoint ptr {self.names[memory]} to i64")

    def on_atomic(self, result: Scalar, how: str, memory: Hashable, address: Dim, x: Scalar) -> str:
        pointer = self.pointer(memory, INT64, address)
        if how == "load":
            return self.assign(f"load atomic i64, ptr {pointer} acquire, align 8")
        if how == "store":
            self.lines.append(f"store atomic {self.typed(x, 1)}, ptr {pointer} release, align 8")
            return "0"
        return self.assign(f"atomicrmw {how} ptr {pointer}, {self.typed(x, 1)} seq_cst")

    def on_call(self, result: Scalar, function: Scalar | str, *args: Scalar) -> str:
        callee = f"@{function}" if isinstance(function, str) else self.on_address(None, function)
        return self.assign(f"call i64 {callee}({', '.join(self.typed(x, 1) for x in args)})")

    def on_pause(self, result: None, is_x86: bool) -> None:
        name, args = (
            ("llvm.x86.sse2.pause", []) if is_x86 else ("llvm.aarch64.hint", [("i32", "1")])
        )
        self.lines.append(self.call("void", name, args))
