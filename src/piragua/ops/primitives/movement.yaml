- op: transpose
  args: (Tensor x, int[] perm)
  output: Tensor(out)
  inplace: (x -> out)
  backward: transpose_grad
  compat: {op: transpose2, inputs: {x: X}, attrs: {perm: axis}, outputs: {out: Out}, extra: {outputs: [XShape]}}
- backward_op: transpose_grad
  forward: transpose (Tensor x, int[] perm) -> Tensor(out)
  args: (Tensor out_grad, int[] perm)
  output: Tensor(x_grad)

- op: prim.reshape
  args: (Tensor x, int64_t[] shape)
  output: Tensor(out)
  traits: Primitive

- op: prim.broadcast
  args: (Tensor x, int64_t[] shape)
  output: Tensor(out)
  traits: Primitive

- op: prim.slice
  args: (Tensor x, int64_t[] starts, int64_t[] sizes, int64_t[] steps)
  output: Tensor(out)
  traits: Primitive

- op: prim.pad
  args: (Tensor x, int64_t[] before, int64_t[] after, Scalar value = 0)
  output: Tensor(out)
  traits: Primitive

- op: prim.concat
  args: (Tensor[] x, int axis)
  output: Tensor(out)
  traits: Primitive

- op: prim.repeat
  args: (Tensor x, int64_t[] factors)
  output: Tensor(out)
  traits: Primitive
