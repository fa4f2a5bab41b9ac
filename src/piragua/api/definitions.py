"""Users' own operators."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from piragua import tracing
from piragua.errors import DefinitionError
from piragua.schema import registry
from piragua.schema.checks import check_entries
from piragua.schema.grammar import parse_entries

_defined: dict[str, list[str]] = {}


def define_ops(source: str | os.PathLike[str]) -> list[str]:
    """Register the entries of a YAML text or file, and return the names of its ops.

    Forward, backward, compat and oneDNN entries may come in one call or in several. Giving the
    same text again does nothing, so a module can be reloaded.
    """
    if isinstance(source, str) and ("\n" in source or source.lstrip().startswith(("- ", "["))):
        text, file = source, f"<YAML in {Path(sys._getframe(1).f_code.co_filename).name}>"
    else:
        try:
            text, file = Path(source).read_text("utf-8"), os.fspath(source)
        except (OSError, UnicodeDecodeError) as error:
            raise DefinitionError(f"{os.fspath(source)}: cannot read it: {error}") from None
    if text not in _defined:
        entries = list(parse_entries(text, file))
        check_entries(entries)
        _defined[text] = registry.register(entries)
        tracing.ops.forget()
    return list(_defined[text])
