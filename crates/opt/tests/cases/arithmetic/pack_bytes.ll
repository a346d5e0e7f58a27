; passes: pack-bytes

; A byte of each of four values.
define spir_kernel void @masks(ptr addrspace(1) %p, i32 %n) {
entry:
  %x = load i32, ptr addrspace(1) %p
  %y = mul i32 %x, 77
  %z = mul i32 %y, 77
  %w = mul i32 %z, 77
  %a = and i32 %x, 255
  %b = and i32 %y, 255
  %c = and i32 %z, 255
  %s1 = shl i32 %b, 8
  %s2 = shl i32 %c, 16
  %s3 = shl i32 %w, 24
  %o1 = or i32 %a, %s1
  %o2 = or i32 %s3, %s2
  %r = or i32 %o1, %o2
  store i32 %r, ptr addrspace(1) %p
  ret void
}

; Known bits stand in for masks, and a field can be constant.
define spir_kernel void @known_bits(ptr addrspace(1) %p, i32 %n) {
entry:
  %x = load i32, ptr addrspace(1) %p
  %y = mul i32 %x, 77
  %z = mul i32 %y, 77
  %w = mul i32 %z, 77
  %a = lshr i32 %x, 24
  %b = call i32 @llvm.umin.i32(i32 %y, i32 255)
  %c = and i32 %z, 15
  %s1 = shl i32 %b, 8
  %s2 = shl i32 %c, 16
  %s3 = shl i32 %w, 24
  %o1 = or i32 %a, %s1
  %o2 = or i32 %s3, %s2
  %o3 = or i32 %o1, %o2
  %r = or i32 %o3, 255
  store i32 %r, ptr addrspace(1) %p
  ret void
}

; The second field has nine bits, so this stays.
define spir_kernel void @overlap(ptr addrspace(1) %p, i32 %n) {
entry:
  %x = load i32, ptr addrspace(1) %p
  %y = mul i32 %x, 77
  %z = mul i32 %y, 77
  %w = mul i32 %z, 77
  %a = and i32 %x, 255
  %b = and i32 %y, 511
  %c = and i32 %z, 255
  %s1 = shl i32 %b, 8
  %s2 = shl i32 %c, 16
  %s3 = shl i32 %w, 24
  %o1 = or i32 %a, %s1
  %o2 = or i32 %s3, %s2
  %r = or i32 %o1, %o2
  store i32 %r, ptr addrspace(1) %p
  ret void
}

; Two halves.
define spir_kernel void @halves(ptr addrspace(1) %p, i32 %n) {
entry:
  %x = load i32, ptr addrspace(1) %p
  %y = mul i32 %x, 77
  %z = mul i32 %y, 77
  %w = mul i32 %z, 77
  %a = and i32 %x, 65535
  %b = shl i32 %y, 16
  %r = or i32 %b, %a
  store i32 %r, ptr addrspace(1) %p
  ret void
}

; Four moves would be longer than this, so it stays.
define spir_kernel void @funnel(ptr addrspace(1) %p, i32 %n) {
entry:
  %x = load i32, ptr addrspace(1) %p
  %y = mul i32 %x, 77
  %z = mul i32 %y, 77
  %w = mul i32 %z, 77
  %a = lshr i32 %x, 8
  %b = shl i32 %y, 24
  %r = or i32 %b, %a
  store i32 %r, ptr addrspace(1) %p
  ret void
}

declare i32 @llvm.umin.i32(i32, i32)

; ---- expected ----
; define spir_kernel void @masks(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %x = load i32, ptr addrspace(1) %p, align 4
;   %y = mul i32 %x, 77
;   %z = mul i32 %y, 77
;   %w = mul i32 %z, 77
;   %0 = trunc i32 %x to i8
;   %1 = trunc i32 %y to i8
;   %2 = trunc i32 %z to i8
;   %3 = trunc i32 %w to i8
;   %4 = call <4 x i8> @xebec.build.v4i8(i8 %0, i8 %1, i8 %2, i8 %3)
;   %r = bitcast <4 x i8> %4 to i32
;   store i32 %r, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @known_bits(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %x = load i32, ptr addrspace(1) %p, align 4
;   %y = mul i32 %x, 77
;   %z = mul i32 %y, 77
;   %w = mul i32 %z, 77
;   %b = call i32 @llvm.umin.i32(i32 %y, i32 255)
;   %c = and i32 %z, 15
;   %0 = trunc i32 %b to i8
;   %1 = trunc i32 %c to i8
;   %2 = trunc i32 %w to i8
;   %3 = call <4 x i8> @xebec.build.v4i8(i8 -1, i8 %0, i8 %1, i8 %2)
;   %r = bitcast <4 x i8> %3 to i32
;   store i32 %r, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @overlap(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %x = load i32, ptr addrspace(1) %p, align 4
;   %y = mul i32 %x, 77
;   %z = mul i32 %y, 77
;   %w = mul i32 %z, 77
;   %a = and i32 %x, 255
;   %b = and i32 %y, 511
;   %c = and i32 %z, 255
;   %s1 = shl i32 %b, 8
;   %s2 = shl i32 %c, 16
;   %s3 = shl i32 %w, 24
;   %o1 = or i32 %a, %s1
;   %o2 = or i32 %s3, %s2
;   %r = or i32 %o1, %o2
;   store i32 %r, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @halves(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %x = load i32, ptr addrspace(1) %p, align 4
;   %y = mul i32 %x, 77
;   %0 = trunc i32 %x to i16
;   %1 = trunc i32 %y to i16
;   %2 = call <2 x i16> @xebec.build.v2i16(i16 %0, i16 %1)
;   %r = bitcast <2 x i16> %2 to i32
;   store i32 %r, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @funnel(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %x = load i32, ptr addrspace(1) %p, align 4
;   %y = mul i32 %x, 77
;   %z = mul i32 %y, 77
;   %w = mul i32 %z, 77
;   %a = lshr i32 %x, 8
;   %b = shl i32 %y, 24
;   %r = or i32 %b, %a
;   store i32 %r, ptr addrspace(1) %p, align 4
;   ret void
; }
