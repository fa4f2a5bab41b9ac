- op: cross_entropy_with_softmax
  args: (Tensor input, Tensor label, bool soft_label = false, bool use_softmax = true, bool numeric_stable_mode = true, int ignore_index = -100, int axis = -1)
  output: Tensor(softmax), Tensor(loss)
  inplace: (input -> softmax)
  backward: cross_entropy_with_softmax_grad
  compat:
    op: softmax_with_cross_entropy
    inputs: {input: Logits, label: Label}
    outputs: {softmax: Softmax, loss: Loss}
- backward_op: cross_entropy_with_softmax_grad
  forward: cross_entropy_with_softmax (Tensor input, Tensor label, bool soft_label, bool use_softmax, bool numeric_stable_mode, int ignore_index, int axis) -> Tensor(softmax), Tensor(loss)
  args: (Tensor label, Tensor softmax, Tensor loss_grad, bool soft_label, bool use_softmax, bool numeric_stable_mode, int ignore_index, int axis)
  output: Tensor(input_grad)

- legacy_op: cross_entropy
  args: (Tensor X, Tensor Label, bool soft_label = false, int ignore_index = -100)
  output: Tensor(Y)

- legacy_op: cross_entropy2
  args: (Tensor X, Tensor Label, int ignore_index = -100)
  output: Tensor(Y), Tensor(XShape), Tensor(MatchX)

- op: nll_loss
  args: (Tensor input, Tensor label, Tensor weight, int64_t ignore_index = -100, str reduction = "mean")
  output: Tensor(out), Tensor(total_weight)
  optional: weight
  backward: nll_loss_grad
  compat:
    inputs: {input: X, label: Label, weight: Weight}
    outputs: {out: Out, total_weight: Total_weight}
- backward_op: nll_loss_grad
  forward: nll_loss (Tensor input, Tensor label, Tensor weight, int64_t ignore_index, str reduction) -> Tensor(out), Tensor(total_weight)
  args: (Tensor input, Tensor label, Tensor weight, Tensor total_weight, Tensor out_grad, int64_t ignore_index, str reduction)
  output: Tensor(input_grad)
  optional: weight

- op: margin_cross_entropy
  args: (Tensor logits, Tensor label, bool return_softmax = false, int ring_id = 0, int rank = 0, int nranks = 1, float margin1 = 1.0f, float margin2 = 0.5f, float margin3 = 0.0f, float scale = 64.0f)
  output: Tensor(softmax), Tensor(loss)
  backward: margin_cross_entropy_grad
  compat: {inputs: {logits: Logits, label: Label}, outputs: {softmax: Softmax, loss: Loss}}
- backward_op: margin_cross_entropy_grad
  forward: margin_cross_entropy (Tensor logits, Tensor label, bool return_softmax, int ring_id, int rank, int nranks, float margin1, float margin2, float margin3, float scale) -> Tensor(softmax), Tensor(loss)
  args: (Tensor logits, Tensor label, Tensor softmax, Tensor loss_grad, bool return_softmax, int ring_id, int rank, int nranks, float margin1, float margin2, float margin3, float scale)
  output: Tensor(logits_grad)

- op: hsigmoid_loss
  args: (Tensor x, Tensor label, Tensor w, Tensor bias, Tensor path, Tensor code, int num_classes, bool is_sparse)
  output: Tensor(out), Tensor(pre_out), Tensor(w_out)
  optional: bias, path, code
  backward: hsigmoid_loss_grad
  compat:
    op: hierarchical_sigmoid
    inputs: {x: X, label: Label, w: W, bias: Bias, path: PathTable, code: PathCode}
    outputs: {out: Out, pre_out: PreOut, w_out: W_Out}
    defaults: {num_classes: 2, is_sparse: false}
    extra: {attrs: [int trainer_id = 0, 'int64_t[] height_sections = {}', 'str[] epmap = {}',
      'str[] table_names = {}']}
- backward_op: hsigmoid_loss_grad
  forward: hsigmoid_loss (Tensor x, Tensor label, Tensor w, Tensor bias, Tensor path, Tensor code, int num_classes, bool is_sparse) -> Tensor(out), Tensor(pre_out), Tensor(w_out)
  args: (Tensor x, Tensor w, Tensor label, Tensor path, Tensor code, Tensor bias, Tensor pre_out, Tensor out_grad, int num_classes, bool is_sparse)
  output: Tensor(x_grad), Tensor(w_grad), Tensor(bias_grad)
  optional: path, code, bias
