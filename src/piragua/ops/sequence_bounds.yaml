- op: lod_reset
  args: (Tensor x, Tensor y, int[] target_lod = {}, bool append = false)
  output: Tensor(out)
  optional: y
  inplace: (x -> out)
  traits: SetsLoD
  backward: lod_reset_grad
  compat: {inputs: {x: X, y: Y}, outputs: {out: Out}}
- backward_op: lod_reset_grad
  forward: lod_reset (Tensor x, Tensor y, int[] target_lod, bool append) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, int[] target_lod = {}, bool append = false)
  output: Tensor(x_grad)
  no_need_buffer: x

- op: sequence_pad
  args: (Tensor x, Tensor pad_value, int padded_length = -1)
  output: Tensor(out), Tensor(length)
  traits: SetsLoD
  backward: sequence_pad_grad
  compat: {inputs: {x: X, pad_value: PadValue}, outputs: {out: Out, length: Length}}
- backward_op: sequence_pad_grad
  forward: sequence_pad (Tensor x, Tensor pad_value, int padded_length) -> Tensor(out), Tensor(length)
  args: (Tensor x, Tensor pad_value, Tensor out_grad, int padded_length)
  output: Tensor(x_grad)

- op: sequence_unpad
  args: (Tensor x, Tensor length)
  output: Tensor(out)
  traits: SetsLoD
  backward: sequence_unpad_grad
  compat: {inputs: {x: X, length: Length}, outputs: {out: Out}}
- backward_op: sequence_unpad_grad
  forward: sequence_unpad (Tensor x, Tensor length) -> Tensor(out)
  args: (Tensor x, Tensor length, Tensor out_grad)
  output: Tensor(x_grad)

- op: sequence_concat
  args: (Tensor[] x)
  output: Tensor(out)
  traits: SetsLoD
  backward: sequence_concat_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: sequence_concat_grad
  forward: sequence_concat (Tensor[] x) -> Tensor(out)
  args: (Tensor[] x, Tensor out_grad)
  output: Tensor[](x_grad)

- op: sequence_reshape
  args: (Tensor x, int new_dim)
  output: Tensor(out)
  traits: SetsLoD
  backward: sequence_reshape_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: sequence_reshape_grad
  forward: sequence_reshape (Tensor x, int new_dim) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, int new_dim)
  output: Tensor(x_grad)

- op: sequence_slice
  args: (Tensor x, Tensor offset, Tensor length)
  output: Tensor(out)
  traits: SetsLoD
  backward: sequence_slice_grad
  compat: {inputs: {x: X, offset: Offset, length: Length}, outputs: {out: Out}}
- backward_op: sequence_slice_grad
  forward: sequence_slice (Tensor x, Tensor offset, Tensor length) -> Tensor(out)
  args: (Tensor x, Tensor offset, Tensor length, Tensor out_grad)
  output: Tensor(x_grad)

- op: sequence_erase
  args: (Tensor x, int[] tokens)
  output: Tensor(out)
  traits: ForwardOnly, SetsLoD
  compat: {inputs: {x: X}, outputs: {out: Out}}

- op: im2sequence
  args: (Tensor x, Tensor y, int[] kernels, int[] strides = {1, 1}, int[] paddings = {0, 0, 0, 0}, int[] out_stride = {1, 1})
  output: Tensor(out)
  optional: y
  traits: SetsLoD
  backward: im2sequence_grad
  compat: {inputs: {x: X, y: Y}, outputs: {out: Out}}
- backward_op: im2sequence_grad
  forward: im2sequence (Tensor x, Tensor y, int[] kernels, int[] strides, int[] paddings, int[] out_stride) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad, int[] kernels, int[] strides = {1, 1}, int[] paddings = {0, 0, 0, 0}, int[] out_stride = {1, 1})
  output: Tensor(x_grad)
  optional: y
