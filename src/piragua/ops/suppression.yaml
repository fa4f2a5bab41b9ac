- op: nms
  args: (Tensor x, float threshold = 1.0f)
  output: Tensor(out)
  traits: ForwardOnly
  compat: {inputs: {x: Boxes}, outputs: {out: KeepBoxesIdxs}, attrs: {threshold: iou_threshold}}

- op: multiclass_nms3
  args: (Tensor bboxes, Tensor scores, Tensor rois_num, float score_threshold, int nms_top_k, int keep_top_k, float nms_threshold = 0.3, bool normalized = true, float nms_eta = 1.0, int background_label = 0)
  output: Tensor(out), Tensor(index), Tensor(nms_rois_num)
  optional: rois_num, nms_rois_num
  traits: ForwardOnly, SetsLoD
  compat:
    inputs: {bboxes: BBoxes, scores: Scores, rois_num: RoisNum}
    outputs: {out: Out, index: Index, nms_rois_num: NmsRoisNum}

- legacy_op: multiclass_nms
  args: (Tensor BBoxes, Tensor Scores, float score_threshold, int nms_top_k, int keep_top_k, int background_label = 0, float nms_threshold = 0.3, float nms_eta = 1.0, bool normalized = true)
  output: Tensor(Out)

- legacy_op: multiclass_nms2
  args: (Tensor BBoxes, Tensor Scores, float score_threshold, int nms_top_k, int keep_top_k, int background_label = 0, float nms_threshold = 0.3, float nms_eta = 1.0, bool normalized = true)
  output: Tensor(Out), Tensor(Index)
  intermediate: Index

- op: matrix_nms
  args: (Tensor bboxes, Tensor scores, float score_threshold, int nms_top_k, int keep_top_k, float post_threshold = 0., bool use_gaussian = false, float gaussian_sigma = 2., int background_label = 0, bool normalized = true)
  output: Tensor(out), Tensor(index), Tensor(roisnum)
  optional: roisnum
  traits: ForwardOnly
  compat:
    inputs: {bboxes: BBoxes, scores: Scores}
    outputs: {out: Out, index: Index, roisnum: RoisNum}
