; passes: fix-address-space-casts
; The integer has a second user, and stays for it.
define spir_kernel void @through_an_integer(ptr addrspace(1) %out) {
  %bits = ptrtoint ptr addrspace(1) %out to i64
  %same = inttoptr i64 %bits to ptr addrspace(1)
  %again = ptrtoint ptr addrspace(1) %same to i64
  %constant = inttoptr i64 %again to ptr addrspace(2)
  %word = load i64, ptr addrspace(2) %constant, align 8
  %low = and i64 %bits, 3
  %sum = add i64 %word, %low
  %generic = inttoptr i64 %bits to ptr addrspace(4)
  %next = getelementptr i64, ptr addrspace(4) %generic, i64 1
  store i64 %sum, ptr addrspace(4) %next, align 8
  ret void
}

; The cast gives the pointer the tag that the integer lacks.
define ptr addrspace(4) @gains_its_tag(ptr addrspace(3) %local) {
  %bits = ptrtoint ptr addrspace(3) %local to i64
  %generic = inttoptr i64 %bits to ptr addrspace(4)
  ret ptr addrspace(4) %generic
}

define <2 x ptr addrspace(4)> @vector(<2 x ptr addrspace(1)> %pointers) {
  %bits = ptrtoint <2 x ptr addrspace(1)> %pointers to <2 x i64>
  %generic = inttoptr <2 x i64> %bits to <2 x ptr addrspace(4)>
  ret <2 x ptr addrspace(4)> %generic
}

; Half an address, and an address that was computed with, are not the pointer.
define void @not_the_same_pointer(ptr addrspace(1) %p, i64 %distance) {
  %half = ptrtoint ptr addrspace(1) %p to i32
  %cut = inttoptr i32 %half to ptr addrspace(1)
  store i8 1, ptr addrspace(1) %cut, align 1
  %bits = ptrtoint ptr addrspace(1) %p to i64
  %sum = add i64 %bits, %distance
  %elsewhere = inttoptr i64 %sum to ptr addrspace(1)
  store i8 2, ptr addrspace(1) %elsewhere, align 1
  ret void
}

; The private select has a second user, and stays for it.
define ptr addrspace(4) @select_through_private(ptr addrspace(4) %any, ptr addrspace(3) %local, i1 %which, ptr %seen) {
  %first = addrspacecast ptr addrspace(4) %any to ptr
  %second = addrspacecast ptr addrspace(3) %local to ptr
  %chosen = select i1 %which, ptr %first, ptr %second
  store ptr %chosen, ptr %seen, align 8
  %generic = addrspacecast ptr %chosen to ptr addrspace(4)
  ret ptr addrspace(4) %generic
}

define ptr addrspace(4) @one_side_is_private(ptr %own, ptr addrspace(1) %global, i1 %which) {
  %second = addrspacecast ptr addrspace(1) %global to ptr
  %chosen = select i1 %which, ptr %own, ptr %second
  %generic = addrspacecast ptr %chosen to ptr addrspace(4)
  ret ptr addrspace(4) %generic
}

; As after `to_private`, which is known to give a private pointer.
define void @truly_private(ptr addrspace(4) %any) {
  %is = call i1 @xebec.in_space.private(ptr addrspace(4) %any)
  %own = addrspacecast ptr addrspace(4) %any to ptr
  %chosen = select i1 %is, ptr %own, ptr null
  %generic = addrspacecast ptr %chosen to ptr addrspace(4)
  store i32 1, ptr addrspace(4) %generic, align 4
  ret void
}

define spir_kernel void @inferred_round_a_loop(ptr addrspace(1) %out, ptr addrspace(3) %local, i32 %n) {
entry:
  %start = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  %end = getelementptr i32, ptr addrspace(4) %start, i32 %n
  br label %loop
loop:
  %p = phi ptr addrspace(4) [ %start, %entry ], [ %next, %loop ]
  store volatile i32 %n, ptr addrspace(4) %p, align 4
  %next = getelementptr i32, ptr addrspace(4) %p, i32 1
  %more = icmp ult ptr addrspace(4) %p, %end
  br i1 %more, label %loop, label %done
done:
  %is_global = call i1 @xebec.in_space.global(ptr addrspace(4) %p)
  %back = addrspacecast ptr addrspace(4) %p to ptr addrspace(3)
  %last = load i32, ptr addrspace(3) %back, align 4
  %result = select i1 %is_global, i32 -1, i32 %last
  store i32 %result, ptr addrspace(1) %out, align 4
  ret void
}

; ---- expected ----
; define spir_kernel void @through_an_integer(ptr addrspace(1) %out) {
;   %bits = ptrtoint ptr addrspace(1) %out to i64
;   %1 = addrspacecast ptr addrspace(1) %out to ptr addrspace(2)
;   %word = load i64, ptr addrspace(2) %1, align 8
;   %low = and i64 %bits, 3
;   %sum = add i64 %word, %low
;   %2 = getelementptr [8 x i8], ptr addrspace(1) %out, i64 1
;   store i64 %sum, ptr addrspace(1) %2, align 8
;   ret void
; }
;
; define spir_func ptr addrspace(4) @gains_its_tag(ptr addrspace(3) %local) {
;   %1 = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
;   ret ptr addrspace(4) %1
; }
;
; define spir_func <2 x ptr addrspace(4)> @vector(<2 x ptr addrspace(1)> %pointers) {
;   %1 = addrspacecast <2 x ptr addrspace(1)> %pointers to <2 x ptr addrspace(4)>
;   ret <2 x ptr addrspace(4)> %1
; }
;
; define spir_func void @not_the_same_pointer(ptr addrspace(1) %p, i64 %distance) {
;   %half = ptrtoint ptr addrspace(1) %p to i32
;   %cut = inttoptr i32 %half to ptr addrspace(1)
;   store i8 1, ptr addrspace(1) %cut, align 1
;   %bits = ptrtoint ptr addrspace(1) %p to i64
;   %sum = add i64 %bits, %distance
;   %elsewhere = inttoptr i64 %sum to ptr addrspace(1)
;   store i8 2, ptr addrspace(1) %elsewhere, align 1
;   ret void
; }
;
; define spir_func ptr addrspace(4) @select_through_private(ptr addrspace(4) %any, ptr addrspace(3) %local, i1 %which, ptr %seen) {
;   %first = addrspacecast ptr addrspace(4) %any to ptr
;   %second = addrspacecast ptr addrspace(3) %local to ptr
;   %chosen = select i1 %which, ptr %first, ptr %second
;   store ptr %chosen, ptr %seen, align 8
;   %1 = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
;   %2 = select i1 %which, ptr addrspace(4) %any, ptr addrspace(4) %1
;   ret ptr addrspace(4) %2
; }
;
; define spir_func ptr addrspace(4) @one_side_is_private(ptr %own, ptr addrspace(1) %global, i1 %which) {
;   %1 = addrspacecast ptr %own to ptr addrspace(4)
;   %2 = addrspacecast ptr addrspace(1) %global to ptr addrspace(4)
;   %3 = select i1 %which, ptr addrspace(4) %1, ptr addrspace(4) %2
;   ret ptr addrspace(4) %3
; }
;
; define spir_func void @truly_private(ptr addrspace(4) %any) {
;   %is = call i1 @xebec.in_space.private(ptr addrspace(4) %any)
;   %own = addrspacecast ptr addrspace(4) %any to ptr
;   %chosen = select i1 %is, ptr %own, ptr null
;   store i32 1, ptr %chosen, align 4
;   ret void
; }
;
; define spir_kernel void @inferred_round_a_loop(ptr addrspace(1) %out, ptr addrspace(3) %local, i32 %n) {
; entry:
;   %0 = getelementptr [4 x i8], ptr addrspace(3) %local, i32 %n
;   br label %loop
;
; loop:
;   %1 = phi ptr addrspace(3) [ %local, %entry ], [ %2, %loop ]
;   store volatile i32 %n, ptr addrspace(3) %1, align 4
;   %2 = getelementptr [4 x i8], ptr addrspace(3) %1, i32 1
;   %more = icmp ult ptr addrspace(3) %1, %0
;   br i1 %more, label %loop, label %done
;
; done:
;   %last = load i32, ptr addrspace(3) %1, align 4
;   %result = select i1 false, i32 -1, i32 %last
;   store i32 %result, ptr addrspace(1) %out, align 4
;   ret void
; }
