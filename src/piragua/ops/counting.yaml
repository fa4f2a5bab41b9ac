- op: unique
  args: (Tensor x, bool return_index = false, bool return_inverse = false,
    bool return_counts = false, int[] axis = {}, DataType dtype = DataType::INT64,
    bool is_sorted = false)
  output: Tensor(out), Tensor(indices), Tensor(inverse), Tensor(counts)
  optional: indices, counts
  traits: ForwardOnly
  compat: {inputs: {x: X}, outputs: {out: Out, indices: Indices, inverse: Index, counts: Counts}}

- op: unique_consecutive
  args: (Tensor x, bool return_inverse = false, bool return_counts = false, int[] axis = {},
    DataType dtype = DataType::FLOAT32)
  output: Tensor(out), Tensor(index), Tensor(counts)
  optional: index, counts
  traits: ForwardOnly
  compat: {inputs: {x: X}, outputs: {out: Out, index: Index, counts: Counts}}

- op: bincount
  args: (Tensor x, Tensor weights, Scalar(int) minlength = 0)
  output: Tensor(out)
  optional: weights
  traits: ForwardOnly
  compat:
    inputs: {x: X, weights: Weights}
    outputs: {out: Out}
    scalar: {minlength: {data_type: int, support_tensor: true}}

- op: histogram
  args: (Tensor input, Tensor weight, int64_t bins = 100, float min = 0.0, float max = 0.0,
    bool density = false)
  output: Tensor(out)
  optional: weight
  traits: ForwardOnly
  compat: {inputs: {input: X}, outputs: {out: Out}, lacks: [weight, density]}
