"""Run by Paddle 2: prints the slots of every op, and its attributes with their defaults."""

import json

from paddle.base import core, framework

protos = {}
for proto in framework.get_all_op_protos():
    defaults = core.get_op_attrs_default_value(proto.type.encode())
    protos[proto.type] = {
        "inputs": [slot.name for slot in proto.inputs],
        "outputs": [slot.name for slot in proto.outputs],
        "attrs": {attr.name: defaults.get(attr.name) for attr in proto.attrs},
        "extra": core.get_op_extra_attrs(proto.type),
    }
print(json.dumps(protos, default=lambda scalar: scalar.value()))
