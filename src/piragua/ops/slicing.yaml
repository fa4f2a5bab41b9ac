- op: slice
  args: (Tensor input, int64_t[] axes, IntArray starts, IntArray ends, int64_t[] infer_flags = {},
    int64_t[] decrease_axis = {})
  output: Tensor(out)
  backward: slice_grad
  compat:
    op: slice
    inputs: {input: Input}
    outputs: {out: Out}
    int_array:
      starts: {data_type: int, tensor_name: StartsTensor, tensors_name: StartsTensorList}
      ends: {data_type: int, tensor_name: EndsTensor, tensors_name: EndsTensorList}
    defaults: {starts: [], ends: []}
    extra: {attrs: [bool use_mkldnn = false, 'str mkldnn_data_type = "float32"']}
- backward_op: slice_grad
  forward: slice (Tensor input, int64_t[] axes, IntArray starts, IntArray ends,
    int64_t[] infer_flags, int64_t[] decrease_axis) -> Tensor(out)
  args: (Tensor input, Tensor out_grad, int64_t[] axes, IntArray starts, IntArray ends,
    int64_t[] infer_flags, int64_t[] decrease_axis)
  output: Tensor(input_grad)
  support_tensor: starts, ends
  backward: slice_double_grad
- backward_op: slice_double_grad
  forward: slice_grad (Tensor input, Tensor grad_out, int64_t[] axes, IntArray starts,
    IntArray ends, int64_t[] infer_flags, int64_t[] decrease_axis) -> Tensor(grad_input)
  args: (Tensor grad_input_grad, int64_t[] axes, IntArray starts, IntArray ends,
    int64_t[] infer_flags, int64_t[] decrease_axis)
  output: Tensor(grad_out_grad)
  invoke: slice(grad_input_grad, axes, starts, ends, infer_flags, decrease_axis)

- op: strided_slice
  args: (Tensor x, int[] axes, IntArray starts, IntArray ends, IntArray strides)
  output: Tensor(out)
  backward: strided_slice_grad
  compat:
    op: strided_slice
    inputs: {x: Input}
    outputs: {out: Out}
    int_array:
      starts: {data_type: int, tensor_name: StartsTensor, tensors_name: StartsTensorList}
      ends: {data_type: int, tensor_name: EndsTensor, tensors_name: EndsTensorList}
      strides: {data_type: int, tensor_name: StridesTensor, tensors_name: StridesTensorList}
    defaults: {starts: [], ends: [], strides: []}
    extra: {attrs: ['int[] infer_flags = {}', 'int[] decrease_axis = {}']}
- backward_op: strided_slice_grad
  forward: strided_slice (Tensor x, int[] axes, IntArray starts, IntArray ends, IntArray strides)
    -> Tensor(out)
  args: (Tensor x, Tensor out_grad, int[] axes, IntArray starts, IntArray ends, IntArray strides)
  output: Tensor(x_grad)
  support_tensor: starts, ends, strides

- op: set_value
  args: (Tensor x, IntArray starts, IntArray ends, IntArray steps, int64_t[] axes,
    int64_t[] decrease_axes, int64_t[] none_axes, int64_t[] shape, Scalar[] values)
  output: Tensor(out)
  inplace: (x -> out)
  backward: set_value_grad
  compat:
    op: set_value
    inputs: {x: Input}
    outputs: {out: Out}
    int_array:
      starts: {tensors_name: StartsTensorList}
      ends: {tensors_name: EndsTensorList}
      steps: {tensors_name: StepsTensorList}
- backward_op: set_value_grad
  forward: set_value (Tensor x, IntArray starts, IntArray ends, IntArray steps, int64_t[] axes,
    int64_t[] decrease_axes, int64_t[] none_axes, int64_t[] shape, Scalar[] values) -> Tensor(out)
  args: (Tensor out_grad, IntArray starts, IntArray ends, IntArray steps, int64_t[] axes,
    int64_t[] decrease_axes, int64_t[] none_axes, int64_t[] shape, Scalar[] values)
  output: Tensor(x_grad)

- op: set_value_with_tensor
  args: (Tensor x, Tensor values, IntArray starts, IntArray ends, IntArray steps, int64_t[] axes,
    int64_t[] decrease_axes, int64_t[] none_axes)
  output: Tensor(out)
  inplace: (x -> out)
  backward: set_value_with_tensor_grad
  compat:
    op: set_value
    inputs: {x: Input, values: ValueTensor}
    outputs: {out: Out}
    int_array:
      starts: {tensors_name: StartsTensorList}
      ends: {tensors_name: EndsTensorList}
      steps: {tensors_name: StepsTensorList}
- backward_op: set_value_with_tensor_grad
  forward: set_value_with_tensor (Tensor x, Tensor values, IntArray starts, IntArray ends,
    IntArray steps, int64_t[] axes, int64_t[] decrease_axes, int64_t[] none_axes) -> Tensor(out)
  args: (Tensor values, Tensor out_grad, IntArray starts, IntArray ends, IntArray steps,
    int64_t[] axes, int64_t[] decrease_axes, int64_t[] none_axes)
  output: Tensor(x_grad), Tensor(values_grad)
  support_tensor: starts, ends, steps

- legacy_op: set_value
  args: (Tensor Input, Tensor ValueTensor, Tensor[] StartsTensorList, Tensor[] EndsTensorList,
    Tensor[] StepsTensorList, int64_t[] axes, int dtype = 5, int64_t[] starts = {},
    int64_t[] ends = {}, int64_t[] steps = {}, int64_t[] decrease_axes = {},
    int64_t[] none_axes = {}, Scalar[] values = {}, int64_t[] shape = {})
  output: Tensor(Out)
  optional: ValueTensor, StartsTensorList, EndsTensorList, StepsTensorList

- op: crop
  args: (Tensor x, IntArray shape = {}, IntArray offsets = {})
  output: Tensor(out)
  backward: crop_grad
  compat:
    op: crop_tensor
    inputs: {x: X}
    outputs: {out: Out}
    int_array:
      shape: {data_type: int, tensor_name: Shape, tensors_name: ShapeTensor}
      offsets: {data_type: int, tensor_name: Offsets, tensors_name: OffsetsTensor}
- backward_op: crop_grad
  forward: crop (Tensor x, IntArray shape, IntArray offsets) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, IntArray offsets)
  output: Tensor(x_grad)
  support_tensor: offsets

- legacy_op: crop
  args: (Tensor X, Tensor Y, Tensor Offsets, int[] offsets = {}, int[] shape = {})
  output: Tensor(Out)
  optional: Y, Offsets
