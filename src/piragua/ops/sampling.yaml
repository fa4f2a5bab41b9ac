- op: grid_sample
  args: (Tensor x, Tensor grid, str mode = "bilinear", str padding_mode = "zeros", bool align_corners = true)
  output: Tensor(out)
  backward: grid_sample_grad
  compat:
    op: grid_sampler
    inputs: {x: X, grid: Grid}
    outputs: {out: Output}
    extra: {attrs: [bool use_cudnn = true]}
- backward_op: grid_sample_grad
  forward: grid_sample (Tensor x, Tensor grid, str mode, str padding_mode, bool align_corners) -> Tensor(out)
  args: (Tensor x, Tensor grid, Tensor out_grad, str mode, str padding_mode, bool align_corners)
  output: Tensor(x_grad), Tensor(grid_grad)

- op: affine_grid
  args: (Tensor input, IntArray output_shape = {}, bool align_corners = true)
  output: Tensor(output)
  backward: affine_grid_grad
  compat:
    inputs: {input: Theta}
    outputs: {output: Output}
    int_array: {output_shape: {data_type: int, tensor_name: OutputShape}}
    extra: {attrs: [bool use_cudnn = true]}
- backward_op: affine_grid_grad
  forward: affine_grid (Tensor input, IntArray output_shape, bool align_corners) -> Tensor(output)
  args: (Tensor input, Tensor output_grad, IntArray output_shape, bool align_corners = true)
  output: Tensor(input_grad)

- op: deformable_conv
  args: (Tensor x, Tensor offset, Tensor filter, Tensor mask, int[] strides, int[] paddings, int[] dilations, int deformable_groups, int groups, int im2col_step)
  output: Tensor(out)
  optional: mask
  backward: deformable_conv_grad
  compat:
    inputs: {x: Input, offset: Offset, filter: Filter, mask: Mask}
    outputs: {out: Output}
    defaults: {strides: [1, 1], paddings: [0, 0], dilations: [1, 1], deformable_groups: 1, groups: 1, im2col_step: 64}
- backward_op: deformable_conv_grad
  forward: deformable_conv (Tensor x, Tensor offset, Tensor filter, Tensor mask, int[] strides, int[] paddings, int[] dilations, int deformable_groups, int groups, int im2col_step) -> Tensor(out)
  args: (Tensor x, Tensor offset, Tensor filter, Tensor mask, Tensor out_grad, int[] strides, int[] paddings, int[] dilations, int deformable_groups, int groups, int im2col_step)
  output: Tensor(x_grad), Tensor(offset_grad), Tensor(filter_grad), Tensor(mask_grad)
  optional: mask

- legacy_op: deformable_conv_v1
  args: (Tensor Input, Tensor Offset, Tensor Filter, int[] strides = {1, 1}, int[] paddings = {0, 0}, int[] dilations = {1, 1}, int groups = 1, int deformable_groups = 1, int im2col_step = 64)
  output: Tensor(Output)
