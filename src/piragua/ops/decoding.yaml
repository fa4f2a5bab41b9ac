- op: viterbi_decode
  args: (Tensor potentials, Tensor transition_params, Tensor lengths, bool include_bos_eos_tag = true)
  output: Tensor(scores), Tensor(path)
  traits: ForwardOnly
  compat:
    inputs: {potentials: Input, transition_params: Transition, lengths: Length}
    outputs: {scores: Scores, path: Path}

- op: crf_decoding
  args: (Tensor emission, Tensor transition, Tensor label, Tensor length)
  output: Tensor(viterbi_path)
  optional: label, length
  traits: ForwardOnly
  compat:
    inputs: {emission: Emission, transition: Transition, label: Label, length: Length}
    outputs: {viterbi_path: ViterbiPath}

- op: gather_tree
  args: (Tensor ids, Tensor parents)
  output: Tensor(out)
  traits: ForwardOnly
  compat: {inputs: {ids: Ids, parents: Parents}, outputs: {out: Out}}

- op: ctc_align
  args: (Tensor input, Tensor input_length, int blank = 0, bool merge_repeated = true, int padding_value = 0)
  output: Tensor(output), Tensor(output_length)
  optional: input_length, output_length
  traits: ForwardOnly, SetsLoD
  compat:
    inputs: {input: Input, input_length: InputLength}
    outputs: {output: Output, output_length: OutputLength}
