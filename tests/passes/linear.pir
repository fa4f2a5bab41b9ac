// RUN: fold_linear
func @scale_and_shift(%x: f32[N,2]) {
  %w = prim.constant() {value=f32[2,2]([1.0,2.0,3.0,4.0])} : f32[2,2]
  %c = prim.constant() {value=f32[2]([2.0,3.0])} : f32[2]
  %a = prim.matmul(%x, %w) : f32[N,2]
  %b = add(%a, %c) : f32[N,2]
  %d = multiply(%b, %c) : f32[N,2]
  %e = add(%d, %c) : f32[N,2]
  return %e
}
// CHECK:      f32[2,2]([2.0,6.0,6.0,12.0])
// CHECK-NEXT: prim.matmul
// CHECK-NEXT: f32[2]([6.0,12.0])
// CHECK-NEXT: %e = add
// CHECK-NEXT: return %e

// -----
// RUN: fold_linear
// The product is needed as it is, too.
func @shared_layer(%x: f32[N,2]) {
  %w = prim.constant() {value=f32[2,2]([1.0,2.0,3.0,4.0])} : f32[2,2]
  %c = prim.constant() {value=f32[2]([2.0,3.0])} : f32[2]
  %a = prim.matmul(%x, %w) : f32[N,2]
  %b = multiply(%a, %c) : f32[N,2]
  return %a, %b
}
// CHECK: %b = multiply(%a, %c)

// -----
// RUN: fold_linear
func @merge_layers(%x: f32[N,2]) {
  %w = prim.constant() {value=f32[2,2]([1.0,2.0,3.0,4.0])} : f32[2,2]
  %a = prim.matmul(%x, %w) : f32[N,2]
  %b = prim.matmul(%a, %w) : f32[N,2]
  return %b
}
// CHECK:      f32[2,2]([7.0,10.0,15.0,22.0])
// CHECK-NEXT: %b = prim.matmul(%x,

// -----
// RUN: fold_linear
func @keep_a_bottleneck(%x: f32[N,3]) {
  %v = prim.constant() {value=f32[3,1]([1.0,2.0,3.0])} : f32[3,1]
  %w = prim.constant() {value=f32[1,3]([1.0,2.0,3.0])} : f32[1,3]
  %a = prim.matmul(%x, %v) : f32[N,1]
  %b = prim.matmul(%a, %w) : f32[N,3]
  return %b
}
// CHECK: %b = prim.matmul(%a, %w)

// -----
// RUN: fold_linear
func @pool_before_widening(%x: f32[N,T,1]) {
  %w = prim.constant() {value=f32[1,3]([1.0,2.0,3.0])} : f32[1,3]
  %a = prim.matmul(%x, %w) : f32[N,T,3]
  %b = prim.reduce(%a) {kind="sum", axes=[1]} : f32[N,1,3]
  return %b
}
// CHECK:      prim.reduce(%x)
// CHECK-NEXT: %b = prim.matmul

// -----
// RUN: fold_linear
func @multiply_before_upsampling(%x: f32[N,T,2]) {
  %w = prim.constant() {value=f32[2,2]([1.0,2.0,3.0,4.0])} : f32[2,2]
  %a = prim.repeat(%x) {factors=[1,2,1]} : f32[N,2*T,2]
  %b = prim.matmul(%a, %w) : f32[N,2*T,2]
  return %b
}
// CHECK:      prim.matmul(%x, %w)
// CHECK-NEXT: %b = prim.repeat

// -----
// RUN: fold_linear
// At the edges the padding must cut off the bias too.
func @widen_within_the_convolution(%x: f32[N,T,1]) {
  %w = prim.constant() {value=f32[1,4]([1.0,2.0,3.0,4.0])} : f32[1,4]
  %c = prim.constant() {value=f32[4]([0.5,-1.0,2.0,1.5])} : f32[4]
  %f = prim.constant() {value=f32[3,4,1]([1.0,0.0,2.0,1.0,-1.0,3.0,0.5,2.0,1.0,1.0,-2.0,0.25])} : f32[3,4,1]
  %a = prim.matmul(%x, %w) : f32[N,T,4]
  %b = add(%a, %c) : f32[N,T,4]
  %y = prim.conv(%b, %f) {strides=[1], dilations=[1], before=[1], after=[1], groups=1} : f32[N,T,1]
  return %y
}
// CHECK-NOT: prim.matmul
// CHECK:     prim.pad(%x) {before=[0,0,0], after=[0,0,1], value=1}
// CHECK:     f32[3,2,1]
// CHECK:     %y = prim.conv

// -----
// RUN: fold_linear
func @convolve_before_upsampling(%x: f32[N,H,W,1]) {
  %f = prim.constant() {value=f32[3,3,1,1]([1.0,2.0,3.0,-4.0,5.0,6.0,7.0,-8.0,0.5])} : f32[3,3,1,1]
  %a = prim.repeat(%x) {factors=[1,2,3,1]} : f32[N,2*H,3*W,1]
  %y = prim.conv(%a, %f) {strides=[1,1], dilations=[1,1], before=[1,0], after=[1,2], groups=1} : f32[N,2*H,3*W,1]
  return %y
}
// CHECK-NOT: prim.repeat
// CHECK:     f32[2,2,1,6]
// CHECK:     prim.conv(%x,
// CHECK:     prim.depth_to_space
