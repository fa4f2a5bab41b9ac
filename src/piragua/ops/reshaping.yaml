- op: reshape
  args: (Tensor x, IntArray shape)
  output: Tensor(out)
  inplace: (x -> out)
  backward: reshape_grad
  compat:
    op: reshape2
    inputs: {x: X}
    outputs: {out: Out}
    int_array: {shape: {tensor_name: Shape, tensors_name: ShapeTensor}}
- backward_op: reshape_grad
  forward: reshape (Tensor x, IntArray shape) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)
  backward: reshape_double_grad
- backward_op: reshape_double_grad
  forward: reshape_grad (Tensor x, Tensor grad_out) -> Tensor(grad_x)
  args: (Tensor grad_out, Tensor grad_x_grad)
  output: Tensor(grad_out_grad)

- legacy_op: reshape2
  args: (Tensor X, Tensor Shape, Tensor[] ShapeTensor, int[] shape = {}, bool use_mkldnn = false,
    bool use_quantizer = false, str mkldnn_data_type = "float32")
  output: Tensor(Out), Tensor(XShape)
  optional: Shape, ShapeTensor
  intermediate: XShape

- legacy_op: reshape
  args: (Tensor X, Tensor Shape, Tensor[] ShapeTensor, int[] shape = {}, bool use_mkldnn = false)
  output: Tensor(Out)
  optional: Shape, ShapeTensor

- op: flatten
  args: (Tensor x, int start_axis = 1, int stop_axis = 1)
  output: Tensor(out)
  inplace: (x -> out)
  backward: flatten_grad
  compat:
    op: flatten_contiguous_range
    inputs: {x: X}
    outputs: {out: Out}
    extra: {outputs: [XShape]}
- backward_op: flatten_grad
  forward: flatten (Tensor x, int start_axis, int stop_axis) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- legacy_op: flatten2
  args: (Tensor X, int axis = 1, bool use_mkldnn = false, str mkldnn_data_type = "float32")
  output: Tensor(Out), Tensor(XShape)
  intermediate: XShape

- legacy_op: flatten
  args: (Tensor X, int axis = 1)
  output: Tensor(Out)

- op: squeeze
  args: (Tensor x, IntArray axis = {})
  output: Tensor(out)
  inplace: (x -> out)
  backward: squeeze_grad
  compat:
    op: squeeze2
    inputs: {x: X}
    outputs: {out: Out}
    attrs: {axis: axes}
    int_array: {axis: {data_type: int, support_tensor: true}}
    extra: {outputs: [XShape], attrs: [bool use_mkldnn = false, 'str mkldnn_data_type = "float32"']}
- backward_op: squeeze_grad
  forward: squeeze (Tensor x, IntArray axis) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, IntArray axis)
  output: Tensor(x_grad)
  support_tensor: axis
  backward: squeeze_double_grad
- backward_op: squeeze_double_grad
  forward: squeeze_grad (Tensor x, Tensor grad_out, IntArray axis) -> Tensor(grad_x)
  args: (Tensor grad_x_grad, IntArray axis)
  output: Tensor(grad_out_grad)
  invoke: squeeze(grad_x_grad, axis)

- legacy_op: squeeze
  args: (Tensor X, int[] axes = {})
  output: Tensor(Out)

- op: unsqueeze
  args: (Tensor x, IntArray axis = {})
  output: Tensor(out)
  inplace: (x -> out)
  backward: unsqueeze_grad
  compat:
    op: unsqueeze2
    inputs: {x: X}
    outputs: {out: Out}
    attrs: {axis: axes}
    int_array: {axis: {data_type: int, tensor_name: AxesTensor, tensors_name: AxesTensorList}}
    extra: {outputs: [XShape]}
- backward_op: unsqueeze_grad
  forward: unsqueeze (Tensor x, IntArray axis) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, IntArray axis)
  output: Tensor(x_grad)
  support_tensor: axis
  backward: unsqueeze_double_grad
- backward_op: unsqueeze_double_grad
  forward: unsqueeze_grad (Tensor x, Tensor grad_out, IntArray axis) -> Tensor(grad_x)
  args: (Tensor grad_x_grad, IntArray axis)
  output: Tensor(grad_out_grad)
  invoke: unsqueeze(grad_x_grad, axis)

- legacy_op: unsqueeze
  args: (Tensor X, Tensor AxesTensor, Tensor[] AxesTensorList, int[] axes = {})
  output: Tensor(Out)
  optional: AxesTensor, AxesTensorList

- op: view_shape
  args: (Tensor input, int64_t[] dims = {})
  output: Tensor(out)
  backward: view_shape_grad
  compat: {op: view_shape}
- backward_op: view_shape_grad
  forward: view_shape (Tensor input, int64_t[] dims) -> Tensor(out)
  args: (Tensor input, Tensor out_grad, int64_t[] dims = {})
  output: Tensor(input_grad)
  backward: view_shape_double_grad
- backward_op: view_shape_double_grad
  forward: view_shape_grad (Tensor input, Tensor grad_out, int64_t[] dims) -> Tensor(grad_input)
  args: (Tensor grad_input_grad, int64_t[] dims)
  output: Tensor(grad_out_grad)
  invoke: view_shape(grad_input_grad, dims)
