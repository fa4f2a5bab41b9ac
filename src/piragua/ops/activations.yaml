- op: sigmoid
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: sigmoid_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: sigmoid_grad
  forward: sigmoid (Tensor x) -> Tensor(out)
  args: (Tensor out, Tensor out_grad)
  output: Tensor(x_grad)
  backward: sigmoid_double_grad
- backward_op: sigmoid_double_grad
  forward: sigmoid_grad (Tensor out, Tensor grad_out) -> Tensor(grad_x)
  args: (Tensor out, Tensor grad_out, Tensor grad_x_grad)
  output: Tensor(out_grad), Tensor(grad_out_grad)
  backward: sigmoid_triple_grad
- backward_op: sigmoid_triple_grad
  forward: sigmoid_double_grad (Tensor out, Tensor fwd_grad_out, Tensor grad_grad_x) -> Tensor(grad_out), Tensor(grad_grad_out)
  args: (Tensor out, Tensor fwd_grad_out, Tensor grad_grad_x, Tensor grad_out_grad, Tensor grad_grad_out_grad)
  output: Tensor(out_grad), Tensor(fwd_grad_out_grad), Tensor(grad_grad_x_grad)
  optional: grad_grad_out_grad

- op: logsigmoid
  args: (Tensor x)
  output: Tensor(out)
  backward: logsigmoid_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: logsigmoid_grad
  forward: logsigmoid (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- op: silu
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: silu_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: silu_grad
  forward: silu (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out, Tensor out_grad)
  output: Tensor(x_grad)
  backward: silu_double_grad
- backward_op: silu_double_grad
  forward: silu_grad (Tensor x, Tensor out, Tensor grad_out) -> Tensor(grad_x)
  args: (Tensor x, Tensor out, Tensor grad_out, Tensor grad_x_grad)
  output: Tensor(x_grad), Tensor(grad_out_grad)

- op: swish
  args: (Tensor x)
  output: Tensor(out)
  backward: swish_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [float beta = 1.0, bool use_mkldnn = false]}
- backward_op: swish_grad
  forward: swish (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- op: swiglu
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  optional: y
  backward: swiglu_grad
- backward_op: swiglu_grad
  forward: swiglu (Tensor x, Tensor y) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad)
  output: Tensor(x_grad), Tensor(y_grad)
  optional: y

- op: gelu
  args: (Tensor x, bool approximate = false)
  output: Tensor(out)
  backward: gelu_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [str mkldnn_data_type = "float32", bool use_mkldnn = false]}
- backward_op: gelu_grad
  forward: gelu (Tensor x, bool approximate) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, bool approximate)
  output: Tensor(x_grad)

- op: mish
  args: (Tensor x, float lambda)
  output: Tensor(out)
  backward: mish_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    attrs: {lambda: threshold}
    defaults: {threshold: 20.0}
    extra: {attrs: [bool use_mkldnn = false]}
- backward_op: mish_grad
  forward: mish (Tensor x, float lambda) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, float lambda)
  output: Tensor(x_grad)

- op: softplus
  args: (Tensor x, double beta = 1.0, double threshold = 20.0)
  output: Tensor(out)
  backward: softplus_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: softplus_grad
  forward: softplus (Tensor x, double beta, double threshold) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, double beta, double threshold)
  output: Tensor(x_grad)
  backward: softplus_double_grad
- backward_op: softplus_double_grad
  forward: softplus_grad (Tensor x, Tensor grad_out, double beta, double threshold) -> Tensor(grad_x)
  args: (Tensor x, Tensor grad_out, Tensor grad_x_grad, double beta, double threshold)
  output: Tensor(x_grad), Tensor(grad_out_grad)

- op: softsign
  args: (Tensor x)
  output: Tensor(out)
  backward: softsign_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: softsign_grad
  forward: softsign (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- op: elu
  args: (Tensor x, float alpha = 1.0f)
  output: Tensor(out)
  inplace: (x -> out)
  backward: elu_grad
  compat: {inputs: {x: X}, outputs: {out: Out}, extra: {attrs: [bool use_mkldnn = false]}}
- backward_op: elu_grad
  forward: elu (Tensor x, float alpha) -> Tensor(out)
  args: (Tensor x, Tensor out, Tensor out_grad, float alpha)
  output: Tensor(x_grad)
  backward: elu_double_grad
- backward_op: elu_double_grad
  forward: elu_grad (Tensor x, Tensor out, Tensor grad_out, float alpha) -> Tensor(grad_x)
  args: (Tensor x, Tensor grad_out, Tensor grad_x_grad, float alpha)
  output: Tensor(x_grad), Tensor(grad_out_grad)

- op: celu
  args: (Tensor x, float alpha = 1.0)
  output: Tensor(out)
  backward: celu_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: celu_grad
  forward: celu (Tensor x, float alpha) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, float alpha)
  output: Tensor(x_grad)
  backward: celu_double_grad
- backward_op: celu_double_grad
  forward: celu_grad (Tensor x, Tensor grad_out, float alpha) -> Tensor(grad_x)
  args: (Tensor x, Tensor grad_out, Tensor grad_x_grad, float alpha)
  output: Tensor(x_grad), Tensor(grad_out_grad)

- op: selu
  args: (Tensor x, float scale = 1.0507009873554805, float alpha = 1.6732632423543772)
  output: Tensor(out)
  backward: selu_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: selu_grad
  forward: selu (Tensor x, float scale, float alpha) -> Tensor(out)
  args: (Tensor out, Tensor out_grad, float scale, float alpha)
  output: Tensor(x_grad)

- op: tanh_shrink
  args: (Tensor x)
  output: Tensor(out)
  backward: tanh_shrink_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: tanh_shrink_grad
  forward: tanh_shrink (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- op: stanh
  args: (Tensor x, float scale_a = 0.67f, float scale_b = 1.7159f)
  output: Tensor(out)
  backward: stanh_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: stanh_grad
  forward: stanh (Tensor x, float scale_a, float scale_b) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, float scale_a, float scale_b)
  output: Tensor(x_grad)

- op: soft_relu
  args: (Tensor x, float threshold = 40.0f)
  output: Tensor(out)
  backward: soft_relu_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: soft_relu_grad
  forward: soft_relu (Tensor x, float threshold) -> Tensor(out)
  args: (Tensor x, Tensor out, Tensor out_grad, float threshold = 40.0f)
  output: Tensor(x_grad)

- op: softmax
  args: (Tensor x, int axis = -1)
  output: Tensor(out)
  inplace: (x -> out)
  backward: softmax_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    defaults: {axis: -1}
    extra: {attrs: [str data_format = "AnyLayout", bool is_test = false,
      str mkldnn_data_type = "float32", bool use_cudnn = true, bool use_mkldnn = false]}
- backward_op: softmax_grad
  forward: softmax (Tensor x, int axis) -> Tensor(out)
  args: (Tensor out, Tensor out_grad, int axis)
  output: Tensor(x_grad)

- op: log_softmax
  args: (Tensor x, int axis = -1)
  output: Tensor(out)
  backward: log_softmax_grad
  compat: {inputs: {x: X}, outputs: {out: Out}, extra: {attrs: [bool use_mkldnn = false]}}
- backward_op: log_softmax_grad
  forward: log_softmax (Tensor x, int axis) -> Tensor(out)
  args: (Tensor out, Tensor out_grad, int axis)
  output: Tensor(x_grad)
