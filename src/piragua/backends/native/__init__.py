"""The native backend: machine code for this processor, generated through LLVM."""

from piragua.backends.native.function import NativeFunction
from piragua.backends.native.peak import peak_flops
from piragua.backends.native.system import default_threads

__all__ = ["NativeFunction", "default_threads", "peak_flops"]
