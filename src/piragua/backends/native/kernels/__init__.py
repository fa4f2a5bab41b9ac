"""Generators of the fused kernels, in the kernel language."""
