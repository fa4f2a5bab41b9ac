- op: arange
  args: (Tensor start, Tensor end, Tensor step, DataType dtype, Place place = {})
  output: Tensor(out)
  traits: ForwardOnly
  compat: {op: range, inputs: {start: Start, end: End, step: Step}, outputs: {out: Out}}

- legacy_op: range
  args: (Tensor Start, Tensor End, Tensor Step)
  output: Tensor(Out)

- op: range_v2
  args: (Tensor start, Tensor end, Tensor step, DataType dtype, Place place = {})
  output: Tensor(out)
  traits: ForwardOnly

- op: linspace
  args: (Tensor start, Tensor stop, Tensor number, DataType dtype, Place place = {})
  output: Tensor(out)
  traits: ForwardOnly
  compat: {inputs: {start: Start, stop: Stop, number: Num}, outputs: {out: Out}}

- op: logspace
  args: (Tensor start, Tensor stop, Tensor num, Tensor base, DataType dtype, Place place = {})
  output: Tensor(out)
  traits: ForwardOnly
  compat: {inputs: {start: Start, stop: Stop, num: Num, base: Base}, outputs: {out: Out}}
