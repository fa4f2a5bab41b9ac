- op: add
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  inplace: (x -> out)
  backward: add_grad
  compat:
    op: elementwise_add
    inputs: {x: X, y: Y}
    outputs: {out: Out}
    extra: {attrs: [int axis = -1, float Scale_out = 1.0, float Scale_x = 1.0, float Scale_y = 1.0,
      str mkldnn_data_type = "float32", bool use_mkldnn = false, bool use_quantizer = false]}
- backward_op: add_grad
  forward: add (Tensor x, Tensor y) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad, int axis = -1)
  output: Tensor(x_grad), Tensor(y_grad)
  no_need_buffer: x, y
  backward: add_double_grad
- backward_op: add_double_grad
  forward: add_grad (Tensor x, Tensor y, Tensor grad_out, int axis) -> Tensor(grad_x), Tensor(grad_y)
  args: (Tensor y, Tensor grad_out, Tensor grad_x_grad, Tensor grad_y_grad, int axis = -1)
  output: Tensor(grad_out_grad)
  optional: grad_x_grad, grad_y_grad, grad_out_grad
  backward: add_triple_grad
- backward_op: add_triple_grad
  forward: add_double_grad (Tensor y, Tensor grad_out, Tensor grad_grad_x, Tensor grad_grad_y, int axis) -> Tensor(grad_grad_out)
  args: (Tensor grad_grad_x, Tensor grad_grad_y, Tensor grad_grad_out_grad, int axis = -1)
  output: Tensor(grad_grad_x_grad), Tensor(grad_grad_y_grad)

- op: subtract
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  inplace: (x -> out)
  backward: subtract_grad
  compat:
    op: elementwise_sub
    inputs: {x: X, y: Y}
    outputs: {out: Out}
    extra: {attrs: [int axis = -1, float Scale_out = 1.0, float Scale_x = 1.0, float Scale_y = 1.0,
      str mkldnn_data_type = "float32", bool use_mkldnn = false, bool use_quantizer = false]}
- backward_op: subtract_grad
  forward: subtract (Tensor x, Tensor y) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad, int axis = -1)
  output: Tensor(x_grad), Tensor(y_grad)
  no_need_buffer: x, y
  backward: subtract_double_grad
- backward_op: subtract_double_grad
  forward: subtract_grad (Tensor x, Tensor y, Tensor grad_out, int axis) -> Tensor(grad_x), Tensor(grad_y)
  args: (Tensor y, Tensor grad_out, Tensor grad_x_grad, Tensor grad_y_grad, int axis = -1)
  output: Tensor(grad_out_grad)
  optional: grad_x_grad, grad_y_grad, grad_out_grad
  no_need_buffer: y, grad_out

- op: multiply
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  inplace: (x -> out)
  backward: multiply_grad
  compat:
    op: elementwise_mul
    inputs: {x: X, y: Y}
    outputs: {out: Out}
    extra: {attrs: [int axis = -1, float Scale_out = 1.0, float Scale_x = 1.0, float Scale_y = 1.0,
      str mkldnn_data_type = "float32", bool use_mkldnn = false, bool use_quantizer = false]}
- backward_op: multiply_grad
  forward: multiply (Tensor x, Tensor y) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad, int axis = -1)
  output: Tensor(x_grad), Tensor(y_grad)
  backward: multiply_double_grad
- backward_op: multiply_double_grad
  forward: multiply_grad (Tensor x, Tensor y, Tensor grad_out, int axis) -> Tensor(grad_x), Tensor(grad_y)
  args: (Tensor x, Tensor y, Tensor grad_out, Tensor grad_x_grad, Tensor grad_y_grad, int axis = -1)
  output: Tensor(x_grad), Tensor(y_grad), Tensor(grad_out_grad)
  optional: grad_x_grad, grad_y_grad, grad_out_grad
  backward: multiply_triple_grad
- backward_op: multiply_triple_grad
  forward: multiply_double_grad (Tensor x, Tensor y, Tensor fwd_grad_out, Tensor fwd_grad_grad_x, Tensor fwd_grad_grad_y, int axis) -> Tensor(grad_x), Tensor(grad_y), Tensor(grad_grad_out)
  args: (Tensor x, Tensor y, Tensor fwd_grad_out, Tensor fwd_grad_grad_x, Tensor fwd_grad_grad_y, Tensor grad_x_grad, Tensor grad_y_grad, Tensor grad_grad_out_grad, int axis = -1)
  output: Tensor(x_grad), Tensor(y_grad), Tensor(fwd_grad_out_grad), Tensor(fwd_grad_grad_x_grad), Tensor(fwd_grad_grad_y_grad)
  optional: fwd_grad_grad_x, fwd_grad_grad_y, grad_x_grad, grad_y_grad, grad_grad_out_grad

- op: divide
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  inplace: (x -> out)
  backward: divide_grad
  compat:
    op: elementwise_div
    inputs: {x: X, y: Y}
    outputs: {out: Out}
    extra: {attrs: [int axis = -1, float Scale_out = 1.0, float Scale_x = 1.0, float Scale_y = 1.0,
      str mkldnn_data_type = "float32", bool use_mkldnn = false, bool use_quantizer = false]}
- backward_op: divide_grad
  forward: divide (Tensor x, Tensor y) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out, Tensor out_grad, int axis = -1)
  output: Tensor(x_grad), Tensor(y_grad)
  backward: divide_double_grad
- backward_op: divide_double_grad
  forward: divide_grad (Tensor x, Tensor y, Tensor out, Tensor grad_out, int axis) -> Tensor(grad_x), Tensor(grad_y)
  args: (Tensor y, Tensor out, Tensor grad_out, Tensor grad_x, Tensor grad_x_grad, Tensor grad_y_grad, int axis = -1)
  output: Tensor(y_grad), Tensor(out_grad), Tensor(grad_out_grad)
  optional: grad_x, grad_x_grad, grad_y_grad, grad_out_grad

- op: floor_divide
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  inplace: (x -> out)
  compat:
    op: elementwise_floordiv
    inputs: {x: X, y: Y}
    outputs: {out: Out}
    extra: {attrs: [int axis = -1, float Scale_out = 1.0, float Scale_x = 1.0, float Scale_y = 1.0,
      str mkldnn_data_type = "float32", bool use_mkldnn = false, bool use_quantizer = false]}

- op: remainder
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  inplace: (x -> out)
  backward: remainder_grad
  compat:
    op: elementwise_mod
    inputs: {x: X, y: Y}
    outputs: {out: Out}
    extra: {attrs: [int axis = -1, float Scale_out = 1.0, float Scale_x = 1.0, float Scale_y = 1.0,
      str mkldnn_data_type = "float32", bool use_mkldnn = false, bool use_quantizer = false]}
- backward_op: remainder_grad
  forward: remainder (Tensor x, Tensor y) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad)
  output: Tensor(x_grad), Tensor(y_grad)

- op: elementwise_pow
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  backward: elementwise_pow_grad
  compat:
    inputs: {x: X, y: Y}
    outputs: {out: Out}
    extra: {attrs: [int axis = -1, float Scale_out = 1.0, float Scale_x = 1.0, float Scale_y = 1.0,
      str mkldnn_data_type = "float32", bool use_mkldnn = false, bool use_quantizer = false]}
- backward_op: elementwise_pow_grad
  forward: elementwise_pow (Tensor x, Tensor y) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad)
  output: Tensor(x_grad), Tensor(y_grad)

- op: maximum
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  backward: maximum_grad
  compat:
    op: elementwise_max
    inputs: {x: X, y: Y}
    outputs: {out: Out}
    extra: {attrs: [int axis = -1, float Scale_out = 1.0, float Scale_x = 1.0, float Scale_y = 1.0,
      str mkldnn_data_type = "float32", bool use_mkldnn = false, bool use_quantizer = false]}
- backward_op: maximum_grad
  forward: maximum (Tensor x, Tensor y) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad)
  output: Tensor(x_grad), Tensor(y_grad)

- op: minimum
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  backward: minimum_grad
  compat:
    op: elementwise_min
    inputs: {x: X, y: Y}
    outputs: {out: Out}
    extra: {attrs: [int axis = -1, float Scale_out = 1.0, float Scale_x = 1.0, float Scale_y = 1.0,
      str mkldnn_data_type = "float32", bool use_mkldnn = false, bool use_quantizer = false,
      str x_data_format = "", str y_data_format = ""]}
- backward_op: minimum_grad
  forward: minimum (Tensor x, Tensor y) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad)
  output: Tensor(x_grad), Tensor(y_grad)

- op: pow
  args: (Tensor x, Scalar y = 1.0f)
  output: Tensor(out)
  inplace: (x -> out)
  backward: pow_grad
  compat: {inputs: {x: X}, outputs: {out: Out}, attrs: {y: factor}}
- backward_op: pow_grad
  forward: pow (Tensor x, Scalar y) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, Scalar y = -1)
  output: Tensor(x_grad)
  backward: pow_double_grad
- backward_op: pow_double_grad
  forward: pow_grad (Tensor x, Tensor grad_out, Scalar y) -> Tensor(grad_x)
  args: (Tensor x, Tensor grad_out, Tensor grad_x_grad, Scalar y)
  output: Tensor(x_grad), Tensor(grad_out_grad)
  backward: pow_triple_grad
- backward_op: pow_triple_grad
  forward: pow_double_grad (Tensor x, Tensor grad_out, Tensor grad_grad_x, Scalar y) -> Tensor(grad_x), Tensor(grad_grad_out)
  args: (Tensor x, Tensor grad_out, Tensor grad_grad_x, Tensor grad_x_grad, Tensor grad_grad_out_grad, Scalar y)
  output: Tensor(x_grad), Tensor(grad_out_grad), Tensor(grad_grad_x_grad)
  optional: grad_grad_out_grad
- legacy_op: pow
  args: (Tensor X, Tensor FactorTensor, float factor = 1.0)
  output: Tensor(Out)
  optional: FactorTensor

- op: abs
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: abs_grad
  compat: {inputs: {x: X}, outputs: {out: Out}, extra: {attrs: [bool use_mkldnn = false]}}
- backward_op: abs_grad
  forward: abs (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)
  backward: abs_double_grad
- backward_op: abs_double_grad
  forward: abs_grad (Tensor x, Tensor grad_out) -> Tensor(grad_x)
  args: (Tensor x, Tensor grad_x_grad)
  output: Tensor(grad_out_grad)
  backward: abs_triple_grad
- backward_op: abs_triple_grad
  forward: abs_double_grad (Tensor x, Tensor grad_x_grad) -> Tensor(grad_out_grad)
  args: (Tensor x, Tensor grad_out_grad_grad)
  output: Tensor(grad_x_grad_grad)

- op: cast
  args: (Tensor x, DataType dtype)
  output: Tensor(out)
  inplace: (x -> out)
  backward: cast_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    attrs: {dtype: out_dtype}
    extra: {attrs: [int in_dtype, bool use_mkldnn = false]}
- backward_op: cast_grad
  forward: cast (Tensor x, DataType dtype) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)
  no_need_buffer: x

- op: where
  args: (Tensor condition, Tensor x, Tensor y)
  output: Tensor(out)
  inplace: (x -> out)
  backward: where_grad
  compat: {inputs: {condition: Condition, x: X, y: Y}, outputs: {out: Out}}
- backward_op: where_grad
  forward: where (Tensor condition, Tensor x, Tensor y) -> Tensor(out)
  args: (Tensor condition, Tensor x, Tensor y, Tensor out_grad)
  output: Tensor(x_grad), Tensor(y_grad)
  no_need_buffer: x, y
  backward: where_double_grad
- backward_op: where_double_grad
  forward: where_grad (Tensor condition, Tensor x, Tensor y, Tensor grad_out) -> Tensor(grad_x), Tensor(grad_y)
  args: (Tensor condition, Tensor grad_x_grad, Tensor grad_y_grad)
  output: Tensor(grad_out_grad)
  optional: grad_x_grad, grad_y_grad
