; passes: inline, infer-address-spaces, promote-private
; The copy of a struct in global memory is private, and so is each pointer into it. The original stays as it was.
define internal spir_func i32 @bump(ptr addrspace(1) byval([2 x i32]) align 4 %s) {
  %second = getelementptr inbounds i32, ptr addrspace(1) %s, i32 1
  %old = load i32, ptr addrspace(1) %second
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(1) %second
  %generic = addrspacecast ptr addrspace(1) %second to ptr addrspace(4)
  %again = load i32, ptr addrspace(4) %generic
  ret i32 %again
}

; A pointer that may be into the copy or not is generic.
define internal spir_func void @either(ptr addrspace(1) byval(i32) align 4 %s, ptr addrspace(1) %other, i32 %n) {
  %odd = trunc i32 %n to i1
  %chosen = select i1 %odd, ptr addrspace(1) %s, ptr addrspace(1) %other
  store i32 5, ptr addrspace(1) %chosen
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %n) {
  %bumped = call spir_func i32 @bump(ptr addrspace(1) byval([2 x i32]) align 4 %p)
  store i32 %bumped, ptr addrspace(1) %p
  call spir_func void @either(ptr addrspace(1) byval(i32) align 4 %p, ptr addrspace(1) %q, i32 %n)
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %n) {
;   %1 = getelementptr inbounds i8, ptr addrspace(1) %p, i64 4
;   %2 = load i32, ptr addrspace(1) %1, align 4
;   %bumped = add i32 %2, 1
;   store i32 %bumped, ptr addrspace(1) %p, align 4
;   %3 = alloca [4 x i8], align 4
;   call void @llvm.memset.p0.i64(ptr align 4 %3, i8 undef, i64 4, i1 false)
;   store i32 %bumped, ptr %3, align 4
;   %4 = addrspacecast ptr %3 to ptr addrspace(4)
;   %5 = trunc i32 %n to i1
;   %6 = addrspacecast ptr addrspace(1) %q to ptr addrspace(4)
;   %7 = select i1 %5, ptr addrspace(4) %4, ptr addrspace(4) %6
;   store i32 5, ptr addrspace(4) %7, align 4
;   ret void
; }
