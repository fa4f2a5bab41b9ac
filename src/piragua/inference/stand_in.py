"""Makes `import paddle` find the small package in `site/`."""

import sys
from pathlib import Path

from piragua.errors import PiraguaError

_SITE = Path(__file__).with_name("site")


def get_version() -> str:
    """The Paddle release whose interface this is. Clients choose their calls by it."""
    return "3.3.1"


def install() -> None:
    """From now on `import paddle` gives Piragua's inference interface, even if Paddle is there.

    It imports nothing itself: PaddleX refuses to start if its own import has loaded `paddle`.
    """
    if str(_SITE) in sys.path:
        return
    if "paddle" in sys.modules:
        raise PiraguaError("Paddle is already imported: call piragua.inference.install() first")
    sys.path.insert(0, str(_SITE))
