- op: scatter
  args: (Tensor x, Tensor index, Tensor updates, bool overwrite = true)
  output: Tensor(out)
  inplace: (x -> out)
  backward: scatter_grad
  compat: {inputs: {x: X, index: Ids, updates: Updates}, outputs: {out: Out}}
- backward_op: scatter_grad
  forward: scatter (Tensor x, Tensor index, Tensor updates, bool overwrite) -> Tensor(out)
  args: (Tensor index, Tensor updates, Tensor out_grad, bool overwrite)
  output: Tensor(x_grad), Tensor(updates_grad)

- op: scatter_nd_add
  args: (Tensor x, Tensor index, Tensor updates)
  output: Tensor(out)
  backward: scatter_nd_add_grad
  compat: {inputs: {x: X, index: Index, updates: Updates}, outputs: {out: Out}}
- backward_op: scatter_nd_add_grad
  forward: scatter_nd_add (Tensor x, Tensor index, Tensor updates) -> Tensor(out)
  args: (Tensor index, Tensor updates, Tensor out_grad)
  output: Tensor(x_grad), Tensor(updates_grad)

- op: index_add
  args: (Tensor x, Tensor index, Tensor add_value, int axis = 0)
  output: Tensor(out)
  inplace: (x -> out)
  backward: index_add_grad
  compat: {inputs: {x: X, index: Index, add_value: AddValue}, outputs: {out: Out}}
- backward_op: index_add_grad
  forward: index_add (Tensor x, Tensor index, Tensor add_value, int axis) -> Tensor(out)
  args: (Tensor index, Tensor add_value, Tensor out_grad, int axis)
  output: Tensor(x_grad), Tensor(add_value_grad)
  backward: index_add_double_grad
- backward_op: index_add_double_grad
  forward: index_add_grad (Tensor index, Tensor add_value, Tensor grad_out, int axis)
    -> Tensor(grad_x), Tensor(grad_add_value)
  args: (Tensor index, Tensor grad_out, Tensor grad_x_grad, Tensor grad_add_value_grad, int axis)
  output: Tensor(grad_out_grad)
  optional: grad_x_grad, grad_add_value_grad

- op: index_put
  args: (Tensor x, Tensor[] indices, Tensor value, bool accumulate = false)
  output: Tensor(out)
  inplace: (x -> out)
  backward: index_put_grad
  compat: {op: index_put}
- backward_op: index_put_grad
  forward: index_put (Tensor x, Tensor[] indices, Tensor value, bool accumulate) -> Tensor(out)
  args: (Tensor x, Tensor[] indices, Tensor value, Tensor out_grad, bool accumulate = false)
  output: Tensor(x_grad), Tensor(value_grad)
  backward: index_put_double_grad
- backward_op: index_put_double_grad
  forward: index_put_grad (Tensor x, Tensor[] indices, Tensor value, Tensor grad_out,
    bool accumulate) -> Tensor(grad_x), Tensor(grad_value)
  args: (Tensor x, Tensor[] indices, Tensor value, Tensor grad_x_grad, Tensor grad_value_grad,
    bool accumulate = false)
  output: Tensor(grad_out_grad)
  optional: grad_x_grad, grad_value_grad

- op: put_along_axis
  args: (Tensor arr, Tensor indices, Tensor values, int axis, str reduce = "assign",
    bool include_self = true)
  output: Tensor(out)
  inplace: (arr -> out)
  backward: put_along_axis_grad
  compat:
    inputs: {arr: Input, indices: Index, values: Value}
    outputs: {out: Result}
    attrs: {axis: Axis, reduce: Reduce, include_self: Include_self}
- backward_op: put_along_axis_grad
  forward: put_along_axis (Tensor arr, Tensor indices, Tensor values, int axis, str reduce,
    bool include_self) -> Tensor(out)
  args: (Tensor arr, Tensor indices, Tensor values, Tensor out, Tensor out_grad, int axis,
    str reduce, bool include_self)
  output: Tensor(arr_grad), Tensor(values_grad)
  backward: put_along_axis_double_grad
- backward_op: put_along_axis_double_grad
  forward: put_along_axis_grad (Tensor arr, Tensor indices, Tensor values, Tensor out,
    Tensor grad_out, int axis, str reduce, bool include_self) -> Tensor(grad_arr),
    Tensor(grad_values)
  args: (Tensor arr, Tensor indices, Tensor values, Tensor grad_values_grad, Tensor grad_arr_grad,
    int axis, str reduce, bool include_self)
  output: Tensor(grad_out_grad)
  optional: grad_values_grad, grad_arr_grad

- op: masked_fill
  args: (Tensor x, Tensor mask, Tensor value)
  output: Tensor(out)
  inplace: (x -> out)
  backward: masked_fill_grad
- backward_op: masked_fill_grad
  forward: masked_fill (Tensor x, Tensor mask, Tensor value) -> Tensor(out)
  args: (Tensor x, Tensor mask, Tensor value, Tensor out_grad)
  output: Tensor(x_grad), Tensor(value_grad)
  backward: masked_fill_double_grad
- backward_op: masked_fill_double_grad
  forward: masked_fill_grad (Tensor x, Tensor mask, Tensor value, Tensor grad_out)
    -> Tensor(grad_x), Tensor(grad_value)
  args: (Tensor mask, Tensor grad_x_grad, Tensor grad_value_grad)
  output: Tensor(grad_out_grad)
  optional: grad_x_grad, grad_value_grad
