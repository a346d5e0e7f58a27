; passes: propagate-local-constants
@a = internal addrspace(3) global [256 x i8] undef, align 16
@b = internal addrspace(3) global [256 x i8] undef, align 16

; The first two stores overlap each other.
define spir_kernel void @first_pair(ptr addrspace(1) %out, i32 %n) {
  %mine = getelementptr inbounds [8 x i8], ptr addrspace(3) @a, i32 %n
  %near = getelementptr inbounds [4 x i8], ptr addrspace(3) @a, i32 %n
  store i32 1, ptr addrspace(3) %mine, align 4
  store i32 2, ptr addrspace(3) %near, align 4
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  %x = load i32, ptr addrspace(3) %mine, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

; A narrower store overlaps the end of the pattern: only the low half is constant.
define spir_kernel void @other_width(ptr addrspace(1) %out, i32 %n) {
  %mine = getelementptr inbounds [4 x i8], ptr addrspace(3) @a, i32 %n
  %last = getelementptr inbounds i8, ptr addrspace(3) %mine, i32 3
  store i32 1, ptr addrspace(3) %mine, align 4
  store i8 9, ptr addrspace(3) %last, align 1
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  %x = load i32, ptr addrspace(3) %mine, align 4
  %y = load i16, ptr addrspace(3) %mine, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  %out1 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 16
  store i16 %y, ptr addrspace(1) %out1, align 4
  ret void
}

; A wider store starts before the pattern and reaches into it.
define spir_kernel void @straddles(ptr addrspace(1) %out, i32 %n) {
  %record = getelementptr inbounds [16 x i8], ptr addrspace(3) @a, i32 %n
  %mine = getelementptr inbounds i8, ptr addrspace(3) %record, i32 8
  %before = getelementptr inbounds i8, ptr addrspace(3) %record, i32 4
  store i32 1, ptr addrspace(3) %mine, align 4
  store i64 -1, ptr addrspace(3) %before, align 4
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  %x = load i32, ptr addrspace(3) %mine, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

; Twelve bytes before the next record is this one.
define spir_kernel void @negative_offset(ptr addrspace(1) %out, i32 %n) {
  %mine = getelementptr inbounds [12 x i8], ptr addrspace(3) @a, i32 %n
  store i32 1, ptr addrspace(3) %mine, align 4
  %m = add nsw i32 %n, 1
  %next = getelementptr inbounds [12 x i8], ptr addrspace(3) @a, i32 %m
  %back = getelementptr inbounds i8, ptr addrspace(3) %next, i32 -12
  store i32 2, ptr addrspace(3) %back, align 4
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  %x = load i32, ptr addrspace(3) %mine, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

; The two zeros differ.
define spir_kernel void @zeros(ptr addrspace(1) %out, i32 %n) {
  %mine = getelementptr inbounds [4 x i8], ptr addrspace(3) @a, i32 %n
  store float 0.0, ptr addrspace(3) %mine, align 4
  store float -0.0, ptr addrspace(3) @a, align 4
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  %x = load float, ptr addrspace(3) %mine, align 4
  store float %x, ptr addrspace(1) %out, align 4
  ret void
}

; A volatile load stays, with the store that it reads. So does a volatile store that nothing reads.
define spir_kernel void @volatile(ptr addrspace(1) %out, i32 %n) {
  %mine = getelementptr inbounds [4 x i8], ptr addrspace(3) @a, i32 %n
  store i32 1, ptr addrspace(3) %mine, align 4
  store volatile i32 2, ptr addrspace(3) @b, align 4
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  %x = load volatile i32, ptr addrspace(3) %mine, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

; Three times a number that wraps is any number: here 1.
define spir_kernel void @wraps(ptr addrspace(1) %out, i32 %n) {
  %big = or i32 %n, -1431655765
  %index = mul i32 %big, 3
  %small = and i32 %n, 4
  %safe = icmp eq i32 %small, 0
  %mine = getelementptr inbounds i8, ptr addrspace(3) @a, i32 4
  store i32 1, ptr addrspace(3) %mine, align 4
  br i1 %safe, label %write, label %read
write:
  %hit = getelementptr inbounds [4 x i8], ptr addrspace(3) @a, i32 %index
  store i32 2, ptr addrspace(3) %hit, align 4
  br label %read
read:
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  %x = load i32, ptr addrspace(3) %mine, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

; An atomic operation writes.
define spir_kernel void @atomic(ptr addrspace(1) %out, i32 %n) {
  %mine = getelementptr inbounds [4 x i8], ptr addrspace(3) @a, i32 %n
  store i32 1, ptr addrspace(3) %mine, align 4
  %old = atomicrmw add ptr addrspace(3) @a, i32 1 monotonic
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  %x = load i32, ptr addrspace(3) %mine, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

; So does a copy.
define spir_kernel void @copied(ptr addrspace(1) %out, i32 %n) {
  %mine = getelementptr inbounds [4 x i8], ptr addrspace(3) @a, i32 %n
  store i32 1, ptr addrspace(3) %mine, align 4
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %out, i32 8, i1 false)
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  %x = load i32, ptr addrspace(3) %mine, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

; The address comes back from memory, as a generic pointer.
define spir_kernel void @escapes(ptr addrspace(1) %out, i32 %n) {
  %slot = alloca ptr addrspace(4)
  %mine = getelementptr inbounds [4 x i8], ptr addrspace(3) @a, i32 %n
  store i32 1, ptr addrspace(3) %mine, align 4
  %generic = addrspacecast ptr addrspace(3) @a to ptr addrspace(4)
  store ptr addrspace(4) %generic, ptr %slot
  %again = load ptr addrspace(4), ptr %slot
  store i32 2, ptr addrspace(4) %again
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  %x = load i32, ptr addrspace(3) %mine, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

; A select may choose this variable.
define spir_kernel void @either(ptr addrspace(1) %out, i32 %n) {
  %mine = getelementptr inbounds [4 x i8], ptr addrspace(3) @a, i32 %n
  store i32 1, ptr addrspace(3) %mine, align 4
  %small = icmp ult i32 %n, 4
  %which = select i1 %small, ptr addrspace(3) @a, ptr addrspace(3) @b
  store i32 2, ptr addrspace(3) %which, align 4
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  %x = load i32, ptr addrspace(3) %mine, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

; A function knows nothing of what was stored before it was called.
define i32 @swap() {
  %old = load i32, ptr addrspace(3) @a, align 4
  store i32 2, ptr addrspace(3) @a, align 4
  ret i32 %old
}

; A callee reads and writes.
define spir_kernel void @calls(ptr addrspace(1) %out, i32 %n) {
  store i32 1, ptr addrspace(3) @a, align 4
  %old = call i32 @swap()
  %x = load i32, ptr addrspace(3) @a, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  %out1 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 16
  store i32 %old, ptr addrspace(1) %out1, align 4
  ret void
}

; This kernel is called by the next, which reads what it stores.
define spir_kernel void @called(ptr addrspace(1) %out, i32 %n) {
  store i32 3, ptr addrspace(3) @a, align 4
  ret void
}

; See above.
define spir_kernel void @caller(ptr addrspace(1) %out, i32 %n) {
  call spir_kernel void @called(ptr addrspace(1) %out, i32 %n)
  %x = load i32, ptr addrspace(3) @a, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

; ---- expected ----
; define spir_kernel void @first_pair(ptr addrspace(1) %out, i32 %n) {
;   %mine = getelementptr inbounds [8 x i8], ptr addrspace(3) @a, i32 %n
;   %near = getelementptr inbounds [4 x i8], ptr addrspace(3) @a, i32 %n
;   store i32 1, ptr addrspace(3) %mine, align 4
;   store i32 2, ptr addrspace(3) %near, align 4
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   %x = load i32, ptr addrspace(3) %mine, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_kernel void @other_width(ptr addrspace(1) %out, i32 %n) {
;   %mine = getelementptr inbounds [4 x i8], ptr addrspace(3) @a, i32 %n
;   %last = getelementptr inbounds i8, ptr addrspace(3) %mine, i64 3
;   store i32 1, ptr addrspace(3) %mine, align 4
;   store i8 9, ptr addrspace(3) %last, align 1
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   %x = load i32, ptr addrspace(3) %mine, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   %out1 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 16
;   store i16 1, ptr addrspace(1) %out1, align 4
;   ret void
; }
;
; define spir_kernel void @straddles(ptr addrspace(1) %out, i32 %n) {
;   %record = getelementptr inbounds [16 x i8], ptr addrspace(3) @a, i32 %n
;   %mine = getelementptr inbounds i8, ptr addrspace(3) %record, i32 8
;   %before = getelementptr inbounds i8, ptr addrspace(3) %record, i32 4
;   store i32 1, ptr addrspace(3) %mine, align 4
;   store i64 -1, ptr addrspace(3) %before, align 4
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   %x = load i32, ptr addrspace(3) %mine, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_kernel void @negative_offset(ptr addrspace(1) %out, i32 %n) {
;   %mine = getelementptr inbounds [12 x i8], ptr addrspace(3) @a, i32 %n
;   store i32 1, ptr addrspace(3) %mine, align 4
;   %m = add nsw i32 %n, 1
;   %next = getelementptr inbounds [12 x i8], ptr addrspace(3) @a, i32 %m
;   %back = getelementptr inbounds i8, ptr addrspace(3) %next, i32 -12
;   store i32 2, ptr addrspace(3) %back, align 4
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   %x = load i32, ptr addrspace(3) %mine, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_kernel void @zeros(ptr addrspace(1) %out, i32 %n) {
;   %mine = getelementptr inbounds [4 x i8], ptr addrspace(3) @a, i32 %n
;   store float 0.0, ptr addrspace(3) %mine, align 4
;   store float -0.0, ptr addrspace(3) @a, align 4
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   %x = load float, ptr addrspace(3) %mine, align 4
;   store float %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_kernel void @volatile(ptr addrspace(1) %out, i32 %n) {
;   %mine = getelementptr inbounds [4 x i8], ptr addrspace(3) @a, i32 %n
;   store i32 1, ptr addrspace(3) %mine, align 4
;   store volatile i32 2, ptr addrspace(3) @b, align 4
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   %x = load volatile i32, ptr addrspace(3) %mine, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_kernel void @wraps(ptr addrspace(1) %out, i32 %n) {
;   %big = or i32 %n, -1431655765
;   %index = mul i32 %big, 3
;   %small = and i32 %n, 4
;   %safe = icmp eq i32 %small, 0
;   %mine = getelementptr inbounds i8, ptr addrspace(3) @a, i32 4
;   store i32 1, ptr addrspace(3) %mine, align 4
;   br i1 %safe, label %write, label %read
;
; write:
;   %hit = getelementptr inbounds [4 x i8], ptr addrspace(3) @a, i32 %index
;   store i32 2, ptr addrspace(3) %hit, align 4
;   br label %read
;
; read:
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   %x = load i32, ptr addrspace(3) %mine, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_kernel void @atomic(ptr addrspace(1) %out, i32 %n) {
;   %mine = getelementptr inbounds [4 x i8], ptr addrspace(3) @a, i32 %n
;   store i32 1, ptr addrspace(3) %mine, align 4
;   %old = atomicrmw add ptr addrspace(3) @a, i32 1 monotonic, align 4
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   %x = load i32, ptr addrspace(3) %mine, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_kernel void @copied(ptr addrspace(1) %out, i32 %n) {
;   %mine = getelementptr inbounds [4 x i8], ptr addrspace(3) @a, i32 %n
;   store i32 1, ptr addrspace(3) %mine, align 4
;   call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) align 1 @a, ptr addrspace(1) align 1 %out, i32 8, i1 false)
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   %x = load i32, ptr addrspace(3) %mine, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_kernel void @escapes(ptr addrspace(1) %out, i32 %n) {
;   %slot = alloca [8 x i8], align 8
;   %mine = getelementptr inbounds [4 x i8], ptr addrspace(3) @a, i32 %n
;   store i32 1, ptr addrspace(3) %mine, align 4
;   %generic = addrspacecast ptr addrspace(3) @a to ptr addrspace(4)
;   store ptr addrspace(4) %generic, ptr %slot, align 8
;   %again = load ptr addrspace(4), ptr %slot, align 8
;   store i32 2, ptr addrspace(4) %again, align 4
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   %x = load i32, ptr addrspace(3) %mine, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_kernel void @either(ptr addrspace(1) %out, i32 %n) {
;   %mine = getelementptr inbounds [4 x i8], ptr addrspace(3) @a, i32 %n
;   store i32 1, ptr addrspace(3) %mine, align 4
;   %small = icmp ult i32 %n, 4
;   %which = select i1 %small, ptr addrspace(3) @a, ptr addrspace(3) @b
;   store i32 2, ptr addrspace(3) %which, align 4
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   %x = load i32, ptr addrspace(3) %mine, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_func i32 @swap() {
;   %old = load i32, ptr addrspace(3) @a, align 4
;   store i32 2, ptr addrspace(3) @a, align 4
;   ret i32 %old
; }
;
; define spir_kernel void @calls(ptr addrspace(1) %out, i32 %n) {
;   store i32 1, ptr addrspace(3) @a, align 4
;   %old = call spir_func i32 @swap()
;   %x = load i32, ptr addrspace(3) @a, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   %out1 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 16
;   store i32 %old, ptr addrspace(1) %out1, align 4
;   ret void
; }
;
; define spir_kernel void @called(ptr addrspace(1) %out, i32 %n) {
;   store i32 3, ptr addrspace(3) @a, align 4
;   ret void
; }
;
; define spir_kernel void @caller(ptr addrspace(1) %out, i32 %n) {
;   call spir_kernel void @called(ptr addrspace(1) %out, i32 %n)
;   %x = load i32, ptr addrspace(3) @a, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
