"""The package works outside its checkout, with nothing but its declared dependencies."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
def test_a_wheel_and_a_git_url_both_run_a_model(tmp_path):
    def run(*command):
        return subprocess.check_output(list(map(str, command)), cwd=tmp_path, text=True)

    def size():
        return sum(file.stat().st_size for file in environment.glob("lib/**/*") if file.is_file())

    environment = tmp_path / "environment"
    pip = environment / "bin/pip", "--quiet"
    shutil.copytree(ROOT / "examples/digits", tmp_path / "digits")
    run(sys.executable, "-m", "venv", environment)
    empty = size()
    run(*pip, "wheel", "--no-deps", ROOT)
    for source in (next(tmp_path.glob("*.whl")), f"git+{ROOT.as_uri()}"):
        run(*pip, "install", source)
        assert "row 0: 7 " in run(environment / "bin/piragua", "run", "digits", "digits/seven.npy")
        assert size() - empty < 300e6
        run(*pip, "uninstall", "--yes", "piragua")
