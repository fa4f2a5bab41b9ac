"""The answers of a CPU build of Paddle."""

from piragua.inference.config import refuse_device


def _no() -> bool:
    return False


is_compiled_with_cuda = is_compiled_with_rocm = is_compiled_with_xpu = _no


def get_device() -> str:
    return "cpu"


def set_device(device: str) -> None:
    if device != "cpu":
        refuse_device(f"set_device({device!r})")
