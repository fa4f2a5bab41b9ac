"""The oneDNN backend: the native backend's plan, with the heavy ops handed to the library."""

from piragua.backends.onednn.function import OneDNNFunction

__all__ = ["OneDNNFunction"]
