; passes: propagate-local-constants
@a = internal addrspace(3) global [256 x i8] undef, align 16
@b = internal addrspace(3) global [256 x i8] undef, align 16

; Records of twelve bytes: two fields are constants, and their stores go.
define spir_kernel void @fields(ptr addrspace(1) %out, i32 %n) {
  %mine = getelementptr inbounds [12 x i8], ptr addrspace(3) @a, i32 %n
  %y = getelementptr inbounds i8, ptr addrspace(3) %mine, i32 4
  %z = getelementptr inbounds i8, ptr addrspace(3) %mine, i32 8
  store float 1.5, ptr addrspace(3) %mine, align 4
  store i32 %n, ptr addrspace(3) %y, align 4
  store i32 7, ptr addrspace(3) %z, align 4
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  %first = load float, ptr addrspace(3) %mine, align 4
  %second = load i32, ptr addrspace(3) %y, align 4
  %third = load i32, ptr addrspace(3) %z, align 4
  store float %first, ptr addrspace(1) %out, align 4
  %out1 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 16
  store i32 %second, ptr addrspace(1) %out1, align 4
  %out2 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 32
  store i32 %third, ptr addrspace(1) %out2, align 4
  ret void
}

; Each variable and each local parameter has its own pattern, of any type.
define spir_kernel void @variables(ptr addrspace(1) %out, i32 %n, ptr addrspace(3) %shared) {
  %mine = getelementptr inbounds [8 x i8], ptr addrspace(3) @a, i32 %n
  %other = getelementptr inbounds [2 x i8], ptr addrspace(3) @b, i32 %n
  %given = getelementptr inbounds [1 x i8], ptr addrspace(3) %shared, i32 %n
  store double 2.5, ptr addrspace(3) %mine, align 8
  store half 1.0, ptr addrspace(3) %other, align 2
  store i1 true, ptr addrspace(3) %given, align 1
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  %x = load double, ptr addrspace(3) %mine, align 8
  %y = load half, ptr addrspace(3) %other, align 2
  %z = load i1, ptr addrspace(3) %given, align 1
  store double %x, ptr addrspace(1) %out, align 4
  %out1 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 16
  store half %y, ptr addrspace(1) %out1, align 4
  %out2 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 32
  store i1 %z, ptr addrspace(1) %out2, align 4
  ret void
}

; Constant elements of a vector are found one by one, and scalars make a vector.
define spir_kernel void @elements(ptr addrspace(1) %out, i32 %n) {
  %mine = getelementptr inbounds [16 x i8], ptr addrspace(3) @a, i32 %n
  %v = insertelement <4 x i32> <i32 1, i32 2, i32 3, i32 4>, i32 %n, i32 1
  store <4 x i32> %v, ptr addrspace(3) %mine, align 16
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  %all = load <4 x i32>, ptr addrspace(3) %mine, align 16
  %x = extractelement <4 x i32> %all, i32 0
  %y = extractelement <4 x i32> %all, i32 1
  %upper = getelementptr inbounds i8, ptr addrspace(3) %mine, i32 8
  %zw = load <2 x i32>, ptr addrspace(3) %upper, align 8
  store i32 %x, ptr addrspace(1) %out, align 4
  %out1 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 16
  store i32 %y, ptr addrspace(1) %out1, align 4
  %out2 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 32
  store <2 x i32> %zw, ptr addrspace(1) %out2, align 4
  ret void
}

; A fill is a store of bytes, and a constant may pass through two variables.
define spir_kernel void @filled(ptr addrspace(1) %out, i32 %n) {
  call void @llvm.memset.p3.i32(ptr addrspace(3) @a, i8 1, i32 256, i1 false)
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  %mine = getelementptr inbounds [4 x i8], ptr addrspace(3) @a, i32 %n
  %x = load i32, ptr addrspace(3) %mine, align 4
  %twice = shl i32 %x, 1
  %other = getelementptr inbounds [4 x i8], ptr addrspace(3) @b, i32 %n
  store i32 %twice, ptr addrspace(3) %other, align 4
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  %y = load i16, ptr addrspace(3) %other, align 4
  store i16 %y, ptr addrspace(1) %out, align 4
  ret void
}

; A pointer that steps through a loop keeps to its field.
define spir_kernel void @walking(ptr addrspace(1) %out, i32 %n) {
entry:
  br label %fill
fill:
  %p = phi ptr addrspace(3) [ @a, %entry ], [ %next, %fill ]
  %q = getelementptr inbounds i8, ptr addrspace(3) %p, i32 4
  store i32 5, ptr addrspace(3) %p, align 4
  store i32 %n, ptr addrspace(3) %q, align 4
  %next = getelementptr inbounds i8, ptr addrspace(3) %p, i32 12
  %end = getelementptr inbounds i8, ptr addrspace(3) @a, i32 240
  %more = icmp ne ptr addrspace(3) %next, %end
  br i1 %more, label %fill, label %read
read:
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  %mine = getelementptr inbounds [12 x i8], ptr addrspace(3) @a, i32 %n
  %x = load i32, ptr addrspace(3) %mine, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

; Bounds tell the halves of an array apart.
define spir_kernel void @halves(ptr addrspace(1) %out, i32 %n) {
  %low = and i32 %n, 15
  %mine = getelementptr inbounds [4 x i8], ptr addrspace(3) @a, i32 %low
  %high = getelementptr inbounds i8, ptr addrspace(3) %mine, i32 64
  store i32 1, ptr addrspace(3) %mine, align 4
  store i32 2, ptr addrspace(3) %high, align 4
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  %x = load i32, ptr addrspace(3) %mine, align 4
  %y = load i32, ptr addrspace(3) %high, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  %out1 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 16
  store i32 %y, ptr addrspace(1) %out1, align 4
  ret void
}

; A negative offset names a field of the record before.
define spir_kernel void @backwards(ptr addrspace(1) %out, i32 %n) {
  %mine = getelementptr inbounds [12 x i8], ptr addrspace(3) @a, i32 %n
  %y = getelementptr inbounds i8, ptr addrspace(3) %mine, i32 8
  store i32 1, ptr addrspace(3) %mine, align 4
  store i32 2, ptr addrspace(3) %y, align 4
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  %m = add nsw i32 %n, 1
  %next = getelementptr inbounds [12 x i8], ptr addrspace(3) @a, i32 %m
  %back = getelementptr inbounds i8, ptr addrspace(3) %next, i32 -4
  %x = load i32, ptr addrspace(3) %back, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

; ---- expected ----
; define spir_kernel void @fields(ptr addrspace(1) %out, i32 %n) {
;   %mine = getelementptr inbounds [12 x i8], ptr addrspace(3) @a, i32 %n
;   %y = getelementptr inbounds i8, ptr addrspace(3) %mine, i64 4
;   store i32 %n, ptr addrspace(3) %y, align 4
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   %second = load i32, ptr addrspace(3) %y, align 4
;   store float 1.5, ptr addrspace(1) %out, align 4
;   %out1 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 16
;   store i32 %second, ptr addrspace(1) %out1, align 4
;   %out2 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 32
;   store i32 7, ptr addrspace(1) %out2, align 4
;   ret void
; }
;
; define spir_kernel void @variables(ptr addrspace(1) %out, i32 %n, ptr addrspace(3) %shared) {
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   store double 2.5, ptr addrspace(1) %out, align 4
;   %out1 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 16
;   store half 0xH3C00, ptr addrspace(1) %out1, align 4
;   %out2 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 32
;   store i1 true, ptr addrspace(1) %out2, align 4
;   ret void
; }
;
; define spir_kernel void @elements(ptr addrspace(1) %out, i32 %n) {
;   %mine = getelementptr inbounds [16 x i8], ptr addrspace(3) @a, i32 %n
;   %v = call <4 x i32> @xebec.build.v4i32(i32 1, i32 %n, i32 3, i32 4)
;   store <4 x i32> %v, ptr addrspace(3) %mine, align 16
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   %all = load <4 x i32>, ptr addrspace(3) %mine, align 16
;   %y = extractelement <4 x i32> %all, i32 1
;   %1 = call <2 x i32> @xebec.build.v2i32(i32 3, i32 4)
;   store i32 1, ptr addrspace(1) %out, align 4
;   %out1 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 16
;   store i32 %y, ptr addrspace(1) %out1, align 4
;   %out2 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 32
;   store <2 x i32> %1, ptr addrspace(1) %out2, align 4
;   ret void
; }
;
; define spir_kernel void @filled(ptr addrspace(1) %out, i32 %n) {
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   store i16 514, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_kernel void @walking(ptr addrspace(1) %out, i32 %n) {
; entry:
;   br label %fill
;
; fill:
;   %p = phi ptr addrspace(3) [ @a, %entry ], [ %next, %fill ]
;   %next = getelementptr inbounds i8, ptr addrspace(3) %p, i64 12
;   %end = getelementptr inbounds i8, ptr addrspace(3) @a, i64 240
;   %more = icmp ne ptr addrspace(3) %next, %end
;   br i1 %more, label %fill, label %read
;
; read:
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   store i32 5, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_kernel void @halves(ptr addrspace(1) %out, i32 %n) {
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   store i32 1, ptr addrspace(1) %out, align 4
;   %out1 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 16
;   store i32 2, ptr addrspace(1) %out1, align 4
;   ret void
; }
;
; define spir_kernel void @backwards(ptr addrspace(1) %out, i32 %n) {
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   store i32 2, ptr addrspace(1) %out, align 4
;   ret void
; }
