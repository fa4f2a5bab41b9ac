"""Files past the limits, damaged files, and large ones."""

import cProfile
import gzip
import json
import pickle
import tracemalloc
from collections import Counter

import numpy as np
import pytest
from formats import fuzzing
from formats.model_files import Legacy, Pir, X, legacy_linear, pir_linear, record

import piragua as pg
from piragua.formats import limits


def nested_loops(depth):
    model = Pir()
    c = model.data("c", [1], "bool")

    def loop(x, depth):
        return model.loop(c, lambda x: (c, loop(x, depth - 1)), x) if depth else x

    return model.fetch(loop(c, depth))


def nested_branches(depth):
    model = Legacy()
    c = model.feed("c", [1], "bool")

    def branch(depth):
        return model.when(c, lambda: branch(depth - 1)) if depth else model.op("assign", "y", X=c)

    branch(depth)
    return model.fetch("y")


def block_in_itself():
    model = Legacy()
    model.op("while", {}, Condition=model.feed("c", [1], "bool"), sub_block=0)
    return model.fetch("c")


def filled(*shape):
    model = Pir()
    return model.fetch(model.op("full", shape=list(shape), value=0.0, dtype="float32"))


def fed(*shape, **options):
    model = Legacy()
    return model.fetch(model.feed("x", shape, **options))


def split(num):
    model = Legacy()
    return model.fetch(model.op("split", "y", X=model.feed("x", [-1]), num=num, axis=0))


def replacing(model, **parts):
    for name, make in parts.items():
        setattr(model, name, make)
    return model


def huge_record():
    return record(np.empty((0, 2**30), "float32")).replace(b"\x10\0", b"\x10\4")


HOSTILE = {
    "nesting of loops": lambda: nested_loops(limits.MAX_LOOP_NESTING + 1),
    "nesting of control flow": lambda: nested_branches(limits.MAX_NESTING + 1),
    "block 0 is missing, or belongs to two ops": block_in_itself,
    "rank": lambda: filled(*[1] * 17),
    "number of elements": lambda: filled(2**20, 2**20),
    "size on one axis": lambda: fed(2**40),
    "LoD levels": lambda: fed(-1, lod_level=2**30),
    "num must be in": lambda: split(2**31 - 1),
    "expected 17179869184 more bytes": lambda: replacing(legacy_linear(), records=huge_record),
    "JSON values": lambda: replacing(Pir(), program=lambda: b'{"a":[' + b"[]," * 3_000_000),
    "JSON is damaged": lambda: replacing(Pir(), program=lambda: b'{"a":' * 100_000),
    "messages": lambda: replacing(Legacy(), program=lambda: b"\n\0" * 4_000_000),
    "number of ops": lambda: replacing(
        Legacy(), program=lambda: b"\n\x80\x80\x20" + b'"\0' * 2**18
    ),
}


@pytest.mark.parametrize("message", HOSTILE)
def test_refused_without_allocating(tmp_path, message):
    file = HOSTILE[message]().save(tmp_path)
    tracemalloc.start()
    try:
        with pytest.raises(pg.PiraguaError, match=message):
            pg.load(file)
        assert tracemalloc.get_traced_memory()[1] < 64 * 2**20
    finally:
        tracemalloc.stop()


def test_the_limits_themselves_are_allowed(tmp_path):
    for model in (nested_loops(limits.MAX_LOOP_NESTING), nested_branches(limits.MAX_NESTING)):
        program = pg.load(model.save(tmp_path))
        assert pg.compile(program, backend="reference")([False]) == [[False]]


def test_a_large_program_file_is_not_read(tmp_path):
    with pir_linear().save(tmp_path).open("r+b") as file:
        file.truncate(limits.MAX_PROGRAM_BYTES + 1)
    with pytest.raises(pg.PiraguaError, match="the file's size"):
        pg.load(tmp_path)


def test_an_archive_may_not_expand_without_end(tmp_path):
    (archive := tmp_path / "bomb.tgz").write_bytes(gzip.compress(bytes(2**20)) * 100)
    with pytest.raises(pg.PiraguaError, match="the unpacked size"):
        pg.load(archive)


def test_a_pickle_may_not_expand_without_end(tmp_path):
    text = "x" * 10_000
    encode = (
        b"c_codecs\nencode\nq\0"
        + pickle.dumps((text, "latin1"), 2)[2:-1].replace(b"q\0", b"")
        + b"q\x09"
    )
    file = legacy_linear().save(tmp_path)
    file.with_suffix(".pdiparams").write_bytes(b"\x80\2" + encode + b"h\0h\x09R" * 1000 + b"}.")
    with pytest.raises(pg.PiraguaError, match="expands"):
        pg.load(file)


def test_json_that_is_no_program(tmp_path):
    (file := tmp_path / "config.json").write_text(json.dumps({"Global": {}}))
    with pytest.raises(pg.PiraguaError, match="JSON, but no PIR program"):
        pg.load(file)


@pytest.mark.parametrize(
    ("backend", "seeds"),
    [
        ("reference", range(200)),
        pytest.param("native", range(200, 350), marks=pytest.mark.slow),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_mutants_end_in_a_result_or_an_error(backend, seeds):
    outcomes = Counter(fuzzing.outcome(seed, backend) for seed in seeds)
    assert min(outcomes["ran"], outcomes["refused"]) > len(seeds) / 5


def legacy_chain(length):
    model = Legacy()
    x = model.feed("x", [-1, 3])
    for _ in range(length):
        model.op("abs", x, X=x)
    return model.fetch(x)


def pir_chain(length):
    model = Pir()
    x = model.data("x", [-1, 3])
    for _ in range(length):
        x = model.op("abs", x)
    return model.fetch(x)


def calls_to_load(file):
    """A measure of time that a busy machine does not disturb."""
    profile = cProfile.Profile()
    profile.runcall(pg.load, file)
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.slow
@pytest.mark.parametrize("chain", [legacy_chain, pir_chain])
def test_work_grows_in_proportion_to_the_program(tmp_path, chain):
    _, small, large = (calls_to_load(chain(n).save(tmp_path)) for n in (1, 500, 5_000))
    assert large < 10.5 * small


@pytest.mark.slow
def test_a_long_chain_does_not_overflow_the_stack(tmp_path):
    program = pg.load(pir_chain(50_000).save(tmp_path))
    np.testing.assert_equal(pg.compile(program, backend="reference")(X), [abs(X)])
