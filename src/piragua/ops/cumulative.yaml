- op: cumsum
  args: (Tensor x, Scalar(int) axis = -1, bool flatten = false, bool exclusive = false, bool reverse = false)
  output: Tensor(out)
  inplace: (x -> out)
  backward: cumsum_grad
  compat: {inputs: {x: X}, outputs: {out: Out}, scalar: {axis: {support_tensor: true}}}
- backward_op: cumsum_grad
  forward: cumsum (Tensor x, Scalar(int) axis, bool flatten, bool exclusive, bool reverse) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, Scalar(int) axis, bool flatten, bool exclusive, bool reverse)
  output: Tensor(x_grad)
  support_tensor: axis

- op: cumprod
  args: (Tensor x, int dim, bool exclusive = false, bool reverse = false)
  output: Tensor(out)
  inplace: (x -> out)
  backward: cumprod_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: cumprod_grad
  forward: cumprod (Tensor x, int dim, bool exclusive, bool reverse) -> Tensor(out)
  args: (Tensor x, Tensor out, Tensor out_grad, int dim, bool exclusive, bool reverse)
  output: Tensor(x_grad)

- op: cummax
  args: (Tensor x, int axis = -1, DataType dtype = DataType::INT64)
  output: Tensor(out), Tensor(indices)
  backward: cummax_grad
  compat: {defaults: {dtype: 3}}
- backward_op: cummax_grad
  forward: cummax (Tensor x, int axis, DataType dtype) -> Tensor(out), Tensor(indices)
  args: (Tensor x, Tensor indices, Tensor out_grad, int axis, DataType dtype)
  output: Tensor(x_grad)

- op: cummin
  args: (Tensor x, int axis = -1, DataType dtype = DataType::INT64)
  output: Tensor(out), Tensor(indices)
  backward: cummin_grad
  compat: {defaults: {dtype: 3}}
- backward_op: cummin_grad
  forward: cummin (Tensor x, int axis, DataType dtype) -> Tensor(out), Tensor(indices)
  args: (Tensor x, Tensor indices, Tensor out_grad, int axis, DataType dtype)
  output: Tensor(x_grad)

- op: logcumsumexp
  args: (Tensor x, int axis = -1, bool flatten = false, bool exclusive = false, bool reverse = false)
  output: Tensor(out)
  backward: logcumsumexp_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: logcumsumexp_grad
  forward: logcumsumexp (Tensor x, int axis, bool flatten, bool exclusive, bool reverse) -> Tensor(out)
  args: (Tensor x, Tensor out, Tensor out_grad, int axis, bool flatten, bool exclusive, bool reverse)
  output: Tensor(x_grad)
