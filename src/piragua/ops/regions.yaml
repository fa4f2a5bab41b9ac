- op: roi_align
  args: (Tensor x, Tensor boxes, Tensor boxes_num, int pooled_height = 1, int pooled_width = 1, float spatial_scale = 1.0, int sampling_ratio = -1, bool aligned = false)
  output: Tensor(out)
  optional: boxes_num
  backward: roi_align_grad
  compat: {inputs: {x: X, boxes: ROIs, boxes_num: RoisNum}, outputs: {out: Out}}
- backward_op: roi_align_grad
  forward: roi_align (Tensor x, Tensor boxes, Tensor boxes_num, int pooled_height, int pooled_width, float spatial_scale, int sampling_ratio, bool aligned) -> Tensor(out)
  args: (Tensor x, Tensor boxes, Tensor boxes_num, Tensor out_grad, int pooled_height, int pooled_width, float spatial_scale, int sampling_ratio, bool aligned)
  output: Tensor(x_grad)
  optional: boxes_num
  no_need_buffer: x

- op: roi_pool
  args: (Tensor x, Tensor boxes, Tensor boxes_num, int pooled_height = 1, int pooled_width = 1, float spatial_scale = 1.0)
  output: Tensor(out), Tensor(arg_max)
  optional: boxes_num
  intermediate: arg_max
  backward: roi_pool_grad
  compat: {inputs: {x: X, boxes: ROIs, boxes_num: RoisNum}, outputs: {out: Out, arg_max: Argmax}}
- backward_op: roi_pool_grad
  forward: roi_pool (Tensor x, Tensor boxes, Tensor boxes_num, int pooled_height, int pooled_width, float spatial_scale) -> Tensor(out), Tensor(arg_max)
  args: (Tensor x, Tensor boxes, Tensor boxes_num, Tensor arg_max, Tensor out_grad, int pooled_height, int pooled_width, float spatial_scale)
  output: Tensor(x_grad)
  optional: boxes_num

- op: psroi_pool
  args: (Tensor x, Tensor boxes, Tensor boxes_num, int pooled_height = 1, int pooled_width = 1, int output_channels = 1, float spatial_scale = 1.0)
  output: Tensor(out)
  optional: boxes_num
  backward: psroi_pool_grad
  compat: {inputs: {x: X, boxes: ROIs, boxes_num: RoisNum}, outputs: {out: Out}}
- backward_op: psroi_pool_grad
  forward: psroi_pool (Tensor x, Tensor boxes, Tensor boxes_num, int pooled_height, int pooled_width, int output_channels, float spatial_scale) -> Tensor(out)
  args: (Tensor x, Tensor boxes, Tensor boxes_num, Tensor out_grad, int pooled_height, int pooled_width, int output_channels, float spatial_scale)
  output: Tensor(x_grad)
  optional: boxes_num
