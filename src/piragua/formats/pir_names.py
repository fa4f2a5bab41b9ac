"""How PIR JSON spells dialects and element types."""

from __future__ import annotations

from piragua.ir import DType
from piragua.ir.types import DTYPES

NEWEST_VERSION = 4
DIALECTS = {"0": "builtin.", "1": "", "2": "cf.", "3": ""}  # 1 is pd_op, and 3 custom_op.
ELEMENT_TYPES: dict[str, DType] = {
    f"0.t_{name.replace('u', 'ui')}": dtype for name, dtype in DTYPES.items()
}
UNSET_DTYPE = "Undefined(ALL_DTYPE)"
