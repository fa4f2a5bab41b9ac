- op: embedding
  args: (Tensor x, Tensor weight, int64_t padding_idx = -1, bool sparse = false)
  output: Tensor(out)
  backward: embedding_grad
  compat:
    op: lookup_table_v2
    inputs: {x: Ids, weight: W}
    outputs: {out: Out}
    attrs: {sparse: is_sparse}
    extra: {attrs: [bool is_distributed = false, bool remote_prefetch = false, int trainer_id = 0,
      int slot = 0, 'int64_t[] height_sections = {}', 'str[] epmap = {}', 'str[] table_names = {}']}
- backward_op: embedding_grad
  forward: embedding (Tensor x, Tensor weight, int64_t padding_idx, bool sparse) -> Tensor(out)
  args: (Tensor x, Tensor weight, Tensor out_grad, int64_t padding_idx = -1)
  output: Tensor(weight_grad)

- legacy_op: lookup_table
  args: (Tensor W, Tensor Ids, bool is_sparse = false, bool is_distributed = false,
    int64_t padding_idx = -1, bool remote_prefetch = false, str entry_config = "",
    bool is_test = false, str entry = "none", str table_class = "none", str[] table_names = {},
    int trainer_id = 0, int slot = 0, bool grad_inplace = false, str[] epmap = {},
    int64_t[] height_sections = {})
  output: Tensor(Out)

- op: gather
  args: (Tensor x, Tensor index, Scalar(int) axis = 0)
  output: Tensor(out)
  backward: gather_grad
  compat:
    op: gather
    inputs: {x: X, index: Index}
    outputs: {out: Out}
    scalar: {axis: {data_type: int, tensor_name: Axis}}
- backward_op: gather_grad
  forward: gather (Tensor x, Tensor index, Scalar(int) axis) -> Tensor(out)
  args: (Tensor x, Tensor index, Tensor out_grad, Scalar(int) axis = 0)
  output: Tensor(x_grad)
  support_tensor: axis
  backward: gather_double_grad
- backward_op: gather_double_grad
  forward: gather_grad (Tensor x, Tensor index, Tensor grad_out, Scalar(int) axis) -> Tensor(grad_x)
  args: (Tensor index, Tensor grad_x_grad, Scalar(int) axis)
  output: Tensor(grad_out_grad)
  invoke: gather(grad_x_grad, index, axis)

- op: gather_nd
  args: (Tensor x, Tensor index)
  output: Tensor(out)
  backward: gather_nd_grad
  compat: {op: gather_nd, inputs: {x: X, index: Index}, outputs: {out: Out}}
- backward_op: gather_nd_grad
  forward: gather_nd (Tensor x, Tensor index) -> Tensor(out)
  args: (Tensor x, Tensor index, Tensor out_grad)
  output: Tensor(x_grad)
  backward: gather_nd_double_grad
- backward_op: gather_nd_double_grad
  forward: gather_nd_grad (Tensor x, Tensor index, Tensor grad_out) -> Tensor(grad_x)
  args: (Tensor grad_out, Tensor index, Tensor grad_x_grad)
  output: Tensor(grad_out_grad)
  invoke: gather_nd(grad_x_grad, index)

- op: index_select
  args: (Tensor x, Tensor index, int axis = 0)
  output: Tensor(out)
  backward: index_select_grad
  compat: {op: index_select, inputs: {x: X, index: Index}, outputs: {out: Out}, attrs: {axis: dim}}
- backward_op: index_select_grad
  forward: index_select (Tensor x, Tensor index, int axis) -> Tensor(out)
  args: (Tensor x, Tensor index, Tensor out_grad, int axis)
  output: Tensor(x_grad)
  backward: index_select_double_grad
- backward_op: index_select_double_grad
  forward: index_select_grad (Tensor x, Tensor index, Tensor grad_out, int axis) -> Tensor(grad_x)
  args: (Tensor index, Tensor grad_x_grad, int axis)
  output: Tensor(grad_out_grad)
  invoke: index_select(grad_x_grad, index, axis)

- op: index_sample
  args: (Tensor x, Tensor index)
  output: Tensor(out)
  backward: index_sample_grad
  compat: {op: index_sample, inputs: {x: X, index: Index}, outputs: {out: Out}}
- backward_op: index_sample_grad
  forward: index_sample (Tensor x, Tensor index) -> Tensor(out)
  args: (Tensor x, Tensor index, Tensor out_grad)
  output: Tensor(x_grad)

- op: take_along_axis
  args: (Tensor arr, Tensor indices, int axis)
  output: Tensor(out)
  backward: take_along_axis_grad
  compat:
    op: take_along_axis
    inputs: {arr: Input, indices: Index}
    outputs: {out: Result}
    attrs: {axis: Axis}
- backward_op: take_along_axis_grad
  forward: take_along_axis (Tensor arr, Tensor indices, int axis) -> Tensor(out)
  args: (Tensor arr, Tensor indices, Tensor out_grad, int axis)
  output: Tensor(arr_grad)
  backward: take_along_axis_double_grad
- backward_op: take_along_axis_double_grad
  forward: take_along_axis_grad (Tensor arr, Tensor indices, Tensor grad_out, int axis)
    -> Tensor(grad_arr)
  args: (Tensor indices, Tensor grad_arr_grad, int axis)
  output: Tensor(grad_out_grad)
  invoke: take_along_axis(grad_arr_grad, indices, axis)

- op: masked_select
  args: (Tensor x, Tensor mask)
  output: Tensor(out)
  backward: masked_select_grad
  compat: {op: masked_select, inputs: {x: X, mask: Mask}, outputs: {out: Y}}
- backward_op: masked_select_grad
  forward: masked_select (Tensor x, Tensor mask) -> Tensor(out)
  args: (Tensor x, Tensor mask, Tensor out_grad)
  output: Tensor(x_grad)
  backward: masked_select_double_grad
- backward_op: masked_select_double_grad
  forward: masked_select_grad (Tensor x, Tensor mask, Tensor grad_out) -> Tensor(grad_x)
  args: (Tensor mask, Tensor grad_x_grad)
  output: Tensor(grad_out_grad)
  invoke: masked_select(grad_x_grad, mask)

- op: nonzero
  args: (Tensor condition)
  output: Tensor(out)
  traits: ForwardOnly
  compat: {op: where_index, inputs: {condition: Condition}, outputs: {out: Out}}

- op: multiplex
  args: (Tensor[] inputs, Tensor index)
  output: Tensor(out)
  backward: multiplex_grad
  compat: {op: multiplex, inputs: {inputs: X, index: Ids}, outputs: {out: Out}}
- backward_op: multiplex_grad
  forward: multiplex (Tensor[] inputs, Tensor index) -> Tensor(out)
  args: (Tensor[] inputs, Tensor index, Tensor out_grad)
  output: Tensor[](inputs_grad)

- op: one_hot
  args: (Tensor x, Scalar(int) num_classes)
  output: Tensor(out)
  traits: ForwardOnly
  compat:
    op: one_hot_v2
    inputs: {x: X}
    outputs: {out: Out}
    attrs: {num_classes: depth}
    scalar: {num_classes: {data_type: int, tensor_name: depth_tensor}}
    defaults: {depth: -1}
    extra: {attrs: [int dtype = 5, bool allow_out_of_range = false]}

- legacy_op: one_hot
  args: (Tensor X, Tensor depth_tensor, int depth = -1, int dtype = 5,
    bool allow_out_of_range = false)
  output: Tensor(Out)
  optional: depth_tensor

- op: shard_index
  args: (Tensor input, int index_num, int nshards, int shard_id, int ignore_value = -1)
  output: Tensor(out)
  traits: ForwardOnly
  compat: {op: shard_index, inputs: {input: X}, outputs: {out: Out}}
