// RUN: lower
func @shape_arithmetic_is_free(%x: f32[N,4,W]) {
  %shape = shape64(%x) : i64[3]
  %y = reshape(%x, %shape) : f32[N,4,W]
  %z = flatten(%y) {start_axis=1, stop_axis=2} : f32[N,4*W]
  return %z
}
// CHECK:      func @shape_arithmetic_is_free
// CHECK-NEXT: %z = prim.reshape(%x) {shape=[N,4*W]}

// -----
// RUN: lower
func @unproved_sizes_are_guards(%x: f32[N], %y: f32[M]) {
  %z = add(%x, %y) : f32[N]
  return %z
}
// CHECK:      prim.guard() {condition=-M+N == 0
// CHECK-NEXT: %z = add(%x, %y)

// -----
// RUN: lower
func @constants_fold(%x: f32[2]) {
  %a = prim.constant() {value=f32[2]([4.0,9.0])} : f32[2]
  %b = sqrt(%a) : f32[2]
  %c = add(%x, %b) : f32[2]
  return %c
}
// CHECK:      %b = prim.constant() {value=f32[2]([2.0,3.0])}
// CHECK-NEXT: %c = add(%x, %b)
