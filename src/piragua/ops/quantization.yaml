- op: quantize_linear
  args: &quantize_linear (Tensor x, Tensor scale, Tensor zero_point, Tensor in_accum, Tensor in_state, int quant_axis = 0, int bit_length = 8, int qmin = -128, int qmax = 127, int round_type = 0, bool is_test = true, bool only_observer = false)
  output: Tensor(y), Tensor(out_state), Tensor(out_accum), Tensor(out_scale)
  optional: scale, in_accum, in_state, out_state, out_accum, out_scale
  inplace: (scale -> out_scale), (in_accum -> out_accum), (in_state -> out_state)
  compat: &quantize_linear_compat
    inputs: {x: X, scale: Scale, zero_point: ZeroPoint, in_accum: InAccum, in_state: InState}
    outputs: {y: Y, out_state: OutState, out_accum: OutAccum, out_scale: OutScale}
    extra: {attrs: [float moving_rate = 0.9]}

- op: dequantize_linear
  args: *quantize_linear
  output: Tensor(y), Tensor(out_state), Tensor(out_accum), Tensor(out_scale)
  optional: scale, in_accum, in_state, out_state, out_accum, out_scale
  inplace: (scale -> out_scale), (in_accum -> out_accum), (in_state -> out_state)
  compat: *quantize_linear_compat

- op: fake_quantize_abs_max
  args: (Tensor x, int bit_length = 8, int round_type = 1)
  output: Tensor(out), Tensor(out_scale)
  traits: ForwardOnly
  compat:
    inputs: {x: X}
    outputs: {out: Out, out_scale: OutScale}

- op: fake_quantize_dequantize_abs_max
  args: (Tensor x, int bit_length = 8, int round_type = 1)
  output: Tensor(out), Tensor(out_scale)
  backward: fake_quantize_dequantize_abs_max_grad
  traits: SurrogateGradient
  compat:
    inputs: {x: X}
    outputs: {out: Out, out_scale: OutScale}
- backward_op: fake_quantize_dequantize_abs_max_grad
  forward: fake_quantize_dequantize_abs_max (Tensor x, int bit_length, int round_type) -> Tensor(out), Tensor(out_scale)
  args: (Tensor out_grad, int bit_length = 8, int round_type = 1)
  output: Tensor(x_grad)

- op: fake_channel_wise_quantize_abs_max
  args: (Tensor x, int bit_length = 8, int round_type = 1, int quant_axis = 0, bool is_test = false)
  output: Tensor(out), Tensor(out_scale)
  traits: ForwardOnly
  compat:
    inputs: {x: X}
    outputs: {out: Out, out_scale: OutScale}

- op: fake_channel_wise_quantize_dequantize_abs_max
  args: (Tensor x, int bit_length = 8, int round_type = 1, int quant_axis = 0)
  output: Tensor(out), Tensor(out_scale)
  backward: fake_channel_wise_quantize_dequantize_abs_max_grad
  traits: SurrogateGradient
  compat:
    inputs: {x: X}
    outputs: {out: Out, out_scale: OutScale}
- backward_op: fake_channel_wise_quantize_dequantize_abs_max_grad
  forward: fake_channel_wise_quantize_dequantize_abs_max (Tensor x, int bit_length, int round_type, int quant_axis) -> Tensor(out), Tensor(out_scale)
  args: (Tensor out_grad, int bit_length = 8, int round_type = 1, int quant_axis = 0)
  output: Tensor(x_grad)

- op: fake_quantize_moving_average_abs_max
  args: &fake_quantize_moving_average_abs_max (Tensor x, Tensor in_scale, Tensor in_accum, Tensor in_state, float moving_rate = 0.9, int bit_length = 8, bool is_test = false, int round_type = 1)
  output: Tensor(out), Tensor(out_scale), Tensor(out_state), Tensor(out_accum)
  traits: ForwardOnly
  optional: in_accum, in_state, out_state, out_accum
  inplace: (in_scale -> out_scale)
  compat: &fake_quantize_moving_average_abs_max_compat
    inputs: {x: X, in_scale: InScale, in_accum: InAccum, in_state: InState}
    outputs: {out: Out, out_scale: OutScale, out_state: OutState, out_accum: OutAccum}

- op: fake_quantize_dequantize_moving_average_abs_max
  args: *fake_quantize_moving_average_abs_max
  output: Tensor(out), Tensor(out_scale), Tensor(out_state), Tensor(out_accum)
  optional: in_accum, in_state, out_state, out_accum
  inplace: (in_scale -> out_scale)
  backward: fake_quantize_dequantize_moving_average_abs_max_grad
  traits: SurrogateGradient
  compat: *fake_quantize_moving_average_abs_max_compat
- backward_op: fake_quantize_dequantize_moving_average_abs_max_grad
  forward: fake_quantize_dequantize_moving_average_abs_max (Tensor x, Tensor in_scale, Tensor in_accum, Tensor in_state, float moving_rate, int bit_length, bool is_test, int round_type) -> Tensor(out), Tensor(out_scale), Tensor(out_state), Tensor(out_accum)
  args: (Tensor out_grad, float moving_rate = 0.9, int bit_length = 8, bool is_test = false, int round_type = 1)
  output: Tensor(x_grad)

- op: fake_quantize_range_abs_max
  args: (Tensor x, Tensor in_scale, Tensor iter, int window_size = 10000, int bit_length = 8, bool is_test = false, int round_type = 1)
  output: Tensor(out), Tensor(out_scale), Tensor(out_scales)
  traits: ForwardOnly
  optional: iter, out_scales
  inplace: (in_scale -> out_scale)
  compat:
    inputs: {x: X, in_scale: InScale, iter: Iter}
    outputs: {out: Out, out_scale: OutScale, out_scales: OutScales}

- op: fake_dequantize_max_abs
  args: (Tensor x, Tensor scale, float max_range)
  output: Tensor(out)
  compat:
    inputs: {x: X, scale: Scale}
    outputs: {out: Out}

- op: fake_channel_wise_dequantize_max_abs
  args: (Tensor x, Tensor[] scales, int[] quant_bits = {8}, int quant_axis = 0, int x_num_col_dims = 1)
  output: Tensor(out)
  compat:
    inputs: {x: X, scales: Scales}
    outputs: {out: Out}

- op: moving_average_abs_max_scale
  args: (Tensor x, Tensor in_accum, Tensor in_state, float moving_rate = 0.9f, bool is_test = false)
  output: Tensor(out), Tensor(out_scale), Tensor(out_state), Tensor(out_accum)
  traits: ForwardOnly
  optional: in_accum, in_state, out_state, out_accum, out
  inplace: (in_accum -> out_accum), (in_state -> out_state)
  compat:
    inputs: {x: X, in_accum: InAccum, in_state: InState}
    outputs: {out: Out, out_scale: OutScale, out_state: OutState, out_accum: OutAccum}
