; passes: infer-address-spaces,resolve-generic-accesses
define spir_kernel void @one_space(ptr addrspace(3) %local, i1 %which) {
  %generic = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  %further = getelementptr i32, ptr addrspace(4) %generic, i64 1
  %chosen = select i1 %which, ptr addrspace(4) %further, ptr addrspace(4) null
  store i32 1, ptr addrspace(4) %chosen, align 4
  ret void
}

; Nothing private is ever cast to generic, so a pointer out of memory is local or global.
define spir_kernel void @from_memory(ptr addrspace(3) %local, ptr addrspace(1) %table) {
  %generic = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  store volatile ptr addrspace(4) %generic, ptr addrspace(1) %table, align 8
  %loaded = load volatile ptr addrspace(4), ptr addrspace(1) %table, align 8
  store i32 1, ptr addrspace(4) %loaded, align 4
  ret void
}

; ---- expected ----
; define spir_kernel void @one_space(ptr addrspace(3) %local, i1 %which) {
;   %1 = getelementptr [4 x i8], ptr addrspace(3) %local, i64 1
;   %2 = select i1 %which, ptr addrspace(3) %1, ptr addrspace(3) null
;   store i32 1, ptr addrspace(3) %2, align 4
;   ret void
; }
;
; define spir_kernel void @from_memory(ptr addrspace(3) %local, ptr addrspace(1) %table) {
;   %generic = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
;   store volatile ptr addrspace(4) %generic, ptr addrspace(1) %table, align 8
;   %loaded = load volatile ptr addrspace(4), ptr addrspace(1) %table, align 8
;   %1 = ptrtoint ptr addrspace(4) %loaded to i64
;   %2 = trunc i64 %1 to i32
;   %3 = lshr i64 %1, 32
;   %4 = trunc i64 %3 to i32
;   %5 = icmp eq i32 %4, 1073741824
;   br i1 %5, label %6, label %8
;
; 6:
;   %7 = addrspacecast ptr addrspace(4) %loaded to ptr addrspace(3)
;   store i32 1, ptr addrspace(3) %7, align 4
;   br label %10
;
; 8:
;   %9 = addrspacecast ptr addrspace(4) %loaded to ptr addrspace(1)
;   store i32 1, ptr addrspace(1) %9, align 4
;   br label %10
;
; 10:
;   ret void
; }
