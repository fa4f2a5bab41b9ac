- op: sum
  args: (Tensor x, IntArray axis = {}, DataType dtype = DataType::UNDEFINED, bool keepdim = false)
  output: Tensor(out)
  backward: sum_grad
  compat:
    op: reduce_sum
    inputs: {x: X}
    outputs: {out: Out}
    attrs: {axis: dim, dtype: out_dtype, keepdim: keep_dim}
    int_array: {axis: {support_tensor: true}}
    defaults: {dim: [0]}
    extra: {attrs: [bool reduce_all = false, int in_dtype = -1, bool use_mkldnn = false]}
- backward_op: sum_grad
  forward: sum (Tensor x, IntArray axis, DataType dtype, bool keepdim) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, IntArray axis, bool keepdim, bool reduce_all = false)
  output: Tensor(x_grad)
  no_need_buffer: x
  support_tensor: axis
  backward: sum_double_grad
- backward_op: sum_double_grad
  forward: sum_grad (Tensor x, Tensor grad_out, IntArray axis, bool keepdim, bool reduce_all) -> Tensor(grad_x)
  args: (Tensor grad_x_grad, IntArray axis = {}, bool keepdim = false)
  output: Tensor(grad_out_grad)
  support_tensor: axis

- op: mean
  args: (Tensor x, IntArray axis = {}, bool keepdim = false)
  output: Tensor(out)
  backward: mean_grad
  compat:
    op: reduce_mean
    inputs: {x: X}
    outputs: {out: Out}
    attrs: {axis: dim, keepdim: keep_dim}
    int_array: {axis: {support_tensor: true}}
    defaults: {dim: [0]}
    extra: {attrs: [bool reduce_all = false, int in_dtype = -1, int out_dtype = -1,
      bool use_mkldnn = false]}
- backward_op: mean_grad
  forward: mean (Tensor x, IntArray axis, bool keepdim) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, IntArray axis = {}, bool keepdim = false, bool reduce_all = false)
  output: Tensor(x_grad)
  no_need_buffer: x
  support_tensor: axis
  backward: mean_double_grad
- backward_op: mean_double_grad
  forward: mean_grad (Tensor x, Tensor grad_out, IntArray axis, bool keepdim, bool reduce_all) -> Tensor(grad_x)
  args: (Tensor grad_x_grad, IntArray axis = {}, bool keepdim = false)
  output: Tensor(grad_out_grad)
  invoke: mean(grad_x_grad, axis, keepdim)
  support_tensor: axis

- op: mean_all
  args: (Tensor x)
  output: Tensor(out)
  backward: mean_all_grad
  compat: {op: mean, inputs: {x: X}, outputs: {out: Out}}
- backward_op: mean_all_grad
  forward: mean_all (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)
  no_need_buffer: x

- op: max
  args: (Tensor x, IntArray axis = {}, bool keepdim = false)
  output: Tensor(out)
  backward: max_grad
  compat:
    op: reduce_max
    inputs: {x: X}
    outputs: {out: Out}
    attrs: {axis: dim, keepdim: keep_dim}
    int_array: {axis: {support_tensor: true}}
    defaults: {dim: [0]}
    extra: {attrs: [bool reduce_all = false, int in_dtype = -1, int out_dtype = -1,
      bool use_mkldnn = false]}
- backward_op: max_grad
  forward: max (Tensor x, IntArray axis, bool keepdim) -> Tensor(out)
  args: (Tensor x, Tensor out, Tensor out_grad, IntArray axis = {}, bool keepdim = false, bool reduce_all = false)
  output: Tensor(x_grad)
  support_tensor: axis

- op: min
  args: (Tensor x, IntArray axis = {}, bool keepdim = false)
  output: Tensor(out)
  backward: min_grad
  compat:
    op: reduce_min
    inputs: {x: X}
    outputs: {out: Out}
    attrs: {axis: dim, keepdim: keep_dim}
    int_array: {axis: {support_tensor: true}}
    defaults: {dim: [0]}
    extra: {attrs: [bool reduce_all = false, int in_dtype = -1, int out_dtype = -1,
      bool use_mkldnn = false]}
- backward_op: min_grad
  forward: min (Tensor x, IntArray axis, bool keepdim) -> Tensor(out)
  args: (Tensor x, Tensor out, Tensor out_grad, IntArray axis = {}, bool keepdim = false, bool reduce_all = false)
  output: Tensor(x_grad)
  support_tensor: axis

- op: amax
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  backward: amax_grad
  compat:
    op: reduce_amax
    inputs: {x: X}
    outputs: {out: Out}
    attrs: {axis: dim, keepdim: keep_dim}
    defaults: {dim: [0]}
    extra: {attrs: [bool reduce_all = false, int in_dtype = -1, int out_dtype = -1,
      bool use_mkldnn = false]}
- backward_op: amax_grad
  forward: amax (Tensor x, int64_t[] axis, bool keepdim) -> Tensor(out)
  args: (Tensor x, Tensor out, Tensor out_grad, int64_t[] axis = {}, bool keepdim = false, bool reduce_all = false)
  output: Tensor(x_grad)

- op: amin
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  backward: amin_grad
  compat:
    op: reduce_amin
    inputs: {x: X}
    outputs: {out: Out}
    attrs: {axis: dim, keepdim: keep_dim}
    defaults: {dim: [0]}
    extra: {attrs: [bool reduce_all = false, int in_dtype = -1, int out_dtype = -1,
      bool use_mkldnn = false]}
- backward_op: amin_grad
  forward: amin (Tensor x, int64_t[] axis, bool keepdim) -> Tensor(out)
  args: (Tensor x, Tensor out, Tensor out_grad, int64_t[] axis = {}, bool keepdim = false, bool reduce_all = false)
  output: Tensor(x_grad)

- op: prod
  args: (Tensor x, IntArray axis, bool keepdim, bool reduce_all)
  output: Tensor(out)
  backward: prod_grad
  compat:
    op: reduce_prod
    inputs: {x: X}
    outputs: {out: Out}
    attrs: {axis: dim, keepdim: keep_dim}
    int_array: {axis: {support_tensor: true}}
    defaults: {dim: [0], keep_dim: false, reduce_all: false}
    extra: {attrs: [int in_dtype = -1, int out_dtype = -1, bool use_mkldnn = false]}
- backward_op: prod_grad
  forward: prod (Tensor x, IntArray axis, bool keepdim, bool reduce_all) -> Tensor(out)
  args: (Tensor x, Tensor out, Tensor out_grad, IntArray axis, bool keepdim, bool reduce_all)
  output: Tensor(x_grad)
  support_tensor: axis

- op: all
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  traits: StopsGradient
  compat:
    op: reduce_all
    inputs: {x: X}
    outputs: {out: Out}
    attrs: {axis: dim, keepdim: keep_dim}
    defaults: {dim: [0]}
    extra: {attrs: [bool reduce_all = false, int in_dtype = -1, int out_dtype = -1,
      bool use_mkldnn = false]}

- op: any
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  traits: StopsGradient
  compat:
    op: reduce_any
    inputs: {x: X}
    outputs: {out: Out}
    attrs: {axis: dim, keepdim: keep_dim}
    defaults: {dim: [0]}
    extra: {attrs: [bool reduce_all = false, int in_dtype = -1, int out_dtype = -1,
      bool use_mkldnn = false]}

- op: logsumexp
  args: (Tensor x, int[] axis = {}, bool keepdim = false, bool reduce_all = false)
  output: Tensor(out)
  backward: logsumexp_grad
  compat: {inputs: {x: X}, outputs: {out: Out}, defaults: {axis: [0]}}
- backward_op: logsumexp_grad
  forward: logsumexp (Tensor x, int[] axis, bool keepdim, bool reduce_all) -> Tensor(out)
  args: (Tensor x, Tensor out, Tensor out_grad, int[] axis, bool keepdim, bool reduce_all)
  output: Tensor(x_grad)

- op: reduce_as
  args: (Tensor x, Tensor target)
  output: Tensor(out)
  no_need_buffer: target
  backward: reduce_as_grad
- backward_op: reduce_as_grad
  forward: reduce_as (Tensor x, Tensor target) -> Tensor(out)
  args: (Tensor x, Tensor target, Tensor out_grad)
  output: Tensor(x_grad)

- op: argmax
  args: (Tensor x, Scalar(int64_t) axis, bool keepdims = false, bool flatten = false, DataType dtype = DataType::INT64)
  output: Tensor(out)
  compat:
    op: arg_max
    inputs: {x: X}
    outputs: {out: Out}
    scalar: {axis: {support_tensor: true}}
    defaults: {dtype: 3}

- op: argmin
  args: (Tensor x, Scalar(int64_t) axis, bool keepdims = false, bool flatten = false, DataType dtype = DataType::INT64)
  output: Tensor(out)
  compat:
    op: arg_min
    inputs: {x: X}
    outputs: {out: Out}
    scalar: {axis: {support_tensor: true}}
    defaults: {dtype: 3}

- op: max_with_index
  args: (Tensor x, Scalar(int64_t) dim, bool keepdim = false, bool flatten = false)
  output: Tensor(values), Tensor(indices)
  backward: max_with_index_grad
- backward_op: max_with_index_grad
  forward: max_with_index (Tensor x, Scalar(int64_t) dim, bool keepdim, bool flatten) -> Tensor(values), Tensor(indices)
  args: (Tensor x, Tensor values, Tensor indices, Tensor values_grad, Scalar dim, bool keepdim)
  output: Tensor(x_grad)

- op: min_with_index
  args: (Tensor x, Scalar(int64_t) dim, bool keepdim = false, bool flatten = false)
  output: Tensor(values), Tensor(indices)
  backward: min_with_index_grad
- backward_op: min_with_index_grad
  forward: min_with_index (Tensor x, Scalar(int64_t) dim, bool keepdim, bool flatten) -> Tensor(values), Tensor(indices)
  args: (Tensor x, Tensor values, Tensor indices, Tensor values_grad, Scalar dim, bool keepdim)
  output: Tensor(x_grad)

- op: nansum
  args: (Tensor x, IntArray axis = {}, DataType dtype = DataType::UNDEFINED, bool keepdim = false)
  output: Tensor(out)
  backward: nansum_grad
- backward_op: nansum_grad
  forward: nansum (Tensor x, IntArray axis, DataType dtype, bool keepdim) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, IntArray axis, bool keepdim, bool reduce_all = false)
  output: Tensor(x_grad)

- op: var
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false, bool unbiased = true, double correction = 1)
  output: Tensor(out)
  backward: var_grad
- backward_op: var_grad
  forward: var (Tensor x, int64_t[] axis, bool keepdim, bool unbiased, double correction) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, int64_t[] axis, bool keepdim, bool unbiased, double correction)
  output: Tensor(x_grad)

- op: std
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false, bool unbiased = true, double correction = 1)
  output: Tensor(out)
  backward: std_grad
- backward_op: std_grad
  forward: std (Tensor x, int64_t[] axis, bool keepdim, bool unbiased, double correction) -> Tensor(out)
  args: (Tensor x, Tensor out, Tensor out_grad, int64_t[] axis, bool keepdim, bool unbiased, double correction)
  output: Tensor(x_grad)
