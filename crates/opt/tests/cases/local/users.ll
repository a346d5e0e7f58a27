; passes: place-local-memory
@small = internal addrspace(3) global i32 undef, align 4
@large = internal addrspace(3) global [4 x i64] undef, align 16

; Comparisons, selects, phis, atomics, stored values and casts. @large is at offset 0, and is not null.
define spir_kernel void @every_user(ptr addrspace(1) %out, i32 %n) {
entry:
  store i32 1, ptr addrspace(3) @small
  store i32 2, ptr addrspace(3) @large
  %odd = trunc i32 %n to i1
  %chosen = select i1 %odd, ptr addrspace(3) @large, ptr addrspace(3) null
  %is_null = icmp eq ptr addrspace(3) %chosen, null
  br i1 %is_null, label %other, label %join
other:
  %old = atomicrmw add ptr addrspace(3) @small, i32 5 monotonic
  br label %join
join:
  %either = phi ptr addrspace(3) [ @large, %entry ], [ @small, %other ]
  %same = icmp eq ptr addrspace(3) %either, @small
  %slot = getelementptr inbounds i64, ptr addrspace(3) @large, i32 1
  store ptr addrspace(3) @small, ptr addrspace(3) %slot
  %back = load ptr addrspace(3), ptr addrspace(3) %slot
  %generic = addrspacecast ptr addrspace(3) @large to ptr addrspace(4)
  %never = icmp eq ptr addrspace(4) %generic, null
  %x = load i32, ptr addrspace(3) %either
  %y = load i32, ptr addrspace(3) %back
  %z = load i32, ptr addrspace(4) %generic
  store i32 %x, ptr addrspace(1) %out, align 4
  %out1 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 16
  store i32 %y, ptr addrspace(1) %out1, align 4
  %out2 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 32
  store i32 %z, ptr addrspace(1) %out2, align 4
  %out3 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 48
  store i1 %same, ptr addrspace(1) %out3, align 4
  %out4 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 64
  store i1 %never, ptr addrspace(1) %out4, align 4
  ret void
}

; ---- expected ----
; define spir_kernel void @every_user(ptr addrspace(1) %out, i32 %n) !xebec.memory !{i32 36, i32 0} {
; entry:
;   store i32 1, ptr addrspace(3) inttoptr (i64 1073741856 to ptr addrspace(3)), align 4
;   store i32 2, ptr addrspace(3) inttoptr (i64 1073741824 to ptr addrspace(3)), align 4
;   %odd = trunc i32 %n to i1
;   %chosen = select i1 %odd, ptr addrspace(3) inttoptr (i64 1073741824 to ptr addrspace(3)), ptr addrspace(3) null
;   %is_null = icmp eq ptr addrspace(3) %chosen, null
;   br i1 %is_null, label %other, label %join
;
; other:
;   %old = atomicrmw add ptr addrspace(3) inttoptr (i64 1073741856 to ptr addrspace(3)), i32 5 monotonic, align 4
;   br label %join
;
; join:
;   %either = phi ptr addrspace(3) [ inttoptr (i64 1073741824 to ptr addrspace(3)), %entry ], [ inttoptr (i64 1073741856 to ptr addrspace(3)), %other ]
;   %same = icmp eq ptr addrspace(3) %either, inttoptr (i64 1073741856 to ptr addrspace(3))
;   %slot = getelementptr inbounds [8 x i8], ptr addrspace(3) inttoptr (i64 1073741824 to ptr addrspace(3)), i32 1
;   store ptr addrspace(3) inttoptr (i64 1073741856 to ptr addrspace(3)), ptr addrspace(3) %slot, align 8
;   %back = load ptr addrspace(3), ptr addrspace(3) %slot, align 8
;   %generic = addrspacecast ptr addrspace(3) inttoptr (i64 1073741824 to ptr addrspace(3)) to ptr addrspace(4)
;   %never = icmp eq ptr addrspace(4) %generic, null
;   %x = load i32, ptr addrspace(3) %either, align 4
;   %y = load i32, ptr addrspace(3) %back, align 4
;   %z = load i32, ptr addrspace(4) %generic, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   %out1 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 16
;   store i32 %y, ptr addrspace(1) %out1, align 4
;   %out2 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 32
;   store i32 %z, ptr addrspace(1) %out2, align 4
;   %out3 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 48
;   store i1 %same, ptr addrspace(1) %out3, align 4
;   %out4 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 64
;   store i1 %never, ptr addrspace(1) %out4, align 4
;   ret void
; }
