- op: matmul
  args: (Tensor x, Tensor y, bool transpose_x = false, bool transpose_y = false)
  output: Tensor(out)
  backward: matmul_grad
  compat:
    op: matmul_v2
    inputs: {x: X, y: Y}
    outputs: {out: Out}
    attrs: {transpose_x: trans_x, transpose_y: trans_y}
    extra: {attrs: [str mkldnn_data_type = "float32", bool use_mkldnn = false]}
- backward_op: matmul_grad
  forward: matmul (Tensor x, Tensor y, bool transpose_x, bool transpose_y) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad, bool transpose_x = false, bool transpose_y = false)
  output: Tensor(x_grad), Tensor(y_grad)
  backward: matmul_double_grad
- backward_op: matmul_double_grad
  forward: matmul_grad (Tensor x, Tensor y, Tensor grad_out, bool transpose_x, bool transpose_y) -> Tensor(grad_x), Tensor(grad_y)
  args: (Tensor x, Tensor y, Tensor grad_out, Tensor grad_x_grad, Tensor grad_y_grad, bool transpose_x = false, bool transpose_y = false)
  output: Tensor(x_grad), Tensor(y_grad), Tensor(grad_out_grad)
  optional: grad_x_grad, grad_y_grad
  backward: matmul_triple_grad
- backward_op: matmul_triple_grad
  forward: matmul_double_grad (Tensor x, Tensor y, Tensor grad_out, Tensor grad_grad_x, Tensor grad_grad_y, bool transpose_x, bool transpose_y) -> Tensor(grad_x), Tensor(grad_y), Tensor(grad_grad_out)
  args: (Tensor x, Tensor y, Tensor grad_out, Tensor grad_grad_x, Tensor grad_grad_y, Tensor grad_x_grad, Tensor grad_y_grad, Tensor grad_grad_out_grad, bool transpose_x = false, bool transpose_y = false)
  output: Tensor(x_grad), Tensor(y_grad), Tensor(grad_out_grad), Tensor(grad_grad_x_grad), Tensor(grad_grad_y_grad)

- legacy_op: matmul
  args: (Tensor X, Tensor Y, bool transpose_X = false, bool transpose_Y = false, float alpha = 1.0, bool use_mkldnn = false, bool use_quantizer = false, str mkldnn_data_type = "float32", float Scale_x = 1.0, float Scale_y = 1.0, float Scale_out = 1.0, bool force_fp32_output = false, int head_number = 1)
  output: Tensor(Out)

- legacy_op: mul
  args: (Tensor X, Tensor Y, int x_num_col_dims = 1, int y_num_col_dims = 1)
  output: Tensor(Out)

- op: legacy_matmul
  args: (Tensor x, Tensor y, bool transpose_x = false, bool transpose_y = false, float alpha = 1.0f)
  output: Tensor(out)
  backward: legacy_matmul_grad
- backward_op: legacy_matmul_grad
  forward: legacy_matmul (Tensor x, Tensor y, bool transpose_x, bool transpose_y, float alpha) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad, bool transpose_x = false, bool transpose_y = false, float alpha = 1.0f)
  output: Tensor(x_grad), Tensor(y_grad)

- op: matmul_with_flatten
  args: (Tensor x, Tensor y, int x_num_col_dims = 1, int y_num_col_dims = 1)
  output: Tensor(out)
  backward: matmul_with_flatten_grad
- backward_op: matmul_with_flatten_grad
  forward: matmul_with_flatten (Tensor x, Tensor y, int x_num_col_dims, int y_num_col_dims) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad, int x_num_col_dims = 1, int y_num_col_dims = 1)
  output: Tensor(x_grad), Tensor(y_grad)

- op: fc
  args: (Tensor input, Tensor w, Tensor bias, int in_num_col_dims = 1, str activation_type = "", bool padding_weights = false)
  output: Tensor(out)
  optional: bias
  backward: fc_grad
  compat:
    inputs: {input: Input, w: W, bias: Bias}
    outputs: {out: Out}
    extra: {attrs: [bool use_mkldnn = false, bool use_quantizer = false,
      str mkldnn_data_type = "float32", float Scale_in = 1.0, 'float[] Scale_weights = {1.0}',
      float Scale_out = 1.0, bool force_fp32_output = false]}
- backward_op: fc_grad
  forward: fc (Tensor input, Tensor w, Tensor bias, int in_num_col_dims, str activation_type, bool padding_weights) -> Tensor(out)
  args: (Tensor input, Tensor w, Tensor bias, Tensor out_grad, int in_num_col_dims, str activation_type, bool padding_weights)
  output: Tensor(input_grad), Tensor(w_grad), Tensor(bias_grad)
  optional: bias

- op: bmm
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  backward: bmm_grad
  compat: {inputs: {x: X, y: Y}, outputs: {out: Out}}
- backward_op: bmm_grad
  forward: bmm (Tensor x, Tensor y) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad)
  output: Tensor(x_grad), Tensor(y_grad)
  backward: bmm_double_grad
- backward_op: bmm_double_grad
  forward: bmm_grad (Tensor x, Tensor y, Tensor grad_out) -> Tensor(grad_x), Tensor(grad_y)
  args: (Tensor x, Tensor y, Tensor grad_out, Tensor grad_x_grad, Tensor grad_y_grad)
  output: Tensor(x_grad), Tensor(y_grad), Tensor(grad_out_grad)
  optional: grad_x_grad, grad_y_grad

- op: mv
  args: (Tensor x, Tensor vec)
  output: Tensor(out)
  backward: mv_grad
  compat: {inputs: {x: X, vec: Vec}, outputs: {out: Out}}
- backward_op: mv_grad
  forward: mv (Tensor x, Tensor vec) -> Tensor(out)
  args: (Tensor x, Tensor vec, Tensor out_grad)
  output: Tensor(x_grad), Tensor(vec_grad)

- op: dot
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  backward: dot_grad
  compat: {inputs: {x: X, y: Y}, outputs: {out: Out}}
- backward_op: dot_grad
  forward: dot (Tensor x, Tensor y) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad)
  output: Tensor(x_grad), Tensor(y_grad)

- op: addmm
  args: (Tensor input, Tensor x, Tensor y, float beta = 1.0, float alpha = 1.0)
  output: Tensor(out)
  inplace: (input -> out)
  backward: addmm_grad
  compat:
    inputs: {input: Input, x: X, y: Y}
    outputs: {out: Out}
    attrs: {beta: Beta, alpha: Alpha}
    extra: {attrs: [bool use_mkldnn = false]}
- backward_op: addmm_grad
  forward: addmm (Tensor input, Tensor x, Tensor y, float beta, float alpha) -> Tensor(out)
  args: (Tensor input, Tensor x, Tensor y, Tensor out_grad, float alpha, float beta)
  output: Tensor(input_grad), Tensor(x_grad), Tensor(y_grad)

- op: baddbmm
  args: (Tensor input, Tensor x, Tensor y, float beta = 1.0, float alpha = 1.0)
  output: Tensor(out)
  inplace: (input -> out)
  backward: baddbmm_grad
- backward_op: baddbmm_grad
  forward: baddbmm (Tensor input, Tensor x, Tensor y, float beta, float alpha) -> Tensor(out)
  args: (Tensor input, Tensor x, Tensor y, Tensor out_grad, float alpha, float beta)
  output: Tensor(input_grad), Tensor(x_grad), Tensor(y_grad)

- op: bilinear
  args: (Tensor x, Tensor y, Tensor weight, Tensor bias)
  output: Tensor(out)
  optional: bias
  backward: bilinear_grad
  compat:
    op: bilinear_tensor_product
    inputs: {x: X, y: Y, weight: Weight, bias: Bias}
    outputs: {out: Out}
- backward_op: bilinear_grad
  forward: bilinear (Tensor x, Tensor y, Tensor weight, Tensor bias) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor weight, Tensor out_grad)
  output: Tensor(x_grad), Tensor(y_grad), Tensor(weight_grad), Tensor(bias_grad)

- op: linear_v2
  args: (Tensor input, Tensor weight, Tensor bias, bool transpose_weight = false)
  output: Tensor(out)
  backward: linear_v2_grad
- backward_op: linear_v2_grad
  forward: linear_v2 (Tensor input, Tensor weight, Tensor bias, bool transpose_weight) -> Tensor(out)
  args: (Tensor input, Tensor weight, Tensor bias, Tensor out_grad, bool transpose_weight = false)
  output: Tensor(input_grad), Tensor(weight_grad), Tensor(bias_grad)
  backward: linear_v2_double_grad
- backward_op: linear_v2_double_grad
  forward: linear_v2_grad (Tensor input, Tensor weight, Tensor bias, Tensor grad_out, bool transpose_weight) -> Tensor(grad_input), Tensor(grad_weight), Tensor(grad_bias)
  args: (Tensor input, Tensor weight, Tensor grad_out, Tensor grad_input_grad, Tensor grad_weight_grad, Tensor grad_bias_grad, bool transpose_weight = false)
  output: Tensor(input_grad), Tensor(weight_grad), Tensor(grad_out_grad)
  optional: grad_input_grad, grad_weight_grad, grad_bias_grad
  no_need_buffer: input

- op: multi_dot
  args: (Tensor[] x)
  output: Tensor(out)
  backward: multi_dot_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: multi_dot_grad
  forward: multi_dot (Tensor[] x) -> Tensor(out)
  args: (Tensor[] x, Tensor out_grad)
  output: Tensor[](x_grad)

- op: trace
  args: (Tensor x, int offset = 0, int axis1 = 0, int axis2 = 1)
  output: Tensor(out)
  backward: trace_grad
  compat: {inputs: {x: Input}, outputs: {out: Out}}
- backward_op: trace_grad
  forward: trace (Tensor x, int offset, int axis1, int axis2) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, int offset, int axis1, int axis2)
  output: Tensor(x_grad)
  no_need_buffer: x

- op: kron
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  backward: kron_grad
  compat: {inputs: {x: X, y: Y}, outputs: {out: Out}}
- backward_op: kron_grad
  forward: kron (Tensor x, Tensor y) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad)
  output: Tensor(x_grad), Tensor(y_grad)

- op: cross
  args: (Tensor x, Tensor y, int axis = 9)
  output: Tensor(out)
  backward: cross_grad
  compat: {inputs: {x: X, y: Y}, outputs: {out: Out}, attrs: {axis: dim}}
- backward_op: cross_grad
  forward: cross (Tensor x, Tensor y, int axis) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad, int axis)
  output: Tensor(x_grad), Tensor(y_grad)
