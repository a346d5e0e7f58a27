; passes: pack-bytes
; A sign and seven low bits are a truncation only of what fits in a signed byte: `%u` and `%t`, but not `%y` or `%v`.

; The last field is assembled in its place.
define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %x = load i32, ptr addrspace(1) %p
  %y = mul i32 %x, 77
  %z = mul i32 %y, 77
  %w = mul i32 %z, 77
  %l = call i32 @llvm.smax.i32(i32 %x, i32 -128)
  %u = call i32 @llvm.smin.i32(i32 %l, i32 127)
  %v = ashr i32 %z, 23
  %t = ashr i32 %w, 24
  %a1 = and i32 %u, 127
  %a2 = lshr i32 %u, 24
  %a3 = and i32 %a2, 128
  %a = or i32 %a3, %a1
  %b1 = and i32 %y, 127
  %b2 = lshr i32 %y, 24
  %b3 = and i32 %b2, 128
  %b = or i32 %b3, %b1
  %c1 = and i32 %v, 127
  %c2 = lshr i32 %v, 24
  %c3 = and i32 %c2, 128
  %c = or i32 %c3, %c1
  %d1 = shl i32 %t, 24
  %d2 = and i32 %d1, 2130706432
  %d3 = and i32 %t, -2147483648
  %s3 = or i32 %d2, %d3
  %s1 = shl i32 %b, 8
  %s2 = shl i32 %c, 16
  %o1 = or i32 %a, %s1
  %o2 = or i32 %s3, %s2
  %r = or i32 %o1, %o2
  store i32 %r, ptr addrspace(1) %p
  ret void
}

declare i32 @llvm.smin.i32(i32, i32)
declare i32 @llvm.smax.i32(i32, i32)

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %x = load i32, ptr addrspace(1) %p, align 4
;   %y = mul i32 %x, 77
;   %z = mul i32 %y, 77
;   %w = mul i32 %z, 77
;   %l = call i32 @llvm.smax.i32(i32 %x, i32 -128)
;   %u = call i32 @llvm.smin.i32(i32 %l, i32 127)
;   %v = ashr i32 %z, 23
;   %b1 = and i32 %y, 127
;   %b2 = lshr i32 %y, 24
;   %b3 = and i32 %b2, 128
;   %b = or i32 %b3, %b1
;   %c1 = and i32 %v, 127
;   %c2 = lshr i32 %v, 24
;   %c3 = and i32 %c2, 128
;   %c = or i32 %c3, %c1
;   %0 = trunc i32 %u to i8
;   %1 = trunc i32 %b to i8
;   %2 = trunc i32 %c to i8
;   %3 = lshr i32 %w, 24
;   %4 = trunc i32 %3 to i8
;   %5 = call <4 x i8> @xebec.build.v4i8(i8 %0, i8 %1, i8 %2, i8 %4)
;   %r = bitcast <4 x i8> %5 to i32
;   store i32 %r, ptr addrspace(1) %p, align 4
;   ret void
; }
