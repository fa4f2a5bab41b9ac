"""Generates the type stub of `piragua.ops` into the wheel."""

import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class StubHook(BuildHookInterface):
    def initialize(self, version, build_data):
        if version == "editable":  # In a checkout, the stub would hide the package's source.
            return
        sys.path.insert(0, str(Path(self.root, "src")))
        from piragua.schema.describe import stub

        self.folder = tempfile.TemporaryDirectory()
        path = Path(self.folder.name, "ops.pyi")
        path.write_text(stub(), "utf-8")
        build_data["force_include"][str(path)] = "piragua/ops/__init__.pyi"
