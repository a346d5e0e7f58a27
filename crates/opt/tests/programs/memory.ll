; Generic pointers, nested frames, local variables, barriers and queries in callees.
@tile = addrspace(3) global [4 x i32] undef
@own = addrspace(3) global [4 x i32] undef

declare i64 @_Z12get_local_idj(i32)
declare i64 @_Z15get_global_sizej(i32)
declare void @_Z7barrierj(i32)

define i32 @read(ptr addrspace(4) %p) noinline {
  %is.null = icmp eq ptr addrspace(4) %p, null
  br i1 %is.null, label %none, label %some
none:
  ret i32 -1
some:
  %x = load i32, ptr addrspace(4) %p
  ret i32 %x
}

define i32 @id() noinline {
  %id = call i64 @_Z12get_local_idj(i32 0)
  %short = trunc i64 %id to i32
  ret i32 %short
}

define i32 @inner(ptr %outer, i32 %n) noinline {
  %mine = alloca [8 x i32], align 64
  %p = getelementptr i32, ptr %mine, i32 %n
  store volatile i32 500, ptr %p
  %bits = ptrtoint ptr %mine to i32
  %misplaced = and i32 %bits, 63
  %generic = addrspacecast ptr %p to ptr addrspace(4)
  %x = call i32 @read(ptr addrspace(4) %generic)
  %y = load i32, ptr %outer
  %sum = add i32 %x, %y
  %r = add i32 %sum, %misplaced
  ret i32 %r
}

define i32 @exchange(i32 %x) noinline {
  %id = call i32 @id()
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  store i32 %x, ptr addrspace(3) %mine
  call void @_Z7barrierj(i32 1)
  %other = xor i32 %id, 1
  %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %other
  %y = load i32, ptr addrspace(3) %theirs
  %size = call i64 @_Z15get_global_sizej(i32 0)
  %short = trunc i64 %size to i32
  %r = add i32 %y, %short
  ret i32 %r
}

define spir_kernel void @k(ptr addrspace(1) %all, ptr addrspace(1) %in, i32 %n) {
  %mine = alloca [8 x i32]
  %id = call i32 @id()
  %out = getelementptr [8 x i32], ptr addrspace(1) %all, i32 %id
  %p = getelementptr i32, ptr %mine, i32 %n
  store i32 %id, ptr %p
  %a = call i32 @inner(ptr %p, i32 %n)
  store i32 %a, ptr addrspace(1) %out
  %slot = getelementptr i32, ptr addrspace(3) @own, i32 %id
  store i32 77, ptr addrspace(3) %slot
  %b = call i32 @exchange(i32 %a)
  %o1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %b, ptr addrspace(1) %o1
  %local = addrspacecast ptr addrspace(3) %slot to ptr addrspace(4)
  %c = call i32 @read(ptr addrspace(4) %local)
  %o2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i32 %c, ptr addrspace(1) %o2
  %global = addrspacecast ptr addrspace(1) %in to ptr addrspace(4)
  %d = call i32 @read(ptr addrspace(4) %global)
  %o3 = getelementptr i32, ptr addrspace(1) %out, i32 3
  store i32 %d, ptr addrspace(1) %o3
  %is.set = trunc i32 %n to i1
  %maybe = select i1 %is.set, ptr %p, ptr null
  %private = addrspacecast ptr %maybe to ptr addrspace(4)
  %e = call i32 @read(ptr addrspace(4) %private)
  %o4 = getelementptr i32, ptr addrspace(1) %out, i32 4
  store i32 %e, ptr addrspace(1) %o4
  ret void
}
