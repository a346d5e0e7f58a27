; passes: default
; calls: subroutine
; A subroutine is passed the local id that its own subroutine needs, and a long as two dwords.
declare i64 @_Z12get_local_idj(i32)

define i64 @inner(i64 %x) noinline {
  %id = call i64 @_Z12get_local_idj(i32 0)
  %r = xor i64 %x, %id
  ret i64 %r
}

define i1 @outer(i64 %x) noinline {
  %y = call i64 @inner(i64 %x)
  %r = icmp eq i64 %y, 0
  ret i1 %r
}

define spir_kernel void @k(ptr addrspace(1) %out, i64 %x) {
  %flag = call i1 @outer(i64 %x)
  %word = zext i1 %flag to i32
  store i32 %word, ptr addrspace(1) %out
  ret void
}

; ---- expected ----
; define spir_func <2 x i32> @inner(i32 %0, i32 %1, i32 %2) noinline "xebec-subroutine" "xebec-convention"="(8)(4)->(8)" {
;   %4 = xor i32 %0, %2
;   %5 = call <2 x i32> @xebec.build.v2i32(i32 %4, i32 %1)
;   ret <2 x i32> %5
; }
;
; define spir_func i32 @outer(i32 %0, i32 %1, i32 %2) noinline "xebec-subroutine" "xebec-convention"="(8)(4)->(1)" {
;   %4 = call spir_func <2 x i32> @inner(i32 %0, i32 %1, i32 %2)
;   %5 = extractelement <2 x i32> %4, i32 0
;   %6 = extractelement <2 x i32> %4, i32 1
;   %7 = or i32 %5, %6
;   %8 = icmp eq i32 %7, 0
;   %9 = zext i1 %8 to i32
;   ret i32 %9
; }
;
; define spir_kernel void @k(ptr addrspace(1) %out, i64 %x) {
;   %1 = call i32 @xebec.argument.1.offset0.i32()
;   %2 = call i32 @xebec.argument.1.offset4.i32()
;   %3 = call i32 @xebec.local_id.x()
;   %4 = call spir_func i32 @outer(i32 %1, i32 %2, i32 %3)
;   %word = and i32 %4, 1
;   call void @xebec.store.buffer0.align4.i32(i32 %word, i32 0)
;   ret void
; }
