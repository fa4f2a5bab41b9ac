- op: conv2d
  args: (Tensor input, Tensor filter, int[] strides = {1, 1}, int[] paddings = {0, 0}, str padding_algorithm = "EXPLICIT", int[] dilations = {1, 1}, int groups = 1, str data_format = "NCHW")
  output: Tensor(out)
  backward: conv2d_grad
  compat: &conv2d_compat
    inputs: {input: Input, filter: Filter}
    outputs: {out: Output}
    extra: {attrs: [bool is_test = false, bool use_cudnn = true, bool use_mkldnn = false]}
- backward_op: conv2d_grad
  forward: conv2d (Tensor input, Tensor filter, int[] strides, int[] paddings, str padding_algorithm, int[] dilations, int groups, str data_format) -> Tensor(out)
  args: (Tensor input, Tensor filter, Tensor out_grad, int[] strides, int[] paddings, str padding_algorithm, int[] dilations, int groups, str data_format)
  output: Tensor(input_grad), Tensor(filter_grad)
  backward: conv2d_grad_grad
- backward_op: conv2d_grad_grad
  forward: conv2d_grad (Tensor input, Tensor filter, Tensor grad_out, int[] strides, int[] paddings, str padding_algorithm, int[] dilations, int groups, str data_format) -> Tensor(grad_input), Tensor(grad_filter)
  args: (Tensor input, Tensor filter, Tensor grad_out, Tensor grad_input_grad, Tensor grad_filter_grad, int[] strides, int[] paddings, str padding_algorithm, int[] dilations, int groups, str data_format)
  output: Tensor(input_grad), Tensor(filter_grad), Tensor(grad_out_grad)
  optional: grad_input_grad, grad_filter_grad

- op: depthwise_conv2d
  args: (Tensor input, Tensor filter, int[] strides = {1, 1}, int[] paddings = {0, 0}, str padding_algorithm = "EXPLICIT", int groups = 1, int[] dilations = {1, 1}, str data_format = "NCHW")
  output: Tensor(out)
  backward: depthwise_conv2d_grad
  compat:
    inputs: {input: Input, filter: Filter}
    outputs: {out: Output}
    extra: {attrs: [bool is_test = false, bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: depthwise_conv2d_grad
  forward: depthwise_conv2d (Tensor input, Tensor filter, int[] strides, int[] paddings, str padding_algorithm, int groups, int[] dilations, str data_format) -> Tensor(out)
  args: &depthwise_conv2d_grad (Tensor input, Tensor filter, Tensor out_grad, int[] strides, int[] paddings, str padding_algorithm, int groups, int[] dilations, str data_format)
  output: Tensor(input_grad), Tensor(filter_grad)
  backward: depthwise_conv2d_double_grad
- backward_op: depthwise_conv2d_double_grad
  forward: depthwise_conv2d_grad (Tensor input, Tensor filter, Tensor grad_out, int[] strides, int[] paddings, str padding_algorithm, int groups, int[] dilations, str data_format) -> Tensor(grad_input), Tensor(grad_filter)
  args: &depthwise_conv2d_double_grad (Tensor input, Tensor filter, Tensor grad_out, Tensor grad_input_grad, Tensor grad_filter_grad, int[] strides, int[] paddings, str padding_algorithm, int groups, int[] dilations, str data_format)
  output: Tensor(input_grad), Tensor(filter_grad), Tensor(grad_out_grad)
  optional: grad_input_grad, grad_filter_grad

- op: conv3d
  args: (Tensor input, Tensor filter, int[] strides = {1, 1, 1}, int[] paddings = {0, 0, 0}, str padding_algorithm = "EXPLICIT", int groups = 1, int[] dilations = {1, 1, 1}, str data_format = "NCDHW")
  output: Tensor(out)
  backward: conv3d_grad
  compat: *conv2d_compat
- backward_op: conv3d_grad
  forward: conv3d (Tensor input, Tensor filter, int[] strides, int[] paddings, str padding_algorithm, int groups, int[] dilations, str data_format) -> Tensor(out)
  args: *depthwise_conv2d_grad
  output: Tensor(input_grad), Tensor(filter_grad)
  backward: conv3d_double_grad
- backward_op: conv3d_double_grad
  forward: conv3d_grad (Tensor input, Tensor filter, Tensor grad_out, int[] strides, int[] paddings, str padding_algorithm, int groups, int[] dilations, str data_format) -> Tensor(grad_input), Tensor(grad_filter)
  args: *depthwise_conv2d_double_grad
  output: Tensor(input_grad), Tensor(filter_grad), Tensor(grad_out_grad)
  optional: grad_input_grad, grad_filter_grad

- op: conv2d_transpose
  args: &conv2d_transpose (Tensor x, Tensor filter, int[] strides = {1, 1}, int[] paddings = {0, 0}, int[] output_padding = {}, IntArray output_size = {}, str padding_algorithm = "EXPLICIT", int groups = 1, int[] dilations = {1, 1}, str data_format = "NCHW")
  output: Tensor(out)
  backward: conv2d_transpose_grad
  compat:
    inputs: {x: Input, filter: Filter}
    outputs: {out: Output}
    int_array: {output_size: {data_type: int, support_tensor: true}}
    extra: {inputs: [Bias], attrs: [bool is_test = false, bool use_cudnn = true, bool use_mkldnn = false]}
- backward_op: conv2d_transpose_grad
  forward: conv2d_transpose (Tensor x, Tensor filter, int[] strides, int[] paddings, int[] output_padding, IntArray output_size, str padding_algorithm, int groups, int[] dilations, str data_format) -> Tensor(out)
  args: &conv2d_transpose_grad (Tensor x, Tensor filter, Tensor out_grad, int[] strides, int[] paddings, int[] output_padding, IntArray output_size, str padding_algorithm, int groups, int[] dilations, str data_format)
  output: Tensor(x_grad), Tensor(filter_grad)
  backward: conv2d_transpose_double_grad
- backward_op: conv2d_transpose_double_grad
  forward: conv2d_transpose_grad (Tensor x, Tensor filter, Tensor grad_out, int[] strides, int[] paddings, int[] output_padding, IntArray output_size, str padding_algorithm, int groups, int[] dilations, str data_format) -> Tensor(grad_x), Tensor(grad_filter)
  args: (Tensor x, Tensor filter, Tensor grad_out, Tensor grad_x_grad, Tensor grad_filter_grad, int[] strides, int[] paddings, int[] output_padding, IntArray output_size, str padding_algorithm, int groups, int[] dilations, str data_format)
  output: Tensor(x_grad), Tensor(filter_grad), Tensor(grad_out_grad)
  optional: grad_x_grad, grad_filter_grad

- op: depthwise_conv2d_transpose
  args: *conv2d_transpose
  output: Tensor(out)
  backward: depthwise_conv2d_transpose_grad
  compat:
    inputs: {x: Input, filter: Filter}
    outputs: {out: Output}
    int_array: {output_size: {data_type: int, support_tensor: true}}
    extra: {attrs: [bool is_test = false, bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: depthwise_conv2d_transpose_grad
  forward: depthwise_conv2d_transpose (Tensor x, Tensor filter, int[] strides, int[] paddings, int[] output_padding, IntArray output_size, str padding_algorithm, int groups, int[] dilations, str data_format) -> Tensor(out)
  args: *conv2d_transpose_grad
  output: Tensor(x_grad), Tensor(filter_grad)

- op: conv3d_transpose
  args: (Tensor x, Tensor filter, int[] strides = {1, 1, 1}, int[] paddings = {0, 0, 0}, int[] output_padding = {}, int[] output_size = {}, str padding_algorithm = "EXPLICIT", int groups = 1, int[] dilations = {1, 1, 1}, str data_format = "NCHW")
  output: Tensor(out)
  backward: conv3d_transpose_grad
  compat:
    inputs: {x: Input, filter: Filter}
    outputs: {out: Output}
    extra: {attrs: [bool use_cudnn = true, bool use_mkldnn = false]}
- backward_op: conv3d_transpose_grad
  forward: conv3d_transpose (Tensor x, Tensor filter, int[] strides, int[] paddings, int[] output_padding, int[] output_size, str padding_algorithm, int groups, int[] dilations, str data_format) -> Tensor(out)
  args: (Tensor x, Tensor filter, Tensor out_grad, int[] strides, int[] paddings, int[] output_padding, int[] output_size, str padding_algorithm, int groups, int[] dilations, str data_format)
  output: Tensor(x_grad), Tensor(filter_grad)
