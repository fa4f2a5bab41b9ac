- op: flash_attn
  args: (Tensor q, Tensor k, Tensor v, Tensor fixed_seed_offset, Tensor attn_mask, float dropout = 0.0, bool causal = false, bool return_softmax = false, bool is_test = false, str rng_name = "")
  output: Tensor(out), Tensor(softmax), Tensor(softmax_lse), Tensor(seed_offset)
  optional: fixed_seed_offset, attn_mask
  backward: flash_attn_grad
  compat:
    op: flash_attn
- backward_op: flash_attn_grad
  forward: flash_attn (Tensor q, Tensor k, Tensor v, Tensor fixed_seed_offset, Tensor attn_mask, float dropout, bool causal, bool return_softmax, bool is_test, str rng_name) -> Tensor(out), Tensor(softmax), Tensor(softmax_lse), Tensor(seed_offset)
  args: (Tensor q, Tensor k, Tensor v, Tensor out, Tensor softmax_lse, Tensor seed_offset, Tensor attn_mask, Tensor out_grad, float dropout = 0.0, bool causal = false)
  output: Tensor(q_grad), Tensor(k_grad), Tensor(v_grad)
  optional: attn_mask

- op: memory_efficient_attention
  args: (Tensor query, Tensor key, Tensor value, Tensor bias, Tensor cu_seqlens_q, Tensor cu_seqlens_k, Tensor causal_diagonal, Tensor seqlen_k, Scalar max_seqlen_q, Scalar max_seqlen_k, bool causal, double dropout_p, float scale, bool is_test)
  output: Tensor(output), Tensor(logsumexp), Tensor(seed_and_offset)
  optional: bias, cu_seqlens_q, cu_seqlens_k, causal_diagonal, seqlen_k
  backward: memory_efficient_attention_grad
  compat:
    scalar:
      max_seqlen_q: {data_type: float, tensor_name: MaxSeqlenQTensor}
      max_seqlen_k: {data_type: float, tensor_name: MaxSeqlenKTensor}
- backward_op: memory_efficient_attention_grad
  forward: memory_efficient_attention (Tensor query, Tensor key, Tensor value, Tensor bias, Tensor cu_seqlens_q, Tensor cu_seqlens_k, Tensor causal_diagonal, Tensor seqlen_k, Scalar max_seqlen_q, Scalar max_seqlen_k, bool causal, double dropout_p, float scale, bool is_test) -> Tensor(output), Tensor(logsumexp), Tensor(seed_and_offset)
  args: (Tensor query, Tensor key, Tensor value, Tensor bias, Tensor cu_seqlens_q, Tensor cu_seqlens_k, Tensor output, Tensor logsumexp, Tensor seed_and_offset, Tensor output_grad, Scalar max_seqlen_q, Scalar max_seqlen_k, bool causal, double dropout_p, float scale)
  output: Tensor(query_grad), Tensor(key_grad), Tensor(value_grad), Tensor(bias_grad)
  optional: bias, cu_seqlens_q, cu_seqlens_k
