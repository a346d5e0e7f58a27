; passes: place-local-memory,lower-parameters,lower-addresses,simplify
@bytes = internal addrspace(3) global [3 x i8] undef, align 1
@vectors = internal addrspace(3) global [2 x <4 x i32>] undef, align 16

define spir_kernel void @both() {
  store i8 1, ptr addrspace(3) @bytes, align 1
  store i32 2, ptr addrspace(3) @vectors, align 16
  ret void
}

; Here @bytes is at offset 0, and is not null, as a local pointer or as a generic one.
define spir_kernel void @not_null(i1 %which) {
  %maybe = select i1 %which, ptr addrspace(3) @bytes, ptr addrspace(3) null
  %is_null = icmp eq ptr addrspace(3) %maybe, null
  %generic = addrspacecast ptr addrspace(3) @bytes to ptr addrspace(4)
  %never = icmp eq ptr addrspace(4) %generic, null
  %either = or i1 %is_null, %never
  %byte = zext i1 %either to i8
  store i8 %byte, ptr addrspace(3) @bytes, align 1
  ret void
}

; ---- expected ----
; define spir_kernel void @both() !xebec.memory !{i32 36, i32 0} {
;   call void @xebec.store.local.align1.i8(i8 1, i32 32)
;   call void @xebec.store.local.align16.i32(i32 2, i32 0)
;   ret void
; }
;
; define spir_kernel void @not_null(i1 %which) !xebec.memory !{i32 4, i32 0} {
;   %1 = call i8 @xebec.argument.0.offset0.i8()
;   %2 = trunc i8 %1 to i1
;   %either = xor i1 %2, true
;   %byte = zext i1 %either to i8
;   call void @xebec.store.local.align1.i8(i8 %byte, i32 0)
;   ret void
; }
