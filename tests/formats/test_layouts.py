"""Finding a model's files, and saying what is wrong with them."""

import codecs
import io
import json
import os
import pickle
import re
import subprocess
import sys
import tarfile

import numpy as np
import pytest
from formats.model_files import B, Legacy, W, X, Y, legacy_linear, pir_linear, record

import piragua as pg


def assert_loads(*paths, **options):
    for path in paths:
        (y,) = pg.compile(pg.load(path, **options), backend="reference")(X)
        np.testing.assert_allclose(y, Y, rtol=1e-6)


def refusal(path):
    with pytest.raises(pg.PiraguaError) as caught:
        pg.load(path)
    return str(caught.value)


def test_both_formats_load_in_one_process_by_folder_file_or_prefix(tmp_path):
    for name, model in {"旧 model": legacy_linear(), "new.v1": pir_linear()}.items():
        file = model.save(tmp_path / name, "net.v2")
        assert_loads(
            file, str(file), file.parent, file.with_suffix(""), file.with_suffix(".pdiparams")
        )


@pytest.mark.parametrize("names", [("__model__", "__params__"), ("model", "params")])
def test_fixed_names(tmp_path, linear, names):
    for name, data in zip(names, (linear.program(), linear.records()), strict=True):
        (tmp_path / name).write_bytes(data)
    assert_loads(tmp_path, *(tmp_path / name for name in names))


@pytest.mark.parametrize("name", ["__model__", "__model__.json"])
def test_one_file_per_variable(tmp_path, name):
    (tmp_path / name).write_bytes((pir_linear if "json" in name else legacy_linear)().program())
    (tmp_path / "w").write_bytes(record(W, lod=[[0, 1, 3]]))
    assert f"{tmp_path / 'b'}: there is no such file" in refusal(tmp_path)
    (tmp_path / "b").write_bytes(record(B))
    assert_loads(tmp_path)


def test_weights_given_apart(tmp_path, linear):
    file = linear.save(tmp_path)
    weights = file.with_suffix(".pdiparams").rename(tmp_path / "best")
    assert "the weights are missing" in refusal(file)
    assert_loads(file, weights=weights)


def test_pickled_weights(tmp_path, linear):
    file = linear.save(tmp_path)
    file.with_suffix(".pdiparams").unlink()
    state = {"fc.weight": W, "StructuredToParameterName@@": {"fc.weight": "w"}}
    file.with_suffix(".pdparams").write_bytes(pickle.dumps(state, 4))
    assert "the weights lack 1 of its tensors, such as 'b'" in refusal(file)
    file.with_suffix(".pdparams").write_bytes(pickle.dumps(state | {"b": B}, 4))
    assert_loads(tmp_path, file.with_suffix(".pdparams"))


def test_weights_are_aligned_read_only_views_of_one_buffer(tmp_path, linear):
    file = linear.save(tmp_path)
    w, b = map(pg.load(file).parameters.get, "wb")
    file.with_suffix(".pdiparams").write_bytes(b"")
    np.testing.assert_equal([w, b], [W, B])
    assert w.base is b.base is not None
    assert not w.flags.writeable and w.ctypes.data % 64 == b.ctypes.data % 64 == 0


def test_the_record_overrides_the_declared_type(tmp_path):
    model = Legacy()
    model.fetch(model.weight("w", W))
    model.weights["w"] = np.arange(5, dtype="int8")
    (y,) = pg.compile(pg.load(model.save(tmp_path)), backend="reference")()
    np.testing.assert_array_equal(y, model.weights["w"], strict=True)


def test_settings_travel_with_the_model_and_other_files_are_ignored(tmp_path, linear):
    linear.save(tmp_path, "inference")
    (tmp_path / "inference.yml").write_bytes(settings := "Global:\r\n\tname: 表".encode())
    (tmp_path / "config.json").write_text('{"Global": {}}')
    (tmp_path / "._inference.pdmodel").write_bytes(b"\0\5\26\7")
    assert pg.load(tmp_path).module.companions == {"inference.yml": settings}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_as_editors_save_it(tmp_path, encoding):
    model = pir_linear()
    text = json.dumps(dict(reversed(model.document().items())), indent=2)
    model.save(tmp_path).write_bytes(f"\n{text}\n".replace("\n", "\r\n").encode(encoding))
    assert_loads(tmp_path)


def test_loading_writes_nothing(tmp_path, linear):
    linear.save(folder := tmp_path / "model")
    folder.chmod(0o555)
    before = folder.stat().st_mtime_ns
    assert_loads(folder)
    assert folder.stat().st_mtime_ns == before


def test_several_models_are_listed_but_one_in_two_formats_is_not(tmp_path):
    legacy_linear().save(tmp_path / "det")
    pir_linear().save(tmp_path / "det")
    assert_loads(tmp_path, tmp_path / "det")
    pir_linear().save(tmp_path / "rec")
    assert re.search(r"several models.*det.model\.json.*rec.model\.json", refusal(tmp_path))


def test_missing_models(tmp_path):
    assert "no such file or folder" in refusal(tmp_path / "nothing")
    assert "too long" in refusal(tmp_path / ("n" * 5000))
    (tmp_path / "alone.pdparams").write_bytes(pickle.dumps({}))
    assert "found alone.pdparams" in refusal(tmp_path)
    assert "these are weights" in refusal(tmp_path / "alone.pdparams")


@pytest.mark.parametrize("is_weights", [False, True])
@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n", "Git LFS"),
        (b"\n<!DOCTYPE html>\n<title>404</title>", "HTML"),
        (codecs.BOM_UTF8 + b"<html>Sign in</html>", "HTML"),
        (b"", "an empty file"),
    ],
)
def test_what_a_failed_download_leaves_is_named(tmp_path, linear, is_weights, content, named):
    file = linear.save(tmp_path)
    file = file.with_suffix(".pdiparams") if is_weights else file
    file.write_bytes(content)
    assert re.match(f"{re.escape(str(file))}: expected .*, found .*{named}", refusal(tmp_path))


def test_cut_weights_name_the_file_and_the_tensor(tmp_path, linear):
    linear.weights["w"] = np.ones((3, 40), "float32")
    weights = linear.save(tmp_path).with_suffix(".pdiparams")
    weights.write_bytes(linear.records()[:-100])
    assert f"{weights}: tensor 'w': expected 480 more bytes, found 380" in refusal(tmp_path)


def test_every_truncation_is_refused(tmp_path, linear):
    file = linear.save(tmp_path)
    weights = file.with_suffix(".pdiparams")
    for target, data in ((weights, linear.records()), (file, linear.program())):
        # A ProgramDesc ends in its optional version.
        for size in range(0, len(data) - 8, 7):
            target.write_bytes(data[:size])
            assert str(target) in refusal(tmp_path)
        target.write_bytes(data)


def test_weights_of_another_model(tmp_path, linear):
    linear.weights["w"] = W.T.copy()[:2]
    linear.weights["b"] = B
    assert "declares 'w' as f32[3,4], but the weights hold [2, 3]" in refusal(linear.save(tmp_path))
    linear.weights["z"] = B
    assert "bytes are left after the program's 2 tensors" in refusal(linear.save(tmp_path))


@pytest.mark.parametrize("name", ["../secret", "a/../../secret", "..\\secret", "{folder}/secret"])
def test_a_variable_cannot_leave_its_folder(tmp_path, name):
    (tmp_path / "secret").write_bytes(record(W))
    model = Legacy()
    model.fetch(model.weight(name.format(folder=tmp_path), W))
    model.weights.clear()
    assert "outside the model's folder" in refusal(model.save(tmp_path / "model"))


def pack(path, members):
    with tarfile.open(path, "w:gz" if path.suffix == ".tgz" else "w") as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, bytes):
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
            else:
                member.type, member.linkname = tarfile.SYMTYPE, str(content)
                tar.addfile(member)
    return path


@pytest.mark.parametrize("name", ["net_infer.tar", "net.tgz"])
def test_archives(tmp_path, linear, name):
    members = {f"./net/inference{linear.suffix}": linear.program(), "./._net": b"\0\5"}
    archive = pack(tmp_path / name, members | {"./net/inference.pdiparams": linear.records()})
    assert_loads(archive)
    archive.write_bytes(archive.read_bytes()[:300])
    assert f"{archive}: cannot unpack it" in refusal(archive)
    assert f"{archive / 'net' / 'inference'}{linear.suffix}: the weights" in refusal(
        pack(archive, members)
    )


def test_members_cannot_leave_their_folder(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    model = legacy_linear()
    weights = model.save(tmp_path / "private").with_suffix(".pdiparams")
    assert "outside" in refusal(pack(tmp_path / "a.tar", {"../../escaped": b"x"}))
    linked = {"model.pdmodel": model.program(), "model.pdiparams": weights}
    assert "the weights are missing" in refusal(pack(tmp_path / "b.tar", linked))
    assert not list(scratch.iterdir())


def test_the_hub_needs_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    assert "piragua[hub]" in refusal("hf://owner/name")


@pytest.mark.slow
def test_hub_models_load_from_a_prepared_cache(tmp_path):
    pytest.importorskip("huggingface_hub")
    repository, commit = tmp_path / "models--PaddlePaddle--Tiny", "0123456789" * 4
    pir_linear().save(snapshot := repository / "snapshots" / commit, "inference")
    (repository / "blobs").mkdir()
    for file in list(snapshot.iterdir()):
        file.symlink_to(file.rename(repository / "blobs" / file.suffix[1:]))
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(commit)

    def load(address):
        code = "import sys, piragua; print(sorted(piragua.load(sys.argv[1]).parameters))"
        offline = os.environ | {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
        command = [sys.executable, "-c", code, address]
        return subprocess.run(command, env=offline, capture_output=True, text=True)

    for address in ("Tiny", f"Tiny@{commit}/inference.json"):
        assert load(f"hf://PaddlePaddle/{address}").stdout == "['b', 'w']\n"
    assert "FormatError: hf://PaddlePaddle/Other: " in load("hf://PaddlePaddle/Other").stderr
