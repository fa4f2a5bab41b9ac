import pytest

import piragua as pg
from piragua.formats.translators import translator
from piragua.schema import registry
from piragua.schema.roles import OpRole
from piragua.tracing import LegacyOp


def test_every_legacy_op_has_a_proto():
    for name in registry.legacy_names():
        assert pg.op_proto(name).type == name


def test_the_legacy_view():
    proto = pg.op_proto("elementwise_add")
    assert [slot.name for slot in proto.inputs + proto.outputs] == ["X", "Y", "Out"]
    common = {"op_role": 0x1000, "op_role_var": (), "op_callstack": (), "with_quant_attr": False}
    expected = {"axis": -1, "op_namescope": "", "op_device": "", **common}
    assert expected.items() <= proto.check({}).items()
    assert {attr.name: attr.type for attr in proto.attrs}["op_role_var"] == "STRINGS"
    with pytest.raises(pg.PiraguaError, match="try 'elementwise_add'"):
        pg.op_proto("add")


@pytest.mark.parametrize(
    "role", [OpRole.Loss, OpRole.Loss | OpRole.Backward, OpRole.Optimize | OpRole.LRSched]
)
def test_allowed_roles(role):
    assert pg.op_proto("relu").check({"op_role": role})["op_role"] == role


@pytest.mark.parametrize(
    ("attrs", "message"),
    [
        ({"op_role": OpRole.Backward | OpRole.Optimize}, "op_role must be one of"),
        ({"op_role": OpRole.Loss | OpRole.Optimize}, "op_role must be one of"),
        ({"axis": "last"}, "axis must be of type INT"),
        ({"axis": 0.5}, "axis must be of type INT"),
        ({"op_role_var": [1]}, "must be of type STRINGS"),
    ],
)
def test_the_checker_and_the_loader_refuse(attrs, message):
    with pytest.raises(pg.InferError, match=message):
        pg.op_proto("softmax").check(attrs)
    with pytest.raises(pg.InferError, match=message):
        pg.trace(
            lambda x: translator("softmax")(LegacyOp("softmax", {"X": [x]}, attrs)), pg.Spec([2])
        )


@pytest.mark.usefixtures("scratch_registry")
def test_required_attributes_and_enums():
    pg.define_ops("""
    - op: crease
      args: (Tensor x, str side)
      output: Tensor(out)
      compat: {op: crease_v2, enums: {side: [left, right]}}
    """)
    proto = pg.op_proto("crease_v2")
    with pytest.raises(pg.InferError, match="side is missing"):
        proto.check({})
    with pytest.raises(pg.InferError, match="one of 'left', 'right'; got 'up'"):
        proto.check({"side": "up"})
