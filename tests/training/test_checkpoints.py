import pickle

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import piragua as pg


def test_a_training_state_comes_back(tmp_path):
    params = {"layers": [(np.arange(6.0).reshape(2, 3).T, np.ones(2, ml_dtypes.bfloat16))]}
    tree = {"params": params, "state": pg.optim.Adam().init(params), "epoch": 3, 4: None}
    pg.save_checkpoint(tree, path := tmp_path / "run" / "last.safetensors")
    found = pg.load_checkpoint(path)
    np.testing.assert_equal(found, tree)
    assert found["state"]["step"].shape == () and type(found["params"]["layers"][0]) is tuple
    np.testing.assert_equal(load_file(path)["params/layers/0/0"], params["layers"][0][0])


def test_another_tools_file_and_a_damaged_one(tmp_path):
    save_file({"w": np.ones(3)}, path := tmp_path / "w.safetensors")
    np.testing.assert_equal(pg.load_checkpoint(path), {"w": np.ones(3)})
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(pg.PiraguaError, match=r"w\.safetensors"):
        pg.load_checkpoint(path)


def test_pdparams_go_by_the_programs_names(tmp_path):
    stored = {"fc.weight": np.eye(2), "StructuredToParameterName@@": {"fc.weight": "linear_0.w_0"}}
    (path := tmp_path / "model.pdparams").write_bytes(pickle.dumps(stored, 4))
    np.testing.assert_equal(pg.load_checkpoint(path), {"linear_0.w_0": np.eye(2)})
