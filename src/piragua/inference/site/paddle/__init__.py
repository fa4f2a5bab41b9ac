"""What programs ask of `paddle` on their way to `paddle.inference`. This is Piragua, not Paddle."""

from typing import NoReturn

from . import device as device
from . import inference as inference
from .device import *  # noqa: F403

__version__ = inference.get_version()


def __getattr__(name: str) -> NoReturn:
    raise AttributeError(f"there is no paddle.{name}: Piragua stands in for paddle.inference only")
