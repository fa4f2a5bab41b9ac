- op: pixel_shuffle
  args: (Tensor x, int upscale_factor = 1, str data_format = "NCHW")
  output: Tensor(out)
  backward: pixel_shuffle_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
- backward_op: pixel_shuffle_grad
  forward: pixel_shuffle (Tensor x, int upscale_factor, str data_format) -> Tensor(out)
  args: (Tensor out_grad, int upscale_factor, str data_format)
  output: Tensor(x_grad)

- op: pixel_unshuffle
  args: (Tensor x, int downscale_factor = 1, str data_format = "NCHW")
  output: Tensor(out)
  backward: pixel_unshuffle_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
- backward_op: pixel_unshuffle_grad
  forward: pixel_unshuffle (Tensor x, int downscale_factor, str data_format) -> Tensor(out)
  args: (Tensor out_grad, int downscale_factor, str data_format)
  output: Tensor(x_grad)

- op: channel_shuffle
  args: (Tensor x, int groups, str data_format = "NCHW")
  output: Tensor(out)
  backward: channel_shuffle_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
- backward_op: channel_shuffle_grad
  forward: channel_shuffle (Tensor x, int groups, str data_format) -> Tensor(out)
  args: (Tensor out_grad, int groups, str data_format = "NCHW")
  output: Tensor(x_grad)

- op: shuffle_channel
  args: (Tensor x, int group = 1)
  output: Tensor(out)
  backward: shuffle_channel_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_mkldnn = false]}
- backward_op: shuffle_channel_grad
  forward: shuffle_channel (Tensor x, int group) -> Tensor(out)
  args: (Tensor out_grad, int group = 1)
  output: Tensor(x_grad)

- op: unfold
  args: (Tensor x, int[] kernel_sizes, int[] strides, int[] paddings, int[] dilations)
  output: Tensor(out)
  backward: unfold_grad
  compat:
    inputs: {x: X}
    outputs: {out: Y}
- backward_op: unfold_grad
  forward: unfold (Tensor x, int[] kernel_sizes, int[] strides, int[] paddings, int[] dilations) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, int[] kernel_sizes, int[] strides, int[] paddings, int[] dilations)
  output: Tensor(x_grad)

- op: fold
  args: (Tensor x, int[] output_sizes, int[] kernel_sizes, int[] strides, int[] paddings, int[] dilations)
  output: Tensor(out)
  backward: fold_grad
  compat:
    inputs: {x: X}
    outputs: {out: Y}
- backward_op: fold_grad
  forward: fold (Tensor x, int[] output_sizes, int[] kernel_sizes, int[] strides, int[] paddings, int[] dilations) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, int[] output_sizes, int[] kernel_sizes, int[] strides, int[] paddings, int[] dilations)
  output: Tensor(x_grad)

- op: temporal_shift
  args: (Tensor x, int seg_num, float shift_ratio = 0.25f, str data_format = "NCHW")
  output: Tensor(out)
  backward: temporal_shift_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
- backward_op: temporal_shift_grad
  forward: temporal_shift (Tensor x, int seg_num, float shift_ratio, str data_format) -> Tensor(out)
  args: (Tensor out_grad, int seg_num, float shift_ratio, str data_format)
  output: Tensor(x_grad)
