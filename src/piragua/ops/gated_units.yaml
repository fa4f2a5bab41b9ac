- op: lstm
  args: (Tensor input, Tensor h0, Tensor c0, Tensor weight, Tensor bias, bool use_peepholes = true, bool is_reverse = false, bool is_test = false, str gate_activation = "sigmoid", str cell_activation = "tanh", str candidate_activation = "tanh")
  output: Tensor(hidden), Tensor(cell), Tensor(batch_gate), Tensor(batch_cell_pre_act)
  optional: h0, c0
  intermediate: batch_gate, batch_cell_pre_act
  backward: lstm_grad
  compat:
    inputs: {input: Input, h0: H0, c0: C0, weight: Weight, bias: Bias}
    outputs: {hidden: Hidden, cell: Cell, batch_gate: BatchGate, batch_cell_pre_act: BatchCellPreAct}
- backward_op: lstm_grad
  forward: lstm (Tensor input, Tensor h0, Tensor c0, Tensor weight, Tensor bias, bool use_peepholes, bool is_reverse, bool is_test, str gate_activation, str cell_activation, str candidate_activation) -> Tensor(hidden), Tensor(cell), Tensor(batch_gate), Tensor(batch_cell_pre_act)
  args: (Tensor input, Tensor h0, Tensor c0, Tensor weight, Tensor bias, Tensor hidden, Tensor cell, Tensor batch_gate, Tensor batch_cell_pre_act, Tensor hidden_grad, bool use_peepholes, bool is_reverse, bool is_test, str gate_activation, str cell_activation, str candidate_activation)
  output: Tensor(input_grad), Tensor(h0_grad), Tensor(c0_grad), Tensor(weight_grad), Tensor(bias_grad)
  optional: h0, c0

- op: gru
  args: (Tensor input, Tensor h0, Tensor weight, Tensor bias, str activation = "tanh", str gate_activation = "sigmoid", bool is_reverse = false, bool origin_mode = false, bool is_test = false)
  output: Tensor(batch_gate), Tensor(batch_reset_hidden_prev), Tensor(batch_hidden), Tensor(hidden)
  optional: h0, bias
  intermediate: batch_gate, batch_reset_hidden_prev, batch_hidden
  backward: gru_grad
  compat:
    inputs: {input: Input, h0: H0, weight: Weight, bias: Bias}
    outputs: {batch_gate: BatchGate, batch_reset_hidden_prev: BatchResetHiddenPrev, batch_hidden: BatchHidden, hidden: Hidden}
- backward_op: gru_grad
  forward: gru (Tensor input, Tensor h0, Tensor weight, Tensor bias, str activation, str gate_activation, bool is_reverse, bool origin_mode, bool is_test) -> Tensor(batch_gate), Tensor(batch_reset_hidden_prev), Tensor(batch_hidden), Tensor(hidden)
  args: (Tensor input, Tensor h0, Tensor weight, Tensor bias, Tensor batch_gate, Tensor batch_reset_hidden_prev, Tensor batch_hidden, Tensor hidden, Tensor hidden_grad, str activation = "tanh", str gate_activation = "sigmoid", bool is_reverse = false, bool origin_mode = false, bool is_test = false)
  output: Tensor(input_grad), Tensor(h0_grad), Tensor(weight_grad), Tensor(bias_grad)
  optional: h0, bias
  no_need_buffer: input, bias

- op: gru_unit
  args: (Tensor input, Tensor hidden_prev, Tensor weight, Tensor bias, int activation = 2, int gate_activation = 1, bool origin_mode = false)
  output: Tensor(gate), Tensor(reset_hidden_prev), Tensor(hidden)
  optional: bias
  intermediate: gate, reset_hidden_prev
  backward: gru_unit_grad
  compat:
    inputs: {input: Input, hidden_prev: HiddenPrev, weight: Weight, bias: Bias}
    outputs: {gate: Gate, reset_hidden_prev: ResetHiddenPrev, hidden: Hidden}
- backward_op: gru_unit_grad
  forward: gru_unit (Tensor input, Tensor hidden_prev, Tensor weight, Tensor bias, int activation, int gate_activation, bool origin_mode) -> Tensor(gate), Tensor(reset_hidden_prev), Tensor(hidden)
  args: (Tensor input, Tensor hidden_prev, Tensor weight, Tensor bias, Tensor gate, Tensor reset_hidden_prev, Tensor hidden_grad, int activation, int gate_activation, bool origin_mode)
  output: Tensor(input_grad), Tensor(hidden_prev_grad), Tensor(weight_grad), Tensor(bias_grad)
  optional: bias
  no_need_buffer: bias

- op: lstm_unit
  args: (Tensor x, Tensor c_prev, float forget_bias = 0.0)
  output: Tensor(c), Tensor(h)
  backward: lstm_unit_grad
  compat: {inputs: {x: X, c_prev: C_prev}, outputs: {c: C, h: H}}
- backward_op: lstm_unit_grad
  forward: lstm_unit (Tensor x, Tensor c_prev, float forget_bias) -> Tensor(c), Tensor(h)
  args: (Tensor x, Tensor c_prev, Tensor c_grad, Tensor h_grad, float forget_bias)
  output: Tensor(x_grad), Tensor(c_prev_grad)
