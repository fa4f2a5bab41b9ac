- op: box_coder
  args: (Tensor prior_box, Tensor prior_box_var, Tensor target_box, str code_type = "encode_center_size", bool box_normalized = true, int axis = 0, float[] variance = {})
  output: Tensor(output_box)
  optional: prior_box_var
  compat:
    inputs: {prior_box: PriorBox, prior_box_var: PriorBoxVar, target_box: TargetBox}
    outputs: {output_box: OutputBox}

- op: box_clip
  args: (Tensor input, Tensor im_info)
  output: Tensor(output)
  compat: {inputs: {input: Input, im_info: ImInfo}, outputs: {output: Output}}

- op: iou_similarity
  args: (Tensor x, Tensor y, bool box_normalized = true)
  output: Tensor(out)
  compat: {inputs: {x: X, y: Y}, outputs: {out: Out}}

- op: yolo_box
  args: (Tensor x, Tensor img_size, int[] anchors = {}, int class_num = 1, float conf_thresh = 0.01, int downsample_ratio = 32, bool clip_bbox = true, float scale_x_y = 1.0, bool iou_aware = false, float iou_aware_factor = 0.5)
  output: Tensor(boxes), Tensor(scores)
  compat: {inputs: {x: X, img_size: ImgSize}, outputs: {boxes: Boxes, scores: Scores}}
