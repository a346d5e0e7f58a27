; passes: lower-phi-loads
; The alignment and the position are kept, and the casts go.
define spir_kernel void @load(ptr addrspace(1) %out, ptr addrspace(3) %local, i32 %n) {
entry:
  store i64 77, ptr addrspace(3) %local, align 8
  %c = trunc i32 %n to i1
  br i1 %c, label %left, label %right
left:
  %l = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  br label %join
right:
  %g = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  br label %join
join:
  %p = phi ptr addrspace(4) [ %l, %left ], [ %g, %right ]
  %x = load i32, ptr addrspace(4) %p, align 2, !dbg !DILocation(line: 7, column: 3, scope: !0)
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

; A cast that has another user stays for it.
define spir_kernel void @shared_cast(ptr addrspace(1) %out, ptr addrspace(3) %local, i32 %n) {
entry:
  store i64 77, ptr addrspace(3) %local, align 8
  %c = trunc i32 %n to i1
  br i1 %c, label %left, label %right
left:
  %l = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  store i16 5, ptr addrspace(4) %l, align 2
  br label %join
right:
  %g = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  br label %join
join:
  %p = phi ptr addrspace(4) [ %l, %left ], [ %g, %right ]
  %x = load i32, ptr addrspace(4) %p, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

; Offsets and the stored value are computed on each side, from that side's phis.
define spir_kernel void @update(ptr addrspace(1) %out, ptr addrspace(3) %local, i32 %n) {
entry:
  store i64 77, ptr addrspace(3) %local, align 8
  %c = trunc i32 %n to i1
  br i1 %c, label %left, label %right
left:
  %l = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  br label %join
right:
  %g = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  br label %join
join:
  %p = phi ptr addrspace(4) [ %l, %left ], [ %g, %right ]
  %i = phi i32 [ 0, %left ], [ %n, %right ]
  %twice = shl i32 %i, 1
  %q = getelementptr inbounds i32, ptr addrspace(4) %p, i32 %twice
  %old = load i32, ptr addrspace(4) %q, align 4
  %new = add i32 %old, %n
  store i32 %new, ptr addrspace(4) %q, align 4
  %x = load i32, ptr addrspace(3) %local, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

; The casts are made far from the predecessors, and a store lies between. The second edge must be split: on the way to
; `skip` the index is out of bounds.
define spir_kernel void @edges(ptr addrspace(1) %out, ptr addrspace(3) %local, i32 %n) {
entry:
  %far = mul i32 %n, 20
  %l = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  %element = getelementptr i32, ptr addrspace(1) %out, i32 %far
  %g = addrspacecast ptr addrspace(1) %element to ptr addrspace(4)
  %c = trunc i32 %n to i1
  br i1 %c, label %left, label %right
left:
  store i32 %n, ptr addrspace(3) %local, align 4
  br label %join
right:
  %inside = icmp ult i32 %far, 64
  br i1 %inside, label %join, label %skip
join:
  %p = phi ptr addrspace(4) [ %l, %left ], [ %g, %right ]
  %x = load i32, ptr addrspace(4) %p, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  br label %skip
skip:
  ret void
}

; An argument, a variable, null, and another phi.
@shared = addrspace(3) global i32 undef, align 4
define void @any_incoming(ptr addrspace(1) %out, ptr addrspace(4) %argument, i32 %n) {
entry:
  %own = alloca i32, align 4
  store i32 11, ptr %own, align 4
  store i32 22, ptr addrspace(3) @shared, align 4
  %o = addrspacecast ptr %own to ptr addrspace(4)
  %g = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  switch i32 %n, label %join [ i32 1, label %variable  i32 99, label %nothing  i32 2, label %inner  i32 3, label %other ]
variable:
  br label %join
nothing:
  br label %join
other:
  br label %inner
inner:
  %first = phi ptr addrspace(4) [ %o, %entry ], [ %g, %other ]
  br label %join
join:
  %p = phi ptr addrspace(4) [ %argument, %entry ], [ addrspacecast (ptr addrspace(3) @shared to ptr addrspace(4)), %variable ],
    [ null, %nothing ], [ %first, %inner ]
  %x = load i32, ptr addrspace(4) %p, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

define spir_kernel void @caller(ptr addrspace(1) %out, i32 %n) {
  %second = getelementptr i32, ptr addrspace(1) %out, i32 1
  %argument = addrspacecast ptr addrspace(1) %second to ptr addrspace(4)
  call void @any_incoming(ptr addrspace(1) %out, ptr addrspace(4) %argument, i32 %n)
  ret void
}

; The load for the next iteration must follow this one's store, and must not run after the last.
define spir_kernel void @loop(ptr addrspace(1) %out, ptr addrspace(3) %local, i32 %n) {
entry:
  store i32 %n, ptr addrspace(3) %local, align 4
  %l = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  %g = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  br label %loop
loop:
  %p = phi ptr addrspace(4) [ %l, %entry ], [ %g, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %q = getelementptr [16 x i32], ptr addrspace(4) %p, i32 %i
  %x = load i32, ptr addrspace(4) %q, align 4
  %next = add i32 %i, 1
  %ahead = and i32 %next, 3
  %place = getelementptr [16 x i32], ptr addrspace(1) %out, i32 %ahead
  store i32 %x, ptr addrspace(1) %place, align 4
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret void
}

!0 = distinct !DISubprogram(file: !DIFile(filename: "k.cl"))

; ---- expected ----
; define spir_kernel void @load(ptr addrspace(1) %out, ptr addrspace(3) %local, i32 %n) !dbg !2 {
; entry:
;   store i64 77, ptr addrspace(3) %local, align 8
;   %c = trunc i32 %n to i1
;   br i1 %c, label %left, label %right
;
; left:
;   %0 = load i32, ptr addrspace(3) %local, align 2, !dbg !DILocation(line: 7, column: 3, scope: !2)
;   br label %join
;
; right:
;   %1 = load i32, ptr addrspace(1) %out, align 2, !dbg !DILocation(line: 7, column: 3, scope: !2)
;   br label %join
;
; join:
;   %x = phi i32 [ %0, %left ], [ %1, %right ], !dbg !DILocation(line: 7, column: 3, scope: !2)
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_kernel void @shared_cast(ptr addrspace(1) %out, ptr addrspace(3) %local, i32 %n) {
; entry:
;   store i64 77, ptr addrspace(3) %local, align 8
;   %c = trunc i32 %n to i1
;   br i1 %c, label %left, label %right
;
; left:
;   %l = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
;   store i16 5, ptr addrspace(4) %l, align 2
;   %0 = load i32, ptr addrspace(3) %local, align 4
;   br label %join
;
; right:
;   %1 = load i32, ptr addrspace(1) %out, align 4
;   br label %join
;
; join:
;   %x = phi i32 [ %0, %left ], [ %1, %right ]
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_kernel void @update(ptr addrspace(1) %out, ptr addrspace(3) %local, i32 %n) {
; entry:
;   store i64 77, ptr addrspace(3) %local, align 8
;   %c = trunc i32 %n to i1
;   br i1 %c, label %left, label %right
;
; left:
;   %0 = shl i32 0, 1
;   %1 = getelementptr inbounds [4 x i8], ptr addrspace(3) %local, i32 %0
;   %2 = load i32, ptr addrspace(3) %1, align 4
;   %3 = shl i32 0, 1
;   %4 = add i32 %2, %n
;   %5 = getelementptr inbounds [4 x i8], ptr addrspace(3) %local, i32 %3
;   store i32 %4, ptr addrspace(3) %5, align 4
;   br label %join
;
; right:
;   %6 = shl i32 %n, 1
;   %7 = getelementptr inbounds [4 x i8], ptr addrspace(1) %out, i32 %6
;   %8 = load i32, ptr addrspace(1) %7, align 4
;   %9 = shl i32 %n, 1
;   %10 = add i32 %8, %n
;   %11 = getelementptr inbounds [4 x i8], ptr addrspace(1) %out, i32 %9
;   store i32 %10, ptr addrspace(1) %11, align 4
;   br label %join
;
; join:
;   %x = load i32, ptr addrspace(3) %local, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_kernel void @edges(ptr addrspace(1) %out, ptr addrspace(3) %local, i32 %n) {
; entry:
;   %far = mul i32 %n, 20
;   %element = getelementptr [4 x i8], ptr addrspace(1) %out, i32 %far
;   %c = trunc i32 %n to i1
;   br i1 %c, label %left, label %right
;
; left:
;   store i32 %n, ptr addrspace(3) %local, align 4
;   %0 = load i32, ptr addrspace(3) %local, align 4
;   br label %join
;
; right:
;   %inside = icmp ult i32 %far, 64
;   br i1 %inside, label %1, label %skip
;
; 1:
;   %2 = load i32, ptr addrspace(1) %element, align 4
;   br label %join
;
; join:
;   %x = phi i32 [ %0, %left ], [ %2, %1 ]
;   store i32 %x, ptr addrspace(1) %out, align 4
;   br label %skip
;
; skip:
;   ret void
; }
;
; define spir_func void @any_incoming(ptr addrspace(1) %out, ptr addrspace(4) %argument, i32 %n) {
; entry:
;   %own = alloca [4 x i8], align 4
;   store i32 11, ptr %own, align 4
;   store i32 22, ptr addrspace(3) @shared, align 4
;   switch i32 %n, label %2 [
;     i32 1, label %variable
;     i32 99, label %nothing
;     i32 2, label %4
;     i32 3, label %other
;   ]
;
; variable:
;   %0 = load i32, ptr addrspace(3) @shared, align 4
;   br label %join
;
; nothing:
;   br label %join
;
; other:
;   %1 = load i32, ptr addrspace(1) %out, align 4
;   br label %inner
;
; 2:
;   %3 = load i32, ptr addrspace(4) %argument, align 4
;   br label %join
;
; 4:
;   %5 = load i32, ptr %own, align 4
;   br label %inner
;
; inner:
;   %6 = phi i32 [ %5, %4 ], [ %1, %other ]
;   br label %join
;
; join:
;   %x = phi i32 [ %3, %2 ], [ %0, %variable ], [ undef, %nothing ], [ %6, %inner ]
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_kernel void @caller(ptr addrspace(1) %out, i32 %n) {
;   %second = getelementptr [4 x i8], ptr addrspace(1) %out, i32 1
;   %argument = addrspacecast ptr addrspace(1) %second to ptr addrspace(4)
;   call spir_func void @any_incoming(ptr addrspace(1) %out, ptr addrspace(4) %argument, i32 %n)
;   ret void
; }
;
; define spir_kernel void @loop(ptr addrspace(1) %out, ptr addrspace(3) %local, i32 %n) {
; entry:
;   store i32 %n, ptr addrspace(3) %local, align 4
;   %0 = getelementptr [64 x i8], ptr addrspace(3) %local, i32 0
;   %1 = load i32, ptr addrspace(3) %0, align 4
;   br label %loop
;
; loop:
;   %i = phi i32 [ 0, %entry ], [ %next, %2 ]
;   %x = phi i32 [ %1, %entry ], [ %4, %2 ]
;   %next = add i32 %i, 1
;   %ahead = and i32 %next, 3
;   %place = getelementptr [64 x i8], ptr addrspace(1) %out, i32 %ahead
;   store i32 %x, ptr addrspace(1) %place, align 4
;   %more = icmp ult i32 %next, 4
;   br i1 %more, label %2, label %done
;
; 2:
;   %3 = getelementptr [64 x i8], ptr addrspace(1) %out, i32 %next
;   %4 = load i32, ptr addrspace(1) %3, align 4
;   br label %loop
;
; done:
;   ret void
; }
