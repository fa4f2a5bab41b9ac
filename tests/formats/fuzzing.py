"""Seeded mutations of model files and IR text, each taken through load, compile and run.

PYTHONPATH=tests python -m formats.fuzzing FIRST_SEED COUNT [BACKEND]
"""

import json
import pickle
import random
import re
import sys
import tempfile
from pathlib import Path

import numpy as np
from formats import model_files as files

import piragua as pg
from piragua.formats.proto import ProgramDesc
from piragua.ir import Module
from piragua.ir.parser import parse
from piragua.schema import registry

STRAIGHT = [files.legacy_linear, files.legacy_network, files.legacy_choice]
STRAIGHT += [files.pir_linear, files.pir_network, files.pir_choice]
LOOPS = [files.legacy_powers, files.pir_powers]
INTEGERS = [-(2**31), -7, -2, -1, 0, 0, 1, 1, 2, 3, 4, 5, 17, 64, 2**20, 2**31 - 1]
FLOATS = [0.0, -1.0, 0.5, 2.0, 1e9, 1e30, float("inf"), float("nan")]
ODDITIES = [None, "", "x", [], {}, [[]], True, 2**63, 10**30]
MAX_RUN_ELEMENTS = 2**22


def mutate_bytes(data, rng):
    data, at = bytearray(data), rng.randrange(len(data))
    size, other = rng.randint(1, 8), rng.randrange(len(data))
    match rng.randrange(4):
        case 0:
            data[at] ^= 1 << rng.randrange(8)
        case 1:
            data[at] = rng.choice([0, 1, 0x7F, 0x80, 0xFF])
        case 2:
            data[at : at + size] = data[other : other + size]
        case 3:
            del data[at : rng.choice([at + size, len(data)])]
    return bytes(data)


def mutate_place(places, rng, oddities=()):
    """Changes one `container[key]`: to another value of its kind, or to nothing."""
    container, key = rng.choice(places)
    kind = type(container[key])
    alike = [c[k] for c, k in places if type(c[k]) is kind]
    if rng.random() < 0.15:
        del container[key]
    else:
        others = {int: INTEGERS, float: FLOATS}.get(kind, alike)
        container[key] = rng.choice(rng.choice([alike, others, others, oddities or others]))


def mutate_json(data, rng):
    def places(item):
        for key in item if isinstance(item, dict) else range(len(item)):
            if not isinstance(item[key], dict | list) or rng.random() < 0.2:
                yield item, key
            if isinstance(item[key], dict | list) and (key != "TT" or rng.random() < 0.1):
                yield from places(item[key])

    document = json.loads(data)
    found = list(places(document))
    mutate_place(rng.choice([found, [(c, k) for c, k in found if k in ("D", "%")]]), rng, ODDITIES)
    try:
        return json.dumps(document).encode()
    except ValueError:  # A container went into itself.
        return data


class Fields:
    """A message's fields, as a container."""

    def __init__(self, message):
        self.message = message

    def __getitem__(self, name):
        return getattr(self.message, name)

    def __setitem__(self, name, value):
        setattr(self.message, name, value)

    def __delitem__(self, name):
        self.message.ClearField(name)


def mutate_program_desc(data, rng):
    def places(message):
        for field, value in message.ListFields():
            is_repeated = hasattr(value, "extend")
            if field.message_type:
                for member in value if is_repeated else [value]:
                    yield from places(member)
            elif is_repeated:
                yield from ((value, position) for position in range(len(value)))
            else:
                yield Fields(message), field.name

    program = ProgramDesc.FromString(data)
    found = list(places(program))
    mutate_place(rng.choice([found, [(c, k) for c, k in found if not isinstance(c[k], str)]]), rng)
    return program.SerializeToString()


def mutate_text(text, rng):
    tokens = re.findall(r"[\w.%]+|\W", text)
    words = [position for position, token in enumerate(tokens) if token.strip()]
    numbers = [position for position in words if tokens[position].isdigit()]
    replacement = rng.choice([tokens[rng.choice(words)], str(rng.choice(INTEGERS + FLOATS)), ""])
    tokens[rng.choice(rng.choice([words, numbers]))] = replacement
    return "".join(tokens)


def mutant(seed, folder):
    """The loaded program, and whether it is sure to end."""
    rng = random.Random(seed)
    make = rng.choice(STRAIGHT + LOOPS + [files.legacy_network, files.pir_network] * 2)
    model = make()
    file, part = (
        model.save(folder),
        rng.choice(["fields"] * 6 + ["bytes", "weights", "pickle", "text"]),
    )
    if part == "text":
        program = pg.load(file)
        function = parse(mutate_text(str(program), rng), registry.find)
        names = [f"y{position}" for position, _ in enumerate(function.body.results)]
        return pg.Program(Module(function, program.parameters, names)), make not in LOOPS
    if part in ("weights", "pickle") and model.weights:
        data = (
            model.records()
            if part == "weights"
            else pickle.dumps(model.weights, rng.choice([2, 4]))
        )
        file.with_suffix(".pdiparams").write_bytes(mutate_bytes(data, rng))
    elif part == "bytes":
        file.write_bytes(mutate_bytes(model.program(), rng))
    else:
        mutate = mutate_json if file.suffix == ".json" else mutate_program_desc
        file.write_bytes(mutate(model.program(), rng))
    return pg.load(file), make not in LOOPS


def outcome(seed, backend):
    """Any exception that leaves this function is a bug."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            program, ends = mutant(seed, Path(folder))
            model = pg.compile(program, backend=backend)
            # An endless loop and a huge tensor are valid programs, which only cost too much here.
            values = [x for op in program.module.function.body.walk() for x in op.outputs]
            sizes = [np.prod(_shape(x), dtype=float) for x in program.inputs + values]
            if not ends or max(sizes, default=0) > MAX_RUN_ELEMENTS:
                return "compiled"
            model(*(np.ones(_shape(x), x.dtype) for x in program.inputs))
        except pg.PiraguaError:
            return "refused"
    return "ran"


def _shape(value):
    return [size if isinstance(size, int) else 4 for size in value.shape]


if __name__ == "__main__":
    first, count, backend = int(sys.argv[1]), int(sys.argv[2]), [*sys.argv[3:], "native"][0]
    for seed in range(first, first + count):
        print(seed, end=" ", flush=True)
        print(outcome(seed, backend))
