# Each entry gives its op a twin in the `onednn_op` dialect.
- op: add
  extra_args: &scaled str mkldnn_data_type="float32", bool use_quantizer=false, float scale_x=1.0, float scale_y=1.0, float scale_out=1.0
- {op: add_grad, extra_args: *scaled}
- {op: add_double_grad, extra_args: *scaled}
- {op: add_triple_grad, extra_args: *scaled}
- op: subtract
  extra_args: &typed str mkldnn_data_type="float32"
- {op: multiply, extra_args: *typed}
- {op: divide, extra_args: *typed}
- op: maximum
- op: minimum

- {op: conv2d, extra_args: *typed, data_format_tensors: input}
- {op: depthwise_conv2d, extra_args: *typed, data_format_tensors: input}
- {op: conv3d, extra_args: *typed, data_format_tensors: input}
- {op: conv2d_transpose, extra_args: *typed, data_format_tensors: x}
- {op: matmul, extra_args: *typed}
- {op: pool2d, extra_args: *typed, data_format_tensors: x, dynamic_fallback: true}
- {op: softmax, extra_args: *typed}
- op: log_softmax
- {op: layer_norm, extra_args: *typed}

- op: abs
- op: elu
- op: exp
- {op: gelu, extra_args: *typed}
- op: hardsigmoid
- op: hardswish
- op: leaky_relu
- {op: relu, extra_args: *typed}
- op: relu6
- {op: sigmoid, extra_args: *typed}
- op: silu
- op: sqrt
- op: swish
- op: tanh
