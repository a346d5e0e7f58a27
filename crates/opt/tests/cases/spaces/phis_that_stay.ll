; passes: lower-phi-loads
declare void @elsewhere()

define void @behind_a_store(ptr addrspace(4) %any, ptr addrspace(3) %named, ptr addrspace(1) %out, i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  %cast = addrspacecast ptr addrspace(3) %named to ptr addrspace(4)
  br label %join
join:
  %p = phi ptr addrspace(4) [ %any, %entry ], [ %cast, %side ]
  store i32 1, ptr addrspace(1) %out, align 4
  %x = load i32, ptr addrspace(4) %p, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

define void @behind_a_call(ptr addrspace(4) %any, ptr addrspace(3) %named, ptr addrspace(1) %out, i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  %cast = addrspacecast ptr addrspace(3) %named to ptr addrspace(4)
  br label %join
join:
  %p = phi ptr addrspace(4) [ %any, %entry ], [ %cast, %side ]
  call void @elsewhere()
  %x = load i32, ptr addrspace(4) %p, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

define void @behind_a_barrier(ptr addrspace(4) %any, ptr addrspace(3) %named, ptr addrspace(1) %out, i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  %cast = addrspacecast ptr addrspace(3) %named to ptr addrspace(4)
  br label %join
join:
  %p = phi ptr addrspace(4) [ %any, %entry ], [ %cast, %side ]
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  %x = load i32, ptr addrspace(4) %p, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

define void @store_behind_a_load(ptr addrspace(4) %any, ptr addrspace(3) %named, ptr addrspace(1) %out, i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  %cast = addrspacecast ptr addrspace(3) %named to ptr addrspace(4)
  br label %join
join:
  %p = phi ptr addrspace(4) [ %any, %entry ], [ %cast, %side ]
  %x = load i32, ptr addrspace(1) %out, align 4
  store i32 1, ptr addrspace(4) %p, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

define void @index_from_memory(ptr addrspace(4) %any, ptr addrspace(3) %named, ptr addrspace(1) %out, i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  %cast = addrspacecast ptr addrspace(3) %named to ptr addrspace(4)
  br label %join
join:
  %p = phi ptr addrspace(4) [ %any, %entry ], [ %cast, %side ]
  %i = load i32, ptr addrspace(1) %out, align 4
  %q = getelementptr i32, ptr addrspace(4) %p, i32 %i
  %x = load i32, ptr addrspace(4) %q, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

define void @not_certain_to_run(ptr addrspace(4) %any, ptr addrspace(3) %named, ptr addrspace(1) %out, i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  %cast = addrspacecast ptr addrspace(3) %named to ptr addrspace(4)
  br label %join
join:
  %p = phi ptr addrspace(4) [ %any, %entry ], [ %cast, %side ]
  %valid = icmp ne ptr addrspace(4) %p, null
  br i1 %valid, label %use, label %done
use:
  %x = load i32, ptr addrspace(4) %p, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  br label %done
done:
  ret void
}

define void @volatile_load(ptr addrspace(4) %any, ptr addrspace(3) %named, ptr addrspace(1) %out, i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  %cast = addrspacecast ptr addrspace(3) %named to ptr addrspace(4)
  br label %join
join:
  %p = phi ptr addrspace(4) [ %any, %entry ], [ %cast, %side ]
  %x = load volatile i32, ptr addrspace(4) %p, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

define void @volatile_store(ptr addrspace(4) %any, ptr addrspace(3) %named, ptr addrspace(1) %out, i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  %cast = addrspacecast ptr addrspace(3) %named to ptr addrspace(4)
  br label %join
join:
  %p = phi ptr addrspace(4) [ %any, %entry ], [ %cast, %side ]
  store volatile i32 1, ptr addrspace(4) %p, align 4
  ret void
}

define void @atomic_load(ptr addrspace(4) %any, ptr addrspace(3) %named, ptr addrspace(1) %out, i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  %cast = addrspacecast ptr addrspace(3) %named to ptr addrspace(4)
  br label %join
join:
  %p = phi ptr addrspace(4) [ %any, %entry ], [ %cast, %side ]
  %x = load atomic i32, ptr addrspace(4) %p monotonic, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

; A global pointer has no tag to save.
define void @no_tag(ptr addrspace(4) %any, ptr addrspace(1) %named, ptr addrspace(1) %out, i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  %cast = addrspacecast ptr addrspace(1) %named to ptr addrspace(4)
  br label %join
join:
  %p = phi ptr addrspace(4) [ %any, %entry ], [ %cast, %side ]
  %x = load i32, ptr addrspace(4) %p, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

; ---- expected ----
; define spir_func void @behind_a_store(ptr addrspace(4) %any, ptr addrspace(3) %named, ptr addrspace(1) %out, i1 %c) {
; entry:
;   br i1 %c, label %side, label %join
;
; side:
;   %cast = addrspacecast ptr addrspace(3) %named to ptr addrspace(4)
;   br label %join
;
; join:
;   %p = phi ptr addrspace(4) [ %any, %entry ], [ %cast, %side ]
;   store i32 1, ptr addrspace(1) %out, align 4
;   %x = load i32, ptr addrspace(4) %p, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_func void @behind_a_call(ptr addrspace(4) %any, ptr addrspace(3) %named, ptr addrspace(1) %out, i1 %c) {
; entry:
;   br i1 %c, label %side, label %join
;
; side:
;   %cast = addrspacecast ptr addrspace(3) %named to ptr addrspace(4)
;   br label %join
;
; join:
;   %p = phi ptr addrspace(4) [ %any, %entry ], [ %cast, %side ]
;   call spir_func void @elsewhere()
;   %x = load i32, ptr addrspace(4) %p, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_func void @behind_a_barrier(ptr addrspace(4) %any, ptr addrspace(3) %named, ptr addrspace(1) %out, i1 %c) {
; entry:
;   br i1 %c, label %side, label %join
;
; side:
;   %cast = addrspacecast ptr addrspace(3) %named to ptr addrspace(4)
;   br label %join
;
; join:
;   %p = phi ptr addrspace(4) [ %any, %entry ], [ %cast, %side ]
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   %x = load i32, ptr addrspace(4) %p, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_func void @store_behind_a_load(ptr addrspace(4) %any, ptr addrspace(3) %named, ptr addrspace(1) %out, i1 %c) {
; entry:
;   br i1 %c, label %side, label %join
;
; side:
;   %cast = addrspacecast ptr addrspace(3) %named to ptr addrspace(4)
;   br label %join
;
; join:
;   %p = phi ptr addrspace(4) [ %any, %entry ], [ %cast, %side ]
;   %x = load i32, ptr addrspace(1) %out, align 4
;   store i32 1, ptr addrspace(4) %p, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_func void @index_from_memory(ptr addrspace(4) %any, ptr addrspace(3) %named, ptr addrspace(1) %out, i1 %c) {
; entry:
;   br i1 %c, label %side, label %join
;
; side:
;   %cast = addrspacecast ptr addrspace(3) %named to ptr addrspace(4)
;   br label %join
;
; join:
;   %p = phi ptr addrspace(4) [ %any, %entry ], [ %cast, %side ]
;   %i = load i32, ptr addrspace(1) %out, align 4
;   %q = getelementptr [4 x i8], ptr addrspace(4) %p, i32 %i
;   %x = load i32, ptr addrspace(4) %q, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_func void @not_certain_to_run(ptr addrspace(4) %any, ptr addrspace(3) %named, ptr addrspace(1) %out, i1 %c) {
; entry:
;   br i1 %c, label %side, label %join
;
; side:
;   %cast = addrspacecast ptr addrspace(3) %named to ptr addrspace(4)
;   br label %join
;
; join:
;   %p = phi ptr addrspace(4) [ %any, %entry ], [ %cast, %side ]
;   %valid = icmp ne ptr addrspace(4) %p, null
;   br i1 %valid, label %use, label %done
;
; use:
;   %x = load i32, ptr addrspace(4) %p, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   br label %done
;
; done:
;   ret void
; }
;
; define spir_func void @volatile_load(ptr addrspace(4) %any, ptr addrspace(3) %named, ptr addrspace(1) %out, i1 %c) {
; entry:
;   br i1 %c, label %side, label %join
;
; side:
;   %cast = addrspacecast ptr addrspace(3) %named to ptr addrspace(4)
;   br label %join
;
; join:
;   %p = phi ptr addrspace(4) [ %any, %entry ], [ %cast, %side ]
;   %x = load volatile i32, ptr addrspace(4) %p, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_func void @volatile_store(ptr addrspace(4) %any, ptr addrspace(3) %named, ptr addrspace(1) %out, i1 %c) {
; entry:
;   br i1 %c, label %side, label %join
;
; side:
;   %cast = addrspacecast ptr addrspace(3) %named to ptr addrspace(4)
;   br label %join
;
; join:
;   %p = phi ptr addrspace(4) [ %any, %entry ], [ %cast, %side ]
;   store volatile i32 1, ptr addrspace(4) %p, align 4
;   ret void
; }
;
; define spir_func void @atomic_load(ptr addrspace(4) %any, ptr addrspace(3) %named, ptr addrspace(1) %out, i1 %c) {
; entry:
;   br i1 %c, label %side, label %join
;
; side:
;   %cast = addrspacecast ptr addrspace(3) %named to ptr addrspace(4)
;   br label %join
;
; join:
;   %p = phi ptr addrspace(4) [ %any, %entry ], [ %cast, %side ]
;   %x = load atomic i32, ptr addrspace(4) %p monotonic, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_func void @no_tag(ptr addrspace(4) %any, ptr addrspace(1) %named, ptr addrspace(1) %out, i1 %c) {
; entry:
;   br i1 %c, label %side, label %join
;
; side:
;   %cast = addrspacecast ptr addrspace(1) %named to ptr addrspace(4)
;   br label %join
;
; join:
;   %p = phi ptr addrspace(4) [ %any, %entry ], [ %cast, %side ]
;   %x = load i32, ptr addrspace(4) %p, align 4
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
