- op: sequence_pool
  args: (Tensor x, bool is_test = false, str pooltype = "AVERAGE", float pad_value = 0.0)
  output: Tensor(out), Tensor(max_index)
  intermediate: max_index
  traits: SetsLoD
  backward: sequence_pool_grad
  compat: {inputs: {x: X}, outputs: {out: Out, max_index: MaxIndex}}
- backward_op: sequence_pool_grad
  forward: sequence_pool (Tensor x, bool is_test, str pooltype, float pad_value) -> Tensor(out), Tensor(max_index)
  args: (Tensor x, Tensor max_index, Tensor out_grad, bool is_test, str pooltype, float pad_value)
  output: Tensor(x_grad)
  optional: max_index
  no_need_buffer: x

- op: sequence_softmax
  args: (Tensor x)
  output: Tensor(out)
  backward: sequence_softmax_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, str data_format = "AnyLayout"]}
- backward_op: sequence_softmax_grad
  forward: sequence_softmax (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out, Tensor out_grad)
  output: Tensor(x_grad)
  no_need_buffer: x

- op: sequence_conv
  args: (Tensor x, Tensor padding_data, Tensor filter, int context_length, bool padding_trainable = false, int context_start = 0, int context_stride = 1)
  output: Tensor(out)
  optional: padding_data
  backward: sequence_conv_grad
  compat:
    inputs: {x: X, padding_data: PaddingData, filter: Filter}
    outputs: {out: Out}
    attrs: {context_length: contextLength, padding_trainable: paddingTrainable, context_start: contextStart, context_stride: contextStride}
- backward_op: sequence_conv_grad
  forward: sequence_conv (Tensor x, Tensor padding_data, Tensor filter, int context_length, bool padding_trainable, int context_start, int context_stride) -> Tensor(out)
  args: (Tensor x, Tensor padding_data, Tensor filter, Tensor out_grad, int context_length, bool padding_trainable = false, int context_start = 0, int context_stride = 1)
  output: Tensor(x_grad), Tensor(padding_data_grad), Tensor(filter_grad)
  optional: padding_data

- op: sequence_expand
  args: (Tensor x, Tensor y, int ref_level = -1)
  output: Tensor(out)
  no_need_buffer: y
  traits: SetsLoD
  backward: sequence_expand_grad
  compat: {inputs: {x: X, y: Y}, outputs: {out: Out}}
- backward_op: sequence_expand_grad
  forward: sequence_expand (Tensor x, Tensor y, int ref_level) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad, int ref_level = -1)
  output: Tensor(x_grad)
  no_need_buffer: x, y

- op: sequence_expand_as
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  traits: SetsLoD
  backward: sequence_expand_as_grad
  compat: {inputs: {x: X, y: Y}, outputs: {out: Out}}
- backward_op: sequence_expand_as_grad
  forward: sequence_expand_as (Tensor x, Tensor y) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad)
  output: Tensor(x_grad)

- op: sequence_reverse
  args: (Tensor x)
  output: Tensor(out)
  backward: sequence_reverse_grad
  compat: {inputs: {x: X}, outputs: {out: Y}}
- backward_op: sequence_reverse_grad
  forward: sequence_reverse (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- op: sequence_enumerate
  args: (Tensor x, int win_size, int pad_value = 0)
  output: Tensor(out)
  traits: ForwardOnly
  compat: {inputs: {x: X}, outputs: {out: Out}}

- op: sequence_mask
  args: (Tensor x, Scalar(int) max_len, DataType out_dtype)
  output: Tensor(y)
  traits: ForwardOnly
  compat:
    inputs: {x: X}
    outputs: {y: Y}
    attrs: {max_len: maxlen}
    scalar: {max_len: {tensor_name: MaxLenTensor}}
    defaults: {maxlen: -1}
