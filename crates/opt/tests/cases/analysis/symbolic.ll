; print: symbolic
%pair = type { i16, [3 x i32] }

define void @addresses(ptr addrspace(1) %p, i64 %i, i64 %j) {
  %row = getelementptr %pair, ptr addrspace(1) %p, i64 %i
  %field = getelementptr i8, ptr addrspace(1) %row, i64 4
  %tripled = mul i64 3, %j
  %back = sub i64 %tripled, %i
  %element = getelementptr i32, ptr addrspace(1) %field, i64 %back
  %generic = addrspacecast ptr addrspace(1) %element to ptr addrspace(4)
  %bits = ptrtoint ptr addrspace(4) %generic to i64
  %moved = add i64 %bits, -12
  %again = inttoptr i64 %moved to ptr addrspace(1)
  ret void
}

; An extension distributes only with its own flag, and a sum wraps at its own width.
define void @extensions(i32 %a, i8 %b) {
  %signed = add nsw i32 %a, 1
  %unsigned = add nuw i32 %a, 1
  %sext_nsw = sext i32 %signed to i64
  %sext_nuw = sext i32 %unsigned to i64
  %zext_nsw = zext i32 %signed to i64
  %zext_nuw = zext i32 %unsigned to i64
  %half = mul i8 %b, 128
  %gone = add i8 %half, %half
  %wide = zext i8 %gone to i32
  ret void
}

define void @bits(i32 %a, i32 %b) {
  %high = shl i32 %a, 4
  %low = and i32 %b, 15
  %apart = or i32 %high, %low
  %more = and i32 %b, 31
  %overlapping = or i32 %high, %more
  %odd = or i32 %high, 1
  ret void
}

; ---- expected ----
; @addresses:
;   %row = 0 + %p + 16 * %i
;   %field = 4 + %p + 16 * %i
;   %tripled = 0 + 3 * %j
;   %back = 0 - %i + 3 * %j
;   %element = 4 + %p + 12 * %i + 12 * %j
;   %generic = 4 + %p + 12 * %i + 12 * %j
;   %bits = 4 + %p + 12 * %i + 12 * %j
;   %moved = -8 + %p + 12 * %i + 12 * %j
;   %again = -8 + %p + 12 * %i + 12 * %j
; @extensions:
;   %signed = 1 + %a
;   %unsigned = 1 + %a
;   %sext_nsw = 1 + sext(%a)
;   %sext_nuw = 0 + sext(%unsigned)
;   %zext_nsw = 0 + zext(%signed)
;   %zext_nuw = 1 + zext(%a)
;   %half = 0 - 128 * %b
;   %gone = 0
;   %wide = 0 + zext(%gone)
; @bits:
;   %high = 0 + 16 * %a
;   %apart = 0 + %low + 16 * %a
;   %odd = 1 + 16 * %a
