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
