; passes: simplify
; A rotation, a division, a minimum, a needless mask, and 64-bit arithmetic that fits in 32 bits.
define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %x = load i32, ptr addrspace(1) %p
  %left = shl i32 %x, 5
  %right = lshr i32 %x, 27
  %rotated = or i32 %right, %left
  %tenth = udiv i32 %rotated, 10
  %less = icmp sle i32 %tenth, 99
  %least = select i1 %less, i32 %tenth, i32 99
  %masked = and i32 %least, 255
  %wide = zext i32 %masked to i64
  %scaled = mul i64 %wide, 12
  %inside = icmp slt i64 %scaled, 1000
  %narrow = trunc i64 %scaled to i32
  %result = select i1 %inside, i32 %narrow, i32 %n
  store i32 %result, ptr addrspace(1) %p
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %x = load i32, ptr addrspace(1) %p, align 4
;   %rotated = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 5)
;   %0 = call i32 @xebec.umul_high.i32(i32 %rotated, i32 -858993459)
;   %tenth = lshr i32 %0, 3
;   %least = call i32 @llvm.smin.i32(i32 %tenth, i32 99)
;   %narrow = mul i32 %least, 12
;   %inside = icmp slt i32 %narrow, 1000
;   %result = select i1 %inside, i32 %narrow, i32 %n
;   store i32 %result, ptr addrspace(1) %p, align 4
;   ret void
; }
