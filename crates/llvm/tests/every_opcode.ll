target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

%struct.0 = type { i32, [2 x %struct.1] }
%struct.1 = type <{ i8, double }>

@table = addrspace(2) constant [8 x i8] c"\01\00\02\00\FD\FF\00\00", align 2
@pointers = addrspace(1) global <{ [8 x i8], ptr addrspace(2), ptr addrspace(2), [104 x i8] }> <{ [8 x i8] c"\07\00\00\00\00\00\00\00", ptr addrspace(2) @table, ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @table, i64 4), [104 x i8] zeroinitializer }>, align 8
@shared = addrspace(3) global [256 x i8] undef, align 16
@"odd name\22" = constant [3 x i8] c"a\00\FF", align 1
@0 = addrspace(1) global [8 x i8] zeroinitializer, align 8

declare spir_func i32 @elsewhere(ptr, <2 x half>)

define spir_func i32 @integers(i32 %x, i32 %y, <3 x i7> %v) alwaysinline {
  %add = add nuw nsw i32 %x, -1
  %sub = sub i32 %x, %y
  %mul = mul nsw <3 x i7> %v, <i7 3, i7 3, i7 3>
  %udiv = udiv exact i32 %x, %y
  %sdiv = sdiv i32 %x, %y
  %urem = urem i32 %x, %y
  %srem = srem i32 %x, %y
  %and = and i32 %x, undef
  %or = or i32 %x, %y, !xebec.flags !{!"nsw"}
  %xor = xor <3 x i7> %v, zeroinitializer
  %shl = shl nuw i32 %x, %y
  %lshr = lshr i32 %x, %y
  %ashr = ashr exact i32 %x, %y
  %rotate = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 %y)
  %funnel = call i32 @xebec.builtin.funnel_shift_left.i32(i32 %x, i32 %y, i32 %y)
  %smin = call i32 @llvm.smin.i32(i32 %x, i32 %y)
  %smax = call i32 @llvm.smax.i32(i32 %x, i32 %y)
  %umin = call i32 @llvm.umin.i32(i32 %x, i32 %y)
  %umax = call <3 x i7> @llvm.umax.v3i7(<3 x i7> %v, <3 x i7> %v)
  %uhigh = call i32 @xebec.umul_high.i32(i32 %x, i32 %y)
  %shigh = call i32 @xebec.smul_high.i32(i32 %x, i32 %y)
  %abs = call i32 @llvm.abs.i32(i32 %x, i1 false)
  %ones = call i32 @llvm.ctpop.i32(i32 %x)
  %leading = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
  %trailing = call i32 @llvm.cttz.i32(i32 %x, i1 false)
  %reversed = call i32 @llvm.bitreverse.i32(i32 %x)
  %less = icmp slt i32 %x, %y
  %chosen = select i1 %less, <3 x i7> %v, <3 x i7> %mul
  %short = trunc i32 %x to i16
  %wide = zext i1 true to i64
  %signed = sext <3 x i7> %v to <3 x i33>
  %bytes = bitcast i32 %x to <4 x i8>
  ret i32 %add
}

define spir_func void @floats(half %h, float %f, <2 x double> %d) noinline {
  %add = fadd fast float %f, 1.5
  %sub = fsub nnan ninf float %f, 0x7FF4000020000000
  %mul = fmul reassoc nsz arcp contract afn half %h, 0xH3C00
  %div = fdiv <2 x double> %d, <double 0.1, double 0.1>
  %rem = frem float %f, 0x3FB99999A0000000
  %min = call nnan float @llvm.minnum.f32(float %f, float -0.0)
  %max = call float @llvm.maxnum.f32(float %f, float 0xFFF0000000000000)
  %fma = call float @llvm.fma.f32(float %f, float %f, float %f)
  %neg = fneg nsz float %f
  %abs = call half @llvm.fabs.f16(half %h)
  %floor = call float @llvm.floor.f32(float %f)
  %ceil = call float @llvm.ceil.f32(float %f)
  %trunc = call float @llvm.trunc.f32(float %f)
  %even = call float @llvm.roundeven.f32(float %f)
  %saturate = call float @xebec.saturate.f32(float %f)
  %reciprocal = call float @xebec.native_reciprocal.f32(float %f)
  %sqrt = call float @xebec.native_sqrt.f32(float %f)
  %rsqrt = call float @xebec.native_rsqrt.f32(float %f)
  %exp2 = call float @xebec.native_exp2.f32(float %f)
  %log2 = call float @xebec.native_log2.f32(float %f)
  %sin = call float @xebec.native_sin.f32(float %f)
  %cos = call float @xebec.native_cos.f32(float %f)
  %less = fcmp nnan ult float %f, %add
  %narrow = fptrunc float %f to half, !xebec.flags !{!"fast"}
  %wide = fpext half %h to double
  %unsigned = fptoui float %f to i8
  %signed = fptosi float %f to i32
  %from_unsigned = uitofp i8 %unsigned to float
  %from_signed = sitofp i32 %signed to float
  %pown = call afn float @xebec.builtin.pown.f32.i32(float %f, i32 3)
  %nan = call i1 @xebec.builtin.is_nan.i1.f32(float %f)
  %converted = call i8 @xebec.builtin.convert.signed.unsigned.sat.rtp.i8.i32(i32 %signed)
  call void @xebec.builtin.vstore_half.rtz.f32.i64.p3(float %f, i64 1, ptr addrspace(3) @shared)
  ret void
}

define spir_func %struct.0 @composites(%struct.0 %p, i32 %i) {
  %vector = call <2 x i32> @xebec.build.v2i32(i32 %i, i32 1)
  %element = extractelement <2 x i32> %vector, i32 %i
  %inserted = insertelement <2 x i32> undef, i32 %element, i64 1
  %array = extractvalue %struct.0 %p, 1
  %whole = call %struct.0 @xebec.build.s0(i32 %i, [2 x %struct.1] %array)
  %other = call [1 x i32] @xebec.build.s0.1(i32 %i)
  %changed = insertvalue %struct.0 zeroinitializer, i32 %i, 0
  ret %struct.0 %changed
}

define spir_func void @memory(ptr byval([12 x i8]) align 4 %copy, ptr addrspace(1) noalias readonly align 16 %p, i32 %i) {
  %slot = alloca [40 x i8], align 8
  %element = getelementptr inbounds [12 x i8], ptr addrspace(1) %p, i32 %i
  %same = getelementptr i8, ptr addrspace(2) @table, i64 0
  %generic = addrspacecast ptr %slot to ptr addrspace(4)
  %is_local = call i1 @xebec.in_space.local(ptr addrspace(4) %generic)
  %number = ptrtoint ptr addrspace(4) %generic to i64
  %pointer = inttoptr i32 %i to ptr addrspace(3)
  %missing = icmp eq ptr addrspace(3) %pointer, null
  %loaded = load volatile <3 x float>, ptr addrspace(1) inttoptr (i64 4096 to ptr addrspace(1)), align 4
  store <3 x float> %loaded, ptr %slot, align 8
  call void @llvm.memcpy.p0.p1.i64(ptr align 8 %slot, ptr addrspace(1) align 4 %p, i64 12, i1 false)
  call void @llvm.memmove.p0.p0.i32(ptr align 1 %slot, ptr align 4 %copy, i32 %i, i1 true)
  call void @llvm.memset.p0.i64(ptr align 2 %slot, i8 -1, i64 40, i1 false)
  %seen = load atomic i32, ptr addrspace(3) %pointer syncscope("workgroup") acquire, align 4
  store atomic volatile i32 %seen, ptr addrspace(3) %pointer seq_cst, align 4
  %sum = atomicrmw add ptr addrspace(1) @0, i64 1 syncscope("device") monotonic, align 8
  %largest = atomicrmw fmax ptr addrspace(3) @shared, float 1.0 syncscope("subgroup") acq_rel, align 4
  %old = call i32 @xebec.atomic.cmpxchg.pointer.singlethread.release.i32.p3(i32 0, i32 %i, ptr addrspace(3) %pointer)
  %odd = call i32 @xebec.atomic.load.pointer.device.acq_rel.i32.p3(ptr addrspace(3) %pointer)
  fence syncscope("device") release
  call void @xebec.fence.workgroup.acq_rel.local()
  call void @xebec.barrier.workgroup.fence.device.seq_cst.global.local()
  %result = call spir_func i32 @elsewhere(ptr %slot, <2 x half> zeroinitializer)
  call spir_func void @memory(ptr byval([12 x i8]) align 4 %slot, ptr addrspace(1) %p, i32 %result)
  ret void
}

define spir_kernel void @lowered(ptr addrspace(1) %out, i64 %n) !reqd_work_group_size !{i32 8, i32 2, i32 1} !work_group_size_hint !{i32 4, i32 1, i32 1} !intel_reqd_sub_group_size !{i32 16} !xebec.memory !{i32 64, i32 0} !kernel_arg_type !{!"float4*", !"ulong"} {
  %id = call i32 @xebec.local_id.y()
  %lane = call i32 @xebec.sub_group_local_id()
  %argument = call i32 @xebec.argument.1.offset4.i32()
  %start = call i32 @xebec.buffer_offset.0()
  %low = call i32 @xebec.segment_address.constant.low()
  %high = call i32 @xebec.segment_address.global.high()
  %flat = call <2 x i32> @xebec.load.flat.align4.v2i32(i32 %low, i32 %high)
  %private = call i8 @xebec.load.private.align1.volatile.i8(i32 %id)
  call void @xebec.store.buffer0.align8.v2i32(<2 x i32> %flat, i32 %id)
  %old = call i32 @xebec.atomic.umax.local.workgroup.monotonic.i32(i32 %lane, i32 %id)
  ret void
}

define spir_kernel void @flow(i32 %n) !dbg !2 {
entry:
  switch i32 %n, label %done [
    i32 -1, label %loop
    i32 2, label %loop
    i32 3, label %never
  ], !dbg !DILocation(line: 3, column: 5, scope: !2)

loop:
  %i = phi i32 [ %next, %loop ], [ 0, %entry ], [ 0, %entry ]
  %next = call spir_func i32 @integers(i32 %i, i32 %n, <3 x i7> undef), !dbg !DILocation(line: 0, scope: !2)
  %more = icmp ult i32 %next, %n, !dbg !DILocation(line: 9, column: 0, scope: !5)
  br i1 %more, label %loop, label %twice, !llvm.loop !3

twice:
  br i1 %more, label %done, label %done

never:
  unreachable

done:
  %0 = phi nnan float [ 1.0, %entry ], [ 2.0, %twice ], [ 2.0, %twice ]
  ret void
}

declare i32 @llvm.fshl.i32(i32, i32, i32)
declare i32 @xebec.builtin.funnel_shift_left.i32(i32, i32, i32)
declare i32 @llvm.smin.i32(i32, i32)
declare i32 @llvm.smax.i32(i32, i32)
declare i32 @llvm.umin.i32(i32, i32)
declare <3 x i7> @llvm.umax.v3i7(<3 x i7>, <3 x i7>)
declare i32 @xebec.umul_high.i32(i32, i32)
declare i32 @xebec.smul_high.i32(i32, i32)
declare i32 @llvm.abs.i32(i32, i1)
declare i32 @llvm.ctpop.i32(i32)
declare i32 @llvm.ctlz.i32(i32, i1)
declare i32 @llvm.cttz.i32(i32, i1)
declare i32 @llvm.bitreverse.i32(i32)
declare float @llvm.minnum.f32(float, float)
declare float @llvm.maxnum.f32(float, float)
declare float @llvm.fma.f32(float, float, float)
declare half @llvm.fabs.f16(half)
declare float @llvm.floor.f32(float)
declare float @llvm.ceil.f32(float)
declare float @llvm.trunc.f32(float)
declare float @llvm.roundeven.f32(float)
declare float @xebec.saturate.f32(float)
declare float @xebec.native_reciprocal.f32(float)
declare float @xebec.native_sqrt.f32(float)
declare float @xebec.native_rsqrt.f32(float)
declare float @xebec.native_exp2.f32(float)
declare float @xebec.native_log2.f32(float)
declare float @xebec.native_sin.f32(float)
declare float @xebec.native_cos.f32(float)
declare float @xebec.builtin.pown.f32.i32(float, i32)
declare i1 @xebec.builtin.is_nan.i1.f32(float)
declare i8 @xebec.builtin.convert.signed.unsigned.sat.rtp.i8.i32(i32)
declare void @xebec.builtin.vstore_half.rtz.f32.i64.p3(float, i64, ptr addrspace(3))
declare <2 x i32> @xebec.build.v2i32(i32, i32)
declare %struct.0 @xebec.build.s0(i32, [2 x %struct.1])
declare [1 x i32] @xebec.build.s0.1(i32)
declare i1 @xebec.in_space.local(ptr addrspace(4))
declare void @llvm.memcpy.p0.p1.i64(ptr, ptr addrspace(1), i64, i1)
declare void @llvm.memmove.p0.p0.i32(ptr, ptr, i32, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare i32 @xebec.atomic.cmpxchg.pointer.singlethread.release.i32.p3(i32, i32, ptr addrspace(3))
declare i32 @xebec.atomic.load.pointer.device.acq_rel.i32.p3(ptr addrspace(3))
declare void @xebec.fence.workgroup.acq_rel.local()
declare void @xebec.barrier.workgroup.fence.device.seq_cst.global.local()
declare i32 @xebec.local_id.y()
declare i32 @xebec.sub_group_local_id()
declare i32 @xebec.argument.1.offset4.i32()
declare i32 @xebec.buffer_offset.0()
declare i32 @xebec.segment_address.constant.low()
declare i32 @xebec.segment_address.global.high()
declare <2 x i32> @xebec.load.flat.align4.v2i32(i32, i32)
declare i8 @xebec.load.private.align1.volatile.i8(i32)
declare void @xebec.store.buffer0.align8.v2i32(<2 x i32>, i32)
declare i32 @xebec.atomic.umax.local.workgroup.monotonic.i32(i32, i32)

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!6}
!0 = !DIFile(filename: "my kernel.cl", directory: "")
!1 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !0, emissionKind: LineTablesOnly)
!2 = distinct !DISubprogram(name: "flow", file: !0, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1)
!3 = distinct !{!3, !{!"llvm.loop.unroll.count", i32 4}}
!4 = !DIFile(filename: "header.h", directory: "")
!5 = !DILexicalBlockFile(scope: !2, file: !4, discriminator: 0)
!6 = !{i32 2, !"Debug Info Version", i32 3}
