- op: max_pool2d_with_index
  args: (Tensor x, int[] kernel_size, int[] strides = {1, 1}, int[] paddings = {0, 0}, bool global_pooling = false, bool adaptive = false, bool ceil_mode = false)
  output: Tensor(out), Tensor(mask)
  backward: max_pool2d_with_index_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out, mask: Mask}
    attrs: {kernel_size: ksize}
- backward_op: max_pool2d_with_index_grad
  forward: max_pool2d_with_index (Tensor x, int[] kernel_size, int[] strides, int[] paddings, bool global_pooling, bool adaptive, bool ceil_mode) -> Tensor(out), Tensor(mask)
  args: &max_pool2d_with_index_grad (Tensor x, Tensor mask, Tensor out_grad, int[] kernel_size, int[] strides, int[] paddings, bool global_pooling, bool adaptive, bool ceil_mode = false)
  output: Tensor(x_grad)

- op: max_pool3d_with_index
  args: (Tensor x, int[] kernel_size, int[] strides = {1, 1, 1}, int[] paddings = {0, 0, 0}, bool global_pooling = false, bool adaptive = false, bool ceil_mode = false)
  output: Tensor(out), Tensor(mask)
  backward: max_pool3d_with_index_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out, mask: Mask}
    attrs: {kernel_size: ksize}
- backward_op: max_pool3d_with_index_grad
  forward: max_pool3d_with_index (Tensor x, int[] kernel_size, int[] strides, int[] paddings, bool global_pooling, bool adaptive, bool ceil_mode) -> Tensor(out), Tensor(mask)
  args: *max_pool2d_with_index_grad
  output: Tensor(x_grad)

- op: fractional_max_pool2d
  args: (Tensor x, int[] output_size, int[] kernel_size = {0, 0}, float random_u = 0.0, bool return_mask = true)
  output: Tensor(out), Tensor(mask)
  backward: fractional_max_pool2d_grad
- backward_op: fractional_max_pool2d_grad
  forward: fractional_max_pool2d (Tensor x, int[] output_size, int[] kernel_size, float random_u, bool return_mask) -> Tensor(out), Tensor(mask)
  args: &fractional_max_pool2d_grad (Tensor x, Tensor mask, Tensor out_grad, int[] output_size, int[] kernel_size, float random_u, bool return_mask)
  output: Tensor(x_grad)

- op: fractional_max_pool3d
  args: (Tensor x, int[] output_size, int[] kernel_size = {0, 0, 0}, float random_u = 0.0, bool return_mask = true)
  output: Tensor(out), Tensor(mask)
  backward: fractional_max_pool3d_grad
- backward_op: fractional_max_pool3d_grad
  forward: fractional_max_pool3d (Tensor x, int[] output_size, int[] kernel_size, float random_u, bool return_mask) -> Tensor(out), Tensor(mask)
  args: *fractional_max_pool2d_grad
  output: Tensor(x_grad)

- op: unpool
  args: (Tensor x, Tensor indices, int[] ksize, int[] strides, int[] padding, IntArray output_size, str data_format)
  output: Tensor(out)
  backward: unpool_grad
  compat:
    inputs: {x: X, indices: Indices}
    outputs: {out: Out}
    attrs: {padding: paddings}
    int_array: {output_size: {data_type: int, support_tensor: true}}
    defaults: {strides: [1, 1], paddings: [0, 0], output_size: [0, 0], data_format: "NCHW"}
- backward_op: unpool_grad
  forward: unpool (Tensor x, Tensor indices, int[] ksize, int[] strides, int[] padding, IntArray output_size, str data_format) -> Tensor(out)
  args: (Tensor x, Tensor indices, Tensor out, Tensor out_grad, int[] ksize, int[] strides, int[] padding, IntArray output_size, str data_format)
  output: Tensor(x_grad)

- op: unpool3d
  args: (Tensor x, Tensor indices, int[] ksize, int[] strides = {1, 1, 1}, int[] paddings = {0, 0, 0}, int[] output_size = {0, 0, 0}, str data_format = "NCDHW")
  output: Tensor(out)
  backward: unpool3d_grad
  compat:
    inputs: {x: X, indices: Indices}
    outputs: {out: Out}
- backward_op: unpool3d_grad
  forward: unpool3d (Tensor x, Tensor indices, int[] ksize, int[] strides, int[] paddings, int[] output_size, str data_format) -> Tensor(out)
  args: (Tensor x, Tensor indices, Tensor out, Tensor out_grad, int[] ksize, int[] strides, int[] paddings, int[] output_size, str data_format)
  output: Tensor(x_grad)
