// RUN: hoist_invariants
func @out_of_a_scan(%x: f32[3], %rows: f32[T,3]) {
  %last = scan(%x, %rows) {carried=1, reverse=false} : f32[3]
  ^(%sum: f32[3], %row: f32[3]) {
    %same = exp(%x) : f32[3]
    %term = multiply(%row, %same) : f32[3]
    %next = add(%sum, %term) : f32[3]
    return %next
  }
  return %last
}
// CHECK:      %same = exp(%x)
// CHECK-NEXT: %last = scan
// CHECK:      %term = multiply
