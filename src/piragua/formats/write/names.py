"""Distinct names for values, for the formats that refer to values by name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from piragua.errors import FormatError
from piragua.ir import Block, Value


class Names:
    """Inputs, parameters and outputs keep their names. Other values do where they can."""

    def __init__(self, body: Block, outputs: Sequence[str], reserved: Iterable[str] = ()) -> None:
        self._names = {arg: arg.name for arg in body.args}
        for op in body.walk():
            if op.name == "builtin.parameter":
                self._names[op.result] = op.attrs["name"]
        owners = {name: value for value, name in self._names.items()}
        for name, value in zip(outputs, body.results, strict=True):
            if owners.setdefault(name, value) is not value:
                raise FormatError(f"the output {name!r} has the name of another value")
            self._names.setdefault(value, name)
        self._taken = {*owners, *reserved}
        self._counts: Counter[str] = Counter()

    def __getitem__(self, value: Value) -> str:
        if value not in self._names:
            self._names[value] = self.fresh(value.name or "tmp")
        return self._names[value]

    def fresh(self, wanted: str = "tmp") -> str:
        name = wanted
        while name in self._taken:
            self._counts[wanted] += 1
            name = f"{wanted}_{self._counts[wanted]}"
        self._taken.add(name)
        return name
