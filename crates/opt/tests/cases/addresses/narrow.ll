; passes: lower-addresses,remove-dead-code
; Each shared operation is narrowed once, for both addresses.
define spir_kernel void @shared(ptr addrspace(1) %out, ptr addrspace(3) %p, i32 %i, i64 %j) {
  %wide = sext i32 %i to i64
  %x = xor i64 %wide, %j
  %y = mul i64 %x, %x
  %z = sub i64 %y, %y
  %small = icmp ult i32 %i, 4
  %index = select i1 %small, i64 %z, i64 %wide
  %a = getelementptr i32, ptr addrspace(3) %p, i64 %index
  store i32 %i, ptr addrspace(3) %a
  %b = getelementptr i8, ptr addrspace(3) %a, i64 %z
  %back = load i32, ptr addrspace(3) %b
  store i32 %back, ptr addrspace(1) %out
  ret void
}

; An offset of 2 to 4 GB is extended with zeros, in the constant space too.
define ptr addrspace(2) @forward(ptr addrspace(2) %p, i32 %i) {
  %index = lshr i32 %i, 1
  %a = getelementptr inbounds i32, ptr addrspace(2) %p, i32 %index
  ret ptr addrspace(2) %a
}

define ptr addrspace(2) @either_way_in_constants(ptr addrspace(2) %p, i32 %i) {
  %a = getelementptr inbounds i32, ptr addrspace(2) %p, i32 %i
  ret ptr addrspace(2) %a
}

; These three stay wide.
define ptr addrspace(1) @either_way(ptr addrspace(1) %p, i32 %i) {
  %a = getelementptr inbounds i32, ptr addrspace(1) %p, i32 %i
  ret ptr addrspace(1) %a
}

define ptr addrspace(1) @not_in_bounds(ptr addrspace(1) %p, i32 %i) {
  %index = lshr i32 %i, 1
  %a = getelementptr i32, ptr addrspace(1) %p, i32 %index
  ret ptr addrspace(1) %a
}

define ptr addrspace(1) @whole_uint(ptr addrspace(1) %p, i32 %i) {
  %index = zext i32 %i to i64
  %a = getelementptr inbounds i32, ptr addrspace(1) %p, i64 %index
  ret ptr addrspace(1) %a
}

; ---- expected ----
; define spir_kernel void @shared(ptr addrspace(1) %out, ptr addrspace(3) %p, i32 %i, i64 %j) {
;   %1 = trunc i64 %j to i32
;   %2 = xor i32 %i, %1
;   %3 = mul i32 %2, %2
;   %4 = sub i32 %3, %3
;   %small = icmp ult i32 %i, 4
;   %5 = select i1 %small, i32 %4, i32 %i
;   %6 = ptrtoint ptr addrspace(3) %p to i32
;   %7 = shl i32 %5, 2
;   %8 = add i32 %6, %7
;   %a = inttoptr i32 %8 to ptr addrspace(3)
;   store i32 %i, ptr addrspace(3) %a, align 4
;   %9 = add i32 %8, %4
;   %b = inttoptr i32 %9 to ptr addrspace(3)
;   %back = load i32, ptr addrspace(3) %b, align 4
;   store i32 %back, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_func ptr addrspace(2) @forward(ptr addrspace(2) %p, i32 %i) {
;   %index = lshr i32 %i, 1
;   %1 = ptrtoint ptr addrspace(2) %p to i64
;   %2 = shl i32 %index, 2
;   %3 = zext i32 %2 to i64
;   %4 = add i64 %1, %3
;   %a = inttoptr i64 %4 to ptr addrspace(2)
;   ret ptr addrspace(2) %a
; }
;
; define spir_func ptr addrspace(2) @either_way_in_constants(ptr addrspace(2) %p, i32 %i) {
;   %1 = ptrtoint ptr addrspace(2) %p to i64
;   %2 = shl i32 %i, 2
;   %3 = sext i32 %2 to i64
;   %4 = add i64 %1, %3
;   %a = inttoptr i64 %4 to ptr addrspace(2)
;   ret ptr addrspace(2) %a
; }
;
; define spir_func ptr addrspace(1) @either_way(ptr addrspace(1) %p, i32 %i) {
;   %1 = ptrtoint ptr addrspace(1) %p to i64
;   %2 = sext i32 %i to i64
;   %3 = shl i64 %2, 2
;   %4 = add i64 %1, %3
;   %a = inttoptr i64 %4 to ptr addrspace(1)
;   ret ptr addrspace(1) %a
; }
;
; define spir_func ptr addrspace(1) @not_in_bounds(ptr addrspace(1) %p, i32 %i) {
;   %index = lshr i32 %i, 1
;   %1 = ptrtoint ptr addrspace(1) %p to i64
;   %2 = sext i32 %index to i64
;   %3 = shl i64 %2, 2
;   %4 = add i64 %1, %3
;   %a = inttoptr i64 %4 to ptr addrspace(1)
;   ret ptr addrspace(1) %a
; }
;
; define spir_func ptr addrspace(1) @whole_uint(ptr addrspace(1) %p, i32 %i) {
;   %1 = ptrtoint ptr addrspace(1) %p to i64
;   %2 = zext i32 %i to i64
;   %3 = shl i64 %2, 2
;   %4 = add i64 %1, %3
;   %a = inttoptr i64 %4 to ptr addrspace(1)
;   ret ptr addrspace(1) %a
; }
