"""The structural primitives, `prim.*`, into which Paddle's ops decompose.

Their attributes are dims, never tensors, and they neither wrap nor clamp them. Those with spatial
axes are channels last. The elementwise primitives are Paddle's own ops, in the families beside.
"""
