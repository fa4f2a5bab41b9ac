import io
import os
import pickle
from collections import OrderedDict

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from piragua import PiraguaError
from piragua.formats.layouts import read_state
from piragua.formats.pickles import read_pickle


class Call:
    """Pickles as a call."""

    def __init__(self, function, *arguments):
        self.call = function, arguments

    def __reduce__(self):
        return self.call


def read(item, protocol=4):
    data = pickle.dumps(item, protocol)
    return read_pickle(io.BytesIO(data), len(data))[0]


@settings(max_examples=40)
@given(
    arrays(
        st.sampled_from(["bool", "int8", "int64", "float16", "float32", "complex64"]),
        array_shapes(min_dims=0, min_side=0),
    ),
    st.sampled_from([2, 3, 4]),
)
def test_arrays_read_as_pickle_reads_them(array, protocol):
    state = OrderedDict(a=array, again=array, transposed=array.T, more=[1, 2.5, None, (True, "é")])
    found = read(state, protocol)
    np.testing.assert_equal(found, dict(state))
    assert found["a"].dtype == array.dtype


def test_paddles_spellings():
    x = np.arange(6, dtype="float32")
    state = {
        "nested": {"w": Call(tuple, ("linear_0.w_0", x)), "raw": Call(eval, "data", {"data": x})},
        "half": np.array([0x3F80], "uint16"),
        "big@@.0": x[:4],
        "big@@.1": x[4:],
        "UnpackBigParamInfor@@": {"big": {"OriginShape": (2, 3), "slices": ["big@@.0", "big@@.1"]}},
    }
    found = read(state, 2)
    np.testing.assert_array_equal(found.pop("half"), np.ones(1, ml_dtypes.bfloat16), strict=True)
    np.testing.assert_equal(found, {"nested": {"w": x, "raw": x}, "big": x.reshape(2, 3)})


def test_nothing_is_executed(tmp_path):
    marker, file = tmp_path / "ran", tmp_path / "model.pdparams"
    for call in (Call(os.mkdir, str(marker)), Call(eval, f"open({str(marker)!r}, 'w')")):
        file.write_bytes(pickle.dumps({"w": call}, 4))
        with pytest.raises(PiraguaError, match=r"model\.pdparams"):
            read_state(file)
    assert not marker.exists()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pickle.dumps({"w": np.array([None])}, 4), "other than numbers"),
        (pickle.dumps({"w": np.ones(2, ">f4")}, 4), "little-endian"),
        (pickle.dumps([1], 4), "expected a dict"),
        (pickle.dumps({"w": np.ones(99)}, 4)[:-100], "cut short"),
        (b"\x80\4\x8e" + (2**60).to_bytes(8, "little"), "cut short"),
        (b"\x80\2})" + b"\x85" * 100_000 + b"Ns.", "keys must be"),  # Hashing it would crash.
        (b"\x80\2Nr\xff\xff\xff\x7f.", "expected a dict"),  # A memo of 2**31 entries.
    ],
    ids=range(7),
)
def test_bad_pickles_are_refused(tmp_path, data, message):
    (file := tmp_path / "model.pdparams").write_bytes(data)
    with pytest.raises(PiraguaError, match=message):
        read_state(file)
