- op: rnn
  args: (Tensor x, Tensor[] pre_state, Tensor[] weight_list, Tensor sequence_length, Tensor dropout_state_in, float dropout_prob = 0.0, bool is_bidirec = false, int input_size = 10, int hidden_size = 100, int num_layers = 1, str mode = "RNN_TANH", int seed = 0, bool is_test = false)
  output: Tensor(out), Tensor(dropout_state_out), Tensor[](state), Tensor(reserve)
  optional: sequence_length
  intermediate: reserve
  backward: rnn_grad
  compat:
    inputs: {x: Input, pre_state: PreState, weight_list: WeightList, sequence_length: SequenceLength}
    lacks: dropout_state_in
    outputs: {out: Out, dropout_state_out: DropoutState, state: State, reserve: Reserve}
- backward_op: rnn_grad
  forward: rnn (Tensor x, Tensor[] pre_state, Tensor[] weight_list, Tensor sequence_length, Tensor dropout_state_in, float dropout_prob, bool is_bidirec, int input_size, int hidden_size, int num_layers, str mode, int seed, bool is_test) -> Tensor(out), Tensor(dropout_state_out), Tensor[](state), Tensor(reserve)
  args: (Tensor x, Tensor[] pre_state, Tensor[] weight_list, Tensor sequence_length, Tensor out, Tensor dropout_state_out, Tensor reserve, Tensor out_grad, Tensor[] state_grad, float dropout_prob, bool is_bidirec, int input_size, int hidden_size, int num_layers, str mode, int seed, bool is_test)
  output: Tensor(x_grad), Tensor[](pre_state_grad), Tensor[](weight_list_grad)
  optional: sequence_length
