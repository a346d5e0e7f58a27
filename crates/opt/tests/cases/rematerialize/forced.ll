; passes: rematerialize
; registers: 1

; A phi of one computation becomes that computation. One whose sides differ, if only by a promise, stays.
define spir_kernel void @phis(ptr addrspace(1) %p, i32 %n) {
entry:
  %odd = trunc i32 %n to i1
  br i1 %odd, label %left, label %right
left:
  %l = add i32 %n, 2
  %l.promise = add nuw i32 %n, 3
  %l.other = add i32 %n, 4
  br label %join
right:
  %r = add i32 %n, 2
  %r.promise = add i32 %n, 3
  %r.other = add i32 %n, 5
  br label %join
join:
  %same = phi i32 [ %l, %left ], [ %r, %right ]
  %promise = phi i32 [ %l.promise, %left ], [ %r.promise, %right ]
  %other = phi i32 [ %l.other, %left ], [ %r.other, %right ]
  %a = getelementptr i32, ptr addrspace(1) %p, i32 %same
  store i32 1, ptr addrspace(1) %a
  %b = getelementptr i32, ptr addrspace(1) %p, i32 %promise
  store i32 2, ptr addrspace(1) %b
  %c = getelementptr i32, ptr addrspace(1) %p, i32 %other
  store i32 3, ptr addrspace(1) %c
  ret void
}

; A copy for a phi stands on its edge, and one for a branch in front of it.
define spir_kernel void @edges(ptr addrspace(1) %p, i32 %n) {
entry:
  %index = add i32 %n, 1
  %large = icmp ugt i32 %n, 3
  %a = getelementptr i32, ptr addrspace(1) %p, i32 %index
  store i32 1, ptr addrspace(1) %a
  br i1 %large, label %side, label %join
side:
  store i32 2, ptr addrspace(1) %p
  br label %join
join:
  %last = phi i32 [ 0, %entry ], [ %index, %side ]
  store i32 %last, ptr addrspace(1) %p
  ret void
}

; Two loaded values would live on in the place of their one sum.
define spir_kernel void @dearer_origins(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %x = load i8, ptr addrspace(1) %p
  %y = load i8, ptr addrspace(1) %q
  %less = icmp ult i8 %x, %y
  store i8 0, ptr addrspace(1) %p
  store i8 0, ptr addrspace(1) %q
  %z = select i1 %less, i8 1, i8 2
  store i8 %z, ptr addrspace(1) %p
  ret void
}

; ---- expected ----
; define spir_kernel void @phis(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %odd = trunc i32 %n to i1
;   br i1 %odd, label %left, label %right
;
; left:
;   %l.promise = add nuw i32 %n, 3
;   %l.other = add i32 %n, 4
;   br label %join
;
; right:
;   %r.promise = add i32 %n, 3
;   %r.other = add i32 %n, 5
;   br label %join
;
; join:
;   %promise = phi i32 [ %l.promise, %left ], [ %r.promise, %right ]
;   %other = phi i32 [ %l.other, %left ], [ %r.other, %right ]
;   %0 = add i32 %n, 2, !xebec.flags !{!"remat"}
;   %a = getelementptr [4 x i8], ptr addrspace(1) %p, i32 %0
;   store i32 1, ptr addrspace(1) %a, align 4
;   %b = getelementptr [4 x i8], ptr addrspace(1) %p, i32 %promise
;   store i32 2, ptr addrspace(1) %b, align 4
;   %c = getelementptr [4 x i8], ptr addrspace(1) %p, i32 %other
;   store i32 3, ptr addrspace(1) %c, align 4
;   ret void
; }
;
; define spir_kernel void @edges(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %0 = add i32 %n, 1, !xebec.flags !{!"remat"}
;   %a = getelementptr [4 x i8], ptr addrspace(1) %p, i32 %0
;   store i32 1, ptr addrspace(1) %a, align 4
;   %1 = icmp ugt i32 %n, 3, !xebec.flags !{!"remat"}
;   br i1 %1, label %side, label %join
;
; side:
;   store i32 2, ptr addrspace(1) %p, align 4
;   %2 = add i32 %n, 1, !xebec.flags !{!"remat"}
;   br label %join
;
; join:
;   %last = phi i32 [ 0, %entry ], [ %2, %side ]
;   store i32 %last, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @dearer_origins(ptr addrspace(1) %p, ptr addrspace(1) %q) {
;   %x = load i8, ptr addrspace(1) %p, align 1
;   %y = load i8, ptr addrspace(1) %q, align 1
;   %less = icmp ult i8 %x, %y
;   store i8 0, ptr addrspace(1) %p, align 1
;   store i8 0, ptr addrspace(1) %q, align 1
;   %z = select i1 %less, i8 1, i8 2
;   store i8 %z, ptr addrspace(1) %p, align 1
;   ret void
; }
