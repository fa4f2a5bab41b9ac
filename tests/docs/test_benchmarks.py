import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.paddle
@pytest.mark.usefixtures("paddle3")
def test_the_benchmark_checks_and_times_each_engine(tmp_path):
    command = [sys.executable, "benchmarks/run.py", "examples/digits:4x1x28x28", "--quick"]
    command += ["--engines", "piragua", "paddle", "onnxruntime", "--json", tmp_path / "out.json"]
    command += ["--paddle-python", os.environ["PIRAGUA_PADDLE3"], "--paddle2onnx-pir", "absent"]
    subprocess.run(command, cwd=ROOT, env=os.environ | {"XDG_CACHE_HOME": tmp_path}, check=True)

    (row,) = json.loads((tmp_path / "out.json").read_text())["rows"]
    ours, paddle, onnxruntime = row["engines"].values()
    assert row["flops"] == 4 * 2 * (9 * (28**2 * 8 + 14**2 * 8 * 16 + 7**2 * 16 * 24) + 216 * 10)
    assert ours["difference"] < 1e-4
    assert (ours["ratio"], paddle["ratio"]) == (paddle["latency"] / ours["latency"], 1)
    assert "cannot run absent" in onnxruntime["error"]
