- op: pool2d
  args: (Tensor x, IntArray kernel_size, int64_t[] strides, int64_t[] paddings, bool ceil_mode, bool exclusive, str data_format, str pooling_type, bool global_pooling, bool adaptive, str padding_algorithm)
  output: Tensor(out)
  backward: pool2d_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    attrs: {kernel_size: ksize}
    int_array: {kernel_size: {data_type: int, support_tensor: true}}
    defaults: {strides: [1, 1], paddings: [0, 0], ceil_mode: false, exclusive: true, data_format: "NCHW", pooling_type: "", global_pooling: false, adaptive: false, padding_algorithm: "EXPLICIT"}
    extra: {attrs: [bool is_test = false, bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: pool2d_grad
  forward: pool2d (Tensor x, IntArray kernel_size, int64_t[] strides, int64_t[] paddings, bool ceil_mode, bool exclusive, str data_format, str pooling_type, bool global_pooling, bool adaptive, str padding_algorithm) -> Tensor(out)
  args: (Tensor x, Tensor out, Tensor out_grad, IntArray kernel_size, int64_t[] strides, int64_t[] paddings, bool ceil_mode, bool exclusive, str data_format, str pooling_type, bool global_pooling, bool adaptive, str padding_algorithm)
  output: Tensor(x_grad)
  backward: pool2d_double_grad
- backward_op: pool2d_double_grad
  forward: pool2d_grad (Tensor x, Tensor out, Tensor grad_out, IntArray kernel_size, int64_t[] strides, int64_t[] paddings, bool ceil_mode, bool exclusive, str data_format, str pooling_type, bool global_pooling, bool adaptive, str padding_algorithm) -> Tensor(grad_x)
  args: (Tensor x, Tensor grad_x_grad, IntArray kernel_size, int64_t[] strides, int64_t[] paddings, bool ceil_mode, bool exclusive, str data_format, str pooling_type, bool global_pooling, bool adaptive, str padding_algorithm)
  output: Tensor(grad_out_grad)
  optional: grad_x_grad

- op: pool3d
  args: (Tensor x, int64_t[] kernel_size, int64_t[] strides, int64_t[] paddings, bool ceil_mode, bool exclusive, str data_format, str pooling_type, bool global_pooling, bool adaptive, str padding_algorithm)
  output: Tensor(out)
  backward: pool3d_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    attrs: {kernel_size: ksize}
    defaults: {strides: [1, 1, 1], paddings: [0, 0, 0], ceil_mode: false, exclusive: true, data_format: "NCDHW", pooling_type: "", global_pooling: false, adaptive: false, padding_algorithm: "EXPLICIT"}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: pool3d_grad
  forward: pool3d (Tensor x, int64_t[] kernel_size, int64_t[] strides, int64_t[] paddings, bool ceil_mode, bool exclusive, str data_format, str pooling_type, bool global_pooling, bool adaptive, str padding_algorithm) -> Tensor(out)
  args: (Tensor x, Tensor out, Tensor out_grad, int64_t[] kernel_size, int64_t[] strides, int64_t[] paddings, bool ceil_mode, bool exclusive, str data_format, str pooling_type, bool global_pooling, bool adaptive, str padding_algorithm)
  output: Tensor(x_grad)

- op: lp_pool2d
  args: (Tensor x, IntArray kernel_size, int64_t[] strides = {1, 1}, int64_t[] paddings = {0, 0}, bool ceil_mode = false, bool exclusive = true, str data_format = "NCHW", str pooling_type = "", bool global_pooling = false, bool adaptive = false, str padding_algorithm = "EXPLICIT", float norm_type = 0.0f)
  output: Tensor(out)
  backward: lp_pool2d_grad
- backward_op: lp_pool2d_grad
  forward: lp_pool2d (Tensor x, IntArray kernel_size, int64_t[] strides, int64_t[] paddings, bool ceil_mode, bool exclusive, str data_format, str pooling_type, bool global_pooling, bool adaptive, str padding_algorithm, float norm_type) -> Tensor(out)
  args: (Tensor x, Tensor out, Tensor out_grad, IntArray kernel_size, int64_t[] strides, int64_t[] paddings, bool ceil_mode, bool exclusive, str data_format, str pooling_type, bool global_pooling, bool adaptive, str padding_algorithm, float norm_type)
  output: Tensor(x_grad)
