- op: generate_proposals
  args: (Tensor scores, Tensor bbox_deltas, Tensor im_shape, Tensor anchors, Tensor variances, int pre_nms_top_n, int post_nms_top_n, float nms_thresh, float min_size, float eta, bool pixel_offset = true)
  output: Tensor(rpn_rois), Tensor(rpn_roi_probs), Tensor(rpn_rois_num)
  optional: rpn_rois_num
  traits: ForwardOnly
  compat:
    op: generate_proposals_v2
    inputs: {scores: Scores, bbox_deltas: BboxDeltas, im_shape: ImShape, anchors: Anchors, variances: Variances}
    outputs: {rpn_rois: RpnRois, rpn_roi_probs: RpnRoiProbs, rpn_rois_num: RpnRoisNum}
    attrs: {pre_nms_top_n: pre_nms_topN, post_nms_top_n: post_nms_topN}

- op: legacy_generate_proposals
  args: (Tensor scores, Tensor bbox_deltas, Tensor im_info, Tensor anchors, Tensor variances, int pre_nms_top_n, int post_nms_top_n, float nms_thresh, float min_size, float eta)
  output: Tensor(rpn_rois), Tensor(rpn_roi_probs), Tensor(rpn_rois_num)
  optional: rpn_rois_num
  traits: ForwardOnly, SetsLoD
  compat:
    op: generate_proposals
    inputs: {scores: Scores, bbox_deltas: BboxDeltas, im_info: ImInfo, anchors: Anchors, variances: Variances}
    outputs: {rpn_rois: RpnRois, rpn_roi_probs: RpnRoiProbs, rpn_rois_num: RpnRoisNum}
    attrs: {pre_nms_top_n: pre_nms_topN, post_nms_top_n: post_nms_topN}

- op: distribute_fpn_proposals
  args: (Tensor fpn_rois, Tensor rois_num, int min_level, int max_level, int refer_level, int refer_scale, bool pixel_offset)
  output: Tensor[](multi_fpn_rois), Tensor[](multi_level_rois_num), Tensor(restore_index)
  optional: rois_num, multi_level_rois_num
  traits: ForwardOnly, SetsLoD
  compat:
    inputs: {fpn_rois: FpnRois, rois_num: RoisNum}
    outputs: {multi_fpn_rois: MultiFpnRois, multi_level_rois_num: MultiLevelRoIsNum, restore_index: RestoreIndex}
    defaults: {pixel_offset: true}

- op: collect_fpn_proposals
  args: (Tensor[] multi_level_rois, Tensor[] multi_level_scores, Tensor[] multi_level_rois_num, int post_nms_topn)
  output: Tensor(fpn_rois), Tensor(rois_num)
  optional: multi_level_rois_num, rois_num
  traits: ForwardOnly, SetsLoD
  compat:
    inputs: {multi_level_rois: MultiLevelRois, multi_level_scores: MultiLevelScores, multi_level_rois_num: MultiLevelRoIsNum}
    outputs: {fpn_rois: FpnRois, rois_num: RoisNum}
    attrs: {post_nms_topn: post_nms_topN}
