import stat
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import piragua as pg
from piragua.backends.native import cache, compiler

X = np.ones((2, 20), "float32")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    run(0.5)  # The runtime's own entry goes elsewhere.
    monkeypatch.setenv("PIRAGUA_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def run(weight):
    weights = np.full((20, 30), weight, "float32")
    return pg.compile(pg.trace(lambda x: x @ weights, pg.Spec([None, 20])))(X)[0][0, 0]


def test_a_second_compilation_is_read_from_a_private_file(folder, monkeypatch):
    assert run(2) == 40
    (entry,) = folder.iterdir()
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert stat.S_IMODE(entry.stat().st_mode) == 0o600
    monkeypatch.setattr(compiler, "build", None)
    assert run(2) == 40


def test_other_weights_are_another_entry():
    assert [run(2), run(3)] == [40, 60]


def test_a_changed_rule_is_another_entry():
    pg.define_ops("- op: cached_scale\n  args: (Tensor x)\n  output: Tensor(out)")
    for factor in (2, 3):
        rules = {"decompose": lambda x, factor=factor: x * factor}
        pg.rules("cached_scale")(type("Rules", (), rules))
        assert pg.compile(pg.trace(pg.ops.cached_scale, pg.Spec([2, 20])))(X)[0][0, 0] == factor


@pytest.mark.parametrize("position", [0, 45, 200, 3000, -900, "cut", "empty"])
def test_a_damaged_entry_is_built_again(folder, position):
    run(2)
    (entry,) = folder.iterdir()
    data = bytearray(entry.read_bytes())
    if isinstance(position, int):
        data[position] ^= 0x55
    entry.write_bytes({"cut": data[:-1], "empty": b""}.get(position, data))
    assert run(2) == 40


def test_an_entry_that_others_can_write_is_not_read(folder, monkeypatch):
    run(2)
    next(folder.iterdir()).chmod(0o666)
    monkeypatch.setattr(compiler, "build", None)
    with pytest.raises(TypeError):
        run(2)


def test_a_folder_that_cannot_be_written_is_no_error(folder):
    folder.write_text("a file")
    assert run(2) == 40


def test_a_full_disk_leaves_nothing_behind(folder, monkeypatch):
    def fail(*args):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(cache.Path, "replace", fail)
    assert run(2) == 40
    assert list(folder.iterdir()) == []


def test_concurrent_writers(folder):
    with ThreadPoolExecutor(4) as executor:
        assert list(executor.map(run, [2] * 4)) == [40] * 4
    assert len(list(folder.iterdir())) == 1


def test_the_cap_drops_old_entries_and_drafts_but_no_other_file(folder, monkeypatch):
    run(2)
    (folder / "tmpkilled.draft").write_text("half")
    (folder / "notes.bin").write_text("mine")
    monkeypatch.setattr(cache, "MAX_BYTES", 1)
    run(3)
    assert sorted(len(path.name) for path in folder.iterdir()) == [9, 68]
