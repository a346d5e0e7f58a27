; passes: lower-phi-loads
; Only the chosen side is accessed: the global index is out of bounds whenever it is not chosen.
define spir_kernel void @nested(ptr addrspace(1) %out, ptr addrspace(3) %local, i32 %n) {
  %own = alloca i64, align 8
  store i64 -1, ptr %own, align 8
  store i64 77, ptr addrspace(3) %local, align 8
  %far = mul i32 %n, 20
  %o = addrspacecast ptr %own to ptr addrspace(4)
  %l = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  %start = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  %g = getelementptr i32, ptr addrspace(4) %start, i32 %far
  %odd = trunc i32 %n to i1
  %near = select i1 %odd, ptr addrspace(4) %o, ptr addrspace(4) %l
  %inside = icmp ult i32 %n, 4
  %p = select i1 %inside, ptr addrspace(4) %g, ptr addrspace(4) %near
  %q = getelementptr inbounds i8, ptr addrspace(4) %p, i64 2
  store i16 9, ptr addrspace(4) %q, align 2
  %x = load i32, ptr addrspace(4) %p, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

define i32 @volatile_and_atomic(ptr addrspace(4) %any, ptr addrspace(3) %local, i1 %c) {
  %l = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  %p = select i1 %c, ptr addrspace(4) %any, ptr addrspace(4) %l
  %x = load volatile i32, ptr addrspace(4) %p, align 4
  %old = atomicrmw add ptr addrspace(4) %p, i32 %x monotonic, align 4
  ret i32 %old
}

; ---- expected ----
; define spir_kernel void @nested(ptr addrspace(1) %out, ptr addrspace(3) %local, i32 %n) {
;   %own = alloca [8 x i8], align 8
;   store i64 -1, ptr %own, align 8
;   store i64 77, ptr addrspace(3) %local, align 8
;   %far = mul i32 %n, 20
;   %odd = trunc i32 %n to i1
;   %inside = icmp ult i32 %n, 4
;   br i1 %inside, label %1, label %4
;
; 1:
;   %2 = getelementptr [4 x i8], ptr addrspace(1) %out, i32 %far
;   %3 = getelementptr inbounds i8, ptr addrspace(1) %2, i64 2
;   store i16 9, ptr addrspace(1) %3, align 2
;   br label %10
;
; 4:
;   br i1 %odd, label %5, label %7
;
; 5:
;   %6 = getelementptr inbounds i8, ptr %own, i64 2
;   store i16 9, ptr %6, align 2
;   br label %9
;
; 7:
;   %8 = getelementptr inbounds i8, ptr addrspace(3) %local, i64 2
;   store i16 9, ptr addrspace(3) %8, align 2
;   br label %9
;
; 9:
;   br label %10
;
; 10:
;   br i1 %inside, label %11, label %14
;
; 11:
;   %12 = getelementptr [4 x i8], ptr addrspace(1) %out, i32 %far
;   %13 = load i32, ptr addrspace(1) %12, align 4
;   br label %21
;
; 14:
;   br i1 %odd, label %15, label %17
;
; 15:
;   %16 = load i32, ptr %own, align 4
;   br label %19
;
; 17:
;   %18 = load i32, ptr addrspace(3) %local, align 4
;   br label %19
;
; 19:
;   %20 = phi i32 [ %16, %15 ], [ %18, %17 ]
;   br label %21
;
; 21:
;   %22 = phi i32 [ %13, %11 ], [ %20, %19 ]
;   store i32 %22, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_func i32 @volatile_and_atomic(ptr addrspace(4) %any, ptr addrspace(3) %local, i1 %c) {
;   %l = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
;   %p = select i1 %c, ptr addrspace(4) %any, ptr addrspace(4) %l
;   %x = load volatile i32, ptr addrspace(4) %p, align 4
;   %old = atomicrmw add ptr addrspace(4) %p, i32 %x monotonic, align 4
;   ret i32 %old
; }
