import json
import shutil
import sys
from pathlib import Path

import pytest

from piragua.cli.app import run


class Command:
    """Runs `piragua` in this process. A traceback would fail the test."""

    def __init__(self, capsys):
        self.capsys = capsys

    def __call__(self, *args, status=0):
        assert self._exit(args) == status
        return self.capsys.readouterr().out

    def json(self, *args, status=0):
        return json.loads(self(*args, "--json", status=status))

    def error(self, *args):
        message = self._exit(args)
        assert message.startswith("error: ")
        return message

    def _exit(self, args):
        with pytest.raises(SystemExit) as exit:
            run(list(map(str, args)))
        return exit.value.code


@pytest.fixture
def piragua(capsys, tmp_path, monkeypatch):
    """The command, in a scratch folder that holds the example model as `digits`."""
    shutil.copytree(Path(__file__).parents[2] / "examples/digits", tmp_path / "digits")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return Command(capsys)
