"""Operator definitions: Paddle's YAML grammar, and the registry that it fills."""

from piragua.schema.info import REQUIRED, Attribute, Compat, OpInfo, Port
from piragua.schema.registry import op_info, op_names, rule, rules, translates

__all__ = [
    "REQUIRED",
    "Attribute",
    "Compat",
    "OpInfo",
    "Port",
    "op_info",
    "op_names",
    "rule",
    "rules",
    "translates",
]
