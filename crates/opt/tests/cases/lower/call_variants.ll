; passes: default
; calls: subroutine
; `mark` finds its variable at another offset in the second kernel, so it gets a second variant.
@wide = addrspace(3) global i32 undef, align 16
@narrow = addrspace(3) global i32 undef, align 4

define void @mark() noinline {
  store volatile i32 1, ptr addrspace(3) @narrow
  ret void
}

define void @other() noinline {
  store volatile i32 2, ptr addrspace(3) @wide
  ret void
}

define spir_kernel void @one() {
  call void @mark()
  ret void
}

define spir_kernel void @both() {
  call void @mark()
  call void @other()
  ret void
}

; ---- expected ----
; define spir_func void @mark() noinline "xebec-subroutine" "xebec-convention"="->()" {
;   call void @xebec.store.local.align4.volatile.i32(i32 1, i32 0)
;   ret void
; }
;
; define spir_func void @other() noinline "xebec-subroutine" "xebec-convention"="->()" {
;   call void @xebec.store.local.align4.volatile.i32(i32 2, i32 0)
;   ret void
; }
;
; define spir_kernel void @one() !xebec.memory !{i32 4, i32 0} {
;   call spir_func void @mark()
;   ret void
; }
;
; define spir_kernel void @both() !xebec.memory !{i32 8, i32 0} {
;   call spir_func void @mark.variant1()
;   call spir_func void @other()
;   ret void
; }
;
; define spir_func void @mark.variant1() noinline "xebec-subroutine" "xebec-convention"="->()" {
;   call void @xebec.store.local.align4.volatile.i32(i32 1, i32 4)
;   ret void
; }
