"""LoD in and out of eager calls, traces, gradients and both backends."""

import pickle
from itertools import accumulate, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import piragua as pg
from piragua import ops
from piragua.ir import TensorType
from piragua.ir.dims import fresh_size
from piragua.passes.lod import remove_lod

ROWS = pg.Spec([None, 2], name="x", lod_level=1)
both_backends = pytest.mark.parametrize("backend", ["reference", "native"])


def rows(*lengths):
    data = np.random.default_rng(0).normal(size=(sum(lengths), 2)).astype(np.float32)
    return pg.LoDTensor(data, [accumulate(lengths, initial=0)])


@pytest.mark.parametrize("lod", [[[1, 3]], [[0, 2]], [[0, 2, 1, 3]], [[]], [[0, 2], [0, 3]]])
def test_offsets_that_do_not_cut_the_rows_are_refused(lod):
    with pytest.raises(pg.PiraguaError, match="offsets must rise"):
        pg.LoDTensor(np.zeros(3), lod)


@pytest.mark.parametrize("lod", [[0, 3], [[0, 1.5, 3]]])
def test_offsets_must_be_levels_of_integers(lod):
    with pytest.raises(pg.PiraguaError, match="list of lists of integers"):
        pg.LoDTensor(np.zeros(3), lod)


def test_copies_keep_the_offsets_and_slices_do_not():
    x = rows(1, 2)
    for same in (x.copy(), x.astype(np.float64), pickle.loads(pickle.dumps(x))):
        assert same.lod == [[0, 1, 3]]
    assert x[1:].lod == []


def test_eager_ops_pass_the_offsets_on_with_the_rows():
    x = rows(1, 2)
    assert ops.matmul(ops.tanh(x), np.ones((2, 5))).lod == [[0, 1, 3]]
    assert type(ops.sum(x, [0])) is np.ndarray
    assert type(ops.sequence_pool(rows(1, 1))) is np.ndarray


def test_eager_shapes_follow_the_offsets_of_each_call():
    zero = np.zeros(1, np.float32)
    assert ops.sequence_pad(rows(1, 3), zero)[0].shape == (2, 3, 2)
    assert ops.sequence_pad(rows(2, 2), zero)[0].shape == (2, 2, 2)


@both_backends
def test_one_compilation_serves_any_sequences(backend):
    filter = np.array([[1, 2], [3, -1], [0.5, 1]], np.float32)

    def network(x):
        mixed = ops.tanh(ops.row_conv(ops.sequence_reverse(x), filter))
        pooled = ops.sequence_pool(mixed, pooltype="MAX")
        return mixed, pooled, ops.sequence_concat([ops.sequence_expand_as(pooled, x), mixed])

    model = pg.compile(pg.trace(network, ROWS), backend)

    @settings(max_examples=25)
    @given(st.lists(st.integers(0, 5), max_size=4))
    def check(lengths):
        x = rows(*lengths)
        for found, wanted in zip(model(x), network(x), strict=True):
            np.testing.assert_allclose(found, wanted, atol=1e-6)
            assert getattr(found, "lod", None) == getattr(wanted, "lod", None)

    check()


@both_backends
def test_pooling_keeps_the_outer_level(backend):
    program = pg.trace(
        lambda x: ops.sequence_pool(x, pooltype="SUM"), pg.Spec([None, 1], lod_level=2)
    )
    x = pg.LoDTensor(np.arange(5.0)[:, None], [[0, 1, 3], [0, 2, 2, 5]])
    (out,) = pg.compile(program, backend)(x)
    assert (out.ravel().tolist(), out.lod) == ([1, 0, 9], [[0, 1, 3]])


@both_backends
def test_a_constant_may_have_lod(backend):
    table = rows(2, 1)
    program = pg.trace(lambda scale: ops.sequence_reverse(table) * scale, pg.Spec([]))
    (out,) = pg.compile(program, backend)(np.float32(2))
    np.testing.assert_array_equal(out, 2 * table[[1, 0, 2]])
    assert out.lod == table.lod


@both_backends
def test_lod_reaches_into_a_branch(backend):
    def network(x):
        branches = (
            lambda kind=kind: [ops.sequence_pool(x, pooltype=kind)] for kind in ("FIRST", "LAST")
        )
        return pg.cond(x.sum() > 100, *branches)

    x = rows(2, 3)
    (out,) = pg.compile(pg.trace(network, ROWS), backend)(x)
    np.testing.assert_array_equal(out, x[[1, 4]])


def test_the_pass_leaves_no_lod_and_only_decomposes_what_reads_it():
    program = pg.trace(lambda x: ops.sequence_reverse(ops.softmax(x, -1)), ROWS)
    body = remove_lod(program.module).function.body
    assert [arg.name for arg in body.args] == ["x", "x.lengths0"]
    assert not any(value.type.lod for op in body.walk() for value in op.inputs + op.outputs)
    names = {op.name for op in body.ops}
    assert "softmax" in names and "sequence_reverse" not in names
    dense = pg.trace(ops.tanh, pg.Spec([None, 2]))
    assert remove_lod(dense.module) is dense.module


def test_missing_or_spoilt_offsets_are_clear_errors():
    with pytest.raises(pg.InferError, match=r"(?s)sequence_pool: .* has no LoD.*lod_level=1"):
        pg.trace(ops.sequence_pool, pg.Spec([None, 2]))
    model = pg.compile(pg.trace(ops.sequence_pool, ROWS), "reference")
    with pytest.raises(pg.PiraguaError, match=r"'x' must be a pg.LoDTensor with 1 level"):
        model(np.zeros((3, 2), np.float32))
    spoilt = rows(1, 2)
    spoilt.lod[0][-1] = 99
    with pytest.raises(pg.PiraguaError, match="'x': LoD offsets must rise from 0 to 3"):
        model(spoilt)


@both_backends
def test_offsets_from_data_are_checked(backend):
    specs = pg.Spec([None, 2]), pg.Spec([None], "int32")
    program = pg.trace(lambda x, y: ops.sequence_pool(ops.lod_reset(x, y)), *specs)
    model, x = pg.compile(program, backend), np.ones((4, 2), np.float32)
    assert model(x, [0, 1, 4])[0].shape == (2, 2)
    for offsets in ([0, 1, 400], [1, 2, 4], [0, 9, 4]):
        with pytest.raises(pg.PiraguaError, match="offsets must rise"):
            model(x, offsets)


@both_backends
def test_inputs_with_different_numbers_of_sequences_are_refused(backend):
    program = pg.trace(
        lambda x, y: ops.sequence_concat([x, y]), ROWS, pg.Spec([None, 2], lod_level=1)
    )
    with pytest.raises(pg.PiraguaError, match="numbers of sequences must match"):
        pg.compile(program, backend)(rows(1, 2), rows(1, 1, 1))


pg.define_ops("""
- op: test_lod_heads
  args: (Tensor x, int count)
  output: Tensor(heads), Tensor(totals)
""")


@pg.rules("test_lod_heads")
class Heads:
    """A host call that reads LoD, and makes new LoD for its first result."""

    def infer(x, *, count):
        heads = TensorType(x.dtype, (fresh_size(), *x.shape[1:]), (fresh_size(),))
        return heads, x.with_shape((x.lod[0], *x.shape[1:]))

    def reference(x, *, count):
        parts = [x[start:end] for start, end in pairwise(x.lod[0])]
        heads = [part[:count] for part in parts]
        offsets = accumulate(map(len, heads), initial=0)
        return pg.LoDTensor(np.concatenate(heads), [offsets]), [part.sum(0) for part in parts]


@both_backends
def test_a_host_call_gets_and_gives_lod(backend):
    def network(x):
        heads, totals = ops.test_lod_heads(x * 2, count=2)
        return ops.sequence_reverse(heads), totals

    x = rows(3, 1)
    heads, totals = pg.compile(pg.trace(network, ROWS), backend)(x)
    np.testing.assert_array_equal(heads, 2 * x[[1, 0, 3]])
    np.testing.assert_allclose(totals, [2 * x[:3].sum(0), 2 * x[3]])
    assert heads.lod == [[0, 2, 3]]
