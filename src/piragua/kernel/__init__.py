"""The kernel language: loops, indices and scalars, generic in dtype and vector width.

Indices are the IR's symbolic integers, so address arithmetic simplifies as it is written.
"""

from piragua.kernel.elementary import erf, exp, expm1, log, polynomial, tanh
from piragua.kernel.loops import (
    checked_index,
    fail_unless,
    lane,
    loop,
    parallel,
    repeat_while,
    unravel,
    vectors,
    when,
)
from piragua.kernel.memory import Buffer, Index, Source, Variable, local
from piragua.kernel.scalars import (
    Scalar,
    as_index,
    fma,
    intrinsic,
    libm,
    maximum,
    minimum,
    scalar,
    where,
)

__all__ = [
    "Buffer",
    "Index",
    "Scalar",
    "Source",
    "Variable",
    "as_index",
    "checked_index",
    "erf",
    "exp",
    "expm1",
    "fail_unless",
    "fma",
    "intrinsic",
    "lane",
    "libm",
    "local",
    "log",
    "loop",
    "maximum",
    "minimum",
    "parallel",
    "polynomial",
    "repeat_while",
    "scalar",
    "tanh",
    "unravel",
    "vectors",
    "when",
    "where",
]
