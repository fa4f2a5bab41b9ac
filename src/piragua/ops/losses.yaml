- op: bce_loss
  args: (Tensor input, Tensor label)
  output: Tensor(out)
  inplace: (input -> out)
  backward: bce_loss_grad
  compat: {inputs: {input: X, label: Label}, outputs: {out: Out}}
- backward_op: bce_loss_grad
  forward: bce_loss (Tensor input, Tensor label) -> Tensor(out)
  args: (Tensor input, Tensor label, Tensor out_grad)
  output: Tensor(input_grad)

- op: log_loss
  args: (Tensor input, Tensor label, float epsilon)
  output: Tensor(out)
  backward: log_loss_grad
  compat: {inputs: {input: Predicted, label: Labels}, outputs: {out: Loss}}
- backward_op: log_loss_grad
  forward: log_loss (Tensor input, Tensor label, float epsilon) -> Tensor(out)
  args: (Tensor input, Tensor label, Tensor out_grad, float epsilon)
  output: Tensor(input_grad)

- op: sigmoid_cross_entropy_with_logits
  args: (Tensor x, Tensor label, Tensor pos_weight, bool normalize = false, int ignore_index = -100)
  output: Tensor(out)
  optional: pos_weight
  inplace: (x -> out)
  backward: sigmoid_cross_entropy_with_logits_grad
  compat: {inputs: {x: X, label: Label}, outputs: {out: Out}}
- backward_op: sigmoid_cross_entropy_with_logits_grad
  forward: sigmoid_cross_entropy_with_logits (Tensor x, Tensor label, Tensor pos_weight, bool normalize, int ignore_index) -> Tensor(out)
  args: (Tensor x, Tensor label, Tensor pos_weight, Tensor out_grad, bool normalize, int ignore_index)
  output: Tensor(x_grad)
  optional: pos_weight

- op: huber_loss
  args: (Tensor input, Tensor label, float delta)
  output: Tensor(out), Tensor(residual)
  intermediate: residual
  backward: huber_loss_grad
  compat: {inputs: {input: X, label: Y}, outputs: {out: Out, residual: Residual}}
- backward_op: huber_loss_grad
  forward: huber_loss (Tensor input, Tensor label, float delta) -> Tensor(out), Tensor(residual)
  args: (Tensor residual, Tensor out_grad, float delta)
  output: Tensor(input_grad), Tensor(label_grad)

- op: hinge_loss
  args: (Tensor logits, Tensor labels)
  output: Tensor(loss)
  backward: hinge_loss_grad
  compat: {inputs: {logits: Logits, labels: Labels}, outputs: {loss: Loss}}
- backward_op: hinge_loss_grad
  forward: hinge_loss (Tensor logits, Tensor labels) -> Tensor(loss)
  args: (Tensor logits, Tensor labels, Tensor loss_grad)
  output: Tensor(logits_grad)

- op: kldiv_loss
  args: (Tensor x, Tensor label, str reduction = "mean", bool log_target = false)
  output: Tensor(out)
  backward: kldiv_loss_grad
  compat: {inputs: {x: X, label: Target}, outputs: {out: Loss}}
- backward_op: kldiv_loss_grad
  forward: kldiv_loss (Tensor x, Tensor label, str reduction, bool log_target) -> Tensor(out)
  args: (Tensor x, Tensor label, Tensor out_grad, str reduction, bool log_target)
  output: Tensor(x_grad)
  no_need_buffer: x

- op: label_smooth
  args: (Tensor label, Tensor prior_dist, float epsilon = 0.0f)
  output: Tensor(out)
  optional: prior_dist
  backward: label_smooth_grad
  compat: {inputs: {label: X, prior_dist: PriorDist}, outputs: {out: Out}}
- backward_op: label_smooth_grad
  forward: label_smooth (Tensor label, Tensor prior_dist, float epsilon) -> Tensor(out)
  args: (Tensor out_grad, float epsilon)
  output: Tensor(label_grad)

- op: identity_loss
  args: (Tensor x, int reduction = 1)
  output: Tensor(out)
  inplace: (x -> out)
  backward: identity_loss_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: identity_loss_grad
  forward: identity_loss (Tensor x, int reduction) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, int reduction)
  output: Tensor(x_grad)
