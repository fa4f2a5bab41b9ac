- op: fft_c2c
  args: (Tensor x, int64_t[] axes, str normalization, bool forward)
  output: Tensor(out)
  backward: fft_c2c_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: fft_c2c_grad
  forward: fft_c2c (Tensor x, int64_t[] axes, str normalization, bool forward) -> Tensor(out)
  args: (Tensor out_grad, int64_t[] axes, str normalization, bool forward)
  output: Tensor(x_grad)

- op: fft_r2c
  args: (Tensor x, int64_t[] axes, str normalization, bool forward, bool onesided)
  output: Tensor(out)
  backward: fft_r2c_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: fft_r2c_grad
  forward: fft_r2c (Tensor x, int64_t[] axes, str normalization, bool forward, bool onesided) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, int64_t[] axes, str normalization, bool forward, bool onesided)
  output: Tensor(x_grad)
  no_need_buffer: x

- op: fft_c2r
  args: (Tensor x, int64_t[] axes, str normalization, bool forward, int64_t last_dim_size = 0)
  output: Tensor(out)
  backward: fft_c2r_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: fft_c2r_grad
  forward: fft_c2r (Tensor x, int64_t[] axes, str normalization, bool forward, int64_t last_dim_size) -> Tensor(out)
  args: (Tensor out_grad, int64_t[] axes, str normalization, bool forward, int64_t last_dim_size)
  output: Tensor(x_grad)

- op: frame
  args: (Tensor x, int frame_length, int hop_length, int axis = -1)
  output: Tensor(out)
  backward: frame_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: frame_grad
  forward: frame (Tensor x, int frame_length, int hop_length, int axis) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, int frame_length, int hop_length, int axis)
  output: Tensor(x_grad)

- op: overlap_add
  args: (Tensor x, int hop_length, int axis = -1)
  output: Tensor(out)
  backward: overlap_add_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: overlap_add_grad
  forward: overlap_add (Tensor x, int hop_length, int axis) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, int hop_length, int axis)
  output: Tensor(x_grad)

- op: stft
  args: (Tensor x, Tensor window, int n_fft, int hop_length, bool normalized, bool onesided)
  output: Tensor(out)
  backward: stft_grad
  compat: {inputs: {x: X, window: Window}, outputs: {out: Out}}
- backward_op: stft_grad
  forward: stft (Tensor x, Tensor window, int n_fft, int hop_length, bool normalized, bool onesided) -> Tensor(out)
  args: (Tensor x, Tensor window, Tensor out_grad, int n_fft, int hop_length, bool normalized, bool onesided)
  output: Tensor(x_grad)
