"""Symbolic integers: tensor sizes such as `(H + 1) // 2`, and the indices of kernels.

An `Expr` is a polynomial over atoms, kept in a normal form so that `==` compares structure.
Whatever is constant is a plain `int`, so static shapes never meet this module.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, TypeAlias

from piragua.errors import InferError

MAX_SIZE = 2**31 - 1
_MAX_VALUE = 2**63 - 1

Dim: TypeAlias = "int | Expr"
Monomial: TypeAlias = "tuple[Atom, ...]"
Terms: TypeAlias = "dict[Monomial, int]"


class Atom(str):
    """A factor that is no polynomial: a symbol, a quotient, a minimum or a maximum.

    It is its own text, which makes comparing, hashing and sorting cheap.
    """

    kind: Literal["symbol", "//", "min", "max"]
    args: tuple[Dim, ...]
    low: int
    high: int
    symbols: frozenset[Atom]

    @property
    def expr(self) -> Expr:
        return Expr({(self,): 1})


class Expr:
    __slots__ = ("_hash", "terms")
    __array_priority__ = -1.0

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self._hash = 0

    def __hash__(self) -> int:
        self._hash = self._hash or hash(frozenset(self.terms.items()))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expr) and self.terms == other.terms

    def __reduce__(self) -> tuple[Any, ...]:
        # An atom's symbol set holds the atom itself, a cycle that pickle cannot hash its way into.
        return _from_parts, (
            [
                ([(a.kind, str(a), a.args, a.low, a.high) for a in m], c)
                for m, c in self.terms.items()
            ],
        )

    def __add__(self, other: Dim) -> Dim:
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        terms = dict(self.terms)
        for monomial, coefficient in terms_of(other).items():
            terms[monomial] = terms.get(monomial, 0) + coefficient
        return from_terms(terms)

    def __mul__(self, other: Dim) -> Dim:
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        terms: Terms = {}
        for right, factor in terms_of(other).items():
            for left, coefficient in self.terms.items():
                monomial = tuple(sorted(left + right)) if right else left
                terms[monomial] = terms.get(monomial, 0) + coefficient * factor
        return from_terms(terms)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Dim:
        return self * -1

    def __sub__(self, other: Dim) -> Dim:
        return self + -other if isinstance(other, _OPERANDS) else NotImplemented

    def __rsub__(self, other: Dim) -> Dim:
        return -self + other if isinstance(other, _OPERANDS) else NotImplemented

    def __floordiv__(self, other: Dim) -> Dim:
        return floor_div(self, other) if isinstance(other, _OPERANDS) else NotImplemented

    def __rfloordiv__(self, other: Dim) -> Dim:
        return floor_div(other, self) if isinstance(other, _OPERANDS) else NotImplemented

    def __mod__(self, other: Dim) -> Dim:
        return self - self // other * other if isinstance(other, _OPERANDS) else NotImplemented

    def __rmod__(self, other: Dim) -> Dim:
        return other - other // self * self if isinstance(other, _OPERANDS) else NotImplemented

    def __ge__(self, other: Dim) -> Condition:
        return Condition(self - other) if isinstance(other, _OPERANDS) else NotImplemented

    def __le__(self, other: Dim) -> Condition:
        return Condition(other - self) if isinstance(other, _OPERANDS) else NotImplemented

    def __gt__(self, other: Dim) -> Condition:
        return Condition(self - other - 1) if isinstance(other, _OPERANDS) else NotImplemented

    def __lt__(self, other: Dim) -> Condition:
        return Condition(other - self - 1) if isinstance(other, _OPERANDS) else NotImplemented

    def __repr__(self) -> str:
        text = ""
        for monomial, coefficient in sorted(self.terms.items(), key=lambda t: (not t[0], t[0])):
            factors = [f"({atom})" if atom.kind == "//" else atom for atom in monomial]
            if coefficient == 1 and len(monomial) == 1:
                factors = [monomial[0]]
            elif abs(coefficient) != 1 or not monomial:
                factors.insert(0, str(abs(coefficient)))
            text += ("-" if coefficient < 0 else "+") + "*".join(factors)
        return text.removeprefix("+")


_OPERANDS = (int, Expr, Integral)


@dataclass(frozen=True)
class Condition:
    """`slack >= 0`, or `slack == 0` if exact."""

    slack: Dim
    exact: bool = False

    def decide(self) -> bool | None:
        """Whether it holds, or None if that depends on the sizes."""
        low, high = bounds(self.slack)
        if high < 0 or (self.exact and low > 0):
            return False
        return True if low >= 0 and (high == 0 or not self.exact) else None

    def __bool__(self) -> bool:
        decided = self.decide()
        if decided is None:
            raise InferError(f"cannot tell whether {self} before the sizes are known")
        return decided

    def __str__(self) -> str:
        return f"{self.slack} {'==' if self.exact else '>='} 0"


def equal(a: Dim, b: Dim) -> Condition:
    return Condition(a - b, exact=True)


def proven(condition: bool | Condition) -> bool:
    return condition.decide() is True if isinstance(condition, Condition) else bool(condition)


def terms_of(dim: Dim) -> Terms:
    return dim.terms if isinstance(dim, Expr) else {(): int(dim)}


def from_terms(terms: Terms) -> Dim:
    if not all(terms.values()):
        terms = {monomial: factor for monomial, factor in terms.items() if factor}
    return Expr(terms) if any(terms) else terms.get((), 0)


def _atom(kind: Any, text: str, args: tuple[Dim, ...], low: int, high: int) -> Atom:
    atom = Atom(text)
    atom.kind, atom.args, atom.low, atom.high = kind, args, low, high
    atom.symbols = symbols_in(args) if args else frozenset([atom])
    return atom


def _from_parts(parts: list[tuple[list[Any], int]]) -> Expr:
    dim = Expr({tuple(_atom(*atom) for atom in monomial): factor for monomial, factor in parts})
    # Symbols that this process makes from now on must differ from those that another one made.
    taken = max((int(name[2:]) for name in symbols_in(dim) if name[:2] in ("_n", "_v")), default=0)
    while next(_serial) < taken:
        pass
    return dim


def symbol(name: str, low: int = 0, high: int = MAX_SIZE) -> Expr:
    """Names that start with `_` are made by the compiler; `_v...` may be any integer."""
    if name.startswith("_v"):
        low, high = -_MAX_VALUE, _MAX_VALUE
    return _atom("symbol", name, (), low, high).expr


_serial = itertools.count()


def fresh_size(high: int = MAX_SIZE) -> Expr:
    """A size that depends on data. The first type that mentions it defines it."""
    return symbol(f"_n{next(_serial)}", high=high)


def fresh_value() -> Expr:
    """An integer, of either sign, that depends on data."""
    return symbol(f"_v{next(_serial)}")


def as_atom(dim: Dim | None) -> Atom | None:
    if isinstance(dim, Expr) and len(dim.terms) == 1:
        ((monomial, coefficient),) = dim.terms.items()
        if coefficient == 1 and len(monomial) == 1:
            return monomial[0]
    return None


def as_symbol(dim: Dim | None) -> Atom | None:
    atom = as_atom(dim)
    return atom if atom is not None and atom.kind == "symbol" else None


def symbols_in(item: object) -> frozenset[Atom]:
    """The symbols of a dim, a condition, or tuples of them; anything else has none."""
    if isinstance(item, Expr):
        return frozenset().union(*(atom.symbols for monomial in item.terms for atom in monomial))
    if isinstance(item, Condition):
        return symbols_in(item.slack)
    if isinstance(item, tuple):
        return frozenset().union(*map(symbols_in, item))
    return frozenset()


def bounds(dim: Dim) -> tuple[int, int]:
    if not isinstance(dim, Expr):
        return dim, dim
    total_low = total_high = 0
    for monomial, coefficient in dim.terms.items():
        low = high = coefficient
        for atom in monomial:
            corners = (low * atom.low, low * atom.high, high * atom.low, high * atom.high)
            low, high = min(corners), max(corners)
        total_low, total_high = total_low + low, total_high + high
    return total_low, total_high


def product(dims: Iterable[Dim]) -> Dim:
    result: Dim = 1
    for dim in dims:
        result = result * dim
    return result


def total(dims: Iterable[Dim]) -> Dim:
    result: Dim = 0
    for dim in dims:
        result = result + dim
    return result


def ceil_div(a: Dim, b: Dim) -> Dim:
    return floor_div(a + b - 1, b)


def exact_div(a: Dim, b: Dim) -> Dim | None:
    """The polynomial q with q * b == a, if there is one."""

    def leading(dim: Dim) -> tuple[Monomial, int]:
        return max(terms_of(dim).items(), key=lambda term: (len(term[0]), term[0][::-1]))

    divisor, scale = leading(b)
    quotient: Dim = 0
    while a != 0:
        monomial, coefficient = leading(a)
        rest = list(monomial)
        for atom in divisor:
            if atom not in rest:
                return None
            rest.remove(atom)
        if scale == 0 or coefficient % scale:
            return None
        step = from_terms({tuple(rest): coefficient // scale})
        quotient, a = quotient + step, a - step * b
    return quotient


def floor_div(a: Dim, b: Dim) -> Dim:
    """Python's `//`, except that dividing by zero gives zero, as in generated code."""
    if isinstance(b, Expr):
        exact = exact_div(a, b)
        return _quotient(a, b) if exact is None else exact
    b = int(b)
    if b <= 0:
        return floor_div(-a, -b) if b else 0
    if not isinstance(a, Expr):
        return int(a) // b
    whole = from_terms({m: c // b for m, c in a.terms.items() if c % b == 0 or not m})
    rest = terms_of(a - whole * b)
    common = math.gcd(b, *(c for m, c in rest.items() if m))
    rest, b = {m: c // common for m, c in rest.items()}, b // common
    offset = rest.get((), 0)
    inner = as_atom(from_terms(rest) - offset)
    if b > 1 and inner is not None and inner.kind == "//" and isinstance(inner.args[1], int):
        return whole + floor_div(inner.args[0] + offset * inner.args[1], inner.args[1] * b)
    return whole + _quotient(from_terms(rest), b)


def _quotient(a: Dim, b: Dim) -> Dim:
    if b == 1:
        return a
    low, high = bounds(a)
    if isinstance(b, int):
        low, high = low // b, high // b
    elif low >= 0 and bounds(b)[0] >= 0:
        low = 0
    else:
        low, high = -max(-low, high), max(-low, high)
    if low == high:
        return low
    left, right = (d if str(d).isdigit() or as_symbol(d) else f"({d})" for d in (a, b))
    return _atom("//", f"{left}//{right}", (a, b), low, high).expr


def _extreme(kind: Literal["min", "max"], a: Dim, b: Dim) -> Dim:
    low, high = bounds(a - b)
    if low >= 0 or high <= 0:
        return a if (high <= 0) == (kind == "min") else b
    for outer, other in ((a, b), (b, a)):
        atom = as_atom(outer)
        if atom is not None and other in atom.args and atom.kind in ("min", "max"):
            return outer if atom.kind == kind else other
    pick = min if kind == "min" else max
    a, b = sorted((a, b), key=str)
    low, high = map(pick, bounds(a), bounds(b))
    return _atom(kind, f"{kind}({a},{b})", (a, b), low, high).expr


def minimum(a: Dim, b: Dim) -> Dim:
    return _extreme("min", a, b)


def maximum(a: Dim, b: Dim) -> Dim:
    return _extreme("max", a, b)


def clamp(dim: Dim, low: Dim, high: Dim) -> Dim:
    return maximum(minimum(dim, high), low)


_APPLY = {"//": floor_div, "min": minimum, "max": maximum}


_COMPUTE: dict[str, Any] = {"//": lambda a, b: a // b if b else 0, "min": min, "max": max}


def evaluate(dim: Dim, values: Mapping[str, int]) -> int:
    """`substitute` where every symbol has a number. It is faster, and a call waits for it."""
    if isinstance(dim, int):
        return dim
    result = 0
    for monomial, term in dim.terms.items():
        for atom in monomial:
            args = [evaluate(arg, values) for arg in atom.args]
            term *= _COMPUTE[atom.kind](*args) if args else values[atom]
        result += term
    return result


def substitute(item: Any, values: Mapping[str, Dim]) -> Any:
    """Replace symbols in a dim, a condition, or tuples of them; anything else stays."""
    if isinstance(item, Expr):
        return total(
            product(_substitute_atom(atom, values) for atom in monomial) * coefficient
            for monomial, coefficient in item.terms.items()
        )
    if isinstance(item, Condition):
        return Condition(substitute(item.slack, values), item.exact)
    if isinstance(item, tuple):
        return tuple(substitute(part, values) for part in item)
    return item


def _substitute_atom(atom: Atom, values: Mapping[str, Dim]) -> Dim:
    if atom.kind == "symbol":
        return values.get(atom, atom.expr)
    if not any(name in values for name in atom.symbols):
        return atom.expr
    return _APPLY[atom.kind](*substitute(atom.args, values))
