"""How PIR JSON spells dialects and element types."""

from __future__ import annotations

from piragua.ir.types import DTYPES, DTypeTable

NEWEST_VERSION = 4
DIALECTS = {"0": "builtin.", "1": "", "2": "cf.", "3": ""}  # 1 is pd_op, and 3 custom_op.
ELEMENT_TYPES = DTypeTable(
    {f"0.t_{key.replace('u', 'ui')}": name for key, name in DTYPES.numpy_names.items()}
)
UNSET_DTYPE = "Undefined(ALL_DTYPE)"
