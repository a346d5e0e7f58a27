; print: uniformity
declare i64 @_Z12get_local_idj(i32)

; A phi varies where lanes meet, but not where a uniform branch joins under a divergent one.
define spir_kernel void @joins(ptr addrspace(1) %in, i1 %flag) {
entry:
  %id = call i64 @_Z12get_local_idj(i32 0)
  %odd = trunc i64 %id to i1
  br i1 %odd, label %inner, label %outer_join
inner:
  %loaded = load i32, ptr addrspace(1) %in
  br i1 %flag, label %side, label %inner_join
side:
  br label %inner_join
inner_join:
  %same = phi i32 [ 1, %inner ], [ %loaded, %side ]
  br label %outer_join
outer_join:
  %mixed = phi i32 [ 0, %entry ], [ %same, %inner_join ]
  ret void
}

; The exit's own condition is uniform, but only some lanes get to it. The counter stays uniform behind its phi.
define spir_kernel void @closed(ptr addrspace(1) %out) {
entry:
  %id = call i64 @_Z12get_local_idj(i32 0)
  br label %header
header:
  %counter = phi i64 [ 0, %entry ], [ %next, %latch ]
  %is_mine = icmp uge i64 %counter, %id
  br i1 %is_mine, label %test, label %latch
test:
  %is_odd = trunc i64 %counter to i1
  br i1 %is_odd, label %exit, label %latch
latch:
  %next = add i64 %counter, 1
  br label %header
exit:
  %last = phi i64 [ %counter, %test ]
  store i64 %last, ptr addrspace(1) %out
  ret void
}

; Without that phi, the counter itself must vary.
define spir_kernel void @open(ptr addrspace(1) %out) {
entry:
  %id = call i64 @_Z12get_local_idj(i32 0)
  br label %loop
loop:
  %counter = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %counter, 1
  %again = icmp ult i64 %counter, %id
  br i1 %again, label %loop, label %exit
exit:
  store i64 %counter, ptr addrspace(1) %out
  ret void
}

; Lanes that take different back edges meet at the header.
define spir_kernel void @two_latches() {
entry:
  %id = call i64 @_Z12get_local_idj(i32 0)
  %odd = trunc i64 %id to i1
  br label %header
header:
  %step = phi i32 [ 0, %entry ], [ 1, %left ], [ 2, %right ]
  br i1 %odd, label %left, label %right
left:
  br label %header
right:
  br label %header
}

define spir_kernel void @memory(ptr addrspace(1) %shared) {
entry:
  %own = alloca i32
  %private = load i32, ptr %own
  %global = load i32, ptr addrspace(1) %shared
  %ticket = atomicrmw add ptr addrspace(1) %shared, i32 1 monotonic
  ret void
}

; ---- expected ----
; @joins:
; entry: all lanes, divergent branch
;   %id: varying
;   %odd: varying
; inner: some lanes
;   %loaded: uniform
; side: some lanes
; inner_join: some lanes
;   %same: uniform
; outer_join: all lanes
;   %mixed: varying
; @closed:
; entry: all lanes
;   %id: varying
; header: some lanes, divergent branch
;   %counter: uniform
;   %is_mine: varying
; test: some lanes
;   %is_odd: uniform
; latch: some lanes
;   %next: uniform
; exit: all lanes
;   %last: varying
; @open:
; entry: all lanes
;   %id: varying
; loop: some lanes, divergent branch
;   %counter: varying
;   %next: varying
;   %again: varying
; exit: all lanes
; @two_latches:
; entry: all lanes
;   %id: varying
;   %odd: varying
; header: all lanes, divergent branch
;   %step: varying
; left: some lanes
; right: some lanes
; @memory:
; entry: all lanes
;   %own: uniform
;   %private: varying
;   %global: uniform
;   %ticket: varying
