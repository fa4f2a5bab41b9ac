// RUN: canonicalize
// These perms do not commute, so composing them backwards fails.
func @merge_transposes(%x: f32[N,3,8]) {
  %a = transpose(%x) {perm=[1,2,0]} : f32[3,8,N]
  %b = transpose(%a) {perm=[0,2,1]} : f32[3,N,8]
  return %b
}
// CHECK:      func @merge_transposes
// CHECK-NEXT: %b = transpose(%x) {perm=[1,0,2]} : f32[3,N,8]
// CHECK-NEXT: return %b

// -----
// RUN: canonicalize
func @cancel_reshapes(%x: f32[N,6]) {
  %a = prim.reshape(%x) {shape=[N,2,3]} : f32[N,2,3]
  %b = prim.reshape(%a) {shape=[N,6]} : f32[N,6]
  return %b
}
// CHECK:      func @cancel_reshapes
// CHECK-NEXT: return %x

// -----
// RUN: canonicalize
func @merge_slices(%x: f32[20]) {
  %a = prim.slice(%x) {starts=[19], sizes=[9], steps=[-2]} : f32[9]
  %b = prim.slice(%a) {starts=[1], sizes=[3], steps=[3]} : f32[3]
  return %b
}
// CHECK: %b = prim.slice(%x) {starts=[17], sizes=[3], steps=[-6]}

// -----
// RUN: canonicalize
func @compute_before_broadcasting(%x: f32[1,3]) {
  %a = prim.broadcast(%x) {shape=[5,3]} : f32[5,3]
  %b = exp(%a) : f32[5,3]
  return %b
}
// CHECK:      exp(%x) : f32[1,3]
// CHECK-NEXT: %b = prim.broadcast

// -----
// RUN: canonicalize
// A product with zero stays: it must still give NaN for a NaN.
func @drop_ones_but_not_zeros(%x: f32[3]) {
  %one = prim.constant() {value=f32[]([1.0])} : f32[]
  %zero = prim.constant() {value=f32[]([0.0])} : f32[]
  %a = multiply(%one, %x) : f32[3]
  %b = multiply(%a, %zero) : f32[3]
  return %b
}
// CHECK-NOT: %one
// CHECK:     %b = multiply(%x, %zero)

// -----
// RUN: canonicalize
func @share_and_drop(%x: f32[3]) {
  %a = exp(%x) : f32[3]
  %b = exp(%x) : f32[3]
  %unused = tanh(%a) : f32[3]
  %c = divide(%a, %b) : f32[3]
  return %c
}
// CHECK:      %a = exp(%x)
// CHECK-NEXT: %c = divide(%a, %a)
