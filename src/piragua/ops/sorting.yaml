- op: topk
  args: (Tensor x, Scalar(int) k = 1, int axis = -1, bool largest = true, bool sorted = true)
  output: Tensor(out), Tensor(indices)
  backward: topk_grad
  compat:
    op: top_k_v2
    inputs: {x: X}
    outputs: {out: Out, indices: Indices}
    scalar: {k: {data_type: int, tensor_name: K}}
- backward_op: topk_grad
  forward: topk (Tensor x, Scalar(int) k, int axis, bool largest, bool sorted) -> Tensor(out),
    Tensor(indices)
  args: (Tensor x, Tensor indices, Tensor out_grad, Scalar(int) k, int axis, bool largest,
    bool sorted)
  output: Tensor(x_grad)
  support_tensor: k

- legacy_op: top_k
  args: (Tensor X, Tensor K, int k = 1)
  output: Tensor(Out), Tensor(Indices)
  optional: K

- op: argsort
  args: (Tensor x, int axis = -1, bool descending = false, bool stable = false)
  output: Tensor(out), Tensor(indices)
  backward: argsort_grad
  compat: {inputs: {x: X}, outputs: {out: Out, indices: Indices}, lacks: stable}
- backward_op: argsort_grad
  forward: argsort (Tensor x, int axis, bool descending, bool stable) -> Tensor(out),
    Tensor(indices)
  args: (Tensor indices, Tensor x, Tensor out_grad, int axis, bool descending, bool stable)
  output: Tensor(x_grad)

- op: kthvalue
  args: (Tensor x, int64_t k = 1, int axis = -1, bool keepdim = false)
  output: Tensor(out), Tensor(indices)
  backward: kthvalue_grad
  compat: {inputs: {x: X}, outputs: {out: Out, indices: Indices}}
- backward_op: kthvalue_grad
  forward: kthvalue (Tensor x, int64_t k, int axis, bool keepdim) -> Tensor(out), Tensor(indices)
  args: (Tensor x, Tensor indices, Tensor out_grad, int64_t k, int axis, bool keepdim)
  output: Tensor(x_grad)

- op: mode
  args: (Tensor x, int axis = -1, bool keepdim = false)
  output: Tensor(out), Tensor(indices)
  backward: mode_grad
  compat: {inputs: {x: X}, outputs: {out: Out, indices: Indices}}
- backward_op: mode_grad
  forward: mode (Tensor x, int axis, bool keepdim) -> Tensor(out), Tensor(indices)
  args: (Tensor x, Tensor indices, Tensor out_grad, int axis, bool keepdim)
  output: Tensor(x_grad)

- op: median
  args: (Tensor x, IntArray axis = {}, bool keepdim = true, str mode = "avg")
  output: Tensor(out), Tensor(medians)
  backward: median_grad
- backward_op: median_grad
  forward: median (Tensor x, IntArray axis, bool keepdim, str mode) -> Tensor(out), Tensor(medians)
  args: (Tensor x, Tensor out, Tensor medians, Tensor out_grad, IntArray axis, bool keepdim,
    str mode)
  output: Tensor(x_grad)

- op: nanmedian
  args: (Tensor x, IntArray axis = {}, bool keepdim = true, str mode = "avg")
  output: Tensor(out), Tensor(medians)
  backward: nanmedian_grad
  compat: {inputs: {x: X}, outputs: {out: Out, medians: MedianIndex}, lacks: mode}
- backward_op: nanmedian_grad
  forward: nanmedian (Tensor x, IntArray axis, bool keepdim, str mode) -> Tensor(out),
    Tensor(medians)
  args: (Tensor x, Tensor out, Tensor medians, Tensor out_grad, IntArray axis, bool keepdim,
    str mode)
  output: Tensor(x_grad)

- op: searchsorted
  args: (Tensor sorted_sequence, Tensor values, bool out_int32 = false, bool right = false)
  output: Tensor(out)
  traits: ForwardOnly
  compat: {inputs: {sorted_sequence: SortedSequence, values: Values}, outputs: {out: Out}}
