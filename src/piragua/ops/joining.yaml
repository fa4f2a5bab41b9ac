- op: concat
  args: (Tensor[] x, Scalar(int) axis = 0)
  output: Tensor(out)
  backward: concat_grad
  compat:
    op: concat
    inputs: {x: X}
    outputs: {out: Out}
    scalar: {axis: {data_type: int, tensor_name: AxisTensor}}
    extra: {attrs: [bool use_mkldnn = false, bool use_quantizer = false,
      'str mkldnn_data_type = "float32"']}
- backward_op: concat_grad
  forward: concat (Tensor[] x, Scalar(int) axis) -> Tensor(out)
  args: (Tensor[] x, Tensor out_grad, Scalar(int) axis = 0)
  output: Tensor[](x_grad)
  support_tensor: axis
  backward: concat_double_grad
- backward_op: concat_double_grad
  forward: concat_grad (Tensor[] x, Tensor grad_out, Scalar(int) axis) -> Tensor[](grad_x)
  args: (Tensor[] grad_x_grad, Scalar(int) axis = 0)
  output: Tensor(grad_out_grad)
  invoke: concat(grad_x_grad, axis)

- op: stack
  args: (Tensor[] x, int axis = 0)
  output: Tensor(out)
  backward: stack_grad
  compat: {op: stack, inputs: {x: X}, outputs: {out: Y}, extra: {attrs: [bool use_mkldnn = false]}}
- backward_op: stack_grad
  forward: stack (Tensor[] x, int axis) -> Tensor(out)
  args: (Tensor[] x, Tensor out_grad, int axis)
  output: Tensor[](x_grad)
  backward: stack_double_grad
- backward_op: stack_double_grad
  forward: stack_grad (Tensor[] x, Tensor grad_out, int axis) -> Tensor[](grad_x)
  args: (Tensor[] grad_x_grad, int axis = 0)
  output: Tensor(grad_out_grad)
  invoke: stack(grad_x_grad, axis)

- op: split
  args: (Tensor x, IntArray sections, Scalar(int) axis)
  output: Tensor[](out)
  backward: split_grad
  compat:
    op: split
    inputs: {x: X}
    outputs: {out: Out}
    int_array: {sections: {data_type: int, tensors_name: SectionsTensorList}}
    scalar: {axis: {data_type: int, tensor_name: AxisTensor}}
    defaults: {sections: [], axis: 0}
    extra: {attrs: [int num = 0, bool use_mkldnn = false, 'str mkldnn_data_type = "float32"']}
- backward_op: split_grad
  forward: split (Tensor x, IntArray sections, Scalar(int) axis) -> Tensor[](out)
  args: (Tensor[] out_grad, Scalar(int) axis)
  output: Tensor(x_grad)
  invoke: concat(out_grad, axis)
  support_tensor: axis

- op: split_with_num
  args: (Tensor x, int num, Scalar(int) axis)
  output: Tensor[](out)
  backward: split_with_num_grad
  compat:
    op: split
    inputs: {x: X}
    outputs: {out: Out}
    scalar: {axis: {data_type: int, tensor_name: AxisTensor}}
    defaults: {axis: 0}
- backward_op: split_with_num_grad
  forward: split_with_num (Tensor x, int num, Scalar(int) axis) -> Tensor[](out)
  args: (Tensor[] out_grad, Scalar(int) axis)
  output: Tensor(x_grad)
  invoke: concat(out_grad, axis)

- op: unbind
  args: (Tensor input, int axis = 0)
  output: Tensor[](out)
  backward: unbind_grad
  compat: {op: unbind, inputs: {input: X}, outputs: {out: Out}}
- backward_op: unbind_grad
  forward: unbind (Tensor input, int axis) -> Tensor[](out)
  args: (Tensor[] out_grad, int axis)
  output: Tensor(input_grad)
  invoke: stack(out_grad, axis)

- op: unstack
  args: (Tensor x, int axis = 0, int num = 0)
  output: Tensor[](out)
  backward: unstack_grad
  compat: {op: unstack, inputs: {x: X}, outputs: {out: Y}}
- backward_op: unstack_grad
  forward: unstack (Tensor x, int axis, int num) -> Tensor[](out)
  args: (Tensor[] out_grad, int axis)
  output: Tensor(x_grad)
  invoke: stack(out_grad, axis)
