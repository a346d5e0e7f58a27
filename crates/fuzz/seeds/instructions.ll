; Each line is put into a kernel of its own, which defines its operands. These are the forms that neither clang nor the
; printer writes.
  %r = shufflevector <2 x i32> %a, <2 x i32> %b, <3 x i32> <i32 3, i32 undef, i32 0>
  %r = freeze i32 %a
  %r = add <2 x i32> %a, splat (i32 3)
  %r = add i64 %a, add (i64 ptrtoint (ptr addrspace(1) getelementptr (i32, ptr addrspace(1) null, i32 2) to i64), i64 4)
  %r = select i1 icmp eq (i32 1, i32 2), i32 %a, i32 select (i1 true, i32 1, i32 2)
  %r = select <2 x i1> %c, <2 x ptr addrspace(1)> %a, <2 x ptr addrspace(1)> %b
  %r = getelementptr { i8, [2 x i16] }, <2 x ptr addrspace(1)> %a, <2 x i32> %i, i32 1, i64 %j
  %r = addrspacecast <2 x ptr addrspace(3)> %a to <2 x ptr addrspace(4)>
  %r = extractvalue { i8, [2 x i16] } { i8 1, [2 x i16] [i16 2, i16 3] }, 1, 0
  %r = bitcast <8 x i1> %a to i8
  %r = alloca i32, i32 %n, align 32
  %r = cmpxchg weak ptr addrspace(4) %p, i32 %a, i32 %b acq_rel monotonic
  %r = atomicrmw fsub ptr addrspace(1) %p, float %a monotonic
  %r = atomicrmw xchg ptr addrspace(3) %p, ptr addrspace(1) %a seq_cst
  %r = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %a, i32 %b)
  %r = call i32 @llvm.sadd.sat.i32(i32 %a, i32 %b)
  %r = call i32 @llvm.bswap.i32(i32 %a)
  %r = call i8 @llvm.scmp.i8.i32(i32 %a, i32 %b)
  %r = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %a)
  %r = call float @llvm.vector.reduce.fadd.v2f32(float %a, <2 x float> %b)
  %r = call float @llvm.minimum.f32(float %a, float %b)
  %r = call float @llvm.powi.f32.i32(float %a, i32 %b)
  %r = call i1 @llvm.is.fpclass.f32(float %a, i32 519)
  %r = call i32 @llvm.fptosi.sat.i32.f32(float %a)
  %r = call i32 @llvm.expect.i32(i32 %a, i32 1)
  %r = call i32 @xebec.to_bfloat.i32(i32 %a)
  %r = call i32 @xebec.shuffle(i32 %a, i32 %b)
  %r = call i32 @xebec.first_lane(i32 %a)
  %r = call i32 @xebec.stack_frame.low()
  %r = call i32 @xebec.save_stack.i32()
  %r = call i32 @xebec.allocate.align16.i32(i32 %a)
  call void @xebec.restore_stack.i32(i32 %a)
  %r = call i32 @xebec.printf_buffer_low()
  %r = call i32 @xebec.collective.sub_group.reduce.add.i32(i32 %a)
  %r = call i32 @xebec.collective.shuffle_up.i32(i32 %a, i32 %b, i32 %c)
  %r = call <2 x i32> @xebec.load_rows.flat.align16.v2i32(i32 %low, i32 %high)
  call void @xebec.store_rows.buffer0.align16(i32 %a, i32 %b, i32 %offset)
  %r = call <2 x i32> @xebec.atomic.add.flat.device.monotonic.v2i32(<2 x i32> %a, i32 %low, i32 %high)
  %r = call i32 @xebec.matrix_product.i8.u8.lanes8(i32 %a, i32 %b, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 %c)
  %r = call <2 x i32> @xebec.tile.load.bytes4.width16.height2.count1(i32 %low, i32 %high, i32 63, i32 7, i32 63, i32 %x, i32 0)
  %r = call <4 x i32> @xebec.pixel.2.sample.parameter.3(float %x, float %y)
  %r = call <4 x i32> @xebec.pixel.2.block_load.bytes4.rows2(i32 %x, i32 %y)
  call void @xebec.pixel.2.store(i32 %x, i32 %y, i32 %a, i32 1, i32 2, i32 3)
  %r = call i32 @xebec.property.2.width()
  call void @xebec.arrive.fence.workgroup.release.local()
  %r = call i32 %f(i32 %a, <2 x half> %b)
  %r = call i32 @llvm.genx.GenISA.DCL.SystemValue.i32(i32 17)
  %r = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId
