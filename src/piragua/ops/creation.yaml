- op: full
  args: (IntArray shape, Scalar(double) value, DataType dtype = DataType::FLOAT32,
    Place place = CPUPlace())
  output: Tensor(out)
  compat: {op: fill_constant, outputs: {out: Out}}

- legacy_op: fill_constant
  args: (Tensor ValueTensor, Tensor ShapeTensor, Tensor[] ShapeTensorList, int dtype = 5,
    int64_t[] shape = {}, Scalar value = 0.0, str str_value = "", bool force_cpu = false,
    int place_type = -1, bool use_mkldnn = false)
  output: Tensor(Out)
  optional: ValueTensor, ShapeTensor, ShapeTensorList

- op: full_
  args: (Tensor output, IntArray shape, Scalar(double) value, DataType dtype = DataType::FLOAT32,
    Place place = CPUPlace())
  output: Tensor(out)
  inplace: (output -> out)
  traits: ForwardOnly

- op: full_int_array
  args: (int64_t[] value, DataType dtype = DataType::FLOAT32, Place place = CPUPlace())
  output: Tensor(out)

- op: full_like
  args: (Tensor x, Scalar value, DataType dtype = DataType::UNDEFINED, Place place = {})
  output: Tensor(out)
  traits: ForwardOnly
  compat:
    op: fill_any_like
    inputs: {x: X}
    outputs: {out: Out}
    scalar: {value: {data_type: float, support_tensor: true}}
    defaults: {value: 0.0, dtype: -1}

- legacy_op: fill_zeros_like
  args: (Tensor X)
  output: Tensor(Out)

- op: full_with_tensor
  args: (Tensor value, IntArray shape, DataType dtype = DataType::FLOAT32)
  output: Tensor(out)
  support_tensor: shape

- op: full_batch_size_like
  args: (Tensor input, int[] shape, DataType dtype, Scalar(double) value, int input_dim_idx,
    int output_dim_idx, Place place = CPUPlace())
  output: Tensor(out)
  traits: ForwardOnly
  compat:
    op: fill_constant_batch_size_like
    inputs: {input: Input}
    outputs: {out: Out}
    defaults: {dtype: 5, value: 0.0, input_dim_idx: 0, output_dim_idx: 0}
    extra: {attrs: ['str str_value = ""', bool force_cpu = false]}

- op: fill
  args: (Tensor x, Scalar(double) value = 0)
  output: Tensor(out)
  inplace: (x -> out)
  backward: fill_grad
  compat:
    op: fill_any
    inputs: {x: X}
    outputs: {out: Out}
    scalar: {value: {data_type: double, support_tensor: true}}
- backward_op: fill_grad
  forward: fill (Tensor x, Scalar(double) value) -> Tensor(out)
  args: (Tensor out_grad, Scalar(double) value)
  output: Tensor(x_grad)
  support_tensor: value

- op: empty
  args: (IntArray shape, DataType dtype = DataType::FLOAT32, Place place = CPUPlace())
  output: Tensor(out)
  traits: ForwardOnly
  compat:
    op: empty
    outputs: {out: Out}
    int_array: {shape: {tensor_name: ShapeTensor, tensors_name: ShapeTensorList}}
    defaults: {shape: []}

- op: empty_like
  args: (Tensor x, DataType dtype = DataType::UNDEFINED, Place place = {})
  output: Tensor(out)
  traits: ForwardOnly

- op: assign_value
  args: (int[] shape, DataType dtype, Scalar[] values, Place place = {})
  output: Tensor(out)
  compat: {op: assign_value, outputs: {out: Out}}

- legacy_op: assign_value
  args: (int[] shape, int dtype, int[] bool_values = {}, float[] fp32_values = {},
    double[] fp64_values = {}, int[] int32_values = {}, int64_t[] int64_values = {})
  output: Tensor(Out)

- op: assign
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: assign_grad
  compat: {op: assign, inputs: {x: X}, outputs: {out: Out}}
- backward_op: assign_grad
  forward: assign (Tensor x) -> Tensor(out)
  args: (Tensor out_grad)
  output: Tensor(x_grad)

- op: share_data
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  traits: StopsGradient
  compat: {op: share_data, inputs: {x: X}, outputs: {out: Out}}

- op: memcpy
  args: (Tensor x, int dst_place_type)
  output: Tensor(out)
  compat: {op: memcpy, inputs: {x: X}, outputs: {out: Out}}

- op: memcpy_d2h
  args: (Tensor x, int dst_place_type)
  output: Tensor(out)
  compat: {op: memcpy_d2h, inputs: {x: X}, outputs: {out: Out}}

- op: memcpy_h2d
  args: (Tensor x, int dst_place_type)
  output: Tensor(out)
  compat: {op: memcpy_h2d, inputs: {x: X}, outputs: {out: Out}}

- op: shape
  args: (Tensor input)
  output: Tensor(out)
  traits: ForwardOnly
  compat:
    op: shape
    inputs: {input: Input}
    outputs: {out: Out}
    extra: {attrs: [bool use_mkldnn = false, 'str mkldnn_data_type = "float32"']}

- op: shape64
  args: (Tensor input)
  output: Tensor(out)
  traits: ForwardOnly

- op: numel
  args: (Tensor x)
  output: Tensor(size)
  traits: ForwardOnly
  compat: {op: size, inputs: {x: Input}, outputs: {size: Out}}

- op: is_empty
  args: (Tensor x)
  output: Tensor(out)
  traits: ForwardOnly
  compat: {op: is_empty, inputs: {x: X}, outputs: {out: Out}}
