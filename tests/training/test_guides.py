import re
import shutil
import unittest
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run_examples(page):
    names = {"__name__": "guide"}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S):
        exec(code, names)
    return names


@pytest.mark.usefixtures("scratch_registry")
def test_the_operators_guide():
    case = run_examples("operators.md")["TestLookAhead"]
    result = unittest.defaultTestLoader.loadTestsFromTestCase(case).run(unittest.TestResult())
    assert (result.testsRun, result.errors, result.failures) == (2, [], [])


@pytest.mark.slow
def test_the_training_guide(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples" / "digits", tmp_path / "examples" / "digits")
    monkeypatch.chdir(tmp_path)
    run_examples("training.md")
    assert (tmp_path / "tuned" / "inference.json").is_file()
