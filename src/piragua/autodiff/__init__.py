"""Derivatives as a transformation of the IR. They are ordinary ops, so every order works."""

from piragua.autodiff import grad_ops
from piragua.autodiff.derivatives import grad, hessian, jacobian, jvp
from piragua.autodiff.stops import refresh_stop_gradient, stop_gradient

__all__ = [
    "grad",
    "grad_ops",
    "hessian",
    "jacobian",
    "jvp",
    "refresh_stop_gradient",
    "stop_gradient",
]
