; Calls through a table, with a vector result, local pointers, and a local variable of the indirect group.
@shared = addrspace(3) global [4 x i32] undef
@own = addrspace(3) global [4 x i32] undef
@table = addrspace(2) constant [2 x ptr] [ptr @first, ptr @second]

declare i64 @_Z12get_local_idj(i32)

define <2 x i32> @first(ptr addrspace(3) %p, ptr addrspace(4) %q, i32 %id) {
  %slot = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store volatile i32 5, ptr addrspace(3) %slot
  %x = load volatile i32, ptr addrspace(3) %p
  %r = insertelement <2 x i32> <i32 1, i32 1>, i32 %x, i32 1
  ret <2 x i32> %r
}

define <2 x i32> @second(ptr addrspace(3) %p, ptr addrspace(4) %q, i32 %id) {
  %x = load i32, ptr addrspace(4) %q
  %r = insertelement <2 x i32> <i32 2, i32 2>, i32 %x, i32 0
  ret <2 x i32> %r
}

define spir_kernel void @k(ptr addrspace(1) %all, ptr addrspace(1) %in, i32 %n) {
  %long = call i64 @_Z12get_local_idj(i32 0)
  %id = trunc i64 %long to i32
  %slot = getelementptr i32, ptr addrspace(3) @own, i32 %id
  store i32 %n, ptr addrspace(3) %slot
  %generic = addrspacecast ptr addrspace(3) %slot to ptr addrspace(4)
  %index = and i32 %id, 1
  %entry = getelementptr ptr, ptr addrspace(2) @table, i32 %index
  %target = load ptr, ptr addrspace(2) %entry
  %r = call <2 x i32> %target(ptr addrspace(3) %slot, ptr addrspace(4) %generic, i32 %id)
  %is.set = trunc i32 %n to i1
  %uniform = select i1 %is.set, ptr @first, ptr @second
  %s = call <2 x i32> %uniform(ptr addrspace(3) %slot, ptr addrspace(4) %generic, i32 %id)
  %both = shufflevector <2 x i32> %r, <2 x i32> %s, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %out = getelementptr <4 x i32>, ptr addrspace(1) %all, i32 %id
  store <4 x i32> %both, ptr addrspace(1) %out
  ret void
}
