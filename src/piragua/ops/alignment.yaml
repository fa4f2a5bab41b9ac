- op: warpctc
  args: (Tensor logits, Tensor label, Tensor logits_length, Tensor labels_length, int blank = 0, bool norm_by_times = false)
  output: Tensor(loss), Tensor(warpctcgrad)
  optional: logits_length, labels_length
  intermediate: warpctcgrad
  backward: warpctc_grad
  compat:
    inputs: {logits: Logits, label: Label, logits_length: LogitsLength, labels_length: LabelLength}
    outputs: {loss: Loss, warpctcgrad: WarpCTCGrad}
- backward_op: warpctc_grad
  forward: warpctc (Tensor logits, Tensor label, Tensor logits_length, Tensor labels_length, int blank, bool norm_by_times) -> Tensor(loss), Tensor(warpctcgrad)
  args: (Tensor logits, Tensor logits_length, Tensor warpctcgrad, Tensor loss_grad, int blank, bool norm_by_times)
  output: Tensor(logits_grad)
  optional: logits_length
  no_need_buffer: logits

- op: warprnnt
  args: (Tensor input, Tensor label, Tensor input_lengths, Tensor label_lengths, int blank = 0, float fastemit_lambda = 0.0)
  output: Tensor(loss), Tensor(warprnntgrad)
  intermediate: warprnntgrad
  backward: warprnnt_grad
  compat: {}
- backward_op: warprnnt_grad
  forward: warprnnt (Tensor input, Tensor label, Tensor input_lengths, Tensor label_lengths, int blank, float fastemit_lambda) -> Tensor(loss), Tensor(warprnntgrad)
  args: (Tensor input, Tensor input_lengths, Tensor warprnntgrad, Tensor loss_grad, int blank = 0, float fastemit_lambda = 0.0)
  output: Tensor(input_grad)
  no_need_buffer: input
