- op: prior_box
  args: (Tensor input, Tensor image, float[] min_sizes, float[] max_sizes = {}, float[] aspect_ratios = {}, float[] variances = {}, bool flip = true, bool clip = true, float step_w = 0.0, float step_h = 0.0, float offset = 0.5, bool min_max_aspect_ratios_order = false)
  output: Tensor(out), Tensor(var)
  traits: ForwardOnly
  compat:
    inputs: {input: Input, image: Image}
    outputs: {out: Boxes, var: Variances}
    extra: {attrs: [str mkldnn_data_type = "float32", bool use_mkldnn = false,
      bool use_quantizer = false]}

- op: density_prior_box
  args: (Tensor input, Tensor image, float[] variances, bool clip = true, bool flatten_to_2d = false, float step_w = 0.0, float step_h = 0.0, float offset = 0.5, float[] fixed_sizes = {}, float[] fixed_ratios = {}, int[] densities = {})
  output: Tensor(boxes), Tensor(variances_out)
  traits: ForwardOnly
  compat: {inputs: {input: Input, image: Image}, outputs: {boxes: Boxes, variances_out: Variances}}

- op: anchor_generator
  args: (Tensor input, float[] anchor_sizes, float[] aspect_ratios, float[] variances, float[] stride = {16.0, 16.0}, float offset = 0.5)
  output: Tensor(anchors), Tensor(variances_out)
  traits: ForwardOnly
  compat: {inputs: {input: Input}, outputs: {anchors: Anchors, variances_out: Variances}}
