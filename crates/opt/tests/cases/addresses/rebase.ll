; passes: rebase-addresses
; A constant comes first, then one value, then an expression.
define spir_kernel void @choices(ptr addrspace(1) %p, i64 %i, i64 %w, i64 %h) {
  %a = getelementptr inbounds i32, ptr addrspace(1) %p, i64 %i
  store i32 1, ptr addrspace(1) %a
  %below = add i64 %i, %w
  %b = getelementptr inbounds i32, ptr addrspace(1) %p, i64 %below
  store i32 2, ptr addrspace(1) %b
  %right = add i64 %w, 3
  %corner = add i64 %right, %i
  %c = getelementptr inbounds i32, ptr addrspace(1) %p, i64 %corner
  store i32 3, ptr addrspace(1) %c
  %start = add i64 %i, 20
  %far = sub i64 %start, %h
  %d = getelementptr inbounds i32, ptr addrspace(1) %p, i64 %far
  store i32 4, ptr addrspace(1) %d
  ret void
}

; Equal pointer types, different element sizes: only `%c` is a constant away from `%a`.
define spir_kernel void @sizes(ptr addrspace(1) %p, i64 %i) {
  %a = getelementptr i32, ptr addrspace(1) %p, i64 %i
  store i32 1, ptr addrspace(1) %a
  %next = add i64 %i, 1
  %b = getelementptr i64, ptr addrspace(1) %p, i64 %next
  store i64 2, ptr addrspace(1) %b
  %twice = shl i64 %next, 1
  %c = getelementptr i16, ptr addrspace(1) %p, i64 %twice
  store i16 3, ptr addrspace(1) %c
  ret void
}

; `%x` is 255 when `%n` is 0, and the next index is then 0.
define spir_kernel void @wraps(ptr addrspace(1) %p, i8 %n) {
  %x = xor i8 %n, -1
  %i = zext i8 %x to i64
  %a = getelementptr i8, ptr addrspace(1) %p, i64 %i
  store i8 1, ptr addrspace(1) %a
  %y = add nsw i8 %x, 1
  %j = zext i8 %y to i64
  %b = getelementptr i8, ptr addrspace(1) %p, i64 %j
  store i8 2, ptr addrspace(1) %b
  ret void
}

; `%right` cannot start from `%left`, which does not dominate it. `%last` starts from `%first`.
define spir_kernel void @blocks(ptr addrspace(1) %p, i64 %i, i64 %j) {
entry:
  %first = getelementptr i32, ptr addrspace(1) %p, i64 %i
  store i32 1, ptr addrspace(1) %first
  %next = add i64 %j, 1
  %small = icmp ult i64 %i, 3
  br i1 %small, label %then, label %else
then:
  %left = getelementptr i32, ptr addrspace(1) %p, i64 %j
  store i32 2, ptr addrspace(1) %left
  br label %end
else:
  %right = getelementptr i32, ptr addrspace(1) %p, i64 %next
  store i32 3, ptr addrspace(1) %right
  br label %end
end:
  %later = add i64 %i, 9
  %last = getelementptr i32, ptr addrspace(1) %p, i64 %later
  store i32 4, ptr addrspace(1) %last
  ret void
}

; When `%n` is 0, `%a` is poison but is not used. `%b` must not come from it.
define spir_kernel void @guarded(ptr addrspace(1) %p, i8 %n) {
entry:
  %x = xor i8 %n, 127
  %y = add nsw i8 %x, 1
  %a = getelementptr inbounds i8, ptr addrspace(1) %p, i8 %y
  %b = getelementptr inbounds i8, ptr addrspace(1) %p, i8 %x
  store i8 1, ptr addrspace(1) %b
  %is_last = icmp eq i8 %n, 0
  br i1 %is_last, label %end, label %then
then:
  store i8 2, ptr addrspace(1) %a
  br label %end
end:
  ret void
}

; ---- expected ----
; define spir_kernel void @choices(ptr addrspace(1) %p, i64 %i, i64 %w, i64 %h) {
;   %a = getelementptr inbounds [4 x i8], ptr addrspace(1) %p, i64 %i
;   store i32 1, ptr addrspace(1) %a, align 4
;   %b = getelementptr inbounds [4 x i8], ptr addrspace(1) %a, i64 %w
;   store i32 2, ptr addrspace(1) %b, align 4
;   %c = getelementptr inbounds [4 x i8], ptr addrspace(1) %b, i64 3
;   store i32 3, ptr addrspace(1) %c, align 4
;   %1 = sub i64 20, %h
;   %d = getelementptr inbounds [4 x i8], ptr addrspace(1) %a, i64 %1
;   store i32 4, ptr addrspace(1) %d, align 4
;   ret void
; }
;
; define spir_kernel void @sizes(ptr addrspace(1) %p, i64 %i) {
;   %a = getelementptr [4 x i8], ptr addrspace(1) %p, i64 %i
;   store i32 1, ptr addrspace(1) %a, align 4
;   %next = add i64 %i, 1
;   %b = getelementptr [8 x i8], ptr addrspace(1) %p, i64 %next
;   store i64 2, ptr addrspace(1) %b, align 8
;   %c = getelementptr [2 x i8], ptr addrspace(1) %a, i64 2
;   store i16 3, ptr addrspace(1) %c, align 2
;   ret void
; }
;
; define spir_kernel void @wraps(ptr addrspace(1) %p, i8 %n) {
;   %x = xor i8 %n, -1
;   %i = zext i8 %x to i64
;   %a = getelementptr i8, ptr addrspace(1) %p, i64 %i
;   store i8 1, ptr addrspace(1) %a, align 1
;   %y = add nsw i8 %x, 1
;   %j = zext i8 %y to i64
;   %b = getelementptr i8, ptr addrspace(1) %p, i64 %j
;   store i8 2, ptr addrspace(1) %b, align 1
;   ret void
; }
;
; define spir_kernel void @blocks(ptr addrspace(1) %p, i64 %i, i64 %j) {
; entry:
;   %first = getelementptr [4 x i8], ptr addrspace(1) %p, i64 %i
;   store i32 1, ptr addrspace(1) %first, align 4
;   %next = add i64 %j, 1
;   %small = icmp ult i64 %i, 3
;   br i1 %small, label %then, label %else
;
; then:
;   %left = getelementptr [4 x i8], ptr addrspace(1) %p, i64 %j
;   store i32 2, ptr addrspace(1) %left, align 4
;   br label %end
;
; else:
;   %right = getelementptr [4 x i8], ptr addrspace(1) %p, i64 %next
;   store i32 3, ptr addrspace(1) %right, align 4
;   br label %end
;
; end:
;   %last = getelementptr [4 x i8], ptr addrspace(1) %first, i64 9
;   store i32 4, ptr addrspace(1) %last, align 4
;   ret void
; }
;
; define spir_kernel void @guarded(ptr addrspace(1) %p, i8 %n) {
; entry:
;   %x = xor i8 %n, 127
;   %y = add nsw i8 %x, 1
;   %a = getelementptr inbounds i8, ptr addrspace(1) %p, i8 %y
;   %b = getelementptr inbounds i8, ptr addrspace(1) %p, i8 %x
;   store i8 1, ptr addrspace(1) %b, align 1
;   %is_last = icmp eq i8 %n, 0
;   br i1 %is_last, label %end, label %then
;
; then:
;   store i8 2, ptr addrspace(1) %a, align 1
;   br label %end
;
; end:
;   ret void
; }
