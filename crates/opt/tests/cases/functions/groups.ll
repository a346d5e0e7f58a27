; print: groups
; A subroutine is cloned for each subgroup, and a cycle whole for each group. One function alone can be a cycle.
@table = addrspace(2) constant ptr @pointed_to

define internal spir_func void @leaf() {
  ret void
}

define internal spir_func void @ping() {
  call spir_func void @leaf()
  call spir_func void @pong()
  ret void
}

define internal spir_func void @pong() {
  call spir_func void @ping()
  ret void
}

define internal spir_func void @itself() {
  call spir_func void @itself()
  ret void
}

define internal spir_func void @allocates(i32 %n) {
  %array = alloca i8, i32 %n
  ret void
}

define internal spir_func void @pointed_to() {
  call spir_func void @leaf()
  ret void
}

define spir_kernel void @first(i32 %n) !intel_reqd_sub_group_size !{i32 16} {
  call spir_func void @leaf()
  call spir_func void @ping()
  call spir_func void @allocates(i32 %n)
  ret void
}

define spir_kernel void @second() {
  call spir_func void @pong()
  call spir_func void @itself()
  %target = load ptr, ptr addrspace(2) @table
  call spir_func void %target()
  ret void
}

define spir_kernel void @plain() {
  ret void
}

; ---- expected ----
; group @first
;   widths: SIMD16
;   has: stack calls, nested calls, subroutines, recursion, variable length arrays
;   kernel @first: 4 instructions
;     subroutine @leaf: 1 instruction, leaf
;   stack function @allocates: 3 instructions, leaf
;   stack function @ping: 3 instructions
;     subroutine @leaf.ping: 1 instruction, leaf
;   stack function @pong: 2 instructions
; group @second
;   widths: SIMD8, SIMD16
;   has: stack calls, nested calls, subroutines, recursion, indirect calls, incomplete call graph
;   kernel @second: 5 instructions
;   stack function @itself: 2 instructions
;   stack function @ping.second: 3 instructions
;     subroutine @leaf.ping.1: 1 instruction, leaf
;   stack function @pong.second: 2 instructions
; group @plain
;   widths: SIMD8, SIMD16, SIMD32
;   has: none
;   kernel @plain: 1 instruction, leaf
; group @Intel_Symbol_Table_Void_Program
;   widths: SIMD8, SIMD16, SIMD32
;   has: subroutines
;   kernel @Intel_Symbol_Table_Void_Program: 1 instruction, leaf
;   indirect function @pointed_to: 2 instructions
;     subroutine @leaf.pointed_to: 1 instruction, leaf
