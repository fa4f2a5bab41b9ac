import gc
import multiprocessing
import signal
import time
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import piragua as pg
from piragua import ops
from piragua.backends.native import compiler, default_threads, system

RNG = np.random.default_rng(0)
FIRST, SECOND = RNG.standard_normal((16, 3, 3, 3), "f"), RNG.standard_normal((16, 16, 3, 3), "f")


def network(x):
    hidden = ops.relu(ops.conv2d(x, FIRST, paddings=[1, 1]))
    return ops.softmax(ops.conv2d(hidden, SECOND / 30), 1)


@pytest.fixture(scope="module")
def program():
    return pg.trace(network, pg.Spec([None, 3, None, None], name="x"))


@pytest.fixture(scope="module")
def model(program):
    return pg.compile(program, threads=2)


def image(width, batch=1):
    return np.random.default_rng(width).standard_normal((batch, 3, 24, width), "float32")


def test_one_compilation_serves_every_size(model, monkeypatch):
    monkeypatch.setattr(compiler, "build", None)
    for width, batch in [(3, 1), (100, 2), (37, 5), (8, 0)]:
        x = image(width, batch)
        np.testing.assert_allclose(model(x)[0], network(x), atol=2e-5)


def test_callers_on_many_threads_get_the_serial_answers(model):
    inputs = [image(width, 1 + width % 3) for width in range(20, 260, 3)]
    serial = [model(x)[0] for x in inputs]
    with ThreadPoolExecutor(8) as executor:
        for (found,), wanted in zip(executor.map(model, inputs * 3), serial * 3, strict=True):
            np.testing.assert_array_equal(found, wanted)


@pytest.mark.parametrize("threads", [1, 3, 7])
def test_any_thread_count_gives_the_answer(program, model, threads):
    x = image(301, 2)
    np.testing.assert_allclose(pg.compile(program, threads=threads)(x)[0], model(x)[0], atol=1e-6)


def test_results_belong_to_the_caller(model):
    x = image(50)
    (first,) = model(x)
    kept = first.copy()
    model(x + 1)
    np.testing.assert_array_equal(first, kept)
    same, again = pg.compile(pg.trace(lambda x: [x, x], pg.Spec([None] * 4)))(x)
    assert not np.shares_memory(same, x) and not np.shares_memory(same, again)


def test_strided_and_float64_inputs(model):
    x = image(40)
    wanted = model(x)[0]
    for given in (np.asfortranarray(x), x.astype(float), np.repeat(x, 2, 3)[..., ::2]):
        np.testing.assert_array_equal(model(given)[0], wanted)


def test_an_input_that_is_too_small_is_an_error(model):
    with pytest.raises(pg.PiraguaError, match=r"conv2d.*too small"):
        model(image(2))


def test_an_input_that_is_too_large_for_memory_is_an_error():
    outer = pg.trace(lambda x: ops.softmax(x[:, None] * x, 1).sum(), pg.Spec([None]))
    with pytest.raises(pg.PiraguaError, match="too large"):
        pg.compile(outer)(np.zeros(2**24, "float32"))


def test_sizes_whose_product_overflows_are_an_error():
    def function(x):
        grid = x[:, None, None, None] * x[:, None, None] * x[:, None] * x
        return ops.softmax(grid, 1).sum()

    with pytest.raises(pg.PiraguaError, match="too large"):
        pg.compile(pg.trace(function, pg.Spec([None])))(np.zeros(2**16, "float32"))


def test_a_dynamic_size_of_one_broadcasts():
    model = pg.compile(pg.trace(lambda x, y: x + y, pg.Spec([None]), pg.Spec([None])))
    x = np.arange(3, dtype="float32")
    assert model(x, x)[0].tolist() == [0, 2, 4]
    assert model(x, x[2:])[0].tolist() == [2, 3, 4]
    with pytest.raises(pg.PiraguaError, match="3 and 2"):
        model(x, x[1:])


@pytest.mark.parametrize("bad", [-1, 5, 2**40])
def test_an_index_out_of_range_names_the_op(bad):
    table = np.ones((5, 16), "float32")
    model = pg.compile(pg.trace(lambda ids: ops.embedding(ids, table), pg.Spec([None], "int64")))
    ids = np.zeros(50_000, "int64")
    ids[-7] = bad
    with pytest.raises(pg.PiraguaError, match="embedding: an index is out of range"):
        model(ids)
    assert model(ids[:3])[0].shape == (3, 16)


def test_a_loop_may_grow_its_values_and_call_the_host():
    def function(x):
        def body(grown):
            positive = grown[grown > 0]
            return [grown.sum() < 100, ops.concat([grown, positive * 2], 0)]

        return pg.while_loop(x.sum() < 100, body, [x])

    program = pg.trace(function, pg.Spec([None]))
    model, reference = pg.compile(program), pg.compile(program, "reference")
    for x in ([1.0, -1.0, 0.5], [200.0], [3.0]):
        np.testing.assert_array_equal(model(np.array(x))[0], reference(np.array(x))[0])


def test_a_signal_stops_an_endless_loop():
    endless = pg.trace(lambda x: pg.while_loop(x > 0, lambda y: [y > 0, y + 1], [x]), pg.Spec([]))
    model = pg.compile(endless)
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    with pytest.raises(KeyboardInterrupt):
        model(np.float32(1))
    signal.signal(signal.SIGALRM, before)
    assert model(np.float32(-1))[0] == -1


def _call(model, x, results):
    results.put(model(x)[0])


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_child_processes(model, method):
    x, context = image(200), multiprocessing.get_context(method)
    wanted = model(x)[0]
    with context.Pool(1) as children:
        np.testing.assert_array_equal(children.apply_async(model, [x]).get(60)[0], wanted)
    if method == "fork":  # This child has the parent's own executable, and not a pickled one.
        results = context.Queue()
        context.Process(target=_call, args=(model, x, results)).start()
        np.testing.assert_array_equal(results.get(timeout=60), wanted)


def test_idle_workers_sleep(model):
    model(image(400))
    time.sleep(0.2)
    started = time.process_time()
    time.sleep(0.3)
    assert time.process_time() - started < 0.1


def test_memory_stays_at_the_largest_call_and_goes_with_the_model(program):
    model = pg.compile(program, threads=2)
    inputs = [image(width) for width in range(3, 800, 7)]
    tracemalloc.start()
    model(image(4000))
    largest = tracemalloc.get_traced_memory()[0]
    for x in inputs * 3:
        model(x)
    assert tracemalloc.get_traced_memory()[0] < 1.05 * largest
    executable = weakref.ref(model.executable)
    del model
    gc.collect()
    assert executable() is None and tracemalloc.get_traced_memory()[0] < largest / 10
    tracemalloc.stop()


def test_the_default_thread_count_follows_the_quota(tmp_path, monkeypatch):
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    monkeypatch.setattr(system, "_CGROUP", tmp_path)
    assert default_threads.__wrapped__() == 1
