- op: batch_norm
  args: &batch_norm (Tensor x, Tensor mean, Tensor variance, Tensor scale, Tensor bias, bool is_test, float momentum, float epsilon, str data_format, bool use_global_stats, bool trainable_statistics)
  output: Tensor(out), Tensor(mean_out), Tensor(variance_out), Tensor(saved_mean), Tensor(saved_variance), Tensor(reserve_space)
  optional: scale, bias, reserve_space
  inplace: (mean -> mean_out), (variance -> variance_out)
  backward: batch_norm_grad
  compat: &batch_norm_compat
    inputs: {x: X, mean: Mean, variance: Variance, scale: Scale, bias: Bias}
    outputs: {out: Y, mean_out: MeanOut, variance_out: VarianceOut, saved_mean: SavedMean, saved_variance: SavedVariance, reserve_space: ReserveSpace}
    attrs: {data_format: data_layout}
    defaults: {is_test: false, momentum: 0.9, epsilon: 0.00001, data_layout: "NCHW", use_global_stats: false, trainable_statistics: false}
    extra: {inputs: [MomentumTensor], attrs: [bool use_mkldnn = false]}
- backward_op: batch_norm_grad
  forward: batch_norm (Tensor x, Tensor mean, Tensor variance, Tensor scale, Tensor bias, bool is_test, float momentum, float epsilon, str data_format, bool use_global_stats, bool trainable_statistics) -> Tensor(out), Tensor(mean_out), Tensor(variance_out), Tensor(saved_mean), Tensor(saved_variance), Tensor(reserve_space)
  args: (Tensor x, Tensor scale, Tensor bias, Tensor mean_out, Tensor variance_out, Tensor saved_mean, Tensor saved_variance, Tensor reserve_space, Tensor out_grad, float momentum, float epsilon, str data_format, bool is_test, bool use_global_stats, bool trainable_statistics)
  output: Tensor(x_grad), Tensor(scale_grad), Tensor(bias_grad)
  optional: scale, bias, mean_out, variance_out, reserve_space
  backward: batch_norm_double_grad
- backward_op: batch_norm_double_grad
  forward: batch_norm_grad (Tensor x, Tensor scale, Tensor bias, Tensor out_mean, Tensor out_variance, Tensor saved_mean, Tensor saved_variance, Tensor reserve_space, Tensor grad_out, float momentum, float epsilon, str data_format, bool is_test, bool use_global_stats, bool trainable_statistics) -> Tensor(grad_x), Tensor(grad_scale), Tensor(grad_bias)
  args: (Tensor x, Tensor scale, Tensor out_mean, Tensor out_variance, Tensor saved_mean, Tensor saved_variance, Tensor grad_out, Tensor grad_x_grad, Tensor grad_scale_grad, Tensor grad_bias_grad, float momentum, float epsilon, str data_format, bool is_test, bool use_global_stats, bool trainable_statistics)
  output: Tensor(x_grad), Tensor(scale_grad), Tensor(grad_out_grad)
  optional: scale, out_mean, out_variance, grad_x_grad, grad_scale_grad, grad_bias_grad

- op: sync_batch_norm
  args: *batch_norm
  output: Tensor(out), Tensor(mean_out), Tensor(variance_out), Tensor(saved_mean), Tensor(saved_variance), Tensor(reserve_space)
  optional: reserve_space
  inplace: (mean -> mean_out), (variance -> variance_out)
  backward: sync_batch_norm_grad
  compat: *batch_norm_compat
- backward_op: sync_batch_norm_grad
  forward: sync_batch_norm (Tensor x, Tensor mean, Tensor variance, Tensor scale, Tensor bias, bool is_test, float momentum, float epsilon, str data_format, bool use_global_stats, bool trainable_statistics) -> Tensor(out), Tensor(mean_out), Tensor(variance_out), Tensor(saved_mean), Tensor(saved_variance), Tensor(reserve_space)
  args: (Tensor x, Tensor scale, Tensor bias, Tensor saved_mean, Tensor saved_variance, Tensor reserve_space, Tensor out_grad, float momentum, float epsilon, str data_format, bool is_test, bool use_global_stats, bool trainable_statistics)
  output: Tensor(x_grad), Tensor(scale_grad), Tensor(bias_grad)
  optional: reserve_space

- op: layer_norm
  args: (Tensor x, Tensor scale, Tensor bias, float epsilon = 1e-5, int begin_norm_axis = 1)
  output: Tensor(out), Tensor(mean), Tensor(variance)
  optional: scale, bias
  intermediate: mean, variance
  backward: layer_norm_grad
  compat:
    inputs: {x: X, scale: Scale, bias: Bias}
    outputs: {out: Y, mean: Mean, variance: Variance}
    extra: {attrs: [bool is_test = false, bool use_mkldnn = false]}
- backward_op: layer_norm_grad
  forward: layer_norm (Tensor x, Tensor scale, Tensor bias, float epsilon, int begin_norm_axis) -> Tensor(out), Tensor(mean), Tensor(variance)
  args: (Tensor x, Tensor scale, Tensor bias, Tensor mean, Tensor variance, Tensor out_grad, float epsilon = 1e-5, int begin_norm_axis = 1)
  output: Tensor(x_grad), Tensor(scale_grad), Tensor(bias_grad)
  optional: scale, bias

- op: group_norm
  args: (Tensor x, Tensor scale, Tensor bias, double epsilon = 1e-5, int groups = -1, str data_format = "NCHW")
  output: Tensor(y), Tensor(mean), Tensor(variance)
  optional: scale, bias
  intermediate: mean, variance
  backward: group_norm_grad
  compat:
    inputs: {x: X, scale: Scale, bias: Bias}
    outputs: {y: Y, mean: Mean, variance: Variance}
    attrs: {data_format: data_layout}
- backward_op: group_norm_grad
  forward: group_norm (Tensor x, Tensor scale, Tensor bias, double epsilon, int groups, str data_format) -> Tensor(y), Tensor(mean), Tensor(variance)
  args: (Tensor x, Tensor scale, Tensor bias, Tensor y, Tensor mean, Tensor variance, Tensor y_grad, double epsilon, int groups, str data_format)
  output: Tensor(x_grad), Tensor(scale_grad), Tensor(bias_grad)
  optional: scale, bias

- op: instance_norm
  args: (Tensor x, Tensor scale, Tensor bias, float epsilon = 1e-5)
  output: Tensor(y), Tensor(saved_mean), Tensor(saved_variance)
  optional: scale, bias
  intermediate: saved_mean, saved_variance
  backward: instance_norm_grad
  compat:
    inputs: {x: X, scale: Scale, bias: Bias}
    outputs: {y: Y, saved_mean: SavedMean, saved_variance: SavedVariance}
- backward_op: instance_norm_grad
  forward: instance_norm (Tensor x, Tensor scale, Tensor bias, float epsilon) -> Tensor(y), Tensor(saved_mean), Tensor(saved_variance)
  args: (Tensor x, Tensor scale, Tensor bias, Tensor saved_mean, Tensor saved_variance, Tensor y_grad, float epsilon = 1e-5)
  output: Tensor(x_grad), Tensor(scale_grad), Tensor(bias_grad)
  optional: scale, bias
  backward: instance_norm_double_grad
- backward_op: instance_norm_double_grad
  forward: instance_norm_grad (Tensor x, Tensor scale, Tensor bias, Tensor saved_mean, Tensor saved_variance, Tensor grad_y, float epsilon) -> Tensor(grad_x), Tensor(grad_scale), Tensor(grad_bias)
  args: (Tensor x, Tensor scale, Tensor saved_mean, Tensor saved_variance, Tensor grad_y, Tensor grad_x_grad, Tensor grad_scale_grad, Tensor grad_bias_grad, float epsilon)
  output: Tensor(x_grad), Tensor(scale_grad), Tensor(grad_y_grad)
  optional: scale, grad_x_grad, grad_scale_grad, grad_bias_grad

- op: rms_norm
  args: (Tensor x, Tensor scale, int64_t[] normalized_shape = {}, double epsilon = 1e-5)
  output: Tensor(y), Tensor(invvar)
  optional: scale
  backward: rms_norm_grad
- backward_op: rms_norm_grad
  forward: rms_norm (Tensor x, Tensor scale, int64_t[] normalized_shape, double epsilon) -> Tensor(y), Tensor(invvar)
  args: (Tensor x, Tensor scale, Tensor invvar, Tensor y_grad, int64_t[] normalized_shape = {}, double epsilon = 1e-5)
  output: Tensor(x_grad), Tensor(scale_grad)
  optional: scale

- op: lrn
  args: (Tensor x, int n = 5, float k = 2.0, float alpha = 0.0001, float beta = 0.75, str data_format = "AnyLayout")
  output: Tensor(out), Tensor(mid_out)
  backward: lrn_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out, mid_out: MidOut}
    extra: {attrs: [bool is_test = false, bool use_mkldnn = false]}
- backward_op: lrn_grad
  forward: lrn (Tensor x, int n, float k, float alpha, float beta, str data_format) -> Tensor(out), Tensor(mid_out)
  args: (Tensor x, Tensor out, Tensor mid_out, Tensor out_grad, int n = 5, float k = 2.0, float alpha = 0.0001, float beta = 0.75, str data_format = "AnyLayout")
  output: Tensor(x_grad)

- op: affine_channel
  args: (Tensor x, Tensor scale, Tensor bias, str data_layout = "AnyLayout")
  output: Tensor(out)
  inplace: (x -> out)
  backward: affine_channel_grad
  compat:
    inputs: {x: X, scale: Scale, bias: Bias}
    outputs: {out: Out}
- backward_op: affine_channel_grad
  forward: affine_channel (Tensor x, Tensor scale, Tensor bias, str data_layout) -> Tensor(out)
  args: (Tensor x, Tensor scale, Tensor bias, Tensor out_grad, str data_layout = "AnyLayout")
  output: Tensor(x_grad), Tensor(scale_grad), Tensor(bias_grad)

- op: spectral_norm
  args: (Tensor weight, Tensor u, Tensor v, int dim = 0, int power_iters = 1, float eps = 1e-12f)
  output: Tensor(out)
  backward: spectral_norm_grad
  compat:
    inputs: {weight: Weight, u: U, v: V}
    outputs: {out: Out}
- backward_op: spectral_norm_grad
  forward: spectral_norm (Tensor weight, Tensor u, Tensor v, int dim, int power_iters, float eps) -> Tensor(out)
  args: (Tensor weight, Tensor u, Tensor v, Tensor out_grad, int dim, int power_iters, float eps)
  output: Tensor(weight_grad)
