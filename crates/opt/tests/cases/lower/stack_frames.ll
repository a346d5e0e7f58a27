; passes: default
; calls: stack
; A variable that needs more than 16 bytes of alignment is found by rounding up inside the frame.
define void @fill(ptr %p) noinline {
  store i32 1, ptr %p
  ret void
}

define spir_kernel void @k() {
  %aligned = alloca i32, align 64
  call void @fill(ptr %aligned)
  ret void
}

; ---- expected ----
; define spir_func void @fill(i32 %0, i32 %1) noinline "visaStackCall" "xebec-convention"="(8)->()" {
;   call void @xebec.store.flat.align4.i32(i32 1, i32 %0, i32 %1)
;   ret void
; }
;
; define spir_kernel void @k() !xebec.memory !{i32 0, i32 52} {
;   %1 = call i32 @xebec.stack_frame.low()
;   %2 = call i32 @xebec.stack_frame.high()
;   %3 = add i32 %1, 63
;   %4 = icmp ult i32 %3, 63
;   %5 = zext i1 %4 to i32
;   %6 = add i32 %2, %5
;   %7 = and i32 %3, -64
;   call spir_func void @fill(i32 %7, i32 %6)
;   ret void
; }
