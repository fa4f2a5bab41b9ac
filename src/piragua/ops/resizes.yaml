- op: nearest_interp
  args: &nearest_interp (Tensor x, Tensor out_size, Tensor[] size_tensor, Tensor scale_tensor, str data_format = "NCHW", int out_d = 0, int out_h = 0, int out_w = 0, double[] scale = {}, str interp_method = "bilinear", bool align_corners = true, int align_mode = 1)
  output: Tensor(output)
  optional: out_size, size_tensor, scale_tensor
  backward: nearest_interp_grad
  compat:
    op: nearest_interp_v2
    inputs: {x: X, out_size: OutSize, size_tensor: SizeTensor, scale_tensor: Scale}
    outputs: {output: Out}
    attrs: {data_format: data_layout}
    extra: {attrs: [bool use_mkldnn = false]}
- backward_op: nearest_interp_grad
  forward: nearest_interp (Tensor x, Tensor out_size, Tensor[] size_tensor, Tensor scale_tensor, str data_format, int out_d, int out_h, int out_w, double[] scale, str interp_method, bool align_corners, int align_mode) -> Tensor(output)
  args: &nearest_interp_grad (Tensor x, Tensor out_size, Tensor[] size_tensor, Tensor scale_tensor, Tensor output_grad, str data_format, int out_d, int out_h, int out_w, double[] scale, str interp_method, bool align_corners, int align_mode)
  output: Tensor(x_grad)
  optional: out_size, size_tensor, scale_tensor

- op: linear_interp
  args: *nearest_interp
  output: Tensor(output)
  optional: out_size, size_tensor, scale_tensor
  backward: linear_interp_grad
  compat:
    op: linear_interp_v2
    inputs: {x: X, out_size: OutSize, size_tensor: SizeTensor, scale_tensor: Scale}
    outputs: {output: Out}
    attrs: {data_format: data_layout}
    extra: {attrs: [bool use_mkldnn = false]}
- backward_op: linear_interp_grad
  forward: linear_interp (Tensor x, Tensor out_size, Tensor[] size_tensor, Tensor scale_tensor, str data_format, int out_d, int out_h, int out_w, double[] scale, str interp_method, bool align_corners, int align_mode) -> Tensor(output)
  args: *nearest_interp_grad
  output: Tensor(x_grad)
  optional: out_size, size_tensor, scale_tensor

- op: bilinear_interp
  args: *nearest_interp
  output: Tensor(output)
  optional: out_size, size_tensor, scale_tensor
  backward: bilinear_interp_grad
  compat:
    op: bilinear_interp_v2
    inputs: {x: X, out_size: OutSize, size_tensor: SizeTensor, scale_tensor: Scale}
    outputs: {output: Out}
    attrs: {data_format: data_layout}
    extra: {attrs: [bool use_mkldnn = false]}
- backward_op: bilinear_interp_grad
  forward: bilinear_interp (Tensor x, Tensor out_size, Tensor[] size_tensor, Tensor scale_tensor, str data_format, int out_d, int out_h, int out_w, double[] scale, str interp_method, bool align_corners, int align_mode) -> Tensor(output)
  args: *nearest_interp_grad
  output: Tensor(x_grad)
  optional: out_size, size_tensor, scale_tensor

- op: trilinear_interp
  args: *nearest_interp
  output: Tensor(output)
  optional: out_size, size_tensor, scale_tensor
  backward: trilinear_interp_grad
  compat:
    op: trilinear_interp_v2
    inputs: {x: X, out_size: OutSize, size_tensor: SizeTensor, scale_tensor: Scale}
    outputs: {output: Out}
    attrs: {data_format: data_layout}
    extra: {attrs: [bool use_mkldnn = false]}
- backward_op: trilinear_interp_grad
  forward: trilinear_interp (Tensor x, Tensor out_size, Tensor[] size_tensor, Tensor scale_tensor, str data_format, int out_d, int out_h, int out_w, double[] scale, str interp_method, bool align_corners, int align_mode) -> Tensor(output)
  args: *nearest_interp_grad
  output: Tensor(x_grad)
  optional: out_size, size_tensor, scale_tensor

- op: bicubic_interp
  args: *nearest_interp
  output: Tensor(output)
  optional: out_size, size_tensor, scale_tensor
  backward: bicubic_interp_grad
  compat:
    op: bicubic_interp_v2
    inputs: {x: X, out_size: OutSize, size_tensor: SizeTensor, scale_tensor: Scale}
    outputs: {output: Out}
    attrs: {data_format: data_layout}
    extra: {attrs: [bool use_mkldnn = false]}
- backward_op: bicubic_interp_grad
  forward: bicubic_interp (Tensor x, Tensor out_size, Tensor[] size_tensor, Tensor scale_tensor, str data_format, int out_d, int out_h, int out_w, double[] scale, str interp_method, bool align_corners, int align_mode) -> Tensor(output)
  args: *nearest_interp_grad
  output: Tensor(x_grad)
  optional: out_size, size_tensor, scale_tensor

- op: interp_antialias
  args: *nearest_interp
  output: Tensor(output)
  optional: out_size, size_tensor, scale_tensor
  backward: interp_antialias_grad
- backward_op: interp_antialias_grad
  forward: interp_antialias (Tensor x, Tensor out_size, Tensor[] size_tensor, Tensor scale_tensor, str data_format, int out_d, int out_h, int out_w, double[] scale, str interp_method, bool align_corners, int align_mode) -> Tensor(output)
  args: *nearest_interp_grad
  output: Tensor(x_grad)
  optional: out_size, size_tensor, scale_tensor

- legacy_op: nearest_interp
  args: &first_version (Tensor X, Tensor OutSize, Tensor[] SizeTensor, Tensor Scale, str data_layout = "NCHW", int out_d = 0, int out_h = 0, int out_w = 0, float scale = 0.0, str interp_method = "bilinear", bool align_corners = true, int align_mode = 1, bool use_mkldnn = false)
  output: Tensor(Out)
  optional: OutSize, SizeTensor, Scale

- legacy_op: linear_interp
  args: *first_version
  output: Tensor(Out)
  optional: OutSize, SizeTensor, Scale

- legacy_op: bilinear_interp
  args: *first_version
  output: Tensor(Out)
  optional: OutSize, SizeTensor, Scale

- legacy_op: trilinear_interp
  args: *first_version
  output: Tensor(Out)
  optional: OutSize, SizeTensor, Scale

- legacy_op: bicubic_interp
  args: *first_version
  output: Tensor(Out)
  optional: OutSize, SizeTensor, Scale
