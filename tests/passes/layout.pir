// RUN: sink_transposes
func @through_a_gate(%x: f32[N,H,W,3]) {
  %a = transpose(%x) {perm=[0,3,1,2]} : f32[N,3,H,W]
  %s = prim.reduce(%a) {kind="sum", axes=[2,3]} : f32[N,3,1,1]
  %b = multiply(%a, %s) : f32[N,3,H,W]
  %c = prim.concat([%a, %b]) {axis=1} : f32[N,6,H,W]
  %d = transpose(%c) {perm=[0,2,3,1]} : f32[N,H,W,6]
  return %d
}
// CHECK-NOT:  transpose
// CHECK:      prim.reduce(%x) {kind="sum", axes=[1,2]}
// CHECK-NEXT: multiply(%x,
// CHECK-NEXT: {axis=3}
// CHECK-NEXT: return

// -----
// RUN: sink_transposes
func @through_a_flatten(%x: f32[N,2,W,3]) {
  %a = transpose(%x) {perm=[0,3,1,2]} : f32[N,3,2,W]
  %b = prim.reshape(%a) {shape=[N,3,2*W]} : f32[N,3,2*W]
  %c = transpose(%b) {perm=[0,2,1]} : f32[N,2*W,3]
  return %c
}
// CHECK:      func @through_a_flatten
// CHECK-NEXT: prim.reshape(%x) {shape=[N,2*W,3]}
// CHECK-NEXT: return

// -----
// RUN: sink_transposes
// The larger operand keeps its layout.
func @majority(%x: f32[4,5], %y: f32[5,1]) {
  %a = transpose(%y) {perm=[1,0]} : f32[1,5]
  %b = add(%x, %a) : f32[4,5]
  return %b
}
// CHECK: %b = add(%x, %a)

// -----
// RUN: simplify_transposes
func @moving_ones(%x: f32[N,5,1]) {
  %a = transpose(%x) {perm=[0,2,1]} : f32[N,1,5]
  return %a
}
// CHECK: %a = prim.reshape(%x) {shape=[N,1,5]}
