- op: expand
  args: (Tensor x, IntArray shape = {})
  output: Tensor(out)
  backward: expand_grad
  compat:
    op: expand_v2
    inputs: {x: X}
    outputs: {out: Out}
    int_array: {shape: {data_type: int, tensor_name: Shape, tensors_name: expand_shapes_tensor}}
    extra: {attrs: [bool use_mkldnn = false, 'str mkldnn_data_type = "float32"']}
- backward_op: expand_grad
  forward: expand (Tensor x, IntArray shape) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, IntArray shape)
  output: Tensor(x_grad)
  support_tensor: shape
  backward: expand_double_grad
- backward_op: expand_double_grad
  forward: expand_grad (Tensor x, Tensor grad_out, IntArray shape) -> Tensor(grad_x)
  args: (Tensor grad_x_grad, IntArray shape)
  output: Tensor(grad_out_grad)
  invoke: expand(grad_x_grad, shape)

- op: expand_as
  args: (Tensor x, Tensor y, int64_t[] target_shape = {})
  output: Tensor(out)
  optional: y
  backward: expand_as_grad
  compat: {op: expand_as_v2, inputs: {x: X, y: Y}, outputs: {out: Out}}
- backward_op: expand_as_grad
  forward: expand_as (Tensor x, Tensor y, int64_t[] target_shape) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, int64_t[] target_shape)
  output: Tensor(x_grad)

- legacy_op: expand_as
  args: (Tensor X, Tensor target_tensor)
  output: Tensor(Out)

- op: broadcast_tensors
  args: (Tensor[] input)
  output: Tensor[](out)
  backward: broadcast_tensors_grad
  compat: {inputs: {input: X}, outputs: {out: Out}}
- backward_op: broadcast_tensors_grad
  forward: broadcast_tensors (Tensor[] input) -> Tensor[](out)
  args: (Tensor[] input, Tensor[] out_grad)
  output: Tensor[](input_grad)

- op: meshgrid
  args: (Tensor[] inputs)
  output: Tensor[](out)
  backward: meshgrid_grad
  compat: {inputs: {inputs: X}, outputs: {out: Out}}
- backward_op: meshgrid_grad
  forward: meshgrid (Tensor[] inputs) -> Tensor[](out)
  args: (Tensor[] inputs, Tensor[] out_grad)
  output: Tensor[](inputs_grad)

- op: tile
  args: (Tensor x, IntArray repeat_times = {})
  output: Tensor(out)
  backward: tile_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    int_array:
      repeat_times:
        {tensor_name: RepeatTimes, tensors_name: repeat_times_tensor, support_tensor: true}
- backward_op: tile_grad
  forward: tile (Tensor x, IntArray repeat_times) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, IntArray repeat_times)
  output: Tensor(x_grad)
  support_tensor: repeat_times
  backward: tile_double_grad
- backward_op: tile_double_grad
  forward: tile_grad (Tensor x, Tensor grad_out, IntArray repeat_times) -> Tensor(grad_x)
  args: (Tensor grad_x_grad, IntArray repeat_times)
  output: Tensor(grad_out_grad)
  invoke: tile(grad_x_grad, repeat_times)

- legacy_op: expand
  args: (Tensor X, Tensor ExpandTimes, Tensor[] expand_times_tensor, int[] expand_times = {})
  output: Tensor(Out)
  optional: ExpandTimes, expand_times_tensor

- op: repeat_interleave
  args: (Tensor x, int repeats, int axis, int64_t output_size = -1)
  output: Tensor(out)
  backward: repeat_interleave_grad
  compat: {inputs: {x: X}, outputs: {out: Out}, attrs: {repeats: Repeats, axis: dim}}
- backward_op: repeat_interleave_grad
  forward: repeat_interleave (Tensor x, int repeats, int axis, int64_t output_size) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, int repeats, int axis, int64_t output_size = -1)
  output: Tensor(x_grad)
  backward: repeat_interleave_double_grad
- backward_op: repeat_interleave_double_grad
  forward: repeat_interleave_grad (Tensor x, Tensor grad_out, int repeats, int axis,
    int64_t output_size) -> Tensor(grad_x)
  args: (Tensor grad_x_grad, int repeats, int axis)
  output: Tensor(grad_out_grad)
  invoke: repeat_interleave(grad_x_grad, repeats, axis)

- op: repeat_interleave_with_tensor_index
  args: (Tensor x, Tensor repeats, int axis, int64_t output_size = -1)
  output: Tensor(out)
  backward: repeat_interleave_with_tensor_index_grad
  compat:
    op: repeat_interleave
    inputs: {x: X, repeats: RepeatsTensor}
    outputs: {out: Out}
    attrs: {axis: dim}
- backward_op: repeat_interleave_with_tensor_index_grad
  forward: repeat_interleave_with_tensor_index (Tensor x, Tensor repeats, int axis,
    int64_t output_size) -> Tensor(out)
  args: (Tensor x, Tensor repeats, Tensor out_grad, int axis, int64_t output_size = -1)
  output: Tensor(x_grad)
  backward: repeat_interleave_with_tensor_index_double_grad
- backward_op: repeat_interleave_with_tensor_index_double_grad
  forward: repeat_interleave_with_tensor_index_grad (Tensor x, Tensor repeats, Tensor grad_out,
    int axis, int64_t output_size) -> Tensor(grad_x)
  args: (Tensor repeats, Tensor grad_x_grad, int axis, int64_t output_size = -1)
  output: Tensor(grad_out_grad)
  invoke: repeat_interleave_with_tensor_index(grad_x_grad, repeats, axis, output_size)

- legacy_op: repeat_interleave
  args: (Tensor X, Tensor RepeatsTensor, int Repeats = 0, int dim = 0)
  output: Tensor(Out)
  optional: RepeatsTensor

- op: flip
  args: (Tensor x, int[] axis)
  output: Tensor(out)
  backward: flip_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: flip_grad
  forward: flip (Tensor x, int[] axis) -> Tensor(out)
  args: (Tensor out_grad, int[] axis)
  output: Tensor(x_grad)
  invoke: flip(out_grad, axis)

- op: reverse
  args: (Tensor x, IntArray axis)
  output: Tensor(out)
  backward: reverse_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    int_array: {axis: {data_type: int, support_tensor: true}}
- backward_op: reverse_grad
  forward: reverse (Tensor x, IntArray axis) -> Tensor(out)
  args: (Tensor out_grad, IntArray axis)
  output: Tensor(x_grad)
  invoke: reverse(out_grad, axis)

- op: roll
  args: (Tensor x, IntArray shifts = {}, int64_t[] axis = {})
  output: Tensor(out)
  backward: roll_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    int_array: {shifts: {data_type: int64_t, tensor_name: ShiftsTensor}}
- backward_op: roll_grad
  forward: roll (Tensor x, IntArray shifts, int64_t[] axis) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, IntArray shifts, int64_t[] axis)
  output: Tensor(x_grad)
  support_tensor: shifts
