- op: stateless_uniform
  args: (Tensor key, IntArray shape, DataType dtype = DataType::FLOAT32)
  output: Tensor(out)
  support_tensor: shape
  traits: ForwardOnly

- op: stateless_gaussian
  args: (Tensor key, IntArray shape, DataType dtype = DataType::FLOAT32)
  output: Tensor(out)
  support_tensor: shape
  traits: ForwardOnly

- op: uniform
  args: (IntArray shape, DataType dtype, Scalar min, Scalar max, int seed, Place place = {})
  output: Tensor(out)
  traits: Random, ForwardOnly
  compat:
    op: uniform_random
    outputs: {out: Out}
    scalar:
      min: {data_type: float, support_tensor: true}
      max: {data_type: float, support_tensor: true}
    int_array: {shape: {tensor_name: ShapeTensor, tensors_name: ShapeTensorList}}
    defaults: {shape: [], dtype: 5, min: -1.0, max: 1.0, seed: 0}
    extra: {attrs: [int diag_num = 0, int diag_step = 0, float diag_val = 1.0]}

- legacy_op: uniform_random_batch_size_like
  args: (Tensor Input, int[] shape, int input_dim_idx = 0, int output_dim_idx = 0, float min = -1.0,
    float max = 1.0, int seed = 0, int diag_num = 0, int diag_step = 0, float diag_val = 1.0,
    int dtype = 5)
  output: Tensor(Out)

- op: gaussian
  args: (IntArray shape, float mean, float std, int seed, DataType dtype, Place place = {})
  output: Tensor(out)
  traits: Random, ForwardOnly
  compat:
    op: gaussian_random
    outputs: {out: Out}
    int_array: {shape: {tensor_name: ShapeTensor, tensors_name: ShapeTensorList}}
    defaults: {shape: [], dtype: 5, mean: 0.0, std: 1.0, seed: 0}
    extra: {attrs: [bool use_mkldnn = false]}

- legacy_op: gaussian_random_batch_size_like
  args: (Tensor Input, int[] shape, int input_dim_idx = 0, int output_dim_idx = 0, float mean = 0.0,
    float std = 1.0, int seed = 0, int dtype = 5)
  output: Tensor(Out)

- op: truncated_gaussian_random
  args: (int[] shape, float mean, float std, int seed, float a = -2.0, float b = 2.0,
    DataType dtype = DataType::FLOAT32, Place place = {})
  output: Tensor(out)
  traits: Random
  compat: {outputs: {out: Out}, defaults: {mean: 0.0, std: 1.0, seed: 0}, lacks: [a, b]}

- op: randint
  args: (int low, int high, IntArray shape, DataType dtype = DataType::INT64, Place place = {},
    int seed = 0)
  output: Tensor(out)
  traits: Random, ForwardOnly
  compat:
    outputs: {out: Out}
    int_array: {shape: {tensor_name: ShapeTensor, tensors_name: ShapeTensorList}}
    defaults: {shape: []}

- op: randperm
  args: (int n, DataType dtype, Place place = {}, int seed = 0)
  output: Tensor(out)
  traits: Random
  compat: {outputs: {out: Out}, defaults: {dtype: 3}}

- op: bernoulli
  args: (Tensor x, int seed = 0)
  output: Tensor(out)
  traits: Random, ForwardOnly
  compat: {inputs: {x: X}, outputs: {out: Out}, lacks: seed}

- op: multinomial
  args: (Tensor x, Scalar(int) num_samples = 1, bool replacement = false, int seed = 0)
  output: Tensor(out)
  traits: Random, ForwardOnly
  compat:
    lacks: seed
    inputs: {x: X}
    outputs: {out: Out}
    scalar: {num_samples: {data_type: int, support_tensor: true}}

- op: exponential_
  args: (Tensor x, float lam, int seed = 0)
  output: Tensor(out)
  inplace: (x -> out)
  traits: Random
  backward: exponential__grad
  compat:
    lacks: seed
    op: exponential
    inputs: {x: X}
    outputs: {out: Out}
    attrs: {lam: lambda}
    defaults: {lambda: 1.0}
- backward_op: exponential__grad
  forward: exponential_ (Tensor x, float lam, int seed) -> Tensor(out)
  args: (Tensor out_grad)
  output: Tensor(x_grad)
  invoke: full_like(out_grad, 0)

- op: seed
  args: (int seed = 0, bool deterministic = false, str rng_name = "", bool force_cpu = false)
  output: Tensor(out)
  traits: Random
  compat: {outputs: {out: Out}}

- op: dropout
  args: (Tensor x, Tensor seed_tensor, Scalar p = 0.5f, bool is_test = false,
    str mode = "downgrade_in_infer", int seed = 0, bool fix_seed = false)
  output: Tensor(out), Tensor(mask)
  optional: seed_tensor
  intermediate: mask
  inplace: (x -> out)
  traits: Random
  backward: dropout_grad
  compat:
    op: dropout
    inputs: {x: X, seed_tensor: Seed}
    outputs: {out: Out, mask: Mask}
    attrs: {p: dropout_prob, mode: dropout_implementation}
    scalar: {p: {data_type: float, support_tensor: true}}
- backward_op: dropout_grad
  forward: dropout (Tensor x, Tensor seed_tensor, Scalar p, bool is_test, str mode, int seed,
    bool fix_seed) -> Tensor(out), Tensor(mask)
  args: (Tensor mask, Tensor out_grad, Scalar p, bool is_test, str mode)
  output: Tensor(x_grad)
  support_tensor: p
